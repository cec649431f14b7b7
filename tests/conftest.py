"""Fixtures for every test that drives a built program. BLOOMERY_BUILD names the build folder."""

import os
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def project():
    return PROJECT


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("BLOOMERY_BUILD", PROJECT / "build/release")).resolve()


@pytest.fixture(scope="session")
def sanitized(build):
    """Whether the build has AddressSanitizer, under which caps on memory mean nothing."""
    return "BLOOMERY_SANITIZE:STRING=address" in (build / "CMakeCache.txt").read_text()


@pytest.fixture(scope="session")
def link_flags(sanitized):
    """What a program that a test compiles needs in order to link with this build's libraries."""
    return ["-fsanitize=address,undefined"] if sanitized else []


@pytest.fixture(scope="session")
def host_environment(sanitized):
    """The environment for another project's program that is to load one of our plug-ins."""
    if not sanitized:
        return dict(os.environ)
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    return {**os.environ, "LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture(scope="session")
def shared():
    """Public data sets, which are kept beside the project and not in it."""
    folder = PROJECT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the folder of public data, ../shared, is absent")
    return folder


@pytest.fixture
def uncounted(tmp_path_factory, monkeypatch):
    """For a test that breaks the command's writes, and so would damage the counts of coverage."""
    monkeypatch.setenv("GCOV_PREFIX", str(tmp_path_factory.mktemp("coverage")))
    monkeypatch.setenv("GCOV_ERROR_FILE", os.devnull)


@pytest.fixture
def bloomery(build, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and checks its exit status unless `status` is None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", status=0, **options):
        result = subprocess.run(
            [build / "bin/bloomery", *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            timeout=120,
            **options,
        )
        assert status in (None, result.returncode), result.stderr.decode(errors="replace")
        return result

    return run
