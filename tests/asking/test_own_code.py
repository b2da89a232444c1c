"""`apimine FILE:LINE[:COLUMN]`."""

import pytest
from asking.support import java, locations, many, mine, pages, write

import apimine

THROWS = "throws Exception"
# What twelve others do, the user's code, and what is said of it.
JAVA = {
    "result": ("(String s) { s = s.trim(); }", "(String s) { s.trim(); }", ["use the result"]),
    "test": (
        "(File f) { if (!f.mkdirs()) { return; } }",
        "(File f) { boolean made = f.mkdirs(); }",
        ["test the result"],
    ),
    "close": (
        f"(File f) {THROWS} {{ try (var in = new FileReader(f)) {{ }} }}",
        f"(File f) {THROWS} {{ var in = new FileReader(f); }}",
        ["close the result"],
    ),
    "closed by hand": (
        f"(File f) {THROWS} {{ try (var in = new FileReader(f)) {{ }} }}",
        f"(File f) {THROWS} {{ var in = new FileReader(f); in.close(); }}",
        [],
    ),
    "handed on": (
        f"(File f) {THROWS} {{ try (var in = new FileReader(f)) {{ }} }}",
        f"(File f) {THROWS} {{ var in = new FileReader(f); Object all = new Object[] {{in}}; }}",
        [],
    ),
    "unlock": (
        "(Lock l) { l.lock(); try { } finally { l.unlock(); } }",
        "(Lock l) { l.lock(); }",
        ["call `unlock` on the object afterwards"],
    ),
    "finally": (
        "(Lock l) { l.lock(); try { } finally { l.unlock(); } }",
        "(Lock l) { l.lock(); l.unlock(); }",
        ["call `unlock` on the object in a `finally` block"],
    ),
    "handler": (
        "(String s) { try { int n = Integer.parseInt(s); } catch (NumberFormatException e) { } }",
        "(String s) { int n = Integer.parseInt(s); }",
        ["catch `NumberFormatException`"],
    ),
    "wider handler": (
        "(String s) { try { int n = Integer.parseInt(s); } catch (NumberFormatException e) { } }",
        "(String s) { try { int n = Integer.parseInt(s); } catch (Exception e) { } }",
        [],
    ),
    "loop": (
        f"(Object o) {THROWS} {{ while (true) o.wait(); }}",
        f"(Object o) {THROWS} {{ o.wait(); }}",
        ["stand in a loop"],
    ),
}
PYTHON = {
    "keyword": ("subprocess.run(x, check=True)", "subprocess.run(x)", ["pass `check=`"]),
    "unpacked": ("subprocess.run(x, check=True)", "subprocess.run(x, **x)", []),
    "by position": ("open(x, mode='w').close()", "open(x, 'w').close()", []),
    "with": ("with open(x) as f: x.load(f)", "f = open(x); x.load(f)", ["close the result"]),
    "returned": ("with open(x) as f: x.load(f)", "return open(x)", []),
    "await": ("await asyncio.sleep(x)", "asyncio.sleep(x)", ["await the result"]),
}


def steps(answer):
    return [difference.step for difference in answer.place.differences]


@pytest.mark.parametrize("case", JAVA)
def test_java_steps(tmp_path, case):
    usual, own, said = JAVA[case]
    write(tmp_path, {"mine/Own.java": java("Own", own)})
    assert steps(mine(f"{tmp_path}/mine/Own.java:3", write(tmp_path / "corpus", many(12, usual)))) == said


@pytest.mark.parametrize("case", PYTHON)
def test_python_steps(tmp_path, case):
    usual, own, said = PYTHON[case]
    code = "import asyncio, subprocess\nasync def f{}(x):\n    {}\n"
    write(tmp_path, {f"{number}.py": code.format(number, usual if number else own) for number in range(13)})
    assert steps(mine(f"{tmp_path}/0.py:3", tmp_path)) == said


def test_an_annotation_is_compared_by_its_companions(tmp_path):
    retention = "@Retention(RetentionPolicy.RUNTIME)"
    code = "import java.lang.annotation.*;\n@Target(ElementType.TYPE) {} @interface A{} {{}}"
    write(tmp_path, {f"A{number}.java": code.format(retention * bool(number), number) for number in range(13)})
    answer = mine(f"{tmp_path}/A0.java:2", tmp_path)
    assert (answer.api, steps(answer)) == ("java.lang.annotation.Target", ["are declared with `@Retention`"])


def test_the_use_itself_and_its_copies_have_no_vote(tmp_path):
    usual, own, _ = JAVA["result"]
    write(tmp_path, many(10, usual) | dict.fromkeys(("Own.java", "vendor/Own.java"), java("Own", own)))
    answer = mine(f"{tmp_path}/Own.java:3", tmp_path)
    (difference,) = answer.place.differences
    assert (answer.uses, difference.count, difference.of) == (10, 10, 10)
    assert not any("Own" in location.source for location in locations(answer))
    assert all("100% of the 10 other uses use the result; this line discards it" in page for page in pages(answer))


def test_few_uses_or_one_authors_habit_say_nothing(tmp_path):
    usual, own, _ = JAVA["result"]
    write(tmp_path, {"Own.java": java("Own", own)})
    assert steps(mine(f"{tmp_path}/Own.java:3", write(tmp_path / "few", many(4, usual)))) == []
    assert steps(mine(f"{tmp_path}/Own.java:3", write(tmp_path / "one", {"A.java": java("A", *[usual] * 30)}))) == []


def test_only_uses_that_keep_the_object_say_whether_to_close_it(tmp_path):
    usual, own, _ = JAVA["close"]
    wrapped = f"(File f) {THROWS} {{ var in = new BufferedReader(new FileReader(f)); }}"
    write(tmp_path, many(12, usual) | many(12, wrapped, "Wrapper") | {"Own.java": java("Own", own)})
    (difference,) = mine(f"{tmp_path}/Own.java:3", tmp_path).place.differences
    assert (difference.count, difference.of, difference.among) == (12, 12, "that keep the result in the function")


