"""Starts Redis and Valkey on loopback with the module, for the benchmark and the tests."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

Word = bytes | str | int | float

FLAVOURS = ["debian-redis", "conda-redis", "conda-valkey"]
LOOPBACK = "127.0.0.1"
SLOTS = 16384


def find_program(flavour: str) -> str | None:
    if flavour == "debian-redis":
        # Debian's redis-server is only a link to this, in a package that also starts a service.
        return shutil.which("redis-server") or shutil.which("redis-check-rdb")
    name = flavour.removeprefix("conda-") + "-server"
    prefix = os.environ.get("BLOOMERY_CONDA")
    return shutil.which(name, path=f"{prefix}/{name}/bin") if prefix else None


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.01)


def encode(command: Sequence[Word]) -> bytes:
    words = [word if isinstance(word, bytes) else str(word).encode() for word in command]
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(w), w) for w in words)


class Wire:
    """A connection that leaves replies as the bytes that they came in."""

    END = b"$14\r\nend of replies\r\n"

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection((LOOPBACK, port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, encoded: bytes) -> bytes:
        self.socket.sendall(encoded + encode(["ECHO", "end of replies"]))
        replies = bytearray()
        while not replies.endswith(self.END):
            more = self.socket.recv(1 << 20)
            if not more:
                raise ConnectionError("the server closed the connection")
            replies += more
        return bytes(replies[: -len(self.END)])

    def call(self, *command: Word) -> bytes:
        return self.send(encode(command))


class Server:
    """`module` is the module's path and its arguments, or is empty."""

    def __init__(
        self,
        program: str,
        folder: Path,
        module: Sequence[str],
        environment: Mapping[str, str] | None = None,
        **settings: Word,
    ) -> None:
        folder.mkdir(exist_ok=True)
        self.program, self.folder, self.environment = program, folder, environment
        self.port = free_port()
        self.arguments = ["--loadmodule", *module] if module else []
        usual: dict[str, Word] = {
            "bind": LOOPBACK,
            "port": self.port,
            "save": "",
            "enable_debug_command": "local",
            "repl_diskless_sync_delay": 0,
        }
        for name, value in (usual | settings).items():
            self.arguments += ["--" + name.replace("_", "-"), str(value)]
        self.start()

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                ["redis-server", *self.arguments],
                executable=self.program,
                cwd=self.folder,
                env=self.environment,
                stdout=output,
                stderr=output,
            )
        wait_until(lambda: b"Ready to accept" in log.read_bytes() or not self.is_running())
        if not self.is_running():
            raise ChildProcessError(log.read_text())

    def is_running(self) -> bool:
        return self.process.poll() is None

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def url(self, name: str) -> str:
        return f"redis://{LOOPBACK}:{self.port}/{name}"


def form_cluster(start: Callable[..., Server], primaries: int, replicated: bool) -> list[Server]:
    """Returns the primaries, and then a replica of each, once all agree on who owns what."""
    count = primaries * (2 if replicated else 1)
    buses = [free_port() for _ in range(count)]
    nodes = [
        start(
            cluster_enabled="yes",
            cluster_port=bus,
            cluster_node_timeout=2000,
            repl_ping_replica_period=1,
            hz=100,
        )
        for bus in buses
    ]
    wires = [Wire(node.port) for node in nodes]
    for i, wire in enumerate(wires):
        wire.call("CLUSTER", "SET-CONFIG-EPOCH", i + 1)
        if i < primaries:
            first, end = SLOTS * i // primaries, SLOTS * (i + 1) // primaries
            wire.call("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
    for i, wire in enumerate(wires):
        for node, bus in zip(nodes[:i], buses):
            wire.call("CLUSTER", "MEET", LOOPBACK, node.port, bus)
    for primary, replica in zip(wires, wires[primaries:]):
        name = primary.call("CLUSTER", "MYID").split()[1]
        wait_until(lambda: replica.call("CLUSTER", "REPLICATE", name) == b"+OK\r\n")
    for wire in wires:
        wait_until(lambda: b"cluster_state:ok" in wire.call("CLUSTER", "INFO"))
        wait_until(lambda: wire.call("CLUSTER", "SLOTS").count(LOOPBACK.encode()) == count)
    return nodes
