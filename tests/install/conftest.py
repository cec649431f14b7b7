import pytest

from installing import run


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An installation that was moved afterwards, so that no recorded path can help it."""
    folder = tmp_path_factory.mktemp("installation")
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")
