"""The footer, the pager and links."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from asking.support import many, write
from click.testing import CliRunner

from apimine.cli import group

SAMPLE = Path(__file__).parents[2] / "corpora/sample"


def test_the_footers_commands_run(tmp_path):
    corpus = write(tmp_path / "my code", many(6, "(String s) { s.trim().length(); }", "Some"))
    write(corpus, many(6, "(String s) { if (s.trim() == null) { return; } }"))
    first = CliRunner().invoke(group, ["String#trim()", "-c", str(corpus), "--no-tests", "-j", "1"]).stdout
    commands = [shlex.split(line, comments=True) for line in first.rpartition("Next: ")[2].splitlines()]
    assert [command[-2:] for command in commands] == [["--pattern", "1"], ["--with", "length"]]
    for command in commands:
        assert command[:-2] == ["apimine", "String#trim()", "--corpus", str(corpus), "--no-tests"]
        assert "6 of 12" in CliRunner().invoke(group, [*command[1:], "-j", "1"]).stdout


def at_terminal(rows, *arguments, **variables):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (rows, 100))
    command = [sys.executable, "-m", "apimine", "Matcher.find", "-c", SAMPLE, "-j", "1", *arguments]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "PAGER": "sed s/^/paged:/", **variables}
    shown = b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, env=environment), suppress(OSError):
        os.close(theirs)
        while more := os.read(ours, 1 << 16):
            shown += more
    os.close(ours)
    return shown.decode()


def test_only_text_that_is_too_long_is_paged_and_its_sources_are_links():
    link = f"\x1b]8;;{(SAMPLE / 'notebook/Markup.java').resolve().as_uri()}\x1b\\notebook/Markup.java:"
    short, tall = at_terminal(10), at_terminal(500)
    assert ("paged:" in short, "paged:" in tall, link in short, link in tall) == (True, False, True, True)
    assert "paged:" not in at_terminal(10, "--format", "json")
    assert "\x1b" not in at_terminal(10, NO_COLOR="1")


def test_a_file_without_a_line_is_a_wrong_call():
    done = CliRunner().invoke(group, [str(SAMPLE / "notebook/Markup.java")])
    assert (done.exit_code, "Name a line" in done.stderr) == (2, True)
