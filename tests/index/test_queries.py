"""What each form of query finds, and what it says when it finds nothing."""

import json

import psutil
import pytest
from index.support import READ_LINE, index, java, run, uses, write

import apimine
from apimine.index.query import Query

FILES = {
    "app/Use.java": """package app; import java.io.*; import java.util.*; class Use {
        void a(FileReader in) throws IOException { in.read(); }
        void b(FileReader in, char[] buffer) throws IOException { in.read(buffer); }
        void c(Reader in) throws IOException { in.read(); }
        void d(InputStream in) throws IOException { in.read(); }
        Object e() throws IOException { return new FileReader("x"); }
        Object f(Map.Entry<String, String> entry) { return entry.getKey(); }
        void g(Outer.Inner inner) { inner.m(); }
        void h(Outer outer) throws IOException { outer.reader().close(); }
        Object i(List<File> files) { return files.stream().map(File :: getName); }
        long j(java.util.Date date) { return date.getTime(); }
        long k(java.sql.Date date) { return date.getTime(); }
        void l() { mystery().skip(1); }
        void m(Outer outer) { outer.flush(); /* in.read() */ }
        class Sub extends FileReader { Sub() throws IOException { super("y"); } }
    }""",
    "app/Outer.java": """package app; class Outer {
        static class Inner { void m() {} void n() { m(); } }
        java.io.FileReader reader() { return null; }
        void flush() {}
    }""",
    "app/Far.java": "package app; class Far { void a(Outer outer) throws Exception { outer.reader().ready(); } }",
    "use.py": """import json, pathlib, pickle, threading
import json as js
from json import dumps, dumps as encode
def a(x): return json.dumps(x)
def b(x): return js.dumps(x)
def c(x): return dumps(x)
def d(x): return encode(x)
def f(x): return pickle.dumps(x), x.dumps()
def g(p: pathlib.Path): return p.read_text()
def h(p: pathlib.Path): return open("f"), p.open()
def i(x): return json.loads(x)
class Worker(threading.Thread):
    def __init__(self): super().__init__(daemon=True)
codec = json
def j(x): return codec.dumps(x)
""",
    "compat.py": "from json import dumps\n",
    "far.py": "import compat\ncompat.dumps(1)\nfrom compat import dumps  # Again.\ndumps(2)\n",
    "book.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": "from glob import *\nglob('*')"}]}),
}


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    return write(tmp_path_factory.mktemp("queries") / "code", FILES)


@pytest.mark.parametrize(
    ("query", "api", "lines"),
    [
        ("FileReader.read", "java.io.FileReader.read", [2, 3]),
        ("Reader.read", "java.io.Reader.read", [2, 3, 4]),
        ("java.io.FileReader#read(char[])", "java.io.FileReader.read(char[])", [3]),
        ("Reader.read()", "java.io.Reader.read()", [2, 4]),
        ("FileReader.new", "java.io.FileReader.new", [6, 15]),
        ("FileReader", "java.io.FileReader", [1, 2, 3, 6, 9, 15, 15]),
        ("Map.Entry.getKey", "java.util.Map.Entry.getKey", [7]),
        ("Outer.Inner.m", "app.Outer.Inner.m", [8]),
        ("File::getName", "java.io.File.getName", [10]),
        ("java.sql.Date.getTime", "java.sql.Date.getTime", [12]),
        ("flush", "app.Outer.flush", [14]),
        ("json.dumps", "json.dumps", [2, 4, 4, 5, 6, 7, 15]),
        ("json", "json", [2, 4, 4, 5, 6, 7, 11, 15]),
        ("pathlib.Path.read_text", "pathlib.Path.read_text", [9]),
        ("Path.read_text", "pathlib.Path.read_text", [9]),
        ("open", "builtins.open", [10]),
        ("threading.Thread.new", "threading.Thread.new", [13]),
        ("glob.glob", "glob.glob", [2]),
    ],
)
def test_forms(code, query, api, lines):
    assert apimine.mine(query, code).api == api
    assert sorted(line for _, line in uses(query, code)) == lines


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("new FileReader(File file)", "FileReader.new(File)"),
        ("FileReader#FileReader", "FileReader.new"),
        ("Thread.__init__", "Thread.new"),
        ("Map$Entry.getKey();", "Map.Entry.getKey()"),
        ("Map<K, List<V>>.put", "Map.put"),
        ("String.format(final String f, Object... rest)", "String.format(String, Object[])"),
    ],
)
def test_spellings(text, parsed):
    assert str(Query.parse(text)) == parsed


