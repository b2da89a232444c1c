"""The commands `calls`, `apis` and `index`."""

import json
from collections import Counter
from importlib.resources import files

from index.support import READ_LINE, java, run, write
from jsonschema import Draft202012Validator

import apimine


def valid(name, text):
    schema = json.loads(files("apimine.report_templates").joinpath(f"schemas/{name}.json").read_text(encoding="utf-8"))
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(document := json.loads(text))
    return document


def test_calls_apis_and_show_agree(corpus):
    status, output, notes = run("calls", "-c", corpus, "-f", "json")
    assert (status, notes) == (0, "apimine: read 76 functions in 28 files; skipped 0 functions\n")
    calls = [json.loads(line) for line in output.splitlines()]
    valid("call", output.splitlines()[0])
    for call in calls:
        line = (corpus / call["source"]).read_text().splitlines()[call["line"] - 1]
        assert line[call["column"] - 1 :].startswith(call["name"])
    counts = {row["api"]: row["uses"] for row in valid("apis", run("apis", "-c", corpus, "-f", "json")[1])["apis"]}
    assert counts == Counter(call["api"] for call in calls) + Counter({"java.lang.System.out": 13})
    assert list(counts.values()) == sorted(counts.values(), reverse=True)
    assert counts[f"java.io.{READ_LINE}"] == apimine.mine(READ_LINE, corpus).uses


def test_a_prefix_and_unresolved_calls(tmp_path):
    corpus = write(tmp_path, {"A.java": java("A", "in.readLine().trim(); missing.go();")})
    assert run("calls", "BufferedReader#read", "-c", corpus)[:2] == (0, f"A.java:5:8: java.io.{READ_LINE}\n")
    last = run("calls", "--include-unresolved", "-c", corpus, "-f", "json")[1].splitlines()[-1]
    assert (valid("call", last)["api"], valid("call", last)["name"]) == (None, "go")
    assert run("apis", "Reader", "-c", corpus)[:2] == (1, "")


def test_index_reports_what_it_did(corpus, tmp_path):
    assert valid("index", run("index", "-c", corpus, "-f", "json")[1])["languages"] == [
        {"language": "java", "files": 25, "changed": 25},
        {"language": "python", "files": 3, "changed": 3},
    ]
    assert run("index", "-c", write(tmp_path / "empty", {"a.txt": ""})) == (1, "", "No source file in empty.\n")


def test_the_file_of_a_skipped_function_is_named(tmp_path):
    deep = "class D { int f() { return " + "(" * 20_000 + "1" + ")" * 20_000 + "; } }"
    assert (
        "skipped 1 function with a syntax error or nesting past the limit, at D.java:1\n"
        in run("calls", "-c", write(tmp_path, {"D.java": deep}))[2]
    )
