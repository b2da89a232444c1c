"""What a user is told of code that cannot be read, and of calls whose overload cannot be told."""

import pytest
from index.support import index, uses, write

import apimine
from apimine.index.losses import Losses

BROKEN = {
    "A.java": "class A {\n void good() { Math.abs(1); }\n void bad() {\n  Math.abs(2);\n  int x = 1 +* 2;\n }\n}\n",
    "a.py": "def good(): abs(1)\n\ndef bad():\n    abs(2)\n    x = 1 2\n",
    "b.py": "def odd():\n    set()\n    x: set[T][int] = 1\n",
}
SKIPPED = "skipped 1 function with a syntax error or nesting past the limit, at "


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize(
    ("api", "note"),
    [
        ("Math.abs", SKIPPED + "A.java:5"),
        ("builtins.abs", SKIPPED + "a.py:5"),
        ("builtins.set", "skipped code that the parser rejects, at b.py:3"),
    ],
)
def test_the_note_names_the_file_and_line(tmp_path, caplog, api, note, is_indexed):
    corpus = write(tmp_path / "app", BROKEN)
    if is_indexed:
        index(corpus)
    assert len(uses(api, corpus)) == 1
    assert [message for message in caplog.messages if "skipped" in message] == [note]


def test_a_long_list_of_places_is_cut():
    losses = Losses()
    losses.add("a.py", 0, range(1, 8))
    assert losses.note().endswith("at a.py:1, a.py:2, a.py:3, a.py:4, a.py:5 and 2 more")


def test_an_overload_of_a_class_without_a_jar_is_told_by_its_arguments(tmp_path):
    code = """import lib.*; class A { void f(Mapper mapper, Reply reply) {
        mapper.read("", new Token<A>() {});
        mapper.read("", A.class);
        mapper.read(reply.body(), new Token<A>() {});
    } }"""
    corpus, api = write(tmp_path / "app", {"A.java": code}), "lib.Mapper.read(String,Token)"
    assert uses(api, corpus) == [("A.java", 2)]
    index(corpus)
    assert uses(api, corpus) == [("A.java", 2)]
    assert uses(api, corpus, include_unresolved=True) == [("A.java", 2), ("A.java", 4)]
    with pytest.raises(apimine.NoUsesError) as raised:
        apimine.mine("lib.Mapper.read(File,Token)", corpus, jobs=1)
    assert "1 call named `read` has a receiver or an argument of unknown type" in f"{raised.value} {vars(raised.value)}"
