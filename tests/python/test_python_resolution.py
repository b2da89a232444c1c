"""One small case for each way in which a call finds its API."""

import sys

import pytest
from python.sources import analyse, apis, calls_in, workspace_of

from apimine.languages.python.resolve.memo import MAX_DEPTH

CASES = {
    "module alias": ("import json as j\nj.dumps(1)", "json.dumps"),
    "function alias": ("from json import dumps as d\nd(1)", "json.dumps"),
    "star import": ("from os.path import *\njoin('a')", "os.path.join"),
    "implementation module": ("import posixpath\nposixpath.join('a')", "os.path.join"),
    "submodule of os": ("import os\nos.path.isdir('a')", "os.path.isdir"),
    "C module": ("import io\nio.StringIO().getvalue()", "io.StringIO.getvalue"),
    "public alias of a class": ("import threading\nthreading.Lock().acquire()", "threading.Lock.acquire"),
    "re-export": ("from unittest.case import TestCase\nTestCase().assertEqual(1, 1)", "unittest.TestCase.assertEqual"),
    "construction": ("import collections\ncollections.OrderedDict()", "collections.OrderedDict.new"),
    "bound method of a module": ("import random\nrandom.randint(1, 2)", "random.randint"),
    "ready-made object": ("import os\nos.environ.get('A')", "os.environ.get"),
    "import in a function": ("def f():\n import re\n re.compile('a').match('b')", "re.Pattern.match"),
    "optional import": ("try: import ssl\nexcept ImportError: ssl = None\nssl.RAND_status()", "ssl.RAND_status"),
    "fallback import": ("try: import nowhere as json\nexcept ImportError: import json\njson.loads('')", "json.loads"),
    "missing module": ("import nowhere.net\nnowhere.net.get()", "nowhere.net.get"),
    "missing class": ("from nowhere import Session\nwith Session() as s: s.get()", "nowhere.Session.get"),
    "no imports": ("json.dumps(1)", "json.dumps"),
    "unbound beside imports": ("import os\njson.dumps(1)", "dumps"),
    "shadowed builtin": ("def f(open): open()", "open"),
    "shadowed module": ("import json\ndef f(json): json.dumps(1)", "dumps"),
    "literal": ("', '.join([])", "builtins.str.join"),
    "annotation": ("from pathlib import Path\ndef f(p: 'Path | None'): p.read_text()", "pathlib.Path.read_text"),
    "type alias": (
        "from typing import *\nRows = List[T]\nT = TypeVar('T')\ndef f(r: Rows[bytes]): r[0].hex()",
        "builtins.bytes.hex",
    ),
    "type statement": ("type Names = list[str]\ndef f(n: Names): n[0].upper()", "builtins.str.upper"),
    "generic function": ("def same[T](x: T) -> T: ...\nsame(b'').hex()", "builtins.bytes.hex"),
    "generic class": (
        "class Box[T = int]:\n def get(self) -> T: ...\ndef f(b: Box[str]): b.get().upper()",
        "builtins.str.upper",
    ),
    "overload by literal": ("with open('a', 'rb') as f: f.read()", "io.BufferedReader.read"),
    "attribute that only starts as None": (
        "class A:\n name = None\ndef f(a: A): open(a.name, 'rb').read()",
        "io.BufferedReader.read",
    ),
    "overload by keyword": ("import subprocess\nsubprocess.check_output('a', text=True).strip()", "builtins.str.strip"),
    "operator": ("from pathlib import Path\n(Path() / 'a').exists()", "pathlib.Path.exists"),
    "loop": ("def f(d: dict[str, set]):\n for i, (k, v) in enumerate(d.items()): v.add(k)", "builtins.set.add"),
    "comprehension": ("[w.upper() for w in 'a b'.split()][0].lower()", "builtins.str.lower"),
    "walrus": ("import re\nif m := re.match('a', 'b'): m.group()", "re.Match.group"),
    "handler": ("try: pass\nexcept OSError as e: e.add_note('')", "builtins.OSError.add_note"),
    "await": ("async def g() -> bytes: ...\nasync def f(): (await g()).hex()", "builtins.bytes.hex"),
    "isinstance": ("def f(x):\n if not isinstance(x, str): return\n x.upper()", "builtins.str.upper"),
    "after isinstance": ("def f(x):\n if isinstance(x, str): pass\n x.upper()", "upper"),
    "class pattern": ("def f(x):\n match x:\n  case bytes(): x.hex()", "builtins.bytes.hex"),
    "reassignment": ("x = ''\nx = []\nx.count(1)", "builtins.list.count"),
    "branches that disagree": ("def f(c):\n x = ''\n if c: x = []\n x.count(1)", "count"),
    "cast": ("from typing import cast\ndef f(x): cast(str, x).upper()", "builtins.str.upper"),
    "inferred result": ("def g():\n out = {}\n return out\ng().keys()", "builtins.dict.keys"),
    "attribute of self": (
        "class A:\n def __init__(self): self.x = []\n def f(self): self.x.sort()",
        "builtins.list.sort",
    ),
    "property": ("class A:\n @property\n def x(self): return ''\nA().x.upper()", "builtins.str.upper"),
    "class method": (
        "class A:\n @classmethod\n def make(cls): return cls()\nclass B(A):\n def f(self): ...\nB.make().f()",
        "main.B.f",
    ),
    "super": ("class A(dict):\n def get(self): super().get(1)", "builtins.dict.get"),
    "context manager function": (
        "import contextlib, typing\n@contextlib.contextmanager\ndef g() -> typing.Iterator[str]: yield\n"
        "with g() as s: s.upper()",
        "builtins.str.upper",
    ),
    "bare decorator": ("import functools\n@functools.cache\ndef f(): ...", "functools.cache"),
    "class names are hidden from methods": ("class A:\n def len(self): len([])", "builtins.len"),
    "assignment to type()": ("def f(x):\n type(x).y = 1", "builtins.type.new"),
}

