"""Broken and hostile input gives a result or a clear message, within a cap on memory and processor time."""

import json
import os
import resource
import subprocess
import sys
import tarfile
import zipfile

import pytest
from robustness import hostile
from robustness.fuzzing import in_process

from apimine import NoUsesError, mine
from apimine.errors import ApimineError
from apimine.index import uses
from apimine.index.graphs import graph_of
from apimine.similarity import clones, functions

QUERIES = {"java": "Reader.read", "python": "json.dumps"}


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))


def apimine(folder, *arguments):
    command = [sys.executable, "-m", "apimine", *map(str, arguments)]
    environment = {"APIMINE_HOME": os.environ["APIMINE_HOME"], "PATH": ""}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", preexec_fn=_cap)
    output = done.stdout + done.stderr
    assert done.returncode in (0, 1, 2), output
    assert "Traceback" not in output
    assert "apimine failed" not in output
    assert set(output).isdisjoint("\x1b\x07\x9b\u202e")
    return done


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    good = {"Good.java": hostile.JAVA.format("System.out.write(in.read());"), "good.py": "import json\njson.dumps(1)"}
    good |= {
        "q.jsonl": '{"query": "read", "apis": ["java.io.Reader.read"]}',
        "json.dumps.json": '{"a": ["good.py", "x"]}',
    }
    folder = hostile.write(tmp_path_factory.mktemp("broken"), hostile.BROKEN | good)
    (folder / "loop.py").symlink_to("loop.py")
    os.mkfifo(folder / "Pipe.java")
    return folder


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["Reader.read", "--members", "--full"], "Good.java:1"),
        (["json.dumps", "--members", "--full"], "good.py:2"),
        (["calls", "--include-unresolved"], "good.py:2:6: json.dumps"),
        (["apis"], "java.io.Reader.read"),
        (["index"], "python"),
        (["search", f"read{hostile.ESCAPES}", "--language", "java"], "Good.java:1"),
        (["search", "json dumps", "--functions"], "escapes.py:2"),
        (["similar", "escapes.py"], "\\u001b[2J.py"),
        (["similar", "Escapes.java", "--by", "description"], "Good.java"),
        (["compare", "escapes.py", "Escapes.java"], "Similarity"),
        (["clones", "--min-size", 1, "--method", "tokens", "--threshold", 0.5], "Good.java"),
        (["eval", "search", "q.jsonl", "--language", "java"], "Queries scored: 1"),
        (["eval", "clusters", "json.dumps.json", "--method", "one"], "json.dumps"),
        (["site", "json", "--min-uses", 1, "-o", "site"], "site"),
    ],
)
def test_good_files_among_broken_ones_still_count(broken, arguments, expected):
    done = apimine(broken, *arguments, "--corpus", ".")
    assert done.returncode == 0
    assert expected in done.stdout
    assert "left out Huge.java: larger than the limit" in done.stderr


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Huge.java", "larger than the limit"),
        ("Empty.java", "holds no Java or Python function"),
        ("a.py", "syntax error"),
        ("deep.ipynb", "not valid JSON"),
        ("cycle", "is a folder"),
    ],
)
def test_graph_says_why_a_file_gives_none(broken, name, reason):
    with pytest.raises(ApimineError, match=reason):
        graph_of(str(broken / name))


