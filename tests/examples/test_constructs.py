"""One file for each construct: the API, the source, and the example that its last use gives."""

import subprocess
import sys
from pathlib import Path

import javalang
import pytest
from examples.examples_support import mine
from pyflakes import api as pyflakes

CASES = sorted((Path(__file__).parent / "golden").glob("*.txt"))
RULE = "-" * 40 + "\n"


def parts(path):
    head, source, *expected = path.read_text(encoding="utf-8").split(RULE)
    return head.strip(), source, "".join(expected)


def expected_code(language):
    paths = [path for path in CASES if path.name.startswith(language)]
    return [[line[2:] for line in parts(path)[2].splitlines()[1:]] for path in paths]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_construct(path, tmp_path, golden):
    api, source, _ = parts(path)
    patterns = mine(tmp_path, api, path.name.partition("_")[0], source).patterns
    pattern = max(patterns, key=lambda each: each.example.location.line)
    lines = enumerate(pattern.example.code.split("\n"), 1)
    shown = "".join(
        f"{'>' if number in pattern.example.marked else ' '} {line}".rstrip() + "\n" for number, line in lines
    )
    golden(f"{api}\n{RULE}{source}{RULE}{pattern.title}\n{shown}", path)


def test_the_java_examples_parse():
    for lines in expected_code("java"):
        imports = [line for line in lines if line.startswith("import ")]
        assert javalang.parse.parse("\n".join([*imports, "class Example {", *lines[len(imports) :], "}"])).types


def test_the_python_examples_are_as_ruff_formats_them_and_need_their_imports(capsys, tmp_path):
    for number, lines in enumerate(expected_code("python")):
        compile(code := "\n".join([*lines, ""]), "example", "exec")
        pyflakes.check(code, "example")
        (tmp_path / f"example{number}.py").write_text(code)
    assert "imported but unused" not in capsys.readouterr().out
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", "--diff", tmp_path]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stdout == ""
