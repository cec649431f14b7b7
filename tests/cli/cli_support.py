"""What the command's tests share."""

import json
import os
import pty
import select
import subprocess
import time

PATIENCE = 60


def lines(items):
    return "".join(f"{item}\n" for item in items).encode()


def numbered(count, prefix="key"):
    return lines(f"{prefix}-{number}" for number in range(count))


def info(bloomery, path):
    return json.loads(bloomery("info", "--json", path).stdout)


def assert_one_line(result, *words):
    message = result.stderr.decode()
    assert message.startswith("bloomery: ") and message.count("\n") == 1, message
    assert all(word in message for word in words), message


def start(build, *arguments, **streams):
    streams = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")} | streams
    return subprocess.Popen([build / "bin/bloomery", *map(str, arguments)], bufsize=0, **streams)


def read_until(descriptor, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([descriptor], [], [], PATIENCE)[0], seen
        more = os.read(descriptor, 4096)
        assert more, seen
        seen += more
    return seen


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def on_terminal(build, *arguments):
    """Returns the exit status and all that the command wrote to a terminal."""
    screen, terminal = pty.openpty()
    with start(build, *arguments, stdout=terminal, stderr=terminal) as process:
        process.communicate(timeout=PATIENCE)
    os.write(terminal, b"<end>")
    shown = read_until(screen, b"<end>").removesuffix(b"<end>")
    os.close(screen)
    os.close(terminal)
    return process.returncode, shown
