"""bloomery url build and check."""

import gzip
import re
from pathlib import Path

import pytest

BLOCKLIST = """\
# hosts
127.0.0.1 localhost
0.0.0.0 ads.example tracker.example
bücher.example
http://site.example/bad/
"7","2024-01-01","http://192.0.2.7:8080/a,b","online","","","x,y","https://feed.example/7/",""
||adblock.example^
||shop.example^$third-party
@@||fine.example^
news.example##.banner
"""

LISTED = [
    "https://a.b.c.d.e.f.g.ads.example/x?y",
    "TRACKER.example",
    "http://xn--bcher-kva.example/",
    "http://good.example@site.example:80\\bad\\..\\bad/page",
    "http://0xc0000207/a,b",
    "wss://adblock.example",
]

INNOCENT = [
    "http://localhost/",
    "http://site.example/good/",
    "http://192.0.2.7/",
    "https://feed.example/7/",
    "http://shop.example/",
    "http://news.example/",
    "http://ads.example@good.example/ads.example",
    "not a URL",
]

MIXED = [url for pair in zip(INNOCENT, LISTED + LISTED) for url in pair]


def text_of(lines):
    return "".join(f"{line}\n" for line in lines).encode()


@pytest.fixture
def report(bloomery):
    """Builds the filter `f`, and returns what the command said."""
    Path("list.txt").write_text(BLOCKLIST)
    return bloomery("url", "build", "-o", "f", "list.txt").stderr.decode()


def test_the_report_counts_each_reason(report):
    assert "entries read: 6; lines skipped: 5" in report
    assert re.findall(r"skipped (\d+): .* \(first at list.txt:(\d+)\)", report) == [
        ("1", "1"), ("1", "2"), ("1", "9"), ("1", "10"), ("1", "8")]


def test_check_is_grep(bloomery, report):
    listed = [url for url in MIXED if url in LISTED]
    assert bloomery("url", "check", "f", stdin=text_of(MIXED)).stdout == text_of(listed)
    assert bloomery("url", "check", "f", "-v", stdin=text_of(MIXED)).stdout == text_of(INNOCENT)
    assert bloomery("url", "check", "f", "-c", stdin=text_of(MIXED)).stdout == b"8\n"
    assert bloomery("url", "check", "f", "-q", "-k", LISTED[0]).stdout == b""
    assert bloomery("url", "check", "f", stdin=text_of(INNOCENT), status=1).stdout == b""


def test_check_takes_a_column(bloomery, report):
    table = "user,url\nada,http://ads.example/\nbob,http://good.example/\n"
    printed = bloomery("url", "check", "f", "--column", "url", stdin=table).stdout
    assert printed == b"ada,http://ads.example/\n"


@pytest.mark.parametrize("rows", [2, 30_000])
@pytest.mark.parametrize("header", [[], ["# export", "url{}threat"]])
@pytest.mark.parametrize("mark", ",;\t ")
def test_a_table_needs_its_column(bloomery, report, mark, header, rows):
    urls = [f"http://evil.example/{number}" for number in range(rows)]
    table = [line.format(mark) for line in header] + [f"{url}{mark}malware" for url in urls]
    Path("table").write_bytes(text_of(table))
    message = f"table:{2 if header else 1}: most lines look like the rows of a table".encode()
    assert message in bloomery("url", "build", "-o", "g", "list.txt", "table", status=2).stderr
    refused = bloomery("url", "check", "-v", "f", "table", status=2)
    assert message in refused.stderr and refused.stdout == b""
    bloomery("url", "check", "f", stdin=text_of(table), status=2)

    bloomery("url", "build", "-o", "g", "--column", 1, "--delimiter", mark, "table")
    assert bloomery("url", "check", "g", stdin=text_of(urls)).stdout == text_of(urls)


def test_quoted_urls_do_not_pass_unchecked(bloomery, report):
    quoted = text_of(f'"{url}"' for url in LISTED)
    assert b"--column" in bloomery("url", "check", "f", stdin=quoted, status=2).stderr
    assert bloomery("url", "check", "f", "--column", 1, stdin=quoted).stdout == quoted


def test_urls_may_hold_commas(bloomery):
    with_commas = ["http://a.example/1,2", "http://a.example/3,4"]
    whole_lines = ["--column", 1, "--delimiter", "tab"]
    for urls, options in [(with_commas + ["b.example"], []), (with_commas, whole_lines)]:
        bloomery("url", "build", "-o", "f", *options, stdin=text_of(urls))
        assert bloomery("url", "check", "f", *options, stdin=text_of(urls)).stdout == text_of(urls)
        bloomery("url", "check", "f", "-k", "http://a.example/1", status=1)


