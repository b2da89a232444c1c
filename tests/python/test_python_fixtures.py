"""Values that pytest hands to tests."""

import pytest
from python.sources import apis

HEAD = "import io, pytest, sqlite3, unittest\nfrom unittest import mock\n"
OTHERS = {
    "p/conftest.py": HEAD
    + """
pytest_plugins = ["plugin"]
from helpers import imported, make_renamed
@pytest.fixture
def db():
    with sqlite3.connect("") as connection:
        yield connection
@pytest.fixture(scope="session", name="text")
def make_text(): return io.StringIO()
@pytest.fixture
def value(): return 1.0
def plain(): return ""
""",
    "p/tests/conftest.py": HEAD
    + """
from typing import Iterator
@pytest.fixture
def cursor(db): return db.cursor()
@pytest.fixture
def value(value): return value.hex()
@pytest.fixture
def typed() -> Iterator[bytes]:
    yield unknown()
@pytest.fixture
async def later():
    yield b""
@pytest.fixture
def cache(): return unknown()
@pytest.fixture
def json(): return pytest.importorskip("json")
""",
    "p/other/conftest.py": HEAD + "@pytest.fixture\ndef aside(): return ''",
    "conftest.py": HEAD + "@pytest.fixture\ndef foreign(): return ''",
    "plugin.py": HEAD + "@pytest.fixture\ndef plugged(): return ''",
    "helpers.py": HEAD
    + "@pytest.fixture\ndef imported(): return ''\n@pytest.fixture(name='renamed')\ndef make_renamed(): return ''",
}
UPPER = "builtins.str.upper"


def last_api(code, path="p/tests/test_a.py"):
    return apis(HEAD + code, OTHERS, path=path)[-1]


@pytest.mark.parametrize(
    ("code", "api"),
    [
        ("def test(db): db.commit()", "sqlite3.Connection.commit"),
        ("def test(cursor): cursor.fetchone()", "sqlite3.Cursor.fetchone"),
        ("def test(text): text.getvalue()", "io.StringIO.getvalue"),
        ("def test(make_text): make_text.getvalue()", "getvalue"),
        ("def test(value): value.upper()", UPPER),
        ("def test(typed): typed.hex()", "builtins.bytes.hex"),
        ("async def test(later): later.hex()", "builtins.bytes.hex"),
        ("def test(plugged): plugged.upper()", UPPER),
        ("def test(imported): imported.upper()", UPPER),
        ("def test(renamed): renamed.upper()", UPPER),
        ("def test(json): json.dumps(1)", "json.dumps"),
        ("def test(aside): aside.upper()", "upper"),
        ("def test(foreign): foreign.upper()", "upper"),
        ("def test(plain): plain.upper()", "upper"),
        ("def test(tmp_path): (tmp_path / 'a').touch()", "pathlib.Path.touch"),
        ("def test(*, monkeypatch): monkeypatch.setenv('a', 'b')", "pytest.MonkeyPatch.setenv"),
        ("def test(cache): cache.get()", "get"),
        ("@pytest.fixture\ndef db(): return ''\ndef test(db): db.upper()", UPPER),
        (
            "class A:\n @pytest.fixture\n def db(self): return ''\nclass TestB(A):\n def test(self, db): db.upper()",
            UPPER,
        ),
        ("def helper(db): db.commit()", "commit"),
        ("def test(db=None): db.commit()", "commit"),
        ("class T(unittest.TestCase):\n def test(self, db): db.commit()", "commit"),
        ("@pytest.mark.parametrize('a, db', [])\ndef test(a, db): db.commit()", "commit"),
        ("@pytest.mark.parametrize(['db'], [], indirect=True)\ndef test(db): db.commit()", "sqlite3.Connection.commit"),
        ("@pytest.mark.parametrize(('db',), [])\nclass TestA:\n def test(self, db): db.commit()", "commit"),
        ("pytestmark = [pytest.mark.parametrize('db', [])]\ndef test(db): db.commit()", "commit"),
        ("@mock.patch('a.b')\ndef test(db): db.commit()", "commit"),
        ("@mock.patch.object(a, 'b')\ndef test(first, db): db.commit()", "sqlite3.Connection.commit"),
        ("@mock.patch('a.b', 1)\ndef test(db): db.commit()", "sqlite3.Connection.commit"),
        ("@given(db=texts())\ndef test(db): db.commit()", "commit"),
    ],
)
def test_fixtures(code, api):
    assert last_api(code) == api


def test_a_function_named_test_outside_tests_gets_no_fixture():
    assert apis("def test_link(request, tmp_path): tmp_path.touch()", path="p/views.py") == ["touch"]


@pytest.mark.parametrize(
    ("code", "api"),
    [
        ("np = pytest.importorskip('numpy', minversion='1')\ndef test(): np.zeros(1)", "numpy.zeros"),
        ("def test():\n path = pytest.importorskip(modname='os.path')\n path.isdir('')", "os.path.isdir"),
        ("pytest.importorskip('json').dumps(1)", "json.dumps"),
        ("Path = pytest.importorskip('pathlib').Path\ndef test(): Path().touch()", "pathlib.Path.touch"),
        ("lib = pytest.importorskip('pathlib')\ndef f(p: lib.Path): p.touch()", "pathlib.Path.touch"),
        ("class A:\n def f(self): self.j = pytest.importorskip('json')\n def g(self): self.j.loads('')", "json.loads"),
        ("import importlib\nj = importlib.import_module('json')\nj.dumps(1)", "json.dumps"),
        ("import lazy_loader as lazy\nj = lazy.load('json')\ndef f(): j.dumps(1)", "json.dumps"),
        ("j = LazyLoader('j', globals(), 'json')\ndef f(): j.dumps(1)", "json.dumps"),
        ("j = store.load('json')\ndef f(): j.dumps(1)", "dumps"),
        ("j = pytest.importorskip(name)\ndef f(): j.dumps(1)", "dumps"),
    ],
)
def test_a_call_that_imports_a_module(code, api):
    assert last_api(code) == api


def test_a_context_manager_gives_what_it_yields():
    code = "from contextlib import contextmanager\n@contextmanager\ndef f():\n yield ''\nwith f() as s: s.upper()"
    assert apis(code)[-1] == UPPER