@pytest.mark.parametrize("text", ["", "read a file", "a..b", "a.b(", "1x", "a." * 600 + "b", "<" * 5000])
def test_what_is_no_name(text):
    with pytest.raises(apimine.ApimineError, match="not an API name"):
        Query.parse(text)


def test_an_ambiguous_name_lists_its_meanings(code):
    status, output, errors = run("Date.getTime", "-c", code)
    assert (status, output) == (2, "")
    assert errors.splitlines()[1:] == ["  java.sql.Date.getTime  (1 use)", "  java.util.Date.getTime  (1 use)"]
    with pytest.raises(apimine.AmbiguousQueryError) as cached:
        apimine.mine("Date.getTime", [str(code)])
    assert set(cached.value.candidates) == {"java.sql.Date.getTime", "java.util.Date.getTime"}


def test_a_language_settles_a_tie(tmp_path):
    files = {
        "lib/Tool.java": "package lib; public class Tool { public static void go() {} }",
        "Use.java": "class Use { void a() { lib.Tool.go(); } }",
        "lib.py": "class Tool:\n    @staticmethod\n    def go(): ...\n",
        "use.py": "import lib\nlib.Tool.go()\n",
    }
    with pytest.raises(apimine.AmbiguousQueryError) as tie:
        apimine.mine("lib.Tool.go", write(tmp_path, files))
    assert list(tie.value.candidates) == ["lib.Tool.go --language java", "lib.Tool.go --language python"]
    assert uses("lib.Tool.go", tmp_path, language="java") == [("Use.java", 1)]
    assert uses("lib.Tool.go", tmp_path, language="python") == [("use.py", 2)]


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("FileRaeder.read", "Close matches: `java.io.FileReader.read`"),
        ("FileReader.raed", "Close matches: `java.io.FileReader.read`"),
        ("FileRaeder.raed", "Close matches: `java.io.FileReader.read`"),
        ("filereader.read", "Close matches: `java.io.FileReader.read`"),
        ("FileReader.READ", "Close matches: `java.io.FileReader.read`"),
        ("FileRaeder", "Close matches: `java.io.FileReader`"),
        ("java.util.FileReader.read", "Close matches: `java.io.FileReader.read`"),
        ("FileReader.read(long)", "`java.io.FileReader.read(char[])`"),
        ("jsno.dumps", "Close matches: `json.dumps`"),
        ("json.dumsp", "Close matches: `json.dumps`"),
        ("FileReader.skip", "1 call named `skip` has a receiver of unknown type"),
        ("java.io", "`apimine apis java.io`"),
    ],
)
def test_hints(code, query, hint):
    with pytest.raises(apimine.NoUsesError) as nothing:
        apimine.mine(query, code)
    assert hint in "\n".join(nothing.value.hints)


def test_unknown_receivers_are_taken_on_request_but_other_classes_never(tmp_path):
    corpus = write(tmp_path, {"A.java": java("A", "mystery().readLine();", "Console2 c = null; c.readLine();")})
    assert uses(READ_LINE, corpus) == []
    assert uses(READ_LINE, corpus, include_unresolved=True) == [("A.java", 5)]


def test_a_class_that_is_mostly_wrapped(tmp_path):
    wrapped = 'new BufferedReader(new FileReader("f")).readLine();'
    hint = "2 of {} new `FileReader` objects go straight into `new BufferedReader(…)`; "
    hint += "try `apimine java.io.BufferedReader`."
    with pytest.raises(apimine.NoUsesError) as nothing:
        apimine.mine("FileReader.read", write(tmp_path, {"A.java": java("A", wrapped, wrapped)}))
    assert hint.format(2) in nothing.value.hints
    write(tmp_path, {"B.java": java("B", 'new FileReader("f").read();')})
    assert apimine.mine("FileReader.read", tmp_path).hints == (hint.format(3),)


def test_a_corpus_without_source_is_mentioned(code, tmp_path, caplog):
    apimine.mine("json.dumps", [code, write(tmp_path / "notes", {"a.txt": ""})])
    assert caplog.messages == ["left out notes: it holds no Java or Python source"]