def test_the_nearest_pattern_is_that_of_the_like_uses(tmp_path):
    ways = {
        "Loop": f"(Reader in) {THROWS} {{ int c; while ((c = in.read()) != -1) {{ System.out.print((char) c); }} }}",
        "Block": f"(Reader in, Writer out) {THROWS} {{ char[] b = new char[9]; out.write(b, 0, in.read(b, 0, 9)); }}",
    }
    corpus = write(tmp_path / "corpus", many(8, ways["Loop"], "Loop") | many(5, ways["Block"], "Block"))
    for name, body in ways.items():
        write(tmp_path, {"Own.java": java("Own", body)})
        column = java("Own", body).split("\n")[2].index("read(") + 1
        answer = mine(f"{tmp_path}/Own.java:3:{column}", corpus, patterns=2)
        assert all(each.source.startswith(name) for each in answer.patterns[answer.place.nearest - 1].members)
        assert all("Nearest to your use" in page for page in pages(answer))


LINES = """import json, os
def f(x):
    print("é", json.dumps(os.getcwd()))
    json.dumps(
        x,
    )
    x.unknown()
    os.getpid()
    return 1
"""


@pytest.fixture
def script(tmp_path):
    write(tmp_path, {"corpus/a.py": "import json, os\nprint(json.dumps(os.getcwd()))\n", "my file.py": LINES})
    return lambda where: mine(f"{tmp_path}/{where}", tmp_path / "corpus")


@pytest.mark.parametrize(
    ("where", "api", "line", "column"),
    [
        ("3", "json.dumps", 3, 21),
        ("3:1", "builtins.print", 3, 5),
        ("3:25", "json.dumps", 3, 21),
        ("3:32:", "os.getcwd", 3, 30),
        ("5", "json.dumps", 4, 10),
    ],
)
def test_which_api_is_meant(script, where, api, line, column):
    answer = script(f"my file.py:{where}")
    assert (answer.api, answer.place.source, answer.place.line, answer.place.column) == (
        api,
        "my file.py",
        line,
        column,
    )
    assert ("`os.getcwd` (column 30)" in " ".join(answer.hints)) == (where == "3")


@pytest.mark.parametrize(
    ("where", "is_nothing", "message"),
    [
        ("my file.py:7", True, "not known which API `unknown` is"),
        ("my file.py:8", True, r"No use of os\.getpid"),
        ("my file.py:9", True, "No use of an API"),
        ("my file.py:10", False, "lines 1 to 9"),
        ("my file.py:0", False, "lines 1 to 9"),
        ("missing.py:1", False, "no such file"),
        ("corpus:1", False, "a folder"),
    ],
)
def test_a_place_without_an_answer(script, where, is_nothing, message):
    with pytest.raises(apimine.ApimineError, match=message) as error:
        script(where)
    assert isinstance(error.value, apimine.NoUsesError) == is_nothing


def test_an_edit_outside_the_corpora_is_seen(script, tmp_path):
    assert script("my file.py:3").api == "json.dumps"
    write(tmp_path, {"my file.py": LINES.replace("json.dumps(os", "(os")})
    assert script("my file.py:3").api == "os.getcwd"


def test_a_file_outside_resolves_through_its_project_and_the_corpora(tmp_path):
    library = "class Box:\n    def open(self): ...\n"
    write(tmp_path / "corpus", {"boxes.py": library, "a.py": "import boxes\nboxes.Box().open()\n"})
    own = {"pyproject.toml": "", "make.py": "import boxes\ndef box() -> boxes.Box: ...\n"}
    write(tmp_path / "project", own | {"main.py": "import make\nmade = make.box()\nmade.open()\n"})
    assert mine(f"{tmp_path}/project/main.py:3", tmp_path / "corpus").api == "boxes.Box.open"


def test_code_in_documentation_can_be_named_but_has_no_say_in_the_steps(tmp_path):
    code = "import json\ndef f{}(x):\n    {}\n"
    write(tmp_path, {f"{number}.py": code.format(number, "return json.dumps(x)") for number in range(10)})
    write(
        tmp_path,
        {"own.py": code.format("", "json.dumps(x)"), "README.md": "Hi\n\n```python\nimport json\njson.dumps(1)\n```\n"},
    )
    (difference,) = mine(f"{tmp_path}/own.py:3", tmp_path).place.differences
    assert (difference.count, difference.of) == (10, 10)
    answer = mine(f"{tmp_path}/README.md:5", tmp_path)
    assert (answer.api, answer.uses, answer.place.column, steps(answer)) == ("json.dumps", 11, 6, [])


def test_a_method_that_nobody_else_uses_is_compared_on_its_supertype(tmp_path):
    write(tmp_path, many(12, f"(Reader in) {THROWS} {{ int first = in.read(); }}"))
    write(tmp_path, {"Own.java": java("Own", f"(FileReader in) {THROWS} {{ in.read(); }}")})
    answer = mine(f"{tmp_path}/Own.java:3", tmp_path)
    assert (answer.api, answer.uses, steps(answer)) == ("java.io.Reader.read", 12, ["use the result"])
    write(tmp_path, many(1, f"(FileReader in) {THROWS} {{ int first = in.read(); }}", "Rare"))
    answer = mine(f"{tmp_path}/Own.java:3", tmp_path)
    assert (answer.api, answer.uses, answer.place.differences[0].of) == ("java.io.FileReader.read", 1, 13)
    assert answer.place.compared_with == answer.inherited.api == "java.io.Reader.read"
