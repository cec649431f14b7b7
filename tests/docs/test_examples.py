"""Runs the examples of each page, in order and in one empty folder.

A `console` block holds `$ command` lines, each followed by its exact output, in which `...` stands
for anything. A `c` or `cpp` block that has a main function must compile cleanly and exit with 0.
"""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
PAGES = {
    str(path.relative_to(PROJECT)): path.read_text()
    for path in sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])
}

BLOCK = re.compile(r"^( *)```(\w+)\n(.*?)^\1```$", re.M | re.S)
COMMAND = re.compile(
    r"""^\$\ (?P<command>
            .*<<\ ?'?(?P<mark>\w+)'?.*\n (?:.*\n)*? (?P=mark)\n  # with a here-document
          | (?:.*[\\|]\n)* .*\n)                                 # or on continued lines
        (?P<output>(?:(?!\$\ ).*\n)*)""",
    re.M | re.X,
)
COMPILERS = {"c": "gcc -std=gnu11", "cpp": "g++ -std=c++20 -Wno-missing-field-initializers"}


def program_step(language, source):
    headers = re.findall(r"#include <(bloomery_\w+|leveldb)", source)
    libraries = " ".join(f"-l{name}" for name in [*headers, "bloomery", "m", "pthread"])
    command = (
        f"cat >example.{language} <<'END_OF_SOURCE'\n{source}END_OF_SOURCE\n"
        f"{COMPILERS[language]} $EXAMPLE_FLAGS example.{language} {libraries} -o example"
        " && ./example && echo succeeded\n"
    )
    return command, "...succeeded\n"


def steps_of(text):
    """Yields each command with the output that the page promises."""
    for _, language, body in BLOCK.findall(text):
        body = textwrap.dedent(body)
        if language == "console":
            assert body.startswith("$ "), f"a console block begins with no command:\n{body}"
            yield from (match.group("command", "output") for match in COMMAND.finditer(body))
        elif language in COMPILERS and re.search(r"\bmain\(", body):
            yield program_step(language, body)


def matches(promised, printed):
    pieces = re.split(r"^\.\.\.$\n?|\.\.\.", promised.rstrip(), flags=re.M)
    pattern = ".*".join(map(re.escape, pieces))
    return re.fullmatch(pattern, printed.rstrip() + "\n" * pattern.endswith("\n.*"), re.S)


@pytest.fixture
def check_page(build, tmp_path, link_flags):
    """Runs the steps in one shell, so that variables, the folder and $? carry over."""
    environment = {
        **os.environ,
        "PATH": f"{build / 'bin'}:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "CPATH": str(PROJECT / "include"),
        "LIBRARY_PATH": str(build / "lib"),
        "LD_LIBRARY_PATH": str(build / "lib"),
        "EXAMPLE_FLAGS": " ".join(["-Wall", "-Wextra", "-Werror", *link_flags]),
    }

    def check(text):
        steps = list(steps_of(text))
        mark = "_status=$?; printf '\\0'; (exit $_status)\n"
        outputs = subprocess.run(
            ["bash", "-c", "".join(command + mark for command, _ in steps)],
            cwd=tmp_path, env=environment, timeout=300, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        ).stdout.split("\0")
        for (command, promised), printed in zip(steps, outputs):
            assert matches(promised, printed), f"$ {command}{printed}but the page has\n{promised}"
        assert len(outputs) == len(steps) + 1, f"the shell ended early: {outputs[-1]}"

    return check


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps_of(PAGES[page]))])
def test_examples_do_what_the_page_says(page, check_page):
    check_page(PAGES[page])


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", PAGES[page])
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    folder = (PROJECT / page).parent
    assert [target for target in targets if not (folder / target).exists()] == []


def test_the_runner_follows_a_session(check_page):
    check_page(
        "```console\n$ cat >list <<'END'\n$ a\nb\nEND\n$ grep -c z \\\n  list\n0\n$ echo $?\n1\n"
        "$ seq 5\n1\n...\n5\n$ seq 1\n1\n...\n```\n"
    )


@pytest.mark.parametrize("block", [
    "console\n$ echo yes\nno\n",
    "console\n$ echo yes >&2\n",
    "console\n$ seq 3\n2\n...\n",
    "console\n$ exit\n$ true\n",
    "c\nint main(void) { return 1; }\n",
    "c\nint main(void) { int unused; }\n",
])
def test_the_runner_catches_a_wrong_example(check_page, block):
    with pytest.raises(AssertionError):
        check_page(f"```{block}```\n")