def test_a_package_of_very_many_star_imports(tmp_path):
    files = {f"big/kind{number}.py": f"def make_kind{number}(): ...\n" for number in range(150)}
    files["big/__init__.py"] = "".join(f"from .kind{number} import *\n" for number in range(150))
    files["use.py"] = "from big.kind7 import make_kind7\nmake_kind7()\n"
    assert apimine.mine("big.kind7.make_kind7", write(tmp_path, files)).api == "big.make_kind7"


def test_a_character_is_not_called_a_string(tmp_path):
    code = "class A { boolean is(java.io.Reader in) throws Exception { return in.read() == 'x'; } }"
    answer = apimine.mine("Reader.read", write(tmp_path, {"A.java": code}))
    assert "compared with a character" in [entry.name for entry in answer.summary.results]


def test_a_class_is_found_through_subclasses_of_subclasses(tmp_path):
    write(
        tmp_path,
        {
            "Base.java": "class Base extends java.io.StringWriter { }",
            "Leaf.java": "class Leaf extends Base { }",
            "Shop.java": "class Shop { Leaf in; Leaf made() { return in; } }",
            "ByName.java": "class ByName { void a(Leaf leaf) { leaf.write(1); } }",
            "ByField.java": "class ByField { /* in a shop */ void a(Shop shop) { shop.in.write(2); } }",
            "ByCall.java": "class ByCall { void a(Shop shop) { var it = shop.made(); it.write(3); } }",
        },
    )
    answer = apimine.mine("java.io.Writer", tmp_path, jobs=1)
    found = [*answer.uncommon, *(member for pattern in answer.patterns for member in pattern.members)]
    assert sorted(location.source for location in found) == ["ByCall.java", "ByField.java", "ByName.java"]


def test_a_private_copy_does_not_make_a_name_ambiguous(tmp_path):
    library = "class Console:\n    def show(self): ...\n"
    files = {
        "lib/__init__.py": library,
        "app/__init__.py": "",
        "app/_vendor/__init__.py": "",
        "app/_vendor/lib.py": library,
    }
    files["use.py"] = "import lib\nimport app._vendor.lib as old\nlib.Console().show()\nold.Console().show()\n"
    assert uses("Console.show", write(tmp_path, files)) == [("use.py", 3)]


def test_snippets_in_an_unknown_language_are_reported(tmp_path):
    rows = [{"language": name, "code": "String s; s.trim();"} for name in ("java", "jaav", "jaav")]
    write(tmp_path, {"all.jsonl": "\n".join(map(json.dumps, rows))})
    status, _, errors = run("String.trim", "-c", tmp_path / "all.jsonl")
    assert (status, errors) == (0, "apimine: left out 2 of the snippets in all.jsonl: the language is 'jaav'\n")


@pytest.mark.parametrize("api", ["hmac.new", "Image.new", "Image.Image.new"])
def test_a_function_may_be_named_new(tmp_path, api):
    files = {
        "Image.py": "class Image: ...\ndef new(): ...\n",
        "hmac_new.py": "import hmac\nhmac.new(key)\n",
        "Image_new.py": "from Image import new\nnew()\n",
        "Image_Image_new.py": "import Image\nImage.Image()\n",
    }
    assert uses(api, write(tmp_path, files)) == [(api.replace(".", "_") + ".py", 2)]


def test_a_query_leaves_no_cache_file_open(tmp_path):
    # Only the example needs the field's value, and so the declarations of B.
    user = "class A { final int at = B.size(); char f(String s) { return s.charAt(at); } }"
    write(tmp_path, {"A.java": user, "B.java": "class B { static int size() { return 1; } }"})
    before = set(psutil.Process().open_files())
    for api in ("String.charAt", "String"):  # the first makes the file
        apimine.mine(api, tmp_path, jobs=1)
    assert [file for file in set(psutil.Process().open_files()) - before if file.path.endswith(".sqlite")] == []


def test_a_class_literal_leads_to_its_class(tmp_path):
    write(tmp_path, {"A.java": "class A { Object f() { return A.class.getName(); } }"})
    assert uses("java.lang.Class", tmp_path) == [("A.java", 1)]


def test_a_method_named_new_of_an_unknown_object_is_no_construction(tmp_path):
    write(tmp_path, {"a.py": "import io\nio.StringIO()", "b.py": "def f(maker): maker.new()"})
    index(tmp_path)
    assert apimine.mine("io.StringIO.new", tmp_path, jobs=1).left_out.unresolved == 0
