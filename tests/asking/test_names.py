"""Aliases, short names that fit several APIs, and patterns from a supertype."""

import pytest
from asking.support import java, locations, many, mine, pages, write

import apimine
from apimine.languages import front_end

LIBRARIES = {
    "grid/__init__.py": "class Table:\n    def sort(self): ...\ndef where(mask): ...\n",
    "grid/plot.py": "def show(): ...\n",
    "sheet/__init__.py": "class Table:\n    def sort(self): ...\n",
}


def sorting(library, count):
    code = "import {0}\ndef {0}{1}():\n    {0}.Table().sort()\n"
    return {f"use_{library}{number}.py": code.format(library, number) for number in range(count)}


@pytest.mark.parametrize(
    ("code", "name", "meanings"),
    [
        ("import numpy as np", "np", {"numpy"}),
        ("import os, matplotlib.pyplot as plt  # plots", "plt", {"matplotlib.pyplot"}),
        ("from a import (\n  b,  # c as d, (e)\n  f as d,\n)", "b", {"a.b"}),
        ("from a import (\n  b,  # c as d\n  f as d,\n)", "d", {"a.f"}),
        ("def f():\n    >>> import pandas as pd", "pd", {"pandas"}),
        ("import os.path", "os", {"os"}),
        ("from . import x as np\nimport numpy as npx\n# import y as np\nwith a as np: pass", "np", set()),
    ],
)
def test_what_a_name_is_imported_as(code, name, meanings):
    assert front_end("python").imported_as(code.encode(), name) == meanings


@pytest.mark.parametrize(
    ("query", "api"), [("gd.where", "grid.where"), ("gp.show", "grid.plot.show"), ("T.sort", "grid.Table.sort")]
)
def test_an_alias_of_the_corpus_finds_the_uses_under_every_spelling(tmp_path, query, api):
    aliased = "import grid as gd\nfrom grid import plot as gp, Table as T\ngd.where(1)\ngp.show()\nT().sort()\n"
    plain = "import grid.plot\ngrid.where(2)\ngrid.plot.show()\ngrid.Table().sort()\n"
    answer = mine(query, write(tmp_path, LIBRARIES | {"a.py": aliased, "b.py": plain}))
    assert (answer.api, answer.uses) == (api, 2)


def test_an_alias_works_for_a_library_that_is_not_installed(tmp_path):
    write(tmp_path, {"a.py": "import absentlib as al\nal.run(1)\n"})
    assert mine("al.run", tmp_path).api == "absentlib.run"
    with pytest.raises(apimine.NoUsesError, match=r"absentlib\.stop"):
        mine("al.stop", tmp_path)


def test_a_real_module_is_not_taken_for_an_alias(tmp_path):
    write(tmp_path, {"a.py": "import pickle as json\njson.dumps(1)\n", "b.py": "import json\njson.dumps(1)\n"})
    assert mine("json.dumps", tmp_path).api == "json.dumps"


def test_nine_tenths_of_the_uses_decide_a_short_name(tmp_path):
    answer = mine("Table.sort", write(tmp_path, LIBRARIES | sorting("grid", 9) | sorting("sheet", 1)))
    assert (answer.api, answer.uses, answer.alternatives) == ("grid.Table.sort", 9, (("sheet.Table.sort", 1),))
    assert all("sheet.Table.sort" in page for page in pages(answer))
    (tmp_path / "use_grid0.py").unlink()
    with pytest.raises(apimine.AmbiguousQueryError):
        mine("Table.sort", tmp_path)


