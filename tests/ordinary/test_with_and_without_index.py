"""The prefilters work on the text of files. They must not hide what comes from Lombok, fixtures or docstrings."""

import pytest
from index.support import clear_cache, index, uses, write

from apimine.index import locating

FILES = {
    "shop/Basket.java": """package shop; import java.util.BitSet; import lombok.*;
        @Data @Builder public class Basket { BitSet marks; }""",
    "shop/Till.java": """package shop;
        class Till { void scan(Basket basket) { basket.getMarks().flip(1); }
        void make() { Basket.builder().marks(null); } }""",
    "shop/Billing.java": """package shop; import lombok.extern.slf4j.Slf4j;
        @Slf4j class Billing { void charge() { log.info("a"); } }""",
    "shop/Audit.java": """package shop;
        @lombok.extern.java.Log class Audit { void note() { log.fine("a"); } }""",
    "shop/Export.java": """package shop; import org.acme.*; import static org.junit.Assert.*;
        class Export { void write(Pump pump) { pump.start(); assertTrue(true); } }""",
    "tests/conftest.py": """import sqlite3, pytest, io
@pytest.fixture
def db():
    yield sqlite3.connect("")
@pytest.fixture(name="text")
def make():
    return io.StringIO()
@pytest.fixture
def cursor(db):
    return db.cursor()
@pytest.fixture
def codec():
    return pytest.importorskip("base64")
@pytest.fixture
def folder(tmp_path):
    return tmp_path / "a"
""",
    "tests/test_a.py": """def test_db(db): db.commit()
def test_text(text): text.getvalue()
def test_cursor(cursor): cursor.fetchone()
def test_codec(codec): codec.b64encode(b"")
def test_path(tmp_path): tmp_path.touch()
def test_patch(monkeypatch): monkeypatch.setenv("a", "b")
def test_folder(folder): folder.touch()
""",
    "tests/test_b.py": """import pytest
counting = pytest.importorskip("collections")
def test_count(): counting.Counter().most_common()
def test_inside():
    lib = pytest.importorskip("shlex")
    lib.quote("")
""",
    "pix/__init__.py": "__getattr__, __dir__, __all__ = lazy.attach(__name__, [], {'_canvas': ['Canvas', 'blank']})",
    "pix/_canvas.py": '''class Canvas:
    """A canvas.

    :type queue: queue.Queue
    """
    def __init__(self, queue):
        queue.join()
        self.queue = queue
    def fill(self): ...
def blank():
    """:rtype: Canvas"""
def stamp(day):
    """:type day: datetime.date"""
    day.isoformat()
''',
    "draw.py": "import pix\ndef draw(): pix.blank().fill()\ndef wait(): pix.blank().queue.join()\n",
}
USES = {
    "java.util.BitSet": [("shop/Till.java", 2)],
    "shop.Basket.BasketBuilder": [("shop/Till.java", 3)],
    "shop.Basket.getMarks": [("shop/Till.java", 2)],
    "org.slf4j.Logger": [("shop/Billing.java", 2)],
    "java.util.logging.Logger": [("shop/Audit.java", 2)],
    "org.acme.Pump": [("shop/Export.java", 2)],
    "org.junit.Assert": [("shop/Export.java", 2)],
    "sqlite3.Connection": [("tests/conftest.py", 10), ("tests/test_a.py", 1)],
    "io.StringIO": [("tests/conftest.py", 7), ("tests/test_a.py", 2)],
    "sqlite3.Cursor": [("tests/test_a.py", 3)],
    "base64.b64encode": [("tests/test_a.py", 4)],
    "pathlib.Path": [("tests/test_a.py", 5), ("tests/test_a.py", 7)],
    "pytest.MonkeyPatch": [("tests/test_a.py", 6)],
    "pytest.MonkeyPatch.setenv": [("tests/test_a.py", 6)],
    "collections.Counter": [("tests/test_b.py", 3), ("tests/test_b.py", 3)],
    "shlex.quote": [("tests/test_b.py", 6)],
    "pix.Canvas": [("draw.py", 2), ("draw.py", 3)],
    "pix.blank": [("draw.py", 2), ("draw.py", 3)],
    "queue.Queue": [("draw.py", 3), ("pix/_canvas.py", 7)],
    "datetime.date": [("pix/_canvas.py", 14)],
}


@pytest.mark.parametrize("is_indexed", [False, True])
def test_every_use_is_found(tmp_path, monkeypatch, is_indexed):
    monkeypatch.setattr(locating, "_SMALL_BYTES", 0)  # or a query would index so small a corpus
    corpus, found = write(tmp_path / "app", FILES), {}
    if is_indexed:
        index(corpus)
    for api in USES:
        found[api] = uses(api, corpus)
        if not is_indexed:
            clear_cache()
    assert found == USES


def test_an_edited_fixture_changes_the_answer(tmp_path):
    corpus = write(tmp_path / "app", FILES)
    index(corpus)
    for name, expected in ("other", []), ("text", [("tests/test_a.py", 2)]):
        write(corpus, {"tests/conftest.py": FILES["tests/conftest.py"].replace('"text"', f'"{name}"')})
        assert uses("io.StringIO.getvalue", corpus) == expected
