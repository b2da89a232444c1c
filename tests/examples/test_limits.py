"""Huge and odd functions still give an example."""

import pytest
from examples.examples_support import example, mine

import apimine
from apimine.examples import choice
from apimine.languages.python.render import style as python_style
from apimine.redaction.syntax import Source

READ = "import java.io.*; class A {{ void f(Reader in, int n) throws Exception {{ {} }} }}"


@pytest.mark.parametrize(
    "body",
    [
        "int c = in.read();" + "c += n; if (c > 1) return;" * 3000 + "System.out.write(c);",
        "while (in.read() > 0) {" + "if (n++ > 1) break;" * 3000 + "}",
        "if (n > 0) {" * 900 + "in.read();" + "}" * 900,
        "n = in.read();" * 3000,
    ],
    ids=["long", "many jumps", "deep", "many calls"],
)
def test_a_huge_function_gives_a_short_example(tmp_path, body):
    code = example(tmp_path, "Reader.read", "java", READ.format(body)).code
    assert "in.read()" in code
    assert code.count("\n") < 15


def test_the_next_candidate_is_tried_when_one_fails(tmp_path, monkeypatch):
    drafts, tried = choice.drafts, []

    def fail_once(site, *rest):
        tried.append(site)
        if len(tried) == 1:
            raise RecursionError
        return drafts(site, *rest)

    monkeypatch.setattr(choice, "drafts", fail_once)
    texts = [READ.format(f"int {name} = 0;\n{name}++;\n{name}--;\nin.read();") for name in "xy"]
    (pattern,) = mine(tmp_path, "Reader.read", "java", *texts, patterns=1).patterns
    assert pattern.example.location.source == "Source1.java"


def test_uses_without_any_example_are_still_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "finished", lambda *_: None)
    answer = mine(tmp_path, "Reader.read", "java", READ.format("in.read();"))
    assert (answer.patterns, len(answer.uncommon)) == ((), 1)


def test_the_example_of_a_class_makes_its_object_if_some_usages_do(tmp_path):
    given = [f"import io\ndef f{n}(out: io.BytesIO):\n    return out.getvalue()\n" for n in range(5)]
    made = "import io\ndef g():\n    out = io.BytesIO()\n    return out.getvalue()\n"
    answer = apimine.mine("io.BytesIO", _folder(tmp_path, [*given, made]), patterns=1, jobs=1)
    assert "io.BytesIO()" in answer.patterns[0].example.code


def test_a_parameter_is_declared_by_the_type_that_it_starts_with(tmp_path):
    code = "import io\ndef f(data: bytes):\n    data = io.BytesIO(data)\n"
    assert "def f(data: bytes):" in example(tmp_path, "io.BytesIO", "python", code).code


def _folder(path, texts):
    for number, text in enumerate(texts):
        (path / f"m{number}.py").write_text(text)
    return path


DUMPS = "import json\ndef f(a):\n    return json.dumps(a)\n"


def test_the_users_settings_for_ruff_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("RUFF_OUTPUT_FORMAT", "text")  # older versions took this, and newer ones refuse to start
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ruff.toml").write_text("indent-width = 2")
    assert "\n    return json.dumps(a)" in example(tmp_path, "json.dumps", "python", DUMPS).code


def test_a_formatter_that_cannot_start_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(python_style, "_ruff", lambda: str(tmp_path / "ruff"))
    with pytest.raises(apimine.ApimineError, match="reinstall"):
        example(tmp_path, "json.dumps", "python", DUMPS)


def test_many_calls_with_literals_do_not_each_search_the_file(tmp_path, monkeypatch):
    occurrences, names = Source.occurrences, []
    monkeypatch.setattr(Source, "occurrences", lambda *given: names.append(given[1]) or occurrences(*given))
    code = "class A { void f(StringBuilder b) {" + 'b.append("a");' * 200 + "} }"
    assert mine(tmp_path, "StringBuilder.append", "java", code).uses == 200
    assert names.count("append") == 1
