"""What the tests of installation share."""

import os
import re
import subprocess
from pathlib import Path

OUTSIDE = Path(__file__).resolve().parent / "outside"
VERDICT = "potato 1, lemon 0\n"


def run(*arguments, stdin="", cwd=None, **variables):
    """Returns the output of a program that must succeed, given further environment variables."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(
        [*map(str, arguments)], input=stdin, cwd=cwd, env=environment, timeout=600, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def cmake_build(source, folder, *options, **variables):
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options, **variables)
    run("cmake", "--build", folder)


def dynamic_entries(file, tag):
    return re.findall(rf"^ *{tag} +(\S+)", run("objdump", "-p", file), re.M)


def assert_main_job(command, folder):
    run(command, "build", "-o", "words.bloom", "/usr/share/dict/american-english", cwd=folder)
    text = "quick\nbrwon\nfox\n"
    assert run(command, "check", "-v", "words.bloom", stdin=text, cwd=folder) == "brwon\n"


def assert_outside_programs(folder, names):
    for name in names:
        for linkage in "shared", "static":
            program = folder / f"{name}_{linkage}"
            assert run(program) == ("" if name == "leveldb" else VERDICT)
            needed = dynamic_entries(program, "NEEDED")
            assert ("libbloomery" in " ".join(needed)) == (linkage == "shared")
