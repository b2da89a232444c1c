"""`--with`, arguments in a query, and `--pattern`."""

from pathlib import Path

import pytest
from asking.support import java, lines, locations, mine, pages, write

import apimine

SAMPLE = Path(__file__).parents[2] / "corpora/sample"
CODE = """import json, subprocess, pathlib, os
def a(x): return json.dumps(x, indent=2)
def b(x): return json.dumps(x, indent=4, sort_keys=True).encode()
def c(x): return json.dumps([1, 2])
def d(x):
    first = json.dumps(x)
    second = json.dumps(x).strip().lower().title().encode()
    return first, second
def e(x): subprocess.run(x, stdout=subprocess.PIPE); open(x, "w"); pathlib.Path(x, "a").rename(x)
def f(x): subprocess.run(x, stdout=None); open(x); open(x, 'r', encoding="a,(b"); pathlib.Path(x).joinpath(x, "a")
def g(p: pathlib.Path):
    p.read_text()
    p.read_text(encoding="utf-8")
def h(x): os.chdir("/"); return json.dumps(None)
def i(x): subprocess.run(x, password="hunter2-Zq81x")
"""


@pytest.fixture
def code(tmp_path):
    return write(tmp_path, {"a.py": CODE})


@pytest.mark.parametrize(
    ("query", "terms", "expected"),
    [
        ("json.dumps", ["indent="], [2, 3]),
        ("json.dumps", ["indent=4"], [3]),
        ("json.dumps", ["indent=", "encode"], [3]),
        ("json.dumps", ["encode"], [3, 7]),
        ("json.dumps", ["str.encode"], [3, 7]),
        ("json.dumps", [".encode()"], [3, 7]),
        ("json.dumps", ["os.chdir"], [14]),
        ("json.dumps(indent=2)", [], [2]),
        ("json.dumps(data, indent=...)", ["sort_keys=True"], [3]),
        ("json.dumps([1,2])", [], [4]),
        ("json.dumps(None)", [], [14]),
        ("subprocess.run(stdout=PIPE)", [], [9]),
        ("open(path)", [], [10]),
        ("open(X)", [], [10]),
        ("open(path, 'w')", [], [9]),
        ("open(path, mode, ...)", [], [9, 10]),
        ('open(encoding="a,(b")', [], [10]),
        ('pathlib.Path(folder, "a")', [], [9]),
        ("pathlib.Path.read_text", ["encoding=utf-8"], [13]),
        ("pathlib.Path", ["rename"], [9, 9]),
    ],
)
def test_only_the_uses_with_every_term_count(code, query, terms, expected):
    assert lines(mine(query, code, with_=terms)) == expected


def test_a_keyword_in_the_query_means_the_same_as_a_term(code):
    answer = mine("json.dumps(indent=2)", code)
    assert answer == mine("json.dumps", code, with_="indent=2")
    assert (answer.narrowing.terms, answer.narrowing.of) == (("indent=2",), 6)
    assert all("indent=2" in page and "1 of 6" in page for page in pages(answer))


@pytest.mark.parametrize("query", ["json.dumps()", "json.dumps(...)"])
def test_empty_parentheses_ask_for_nothing(code, query):
    assert mine(query, code) == mine("json.dumps", code)


def test_a_term_that_no_use_has_says_what_they_do_have(code):
    with pytest.raises(apimine.NoUsesError, match=r"None of the 6 uses of json\.dumps has indent=3") as nothing:
        mine("json.dumps(indent=3)", code)
    assert "`encode`" in nothing.value.hints[-1]


def test_a_masked_value_cannot_be_guessed(code):
    assert lines(mine("subprocess.run", code, with_="password=")) == [15]
    with pytest.raises(apimine.NoUsesError):
        mine("subprocess.run", code, with_='password="hunter2-Zq81x"')


@pytest.mark.parametrize("term", ["", "a b", "=1", "a.b(c)", "("])
def test_what_is_no_term(code, term):
    with pytest.raises(apimine.ApimineError, match="no term"):
        mine("json.dumps", code, with_=term)


@pytest.mark.parametrize(
    ("query", "term", "expected"),
    [
        ("String.getBytes(String)", (), [3, 4]),
        ('String.getBytes("UTF-8")', (), [3]),
        ("FileReader(String)", (), [5]),
        ("FileReader.new", "BufferedReader", [5]),
        ("@Deprecated(forRemoval=true)", (), [7]),
        ("Deprecated", "@SafeVarargs", [8]),
    ],
)
def test_java(tmp_path, query, term, expected):
    source = java(
        "A",
        '(String s) throws Exception { s.getBytes("UTF-8"); }',
        '(String s) throws Exception { s.getBytes("ASCII"); }',
        "(String s) throws Exception { new BufferedReader(new FileReader(s)); }",
        "(File f) throws Exception { new FileReader(f); }",
    ).removesuffix("}\n")
    source += "@Deprecated(forRemoval = true) void x() {}\n@Deprecated @SafeVarargs static void y(int... a) {}\n}"
    assert lines(mine(query, write(tmp_path, {"A.java": source}), with_=term)) == expected


def test_an_example_shows_the_term(tmp_path):
    filler = "".join(f"    x.step{number}()\n" for number in range(30))
    source = f"import json\ndef a(x, y):\n    text = json.dumps(y)\n{filler}"
    source += "    x.log(text.strip().lower().title().zfill(3))\n"
    (pattern,) = mine("json.dumps", write(tmp_path, {"a.py": source}), with_="zfill").patterns
    assert "zfill" in pattern.example.code
    assert "step9" not in pattern.example.code


def test_a_pattern_is_divided_into_variants_with_new_examples():
    whole = mine("FileReader.read", SAMPLE)
    for number, pattern in enumerate(whole.patterns, 1):
        part = mine("FileReader.read", SAMPLE, pattern=number)
        assert sorted(locations(part)) == sorted(pattern.members)
        assert (part.variants_of.title, part.variants_of.of) == (pattern.title, whole.uses)
        assert len({variant.example.code for variant in part.patterns}) >= min(pattern.size, 3)
    with pytest.raises(apimine.ApimineError, match=f"no pattern {number + 1}: .* has {number} patterns"):
        mine("FileReader.read", SAMPLE, pattern=number + 1)


def test_code_in_documentation_is_narrowed_and_gives_aliases(tmp_path):
    page = "```python\nimport json as js\njs.dumps(1, indent=2).encode()\njs.dumps(2)\n```\n"
    write(tmp_path, {"README.md": page, "a.py": "import json\njson.dumps(3)\n"})
    assert lines(mine("js.dumps(indent=2)", tmp_path, with_="encode")) == [3]


def test_a_subclass_is_narrowed_by_what_it_overrides(tmp_path):
    code = "import threading\nclass A(threading.Thread):\n    def run(self): ...\n"
    code += "class B(threading.Thread):\n    def go(self): ...\n"
    assert lines(mine("threading.Thread", write(tmp_path, {"a.py": code}), with_="run")) == [2]
