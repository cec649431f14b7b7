"""The installed man pages and completion say what --help says."""

import os
import pty
import re
import subprocess

import pytest

from installing import run


def help_of(prefix, *words):
    return run(prefix / "bin/bloomery", *words, "--help")


def man_page(prefix, *words):
    page = run("man", "--warnings=w", "-M", prefix / "share/man", "-".join(["bloomery", *words]),
               MANWIDTH=80, LC_ALL="C.UTF-8")
    assert not re.search(r"^(troff|man|an\S*):", page, re.M)
    return " ".join(page.split())


@pytest.fixture(scope="module")
def commands(prefix):
    listed = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  +[A-Z]", help_of(prefix), re.M)
    assert {"build", "check", "url check"} <= set(listed)
    return [name.split() for name in listed]


def test_each_command_has_a_man_page_with_all_of_its_help(prefix, commands):
    overview = man_page(prefix)
    for words in commands:
        assert f"bloomery-{'-'.join(words)}(1)" in overview
        _usage, _summary, rest = help_of(prefix, *words).split("\n\n", 2)
        description, options, example = re.split(r"^(?:Options|Example):$", rest, flags=re.M)
        page = man_page(prefix, *words)
        for text in description, example, *re.findall(r"^  (?:-\w,|   ) (--\S+)", options, re.M):
            assert " ".join(text.split()) in page


SHELLS = {
    "bash": (["bash", "--norc", "--noprofile", "-i"],
             'source {}/bash-completion/completions/bloomery; bloomery() {{ echo "[$*]"; }}'),
    "zsh": (["zsh", "--no-rcs", "-i"],
            "fpath=({}/zsh/site-functions $fpath); autoload compinit; compinit -u -D; "
            'bloomery() {{ echo "[$*]" }}'),
    "fish": (["fish", "--no-config", "--private", "-i"],
             "source {}/fish/vendor_completions.d/bloomery.fish; "
             'function bloomery; echo "[$argv]"; end'),
}

COMPLETIONS = {
    "bui\t": "build",
    "url ch\t": "url check",
    "build --error\t0.1": "build --error-rate 0.1",
    "build --kind fro\t": "build --kind frozen",
    "build --kind=fro\t": "build --kind=frozen",
    "build -o wor\t": "build -o words.bloom",
    "build -n wor\t": "build -n wor",
    "check -v wor\t": "check -v words.bloom",
    "password build --min\t2": "password build --min-count 2",
    "info --min\t": "info --min",
}


def type_into(shell, keys, folder):
    """Returns what a terminal shows when the keys are typed into an interactive shell."""
    ours, theirs = pty.openpty()
    environment = {"PATH": os.defpath, "HOME": folder, "TERM": "xterm"}
    with subprocess.Popen(["timeout", "--foreground", "-sKILL", "60", "setsid", "--ctty", *shell],
                          cwd=folder, env=environment, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        os.write(ours, keys.encode())
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how Linux reports that the shell has closed the terminal
            pass
    os.close(ours)
    return shown.decode(errors="replace")


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes_commands_options_choices_and_paths(prefix, tmp_path, name):
    shell, set_up = SHELLS[name]
    (tmp_path / "words.bloom").touch()
    lines = [set_up.format(prefix / "share"), *(f"bloomery {keys}" for keys in COMPLETIONS), "exit"]
    shown = type_into(shell, "\n".join(lines) + "\n", tmp_path)
    ran = re.findall(r"\[([a-z][-\w .=]*)\]\r\n", shown)
    assert [line.replace("=", " ") for line in ran] == [
        line.replace("=", " ") for line in COMPLETIONS.values()]
