"""What `cmake --install` and the .deb give a user, away from the checkout."""

import os
import re

import pytest

from installing import (OUTSIDE, VERDICT, assert_main_job, assert_outside_programs, cmake_build,
                        dynamic_entries, run)

LIBRARIES = ["bloomery", "bloomery_keys", "bloomery_leveldb"]
PLUG_INS = ["bloomery_redis.so", "libvmod_bloomery.so", "pam_bloomery.so"]


def defined_names(*arguments):
    return set(run("nm", "--defined-only", "--format=just-symbols", *arguments).split())


def test_the_command_does_the_main_job(prefix, tmp_path):
    assert_main_job(prefix / "bin/bloomery", tmp_path)


def test_only_the_command_is_a_program(prefix):
    assert [path.name for path in (prefix / "bin").iterdir()] == ["bloomery"]


@pytest.mark.parametrize("name", PLUG_INS)
def test_a_plug_in_keeps_its_copy_of_the_library_to_itself(prefix, name):
    plug_in = prefix / "lib/bloomery" / name
    assert "libbloomery" not in " ".join(dynamic_entries(plug_in, "NEEDED"))
    assert "bloomery_free" in defined_names(plug_in) - defined_names("--dynamic", plug_in)


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_library_exports_just_what_its_header_declares(prefix, name):
    def declared(header):
        text = run("gcc", "-E", "-P", f"-I{prefix}/include", prefix / f"include/{header}.h")
        return set(re.findall(r'visibility\("default"\)[^;]*?\b(bloomery_\w+)\(', text))

    inherited = set() if name == "bloomery" else declared("bloomery")
    library = prefix / f"lib/lib{name}.so"
    assert defined_names("--dynamic", library) == declared(name) - inherited != set()
    assert dynamic_entries(library, "SONAME") == [f"lib{name}.so.0"]


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_static_library_takes_no_name_that_a_program_might_use(prefix, name):
    names = defined_names("--extern-only", prefix / f"lib/lib{name}.a")
    assert names and [each for each in names if not re.match("(bloomery|blm|blk)_", each)] == []


@pytest.mark.parametrize("compiler, standard", [
    ("gcc", "c99"), ("clang", "c11"), ("g++", "c++11"), ("clang++", "c++20")])
def test_each_header_stands_alone(prefix, compiler, standard):
    language = standard.rstrip("0123456789")
    for header in (prefix / "include").rglob("*.h"):
        run(compiler, f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror",
            "-fsyntax-only", f"-I{prefix}/include", "-x", language, "-",
            stdin=f"#include <{header.relative_to(prefix / 'include')}>\n")


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
@pytest.mark.parametrize("compiler, source, module", [
    ("gcc", "main.c", "bloomery"), ("g++", "main.cpp", "bloomery"),
    ("gcc", "keys.c", "bloomery_keys")])
def test_a_program_builds_with_pkg_config(prefix, tmp_path, compiler, source, module, static):
    flags = run("pkg-config", "--cflags", "--libs", *["--static"] * static, module,
                PKG_CONFIG_PATH=prefix / "lib/pkgconfig").split()
    program = tmp_path / "program"
    run(compiler, OUTSIDE / source, "-o", program, *["-static"] * static, *flags)
    assert run(program, LD_LIBRARY_PATH=prefix / "lib") == VERDICT
    assert ("libbloomery.so.0" in dynamic_entries(program, "NEEDED")) != static


def test_programs_build_with_find_package(prefix, tmp_path):
    cmake_build(OUTSIDE, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_outside_programs(tmp_path, ["c", "cpp", "keys", "leveldb"])


def test_the_deb_holds_the_whole_installation(prefix, build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path)
    [deb] = tmp_path.glob("bloomery_*.deb")
    assert "libarchive" in run("dpkg-deb", "--field", deb, "Depends")

    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    unpacked = tmp_path / "root/usr"
    assert ({path.relative_to(unpacked) for path in unpacked.rglob("*")}
            == {path.relative_to(prefix) for path in prefix.rglob("*")})
    assert os.access(unpacked / "lib/bloomery/bloomery_redis.so", os.X_OK), "Redis demands it"
    assert_main_job(unpacked / "bin/bloomery", tmp_path)
