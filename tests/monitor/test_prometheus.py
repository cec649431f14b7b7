"""`check --metrics` and the alert rules, read by the real promtool and the real Prometheus."""

import functools
import http.server
import json
import os
import shutil
import socket
import subprocess
import threading
import time
import urllib.request
from pathlib import Path

import pytest

RULES = Path(__file__).resolve().parents[2] / "integrations/prometheus/bloomery.rules.yml"
AWKWARD_NAME = os.fsdecode(b'a"b\\c\nd \xc3\xa9 \xff')

needs_prometheus = pytest.mark.skipif(
    not (shutil.which("promtool") and shutil.which("prometheus")),
    reason="prometheus and promtool are not installed",
)


def lines(first, end):
    return "".join(f"{i}\n" for i in range(first, end))


def samples(path="m.prom"):
    rows = [row for row in Path(path).read_text().splitlines() if not row.startswith("#")]
    return {row.rpartition(" ")[0]: float(row.rpartition(" ")[2]) for row in rows}


def wait_for(condition):
    deadline = time.monotonic() + 90
    while True:
        try:
            if result := condition():
                return result
        except OSError:
            pass  # the file or the server is not there yet
        assert time.monotonic() < deadline
        time.sleep(0.05)


def promtool(*arguments, **options):
    result = subprocess.run(["promtool", *arguments], capture_output=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


def test_counts_agree_with_what_check_prints(bloomery):
    bloomery("build", "-o", "plain", stdin=lines(0, 5000))
    bloomery("build", "--exact", "-o", "f", stdin=lines(0, 5000))
    keys = lines(0, 205000)
    maybes = int(bloomery("check", "-c", "--metrics", "m.prom", "plain", stdin=keys).stdout)
    assert samples()['bloomery_negatives_total{name="plain"}'] == 205000 - maybes
    assert 'bloomery_observed_error_rate{name="plain"}' not in samples()

    assert bloomery("check", "-c", "--metrics", "m.prom", "f", stdin=keys).stdout == b"5000\n"
    for metric, expected in {
        "checks_total": 205000,
        "true_positives_total": 5000,
        "false_positives_total": maybes - 5000,
        "observed_error_rate": (maybes - 5000) / 200000,
        "promised_error_rate": 0.01,
    }.items():
        assert samples()[f'bloomery_{metric}{{name="f"}}'] == expected


def test_the_file_is_kept_current_during_a_stream(bloomery, build):
    bloomery("build", "-o", "f", stdin="a\n")
    command = [build / "bin/bloomery", "check", "-c", "--metrics", "m.prom", "f"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as check:
        for sent in 3, 6:
            check.stdin.write(b"a\nb\nc\n")
            check.stdin.flush()
            wait_for(lambda: samples()['bloomery_checks_total{name="f"}'] == sent)
    assert check.returncode == 0 and sorted(os.listdir()) == ["f", "m.prom"]


def test_the_file_is_written_after_bad_input_too(bloomery):
    bloomery("build", "--keys", "int64", "-o", "f", stdin="1\n")
    bloomery("check", "--metrics", "m.prom", "f", stdin="1\n2\nthree\n", status=2)
    assert samples()['bloomery_checks_total{name="f"}'] == 2


def test_no_other_file_is_replaced(bloomery):
    bloomery("build", "-o", "f", stdin="a\n")
    Path("list").write_text("a\n")
    before = Path("f").read_bytes()
    for path in "f", "list", "no/such/folder", "-", ".":
        assert bloomery("check", "--metrics", path, "f", stdin="a\n", status=2).stdout == b""
    assert (Path("f").read_bytes(), Path("list").read_text()) == (before, "a\n")


@pytest.fixture
def alarmed_metrics(bloomery):
    """The metrics of a healthy filter that meets one false positive again and again."""
    bloomery("build", "-o", "plain", stdin=lines(0, 1000))
    popular = bloomery("check", "plain", stdin=lines(1000, 9000)).stdout.split()[0]
    bloomery("build", "--exact", "-o", AWKWARD_NAME, stdin=lines(0, 1000))
    keys = (popular + b"\n") * 2000
    bloomery("check", "--metrics", "m.prom", AWKWARD_NAME, stdin=keys, status=1)
    return Path("m.prom")


@needs_prometheus
def test_promtool_accepts_the_metrics(alarmed_metrics):
    promtool("check", "metrics", input=alarmed_metrics.read_bytes())


@needs_prometheus
def test_promtool_accepts_the_rules_and_they_fire_as_meant():
    promtool("check", "rules", RULES)
    promtool("test", "rules", Path(__file__).parent / "rules.test.yml")


@pytest.fixture
def exporter(tmp_path):
    """Serves the folder's files on loopback, as the node exporter's textfile collector would."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        extensions_map = {".prom": "text/plain; version=0.0.4"}

    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def prometheus(exporter, tmp_path):
    """Starts a server that scrapes the exporter, and gives a function that asks its API."""
    job = {"job_name": "test", "metrics_path": "/m.prom"}
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{**job, "static_configs": [{"targets": [exporter]}]}],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(
        ["prometheus", *options, f"--web.listen-address={address}"], cwd=tmp_path
    ) as server:
        yield lambda path: json.load(direct.open(f"http://{address}/api/v1/{path}", timeout=30))
        server.terminate()


@needs_prometheus
def test_a_real_prometheus_scrapes_and_alerts(alarmed_metrics, prometheus):
    (alert,) = wait_for(lambda: prometheus("alerts")["data"]["alerts"])
    assert alert["state"] == "firing"
    assert alert["labels"]["alertname"] == "BloomeryRepeatedFalsePositives"
    assert alert["labels"]["name"] == 'a"b\\c\nd é \\xff'
    (series,) = prometheus("query?query=bloomery_false_positives_total")["data"]["result"]
    assert series["value"][1] == "2000"
