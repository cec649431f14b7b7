"""Builds from the source as other people do. Without optimisation, to be quick."""

import shutil

import pytest

from installing import (OUTSIDE, assert_main_job, assert_outside_programs, cmake_build,
                        dynamic_entries, run)


@pytest.mark.parametrize("compiler, no_pkg_config", [("gcc", "OFF"), ("clang", "ON")])
def test_the_core_builds_with_xxhash_alone(project, tmp_path, compiler, no_pkg_config):
    root = tmp_path / "root"
    (root / "include").mkdir(parents=True)
    shutil.copy("/usr/include/xxhash.h", root / "include")
    folder = tmp_path / "build"
    cmake_build(
        project, folder, "-DBLOOMERY_STRICT=ON", "-DCMAKE_C_FLAGS_RELEASE=-O0",
        f"-DCMAKE_FIND_ROOT_PATH={root}", f"-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig={no_pkg_config}",
        *[f"-DCMAKE_FIND_ROOT_PATH_MODE_{what}=ONLY" for what in ("INCLUDE", "LIBRARY", "PACKAGE")],
        CC=compiler, PKG_CONFIG_LIBDIR=root,
    )
    assert "CMAKE_BUILD_TYPE:STRING=Release" in (folder / "CMakeCache.txt").read_text()

    run("cmake", "--install", folder, "--prefix", root)
    assert [path.name for path in root.glob("lib/*.so")] == ["libbloomery.so"]
    needed = dynamic_entries(root / "lib/libbloomery.so", "NEEDED")
    assert {name for name in needed if not name.startswith("ld")} == {"libc.so.6", "libm.so.6"}


def test_fetch_content_builds_the_core_and_the_command_on_demand(project, tmp_path):
    git = ["git", f"--git-dir={tmp_path}/source", "-c", "user.name=test", "-c", "user.email="]
    run(*git, "init", "--bare", "--initial-branch=main")
    run(*git, f"--work-tree={project}", "add", "--all")
    run(*git, f"--work-tree={project}", "commit", "--no-gpg-sign", "--message=The working tree")

    folder = tmp_path / "build"
    cmake_build(OUTSIDE, folder, f"-DSOURCE=file://{tmp_path}/source")
    assert_outside_programs(folder, ["c", "cpp"])

    command = folder / "_deps/bloomery-build/bin/bloomery"
    assert not command.exists()
    run("cmake", "--build", folder, "--target", "bloomery_cli")
    assert_main_job(command, tmp_path)