@pytest.mark.parametrize(
    ("files", "arguments", "reason"),
    [
        ({"a.py": "x = 1\n" * 200_000}, ["compare", "a.py", "a.py"], "more than 1 MB"),
        ({"a.py": "def f(): pass\n" * 1001}, ["similar", "a.py", "-c", "."], "more than 1,000 functions"),
        ({}, ["eval", "search", "/dev/zero", "-c", "."], "larger than 50 MB"),
        ({"q.jsonl": "\n"}, ["eval", "search", "q.jsonl", "-c", "."], "holds no query"),
        ({"s.csv": "id,language,code\n1,java," + "x" * 600_000}, ["eval", "clones", "s.csv"], "row 2"),
        ({"l.csv": "id,label" + "," * 50_000 + "\na,b" * 200}, ["eval", "clusters", "l.csv", "-c", "."], "cells"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, files, arguments, reason):
    monkeypatch.chdir(hostile.write(tmp_path, files))
    with pytest.raises(ApimineError, match=reason):
        in_process(*arguments)


def test_a_function_too_deep_or_too_wide_for_a_signature_is_still_compared(tmp_path):
    wide = "def f(" + ",".join(f"a{at}" for at in range(1000)) + "): pass"
    hostile.write(tmp_path, hostile.NESTED["java chain"](10_000) | {"a.py": wide})
    compared = json.loads(in_process("compare", tmp_path / "A.java", tmp_path / "a.py", "-f", "json"))
    assert [side["signature"].count(",") for side in compared["inputs"]] == [2, 63]


def test_functions_too_long_to_align_are_clones_only_if_their_tokens_are_equal(tmp_path, monkeypatch):
    monkeypatch.setattr(clones, "LONGEST_ALIGNED", 500)
    sizes = {"a": 200, "b": 200, "c": 201, "d": 50, "e": 51}
    hostile.write(tmp_path, {f"{name}.py": "def f():\n" + " g()\n" * size for name, size in sizes.items()})
    groups = json.loads(in_process("clones", "--method", "tokens", "-c", tmp_path, "-f", "json"))["groups"]
    assert ["".join(member["source"][0] for member in group["members"]) for group in groups] == ["ab", "de"]


def test_spaces_around_a_clone_label_do_not_count(tmp_path):
    def scores(pad):
        rows = [
            {"id": at, "language": f"{pad}java", "group": f"{at // 2}{pad * at}", "code": "f();"} for at in range(4)
        ]
        hostile.write(tmp_path, {"s.jsonl": "\n".join(map(json.dumps, rows))})
        return in_process("eval", "clones", tmp_path / "s.jsonl", "--held-out", 1, "--method", "graph")

    assert scores(" ") == scores("")


def test_bad_label_files_in_a_folder_cost_only_themselves(tmp_path):
    labels = dict.fromkeys(["labels/json.dumps.json", "labels/no api.json"], '{"a": ["a.py", "b.py"]}')
    hostile.write(tmp_path, labels | dict.fromkeys(["a.py", "b.py"], "import json\njson.dumps(1)"))
    (tmp_path / "labels/gone.json").symlink_to("nowhere")
    done = apimine(tmp_path, "eval", "clusters", "labels", "--method", "one", "-c", ".")
    assert done.returncode == 0
    assert all(name in done.stderr for name in ("no api.json", "gone.json"))


def test_nesting_past_the_limit_is_skipped_and_counted(tmp_path):
    for case, make in hostile.NESTED.items():
        hostile.write(tmp_path / case, make(10_000))
    done = apimine(tmp_path, "calls", "--corpus", ".")
    assert done.returncode == 0
    assert "java parentheses/" in done.stdout
    assert "java blocks/" not in done.stdout
    assert "skipped 0" not in done.stderr


@pytest.mark.parametrize("case", ["python parentheses", "python types", "java types"])
def test_a_use_too_deep_for_an_example_is_still_counted(tmp_path, case):
    assert mine(QUERIES[case.split()[0]], hostile.write(tmp_path, hostile.NESTED[case](10_000))).uses == 1


@pytest.mark.parametrize("case", hostile.LONG)
def test_a_long_function_gives_a_short_example(tmp_path, case):
    answer = mine(QUERIES[case.split()[0]], hostile.write(tmp_path, hostile.LONG[case](1000)), jobs=1)
    assert answer.patterns[0].example.code.count("\n") < 20


def test_a_failure_on_one_file_costs_clones_only_that_file(tmp_path, monkeypatch):
    build = functions.build
    monkeypatch.setattr(functions, "build", lambda *given: 1 / 0 if b"bad" in given[1] else build(*given))
    hostile.write(tmp_path, {"a.py": "def f(): g()", "b.py": "def f(): g()", "c.py": "def bad(): g()"})
    assert "2 identical copies" in in_process("clones", "--min-size", 1, "-c", tmp_path, "-j", 1)


def test_a_failure_on_one_file_costs_only_that_file(tmp_path, monkeypatch, caplog):
    build = uses.build
    monkeypatch.setattr(uses, "build", lambda function: build(function) if function.name == "f" else 1 / 0)
    hostile.write(tmp_path, hostile.python(" json.dumps(n)") | {"b.py": "import json\njson.dumps(1)"})
    assert mine("json.dumps", tmp_path, jobs=1).uses == 1
    assert "left out b.py: apimine failed on it with ZeroDivisionError" in caplog.text


def test_archives_are_never_unpacked_and_bombs_are_refused(tmp_path):
    work = tmp_path / "work"
    source = hostile.write(work, hostile.python(" json.dumps(n)")) / "a.py"
    with tarfile.open(work / "escape.tar", "w") as archive:
        archive.add(source, "../escaped.py")
    with zipfile.ZipFile(work / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(10):
            archive.writestr(f"{number}.py", bytes(7_000_000))
    done = apimine(work, "calls", "--corpus", "escape.tar")
    assert "escaped.py" in done.stdout + done.stderr
    assert not (tmp_path / "escaped.py").exists()
    done = apimine(work, "index", "--corpus", "bomb.zip")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_bad_snippet_lines_are_named(tmp_path, caplog):
    good = json.dumps({"language": "python", "code": "json.dumps(1)"})
    hostile.write(tmp_path, {"s.jsonl": "\n".join([good, "{", "[" * 100_000, '{"code": 1}', "null"])})
    assert mine("json.dumps", tmp_path / "s.jsonl").uses == 1
    assert all(f"line {number}" in caplog.text for number in range(2, 6))


@pytest.mark.parametrize(
    "text",
    ["corpora = [", "version = 1\ncorpora = 3", "a = " + "[" * 100_000, "\udcff", '"a".' * 100_000 + "a = 1"],
    ids=len,
)
def test_bad_settings_give_one_line(tmp_path, text):
    hostile.write(tmp_path, {"apimine.toml": text.encode(errors="surrogateescape")})
    done = apimine(tmp_path, "apis")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "apimine.toml" in done.stderr


def test_a_query_in_the_wrong_language_says_so(tmp_path):
    with pytest.raises(NoUsesError) as nothing:
        mine("json.dumps", hostile.write(tmp_path, hostile.java("")))
    assert "no Python source" in nothing.value.hints[-1]


def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    hostile.write(tmp_path, hostile.LONG["python calls"](3000))
    command = [sys.executable, "-m", "apimine", "calls", "--corpus", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [(["corpsu", "list"], "'corpus'?"), (["read", "a", "file"], "apimine search"), (["open", "."], "put --corpus")],
)
def test_a_wrong_call_gets_advice(tmp_path, arguments, advice):
    done = apimine(tmp_path, *arguments)
    assert done.returncode == 2
    assert advice in done.stderr


def test_a_suffix_may_be_in_capitals(tmp_path):
    notebook = {"cells": [{"cell_type": "code", "source": ["import json\n", "json.dumps(1)"]}]}
    assert mine("json.dumps", hostile.write(tmp_path, {"A.IPYNB": json.dumps(notebook)})).uses == 1


def test_a_name_that_the_parser_made_up_does_no_harm(tmp_path, caplog):
    code = "import json\njson.dumps(1)\nclass A:\n    def f[] (self):\n"
    assert mine("json.dumps", hostile.write(tmp_path, {"a.py": code})).uses == 1
    assert "failed" not in caplog.text