@pytest.mark.parametrize(
    "form", ["0.0.0.0\t{} # a, b", "||{}^$all,important", '"7","a b","http://{}/"', "7,http://{},x"]
)
def test_a_known_form_with_fields_is_no_table(bloomery, form):
    hosts = [f"evil{number}.example" for number in range(200)]
    bloomery("url", "build", "-o", "f", stdin=text_of(map(form.format, hosts)))
    assert bloomery("url", "check", "f", stdin=text_of(hosts)).stdout == text_of(hosts)


def test_every_way_of_saving_gives_the_same_files(bloomery, report):
    windows = BLOCKLIST.replace("\n", "\r\n")
    for saved in [windows.encode("utf-8-sig"), windows.encode("utf-16"),
                  gzip.compress(BLOCKLIST.rstrip().encode())]:
        bloomery("url", "build", "-o", "g", stdin=saved)
        assert Path("g").read_bytes() == Path("f").read_bytes()
        assert Path("g.index").read_bytes() == Path("f.index").read_bytes()


def test_the_index_clears_what_the_filter_mistakes(bloomery):
    evil = text_of(f"evil{i}.example" for i in range(2000))
    good = text_of(f"http://good{i}.example/" for i in range(20_000))
    bloomery("url", "build", "-o", "f", "-p", "10%", stdin=evil)
    result = bloomery("url", "check", "f", "--stats", "--metrics", "m", stdin=good + evil)
    assert result.stdout == evil

    bloomery("url", "build", "-o", "rough", "-p", "10%", "--no-index", stdin=evil)
    mistakes = int(bloomery("url", "check", "rough", "-c", stdin=good).stdout)
    assert 1000 < mistakes < 2200 and not Path("rough.index").exists()

    assert f"spared {20_000 - mistakes:,} of 22,000".encode() in result.stderr
    metrics = Path("m").read_text()
    assert re.search(rf"^bloomery_negatives_total.* {20_000 - mistakes}$", metrics, re.MULTILINE)
    assert re.search(rf"^bloomery_false_positives_total.* {mistakes}$", metrics, re.MULTILINE)


def test_a_lost_or_damaged_file_is_an_error(bloomery, report):
    for file in [Path("f"), Path("f.index")]:
        whole = file.read_bytes()
        for damaged in [whole[:-1], whole[:-20] + bytes([whole[-20] ^ 1]) + whole[-19:]]:
            file.write_bytes(damaged)
            result = bloomery("url", "check", "f", "-v", stdin=text_of(MIXED), status=2)
            assert result.stdout == b""
        file.write_bytes(whole)
    Path("f.index").unlink()
    assert b"index" in bloomery("url", "check", "f", stdin=text_of(MIXED), status=2).stderr


def test_a_failed_download_does_not_replace_the_filter(bloomery, report):
    result = bloomery("url", "build", "-o", "f", stdin="<html>\nNot Found\n", status=2)
    assert b"no host or URL to keep" in result.stderr
    bloomery("url", "check", "f", "-k", LISTED[0])


def test_a_filter_serves_only_its_own_kind_of_key(bloomery, report):
    bloomery("build", "-o", "words", stdin="ads.example/\n")
    assert b"not URLs" in bloomery("url", "check", "words", "-k", "ads.example", status=2).stderr
    assert b"url" in bloomery("check", "f", "-k", "ads.example/", status=2).stderr
    assert b"not passwords" in bloomery("password", "check", "f", stdin="x", status=2).stderr


@pytest.mark.parametrize("piece", ["a.", "/..", "%25", "25", "\u0301\u0323", "\u00ad", "@", "/a"])
def test_long_repetitive_urls_take_linear_time(bloomery, report, piece):
    """At 4 MB, anything quadratic would run into the fixture's limit of two minutes."""
    run = piece * (4_000_000 // len(piece.encode()))
    urls = text_of([f"http://ads.example/%{run}", f"http://x%{run}.ads.example/"])
    assert int(bloomery("url", "check", "f", "-c", stdin=urls).stdout) >= 1
    bloomery("url", "build", "-o", "g", stdin=urls + b"ads.example\n")


def test_adaways_hosts_file(bloomery, shared):
    path = shared / "data/blocklist-adaway-hosts.txt"
    hosts = re.findall(r"^127\.0\.0\.1 (\S+\.\S+)", path.read_text(), re.MULTILINE)
    assert b"entries read: 6,540" in bloomery("url", "build", "-o", "f", path).stderr
    listed = text_of(f"https://cdn.{host}/a/b.js?c" for host in hosts)
    assert bloomery("url", "check", "f", "-c", stdin=listed).stdout == b"6540\n"
    innocent = text_of(f"https://{host}.example/{host}/" for host in hosts)
    bloomery("url", "check", "f", stdin=innocent, status=1)
