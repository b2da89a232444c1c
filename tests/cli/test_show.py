import json
import os
import subprocess
import sys
import zipfile
from importlib.resources import files
from pathlib import Path

import jsonschema
import networkx as nx
import pytest

from apimine.cli import COMMANDS

SAMPLE = Path(__file__).parents[2] / "corpora" / "sample"


@pytest.fixture
def apimine(tmp_path):
    """Runs the command in an empty project, with an empty JDK and no Python environment in sight."""
    (tmp_path / ".git").mkdir()
    zipfile.ZipFile(tmp_path / "src.zip", "w").close()

    def run(*arguments, **variables):
        environment = {"APIMINE_HOME": os.environ["APIMINE_HOME"], "PATH": "", "JAVA_HOME": str(tmp_path), **variables}
        command = [sys.executable, "-m", "apimine", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    return run


def test_the_sample_answers_when_nothing_else_does(apimine):
    done = apimine("FileReader.read", "--format", "json")
    answer = json.loads(done.stdout)
    jsonschema.validate(
        answer, json.loads(files("apimine.report_templates").joinpath("schemas/answer.json").read_text())
    )
    assert (done.returncode, answer["api"], answer["sample"], answer["uses"]) == (
        0,
        "java.io.FileReader.read",
        True,
        16,
    )
    assert 3 <= len(answer["patterns"]) <= 6
    assert "apimine corpus add" in " ".join(answer["hints"])
    assert "model-written" in apimine("FileReader.read").stdout


def test_the_sample_is_never_mixed_with_real_code(apimine, tmp_path):
    (tmp_path / "A.java").write_text("class A { int first(java.io.FileReader in) { return in.read(); } }")
    answer = json.loads(apimine("FileReader.read", "--format", "json").stdout)
    assert (answer["sample"], answer["uses"]) == (False, 1)


def test_a_named_corpus_without_a_use_gives_no_result(apimine, tmp_path):
    (tmp_path / "A.java").write_text("class A {}")
    done = apimine("FileReader.read", "--corpus", "A.java")
    assert (done.returncode, done.stdout) == (1, "")
    assert "No use of FileReader.read in A.java" in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["not an API!"],
        ["FileReader.read", "--corpus", "missing"],
        ["FileReader.read", "--patterns", "0"],
        ["FileReader.read", "--no-such-option"],
        ["FileReader.read", "-o", "missing/out.html"],
        ["FileReader.read", "--classpath", "missing.jar"],
        ["graph", "Missing.java"],
    ],
)
def test_a_wrong_call_gets_one_line(apimine, arguments):
    done = apimine(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_a_missing_gpu_is_explained(apimine):
    done = apimine("FileReader.read", "--corpus", SAMPLE, "--device", "gpu", CUDA_VISIBLE_DEVICES="")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "CuPy" in done.stderr


@pytest.mark.parametrize(
    ("name", "start"), [("a.html", "<!doctype"), ("a.md", "# "), ("a.json", "{"), ("a.txt", "java.")]
)
def test_the_suffix_of_the_output_sets_the_format(apimine, tmp_path, name, start):
    assert apimine("Thread.join", "--corpus", SAMPLE, "-o", name).stdout == ""
    text = (tmp_path / name).read_text(encoding="utf-8")
    assert text.startswith(start)
    assert str(SAMPLE.parent) not in text


def test_colour_only_where_it_is_wanted(apimine):
    arguments = "Thread.join", "--corpus", SAMPLE
    assert "\x1b[" not in apimine(*arguments).stdout
    assert "\x1b[" in apimine(*arguments, FORCE_COLOR="1").stdout
    assert "\x1b[" not in apimine(*arguments, FORCE_COLOR="1", NO_COLOR="1").stdout


def test_a_repeated_question_loads_neither_numpy_nor_a_parser(apimine):
    first = apimine("Thread.join", "--corpus", SAMPLE)
    again = apimine("Thread.join", "--corpus", SAMPLE, PYTHONPROFILEIMPORTTIME="1")
    assert again.stdout == first.stdout
    assert "numpy" not in again.stderr
    assert "tree_sitter" not in again.stderr


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "apimine", "calls", "--corpus", SAMPLE, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(apimine, command):
    assert "Example" in apimine(command, "--help").stdout


def test_a_graph_is_exported(apimine, tmp_path):
    (tmp_path / "tool.py").write_text("import os\ndef one():\n    os.getcwd()\ndef two():\n    os.getpid()\n")
    for place in ("tool.py:two", "tool.py:5"):
        graph = nx.parse_graphml(apimine("graph", place, "--format", "graphml").stdout)
        assert [label for _, label in graph.nodes(data="label")] == ["os.getpid"]
    assert "two (line 4)" in apimine("graph", "tool.py").stderr


def test_a_private_output_file_stays_private(apimine, tmp_path):
    (tmp_path / "out.txt").touch(0o600)
    assert apimine("FileReader.read", "-o", "out.txt").returncode == 0
    assert "FileReader" in (tmp_path / "out.txt").read_text(encoding="utf-8")
    assert (tmp_path / "out.txt").stat().st_mode & 0o777 == 0o600


def test_declared_corpora_say_that_they_replace_the_defaults(apimine, tmp_path):
    (tmp_path / "A.java").write_text("class A {}")
    (tmp_path / "apimine.toml").write_text('[corpora]\nown = "A.java"')
    assert "replace the defaults" in apimine("json.dumps").stderr


def test_a_folder_of_snippet_files_gets_a_hint(apimine, tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"code": "go();"}')
    assert "named one by one" in apimine("go", "-c", ".").stderr


def test_index_takes_no_file_filter(apimine):
    result = apimine("index", "--no-tests")
    assert (result.returncode, "--no-tests" in result.stderr) == (2, True)
