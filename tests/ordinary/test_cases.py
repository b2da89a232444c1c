"""Small model-written projects, each shaped like a public bug report against a parser, resolver or notebook tool.

A case's `case.json` has the command's arguments and the uses that it must find.
"""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from apimine.cli import group

CASES = Path(__file__).with_name("cases")


def run(*arguments):
    result = CliRunner().invoke(group, [*arguments, "--jobs", "1"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def uses(arguments):
    answer = json.loads(run("show", *arguments))
    places = [member for pattern in answer["patterns"] for member in pattern["members"]] + answer["uncommon"]
    return sorted([place["source"], place["line"]] for place in places)


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_case(name, tmp_path, monkeypatch):
    folder = shutil.copytree(CASES / name, tmp_path / name)
    for finder in folder.rglob("*_finder.py"):
        finder.write_text(finder.read_text().replace("{CASE}", folder.as_posix()))
    monkeypatch.chdir(folder)
    case = json.loads((folder / "case.json").read_text())
    assert uses(case["args"]) == sorted(case["expect"]["uses"])
