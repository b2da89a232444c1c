"""A class query without an index finds exactly what resolving every call does, however an object reaches a file."""

import pytest
from index.support import clear_cache, index, uses, write

from apimine.corpora import defaults
from apimine.index import builder, locating
from apimine.index.partition import Partition

JAVA = {
    "lib/Table.java": "package lib; public class Table { public void add() {} }",
    "lib/Wide.java": "package lib; public class Wide extends Table {}",
    "lib/Wider.java": "package lib; public class Wider extends Wide {}",
    "lib/Tables.java": "package lib; public class Tables extends java.util.ArrayList<Table> {}",
    "lib/Box.java": "package lib; public class Box<T extends Table> { public T content; }",
    "lib/Hook.java": "package lib; public interface Hook { void on(Table table); }",
    "lib/Loop.java": "package lib; public class Loop { public Loop(Hook hook) {} }",
    "lib/Shop.java": """package lib; public class Shop {
        public Table field; public Wider wider() { return null; } public Tables all() { return null; }
        public Box<?> box() { return null; } public void listen(Hook hook) {}
        public void each(java.util.function.Consumer<Table> action) {} }""",
    "lib/Pair.java": "package lib; public record Pair(Table left) {}",
    "other/Table.java": "package other; public class Table { public void add() {} }",
    "app/Idle.java": "package app; class Idle { void f(java.util.List<String> names) { names.add(null); } }",
}
JAVA_USES = [
    "shop.field.add();",
    "shop.wider().add();",
    "for (var each : shop.all()) each.add();",
    "shop.box().content.add();",
    "shop.listen(given -> given.add());",
    "shop.each(given -> given.add());",
    "new lib.Loop(given -> given.add());",
    "class Own extends lib.Loop { Own() { super(given -> given.add()); } }",
    "if ((Object) shop instanceof lib.Pair(var given)) given.add();",
]
PYTHON = {
    "lib/__init__.py": "from .core import Table",
    "lib/core.py": "class Table:\n    def add(self): ...",
    "lib/shop.py": """from typing import Optional
from lib import Table as Sheet
Maybe = Optional[Sheet]
def make() -> Maybe: ...
def again(): return make()
SHARED = again()
class Wide(Sheet): ...
class Many(list[Sheet]): ...
class Guard:
    def __enter__(self): return SHARED
class Shop:
    def __init__(self, given: Sheet): self.kept = given
    @property
    def current(self): return self.kept
""",
    "lib/more.py": "from .shop import *\nclass Wider(Wide): ...\ndef many() -> Many: ...\ndef guard(): return Guard()",
    "app/idle.py": "def f(names: set): names.add(1)",
}
PYTHON_USES = [
    "from lib.shop import again\ndef f(): again().add()",
    "from lib.shop import make as m\ndef f(): m().add()",
    "def f():\n    from lib.shop import make as m\n    m().add()",
    "from lib import shop\ndef f(): shop.SHARED.add()",
    "from lib.shop import Maybe\ndef f(t: Maybe): t.add()",
    "from lib.shop import Shop\ndef f(s: Shop): s.current.add()",
    "from lib.more import Wider\nclass Own(Wider):\n    def f(self): self.add()",
    "from lib.more import many\ndef f(): many()[0].add()",
    "from lib.more import guard\ndef f():\n    with guard() as t: t.add()",
]


@pytest.fixture
def scanned_only(monkeypatch):
    monkeypatch.setattr(defaults, "python_path", lambda python: ())
    monkeypatch.setattr(locating, "fill", None)


def clients(found):
    return sorted({source for source, _ in found if source.startswith("app/")})


def java_corpus(folder):
    client = "package app; class Use{} {{ void f(lib.Shop shop) {{ {} }} }}"
    files = {f"app/Use{at}.java": client.format(at, body) for at, body in enumerate(JAVA_USES)}
    return write(folder, JAVA | files), sorted(files)


def python_corpus(folder):
    files = {f"app/use{at}.py": code for at, code in enumerate(PYTHON_USES)}
    return write(folder, PYTHON | files | {"app/__init__.py": "", "pyproject.toml": ""}), sorted(files)


@pytest.mark.parametrize("make", [java_corpus, python_corpus])
def test_every_way_to_come_by_an_object(tmp_path, make, scanned_only):
    corpus, expected = make(tmp_path)
    found = uses("lib.Table", corpus)
    assert clients(found) == expected
    clear_cache()
    index(corpus)
    locating.fill = builder.fill
    assert uses("lib.Table", corpus) == found


@pytest.mark.parametrize("make", [java_corpus, python_corpus])
def test_a_file_without_a_provider_is_not_parsed(tmp_path, make, scanned_only, monkeypatch):
    parsed, parse = set(), Partition.parse
    monkeypatch.setattr(Partition, "parse", lambda self, file: parsed.add(file.path.lower()) or parse(self, file))
    assert uses("lib.Table", make(tmp_path)[0])
    assert parsed
    assert not any("idle" in path for path in parsed)


@pytest.mark.parametrize(
    ("api", "name", "code"),
    [
        ("re.Match", "a.py", "import re\ndef f(s): re.compile('a').search(s).group()"),
        ("io.TextIOWrapper", "a.py", "def f(): open('a').close()"),
        (
            "java.util.concurrent.Future",
            "A.java",
            "class A { void f(java.util.concurrent.ExecutorService s, Runnable r) { s.submit(r).isDone(); } }",
        ),
    ],
)
def test_providers_in_the_platform(tmp_path, api, name, code, scanned_only):
    assert uses(api, write(tmp_path, {name: code}))


@pytest.mark.parametrize(
    ("api", "name", "code"),
    [
        ("str", "a.py", "def f(): 'a'.upper()"),
        ("java.lang.CharSequence", "A.java", 'class A { int f() { return "a".length(); } }'),
    ],
)
def test_a_class_that_literals_give(tmp_path, api, name, code):
    assert uses(api, write(tmp_path, {name: code}))


def test_a_function_renamed_twice(tmp_path, scanned_only):
    files = {
        "a.py": "from json import dumps as encode",
        "b.py": "from a import encode as show",
        "c.py": "from b import show\nshow(1)",
    }
    assert uses("json.dumps", write(tmp_path, files)) == [("c.py", 2)]


@pytest.mark.parametrize(
    ("api", "alias"),
    [
        ("json.dumps", "import json, typing\nenc: typing.Final = json.dumps"),
        ("json.dumps", "import json\nenc, dec = json.dumps, json.loads"),
        ("json.dumps", "import json\nif json: enc = other = (\n    json.dumps\n)"),
        ("absent.load", "from absent import load as enc"),
        ("absent.Thing.new", "from absent import Thing as enc"),
    ],
)
def test_any_way_to_rename_a_function(tmp_path, api, alias, scanned_only):
    files = {"compat.py": f"{alias}\nenc(0)", "user.py": "from compat import enc\nenc(1)"}
    assert {("compat.py", alias.count("\n") + 2), ("user.py", 2)} <= set(uses(api, write(tmp_path, files)))
