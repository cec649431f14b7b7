"""The canonical form against Safe Browsing's published examples, and against Node's URL parser."""

import collections
import json
import random
import re
import shutil
import subprocess
import unicodedata

import pytest

# Prints, for each URL given in hexadecimal, its canonical form and then its expressions.
PROGRAM = r"""
#include <bloomery_keys.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    bloomery_key_parser *hex;
    bloomery_key_parser_create(&hex, BLOOMERY_KEYS_HEX);
    for (char line[4096]; fgets(line, sizeof line, stdin) != NULL; puts("")) {
        bloomery_key url = {line, strlen(line) - 1}, expressions[BLOOMERY_MAX_URL_EXPRESSIONS];
        char *canonical;
        if (bloomery_parse_keys(hex, &url, 1, &url, NULL) == BLOOMERY_OK &&
            bloomery_url_canonical(url.data, url.size, &canonical) == BLOOMERY_OK) {
            printf("%s", canonical);
            for (size_t i = bloomery_url_expressions(canonical, expressions); i-- > 0;) {
                printf(" %.*s", (int)expressions[i].size, (const char *)expressions[i].data);
            }
            free(canonical);
        }
    }
    bloomery_key_parser_free(hex);
}
"""

NODE_HOSTS = """
const urls = JSON.parse(require("fs").readFileSync(0));
console.log(JSON.stringify(urls.map(url => { try { return new URL(url).hostname } catch {} })));
"""


@pytest.fixture(scope="module")
def analyse(project, build, link_flags, tmp_path_factory):
    program = tmp_path_factory.mktemp("urls") / "analyse"
    subprocess.run(
        ["cc", "-xc", "-", "-o", program, f"-I{project}/include", f"-L{build}/lib", *link_flags,
         f"-Wl,-rpath,{build}/lib", "-lbloomery_keys"],
        input=PROGRAM, text=True, check=True,
    )

    def run(urls):
        lines = "".join(f"{url.hex()}\n" for url in urls)
        output = subprocess.check_output([program], input=lines, text=True)
        return [line.split(" ") for line in output.splitlines()]

    return run


def rows_of(path):
    return [line.split("\t")[1:] for line in path.read_text().splitlines() if line[0] != "#"]


def raw_bytes(text):
    return re.sub(r"\\x(..)", lambda escape: chr(int(escape[1], 16)), text).encode("latin-1")


def test_published_canonical_forms(analyse, shared):
    rows = rows_of(shared / "data/url-canonical.tsv")
    assert len(rows) == 36
    results = analyse(raw_bytes(url) for url, _ in rows)
    assert [result[0] for result in results] == [canonical for _, canonical in rows]


def published_expressions(shared):
    expressions = collections.defaultdict(set)
    for url, expression in rows_of(shared / "data/url-expressions.tsv"):
        expressions[url].add(expression)
    assert len(expressions) == 6
    return expressions


def test_published_expressions(analyse, shared):
    for url, expected in published_expressions(shared).items():
        assert sorted(analyse([url.encode()])[0][1:]) == sorted(expected)


def test_each_published_expression_blocks_its_url(bloomery, shared):
    for url, expressions in published_expressions(shared).items():
        for expression in expressions:
            bloomery("url", "build", "-o", "f", stdin=expression)
            bloomery("url", "check", "f", stdin=url)


def assert_same_hosts_as_node(analyse, urls, least_compared):
    if shutil.which("node") is None:
        pytest.skip("node is not installed")
    theirs = json.loads(
        subprocess.check_output(["node", "-e", NODE_HOSTS], input=json.dumps(urls), text=True)
    )
    ours = [result[0].split("/")[2:3] for result in analyse(url.encode() for url in urls)]
    # Safe Browsing drops stray dots, and sees IPv4 in some IPv6 addresses.
    compared = [
        (url, our, [their])
        for url, our, their in zip(urls, ours, theirs, strict=True)
        if their and re.fullmatch(r"[-\w]+(\.[-\w]+)*|\[2[0-9a-f:]+\]", their)
    ]
    assert len(compared) >= least_compared
    assert [row for row in compared if row[1] != row[2]][:10] == []


def test_hosts_agree_with_a_browsers_parser(analyse):
    pieces = ["/", "\\", "@", ":", ".", "?", "#", "%2e", "%41", "%2F", "\t", " ", "a", "B", "0",
              "7", "0x", "255", "08", "80", "[2001:db8::0:1]", "ü", "ß", "。", "\u00ad", "e\u0301",
              "１", "-"]
    generator = random.Random(8)
    urls = [
        generator.choice(["http:", "HTTPS://", " ftp:/", "ws:\\\\"])
        + "".join(generator.choices(pieces, k=generator.randint(1, 9)))
        for _ in range(50_000)
    ]
    assert_same_hosts_as_node(analyse, urls, 10_000)


def test_every_character_maps_as_in_a_browser(analyse):
    # Unicode 15.1 changed what the capital sharp s maps to, and Node's versions differ.
    characters = [
        character for character in map(chr, range(0x80, 0x20000))
        if unicodedata.category(character) not in ("Cn", "Cs", "Co") and character != "ẞ"
    ]
    generator = random.Random(8)
    urls = [f"http://a{character}b.example/" for character in characters]
    urls += [
        "http://" + "".join(generator.choices(characters[start:start + 99], k=9)) + ".example/"
        for start in range(0, len(characters), 9)
    ]
    assert_same_hosts_as_node(analyse, urls, 60_000)