@pytest.fixture
def project(tmp_path, no_defaults, monkeypatch):
    """Its environment uses `grid` twenty times as much as `sheet`."""
    packages = write(
        tmp_path / "env/lib/python3.11/site-packages", LIBRARIES | sorting("grid", 20) | sorting("sheet", 1)
    )
    write(packages.parents[2], {"pyvenv.cfg": "home = none\nversion = 3.11"})
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "env"))
    (tmp_path / "project/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def test_a_dependency_decides_a_short_name(project):
    write(project, {"requirements.txt": "", "main.py": ""})
    assert mine("Table.sort").api == "grid.Table.sort"
    write(project, {"requirements.txt": "sheet\n"})
    assert mine("Table.sort").api == "sheet.Table.sort"


def test_the_projects_own_uses_decide_before_its_dependencies(project):
    write(project, {"requirements.txt": "grid\n"} | sorting("sheet", 1))
    assert mine("Table.sort").api == "sheet.Table.sort"


def test_the_projects_language_decides_a_short_name(project, tmp_path):
    library = {"lib/Table.java": "package lib; public class Table { public void sort() {} }"}
    write(project, library | {"lib/Use.java": "package lib; class Use { void a(Table t) { t.sort(); } }"})
    assert mine("Table.sort").api == "lib.Table.sort"


READERS = many(6, "(Reader in) throws Exception { int c; while ((c = in.read()) != -1) { System.out.print(c); } }")


def test_a_thin_answer_adds_its_supertypes_patterns_but_not_its_uses(tmp_path):
    write(tmp_path, READERS | {"Own.java": java("Own", "(FileReader in) throws Exception { in.read(); }")})
    answer = mine("FileReader.read", tmp_path)
    assert [each.source for each in locations(answer)] == ["Own.java"]
    assert (answer.inherited.api, answer.inherited.uses) == ("java.io.Reader.read", 6)
    assert {each.source for pattern in answer.inherited.patterns for each in pattern.members} == set(READERS)
    assert all("From the supertype" in page and "while" in page for page in pages(answer))


def test_the_supertype_is_the_same_with_an_index(tmp_path, monkeypatch):
    write(tmp_path, READERS | {"Own.java": java("Own", "(FileReader in) throws Exception { in.read(); }")})
    scanned = mine("FileReader.read", tmp_path)
    monkeypatch.setenv("APIMINE_HOME", str(tmp_path / ".other"))
    monkeypatch.setattr("apimine.index.locating._MANY_APIS", 0)
    assert mine("FileReader.read", tmp_path) == scanned


def test_only_some_uses_of_a_common_supertype_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr("apimine.patterns.inheritance.MOST_CALLS", 4)
    write(tmp_path, READERS | {"Own.java": java("Own", "(FileReader in) throws Exception { in.read(); }")})
    inherited = mine("FileReader.read", tmp_path).inherited
    assert (inherited.uses, inherited.is_partial) == (3, True)


def test_a_python_method_inherits_too(tmp_path):
    library = "class Base:\n    def go(self): ...\nclass Rare(Base): ...\n"
    uses = "import lib\ndef a(): lib.Rare().go()\ndef b(): lib.Base().go()\ndef c(): return lib.Base().go()\n"
    assert mine("lib.Rare.go", write(tmp_path, {"lib.py": library, "use.py": uses})).inherited.api == "lib.Base.go"


def test_nothing_is_borrowed_from_the_root_class_or_for_an_ample_answer(tmp_path):
    write(tmp_path, many(6, "(Object o) { o.toString(); }", "Plain") | many(1, "(File f) { f.toString(); }", "Rare"))
    write(tmp_path, many(10, "(FileReader in) throws Exception { in.read(); }", "Own"))
    write(tmp_path, many(12, "(Reader in) throws Exception { in.read(); }"))
    assert mine("File.toString", tmp_path).inherited is mine("FileReader.read", tmp_path).inherited is None


def test_without_any_use_the_hint_names_the_supertype(tmp_path):
    with pytest.raises(apimine.NoUsesError) as nothing:
        mine("FileReader.read", write(tmp_path, READERS))
    assert "6 calls on a supertype; try `apimine java.io.Reader.read`" in " ".join(nothing.value.hints)