LIBRARY = {
    "lib/__init__.py": "from .core.frame import Frame\nfrom .core.io import *\n__all__ = ['Frame', 'read', 'testing']",
    "lib/core/__init__.py": "",
    "lib/core/base.py": "class Base:\n def head(self, n): return self",
    "lib/core/frame.py": "from .base import Base\nclass Frame(Base):\n def merge(self): ...",
    "lib/core/io.py": "def read(path): return unknown(path)",
    "lib/core/io.pyi": "from . import frame\ndef read(path: str) -> frame.Frame: ...",
    "lib/core/checks.py": "def assert_same(): ...",
    "lib/testing.py": "from lib.core.checks import assert_same\n__all__ = ['assert_same']",
}


@pytest.mark.parametrize(("code", "expected"), CASES.values(), ids=CASES)
def test_last_call(code, expected):
    assert apis(code)[-1] == expected


def test_a_library_is_spelt_as_its_users_write_it():
    code = "from lib.core import io, checks\nio.read('a').head(1).merge()\nchecks.assert_same()"
    assert apis(code, LIBRARY) == ["lib.read", "lib.Frame.head", "lib.Frame.merge", "lib.testing.assert_same"]


def test_a_target_says_where_its_member_is_from():
    target = calls_in(analyse("import lib\nlib.Frame().head(1)", LIBRARY))[-1].target
    assert (target.declared_in, target.supertypes) == ("lib.core.base.Base", ("lib.core.base.Base",))
    assert (target.origin, target.parameter_names) == ("library", ("n",))


def test_origin_depends_on_the_calling_project():
    code = "import lib, os, nowhere\nlib.read('a'); os.getcwd(); nowhere.get(); x.y()"
    inside = calls_in(analyse(code, LIBRARY, path="lib/use.py"))
    assert [call.target.origin for call in inside] == ["project", "platform", "library", "unknown"]


@pytest.mark.parametrize("prefix", ["", "src/", "projects/one/"])
def test_packages_are_found_in_any_layout(prefix):
    files = {prefix + path: text for path, text in LIBRARY.items()}
    assert apis("import lib\nlib.read('a').merge()", files, path="tests/test_a.py") == ["lib.read", "lib.Frame.merge"]


def test_a_script_sees_its_neighbours_first():
    files = {"tools/queue.py": "def make(): return ''", "other/queue.py": "def make(): return []"}
    assert apis("import queue\nqueue.make().count('')", files, path="tools/run.py")[-1] == "builtins.str.count"


def test_a_namespace_package_keeps_its_full_name():
    files = {"acme/store/__init__.py": "from acme.store.core import put", "acme/store/core.py": "def put(): ..."}
    assert apis("from acme import store\nstore.put()", files) == ["acme.store.put"]


def test_the_environment_is_read_and_never_run(tmp_path):
    for path, text in LIBRARY.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(f"{text}\nraise SystemExit")
    sources, workspace = workspace_of({"main.py": "import lib\nlib.read('a').merge()"}, tmp_path)
    assert calls_in(workspace.analyse(sources.files[0]))[-1].target.api == "lib.Frame.merge"
    assert [found.api for found in workspace.lookup("Frame.head")] == ["lib.Frame.head"]


def test_snippets_do_not_see_each_other():
    sources, workspace = workspace_of({"a.py": "def f(): return ''", "b.py": "import a\na.f().upper()"}, snippets=True)
    assert calls_in(workspace.analyse(sources.files[1]))[-1].target.owner == ""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Frame.merge", ["lib.Frame.merge"]),
        ("lib.core.frame.Frame.new", ["lib.Frame.new"]),
        ("lib.core.io.read", ["lib.read"]),
        ("open", ["builtins.open"]),
        ("str.join", ["builtins.str.join"]),
        ("posixpath.join", ["os.path.join"]),
        ("os.environ.get", ["os.environ.get"]),
        ("datetime.now", ["datetime.datetime.now"]),
        ("Path.read_text", ["pathlib.Path.read_text", "zipfile.Path.read_text"]),
        ("json.nothing", []),
        ("../json", []),
    ],
)
def test_lookup(name, expected):
    assert [found.api for found in workspace_of(LIBRARY)[1].lookup(name)] == expected


def test_lookup_lists_members():
    (found,) = workspace_of(LIBRARY)[1].lookup("lib.Frame")
    assert (found.api, found.kind, found.members) == ("lib.Frame", "class", ("new", "head", "merge"))


def test_a_chain_past_the_limit_is_unknown():
    def last_call(length):
        return apis("a0 = ''\n" + "".join(f"a{i + 1} = a{i}\n" for i in range(length)) + f"def f(): a{length}.upper()")

    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(30_000)
    try:
        assert (last_call(MAX_DEPTH // 2), last_call(2 * MAX_DEPTH)) == (["builtins.str.upper"], ["upper"])
    finally:
        sys.setrecursionlimit(limit)
