"""After any edit, every command answers from a warm cache as it does from none, and little is resolved again."""

import os
import subprocess
from contextlib import closing
from random import Random

import pytest
from click.testing import CliRunner
from index.support import calls, index, uses, write

from apimine import NoUsesError
from apimine.cli import group
from apimine.corpora.folder import Folder
from apimine.corpora.views import Installed
from apimine.index.builder import update
from apimine.index.executor import Executor
from apimine.index.scope import Scope

# For each file, the versions that it can have. None stands for no file.
JAVA = {
    "core/pom.xml": [""],
    "app/pom.xml": [""],
    "core/base/Root.java": [
        "package base; import java.io.*; public class Root { public StringWriter make() { return null; } }",
        "package base; import java.io.*; public class Root { public StringReader make() { return null; } }",
        "package base; import java.io.StringWriter; public class Root extends Other { StringWriter hidden; }",
        None,
    ],
    "core/base/Other.java": [
        "package base; import java.util.List; public class Other { public List<String> make() { return null; } }",
        "package base; import java.awt.List; public class Other { public List make() { return null; } }",
    ],
    "core/base/Hook.java": [
        "package base; public interface Hook { void on(String text); }",
        "package base; public interface Hook { void on(StringBuilder text); }",
    ],
    "core/mid/Middle.java": [
        "package mid; public class Middle extends base.Root { public void listen(base.Hook hook) {} }",
        "package mid; public class Middle extends base.Other { public void listen(base.Hook hook) {} }",
    ],
    "core/top/Leaf.java": ["package top; public class Leaf extends mid.Middle {}"],
    "app/app/Maker.java": ["package app; class Maker { static top.Leaf one() { return null; } }"],
    "app/app/String.java": [None, "package app; class String { int length() { return 0; } }"],
    "app/app/Use.java": [
        """package app; class Use {
          /** Turns what was made into text. */ void f() { Maker.one().make().toString(); }
          void g() { Maker.one().listen(text -> text.toString()); }
          void h(String s) { s.length(); } }""",
        "package app; class Use { void f() { Maker.one().make().toString(); } }",
    ],
}
PYTHON = {
    "core/pyproject.toml": [""],
    "app/pyproject.toml": [""],
    "core/lib/__init__.py": ["", "from .leaf import Leaf", "from .root import *"],
    "core/lib/root.py": [
        "import io\nclass Root:\n    def make(self) -> io.StringIO: ...\n    def __enter__(self): return self",
        "import io\nclass Root:\n    def make(self) -> io.BytesIO: ...\n    def __enter__(self): return self.make()",
        "from io import FileIO\nclass Root:\n    def __init__(self): self.f = FileIO()\n"
        "    def make(self): return self.f",
        None,
    ],
    "core/lib/leaf.py": [
        "from .root import Root\nclass Middle(Root): ...\nclass Leaf(Middle): ...",
        "from .root import Root as Leaf",
        "class Leaf:\n    def close(self): ...",
    ],
    "app/pkg/__init__.py": ["", None],
    "app/pkg/maker.py": [
        "def one():\n    from lib.leaf import Leaf\n    return Leaf()",
        "from lib import Root\ndef one(): return Root()",
    ],
    "app/pkg/use.py": [
        "from pkg.maker import one\ndef f():\n    'Closes what was made.'\n    one().make().close()\n"
        "def g():\n    with one() as made: made.close()",
        "from .maker import one\ndef f(): one().make().close()",
    ],
}


def answers(corpus, home, queries, monkeypatch):
    monkeypatch.setenv("APIMINE_HOME", str(home))
    results = [CliRunner().invoke(group, [*query, "-c", str(corpus), "-j", "1"]) for query in queries]
    assert all(isinstance(result.exception, NoUsesError | None) for result in results)
    return [result.stdout for result in results]


@pytest.mark.parametrize(
    ("versions", "apis"),
    [(JAVA, ["Object.toString", "java.io.StringWriter"]), (PYTHON, ["io.IOBase.close", "io.BytesIO"])],
)
def test_random_edits(tmp_path, versions, apis, monkeypatch):
    chance, corpus, seen = Random(0), tmp_path / "corpus", set()
    write(corpus, {path: texts[0] for path, texts in versions.items() if texts[0] is not None})
    others = [["apis"], ["search", "close what was made into text"], ["clones"], *([api] for api in apis)]
    for step in range(20):
        path = chance.choice([path for path in versions if len(versions[path]) > 1])
        if (text := chance.choice(versions[path])) is None:
            (corpus / path).unlink(missing_ok=True)
        else:
            write(corpus, {path: text})
        queries = [chance.choice(others), ["calls", "--include-unresolved"]]
        warm = answers(corpus, tmp_path / "warm", queries, monkeypatch)
        assert warm == answers(corpus, tmp_path / f"fresh{step}", queries, monkeypatch), (step, path)
        seen.add(warm[1])
    assert len(seen) >= 5


