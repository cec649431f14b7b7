"""The Varnish module in a real varnishd, on loopback."""

import importlib
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SCENARIOS = sorted(Path(__file__).parent.glob("*.vtc"))

# Answers 200 for a path that was seen, and 404 for a new one.
ORACLE = """
    import bloomery;
    backend default none;
    sub vcl_init { new w = bloomery.window(%s, error_rate = 1.0 / 1000000000); }
    sub vcl_miss {
        if (w.seen(req.hash)) { return (synth(200)); }
        return (synth(404));
    }
"""


@pytest.fixture
def replay(project, build, host_environment, monkeypatch):
    """The benchmark's module, which knows how to run a varnishd."""
    monkeypatch.syspath_prepend(project / "bench")
    module = importlib.import_module("varnish")
    for name, value in host_environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", module.SEARCH_PATH)
    if not shutil.which("varnishd") or not (build / "lib/bloomery/libvmod_bloomery.so").exists():
        pytest.skip("needs varnish and libvarnishapi-dev")
    return module


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: path.stem)
def test_scenario(replay, scenario):
    options = ["-D", f"recipe={replay.RECIPE}", "-p", f"vmod_path={replay.MODULES}"]
    result = subprocess.run(["varnishtest", *options, scenario], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_window_by_count_forgets(replay):
    with replay.varnishd(ORACLE % "objects = 100") as server:
        assert server.request(range(300)) == [404] * 300
        assert server.request(range(200, 300)) == [200] * 100
        assert server.request(range(50)) == [404] * 50


def test_a_window_by_time_forgets(replay):
    with replay.varnishd(ORACLE % "duration = 1h") as server:
        assert server.request([1, 2, 1]) == [404, 404, 200]
        server.load("brief", ORACLE % "duration = 10ms")
        assert server.request([1]) == [404]
        time.sleep(0.05)
        assert server.request([1]) == [404]


def test_a_reload_keeps_the_sightings_unless_the_arguments_change(replay):
    with replay.varnishd(ORACLE % "objects = 100") as server:
        assert server.request([1]) == [404]
        server.load("same", ORACLE % "objects = 100")
        server.command("vcl.discard", "boot")
        assert server.request([1]) == [200]
        server.load("larger", ORACLE % "objects = 200")
        assert server.request([1]) == [404]
        server.command("vcl.discard", "same")
        assert server.request([1]) == [200]
        counters = server.counters()
        assert (counters["BLOOMERY.w.first"], counters["BLOOMERY.w.again"]) == (2, 2)


@pytest.mark.parametrize("arguments", ["objects = 3000", "objects = 50, duration = 1h"])
def test_under_load_and_reloads_each_object_is_new_exactly_once(replay, arguments):
    clients, objects = 8, 3000
    with replay.varnishd(ORACLE % arguments) as server, ThreadPoolExecutor(clients) as pool:
        server.request(range(objects, objects + 1500))  # so that a rotation falls within the race
        runs = [pool.submit(server.request, range(objects)) for _ in range(clients)]
        server.load("again", ORACLE % arguments)
        for answers in zip(*(run.result() for run in runs)):
            assert sorted(answers) == [200] * (clients - 1) + [404]
        counters = server.counters()
        assert counters["BLOOMERY.w.first"] == objects + 1500
        assert counters["BLOOMERY.w.again"] == objects * (clients - 1)


def test_objects_requested_once_are_not_written(replay):
    trace = [*range(1000), *range(100), *range(100)]
    outcome = replay.replay(trace, cache_objects=500, with_module=True)
    assert outcome.hits == 100
    assert 100 <= outcome.bytes_written / replay.OBJECT_BYTES < 120


def test_the_docs_show_the_tested_recipe(project):
    recipe = (project / "integrations/varnish/bloomery.vcl").read_text()
    assert recipe in (project / "docs/varnish.md").read_text()
