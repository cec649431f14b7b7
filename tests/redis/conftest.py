"""Real servers. A test runs on Debian's Redis, or on each flavour if it takes `every_flavour`."""

from contextlib import contextmanager

import pytest

from redis_servers import FLAVOURS, Server, find_program
from redis_support import connect


@pytest.fixture(params=FLAVOURS)
def every_flavour(request):
    return request.param


@pytest.fixture(scope="session")
def servers_of(build, tmp_path_factory, host_environment, sanitized):
    """Within `with`, gives a function that starts a server with those settings."""
    module = str(build / "lib/bloomery/bloomery_redis.so")

    @contextmanager
    def starter(flavour):
        program = find_program(flavour)
        if program is None:
            pytest.skip(f"{flavour} is not installed")
        if sanitized and "valkey" in flavour:
            pytest.skip("Valkey loads modules with RTLD_DEEPBIND, which AddressSanitizer refuses")
        servers = []

        def start_server(folder=None, arguments=(), with_module=True, **settings):
            folder = folder or tmp_path_factory.mktemp("server")
            loading = [module, *arguments] if with_module else []
            servers.append(Server(program, folder, loading, host_environment, **settings))
            return servers[-1]

        try:
            yield start_server
        finally:
            for server in servers:
                server.kill()

    return starter


@pytest.fixture
def start(request, servers_of):
    takes_all = "every_flavour" in request.fixturenames
    with servers_of(request.getfixturevalue("every_flavour") if takes_all else FLAVOURS[0]) as each:
        yield each


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def call(server):
    return connect(server)