def test_an_edit_costs_only_the_files_that_may_depend_on_it(tmp_path):
    same_name = "package far; class Far { void make() { make(); } }"
    files = {path: texts[0] for path, texts in JAVA.items() if texts[0] is not None}
    corpus = write(tmp_path, files | {"far/pom.xml": "", "far/far/Far.java": same_name})
    index(corpus)
    root = "core/base/Root.java"
    write(corpus, {root: files[root].replace("null", "new StringWriter()")})
    assert index(corpus)["java"].resolved == 1
    write(corpus, {root: JAVA[root][1]})
    assert index(corpus)["java"].resolved == 3  # the files that hold `make`, but for `Far`
    assert calls("java.io.StringReader.toString", corpus) == [("app/app/Use.java", 2)]


def test_projects_share_the_index_of_an_installed_corpus(tmp_path):
    installed = write(tmp_path / "jdk", {"lib/A.java": "package lib; public class A { void f() { f(); } }"})

    def resolved(name):
        project = Folder(write(tmp_path / name, {"B.java": f"class B {{ lib.A {name}; }}"}))
        project.is_current_project = True
        scope = Scope(language="java")
        vars(scope)["corpora"] = [project, Installed(Folder(installed), "java")]
        with closing(Executor(1)) as executor:
            return update(scope.view("java"), executor).resolved

    assert [resolved("one"), resolved("two")] == [2, 1]


def test_a_filter_makes_no_second_copy(corpus, private_home):
    index(corpus)
    sizes = {path: path.stat().st_size for path in private_home.rglob("*.sqlite")}
    assert CliRunner().invoke(group, ["calls", "-c", str(corpus), "--exclude", "C1*"]).exit_code == 0
    assert {path: path.stat().st_size for path in private_home.rglob("*.sqlite")} == sizes


def test_a_jar_replaced_with_the_same_size_and_time(tmp_path, tool):
    corpus, classes = (
        write(tmp_path / "code", {"A.java": "class A { void f() { lib.L.get().toString(); } }"}),
        tmp_path / "classes",
    )
    listed, times = [], None
    for returned in ("Float", "Short"):
        source = write(
            tmp_path, {"L.java": f"package lib; public class L {{ public static {returned} get() {{ return null; }} }}"}
        )
        subprocess.run([tool("javac"), "-d", classes, source / "L.java"], check=True)
        times = times or (classes / "lib/L.class").stat()
        os.utime(classes / "lib/L.class", ns=(times.st_atime_ns, times.st_mtime_ns))
        listed.append(
            CliRunner().invoke(group, ["calls", "java.lang", "-c", str(corpus), "--classpath", str(classes)]).stdout
        )
    assert [text.split()[-1] for text in listed] == ["java.lang.Float.toString", "java.lang.Short.toString"]


FIXTURE = "import pytest\n@pytest.fixture(name='db')\ndef made():"
STARS = "package p; import org.aa.*; import org.bb.*; class U { void f(Foo x) { x.go(); } }"


@pytest.mark.parametrize(
    ("files", "edits"),
    [
        pytest.param(
            {"a/pyproject.toml": "", "b/pyproject.toml": "", "b/lib/__init__.py": "def make() -> list: ..."}
            | {"a/conftest.py": f"import lib\n{FIXTURE} return lib.make()", "a/test_a.py": "def test(db): db.count(1)"},
            {"b/lib/__init__.py": "def make() -> str: ..."},
            id="through a conftest",
        ),
        pytest.param(
            {"helpers.py": f"{FIXTURE} return []", "conftest.py": "", "test_a.py": "def test(db): db.count(1)"},
            {"conftest.py": "from helpers import *"},
            id="an imported fixture",
        ),
        pytest.param(
            {"pkg/__init__.py": "__all__ = ['x']", "pkg/_impl.py": "def helper(): ..."}
            | {
                "pkg/testing.py": "from ._impl import helper\n__all__ = ['helper']",
                "use.py": "from pkg._impl import helper\nhelper()",
            },
            {"pkg/__init__.py": "__all__ = ['x', 'testing']"},
            id="a public submodule",
        ),
        pytest.param(
            {"p/U.java": STARS, "p/V.java": "package p; import org.aa.Foo; class V {}"},
            {"p/V.java": "package p; import org.bb.Foo; class V {}"},
            id="a neighbour's import",
        ),
        pytest.param({"p/U.java": STARS}, {"org/aa/Other.java": "package org.aa; class Other {}"}, id="a new package"),
    ],
)
def test_indirect_dependencies(tmp_path, files, edits, monkeypatch):
    corpus, query = write(tmp_path / "corpus", files), [["calls", "--include-unresolved"]]
    before = answers(corpus, tmp_path / "warm", query, monkeypatch)
    write(corpus, edits)
    fresh = answers(corpus, tmp_path / "fresh", query, monkeypatch)
    assert answers(corpus, tmp_path / "warm", query, monkeypatch) == fresh != before


def test_an_edit_to_a_file_that_none_imports_costs_only_that_file(tmp_path):
    corpus = write(tmp_path, {f"{name}.py": "import os\nos.getcwd()" for name in ("one", "two")} | {"leaf.py": ""})
    index(corpus)
    write(corpus, {"leaf.py": "import os\nfrom math import *"})
    assert index(corpus)["python"].resolved == 1


def test_a_new_project_marker_after_a_query(tmp_path):
    corpus = write(tmp_path, {"a/x.py": "'a'.upper()", "b/y.py": "'b'.upper()"})
    before = uses("str.upper", corpus)
    assert uses("str.upper", write(corpus, {"a/pyproject.toml": ""})) == before != []
