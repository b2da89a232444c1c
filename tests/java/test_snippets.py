import random
import re
from pathlib import Path

import pytest
from java.java_support import analyse, apis, calls, declare, snippet, walk

from apimine.groum import form
from apimine.groum.builder import build
from apimine.languages.base import File


@pytest.mark.parametrize(
    "code",
    [
        "FileReader r = open(); r.read();",
        "int f(FileReader r) throws IOException { return r.read(); }",
        "Copier(FileReader r) { super(r); r.read(); }",
        "super(1); new FileReader(f).read();",
        "private FileReader r; void f() { this.r.read(); }",
        "package a; import java.io.*; class A { void f(FileReader r) { r.read(); } }",
        "void f(FileReader r) { try { r.read(); }",
        "void f(FileReader r) { int x = ; r.read() } else { g(); } }",
        "} FileReader r = null; ... r.read(); catch (Exception e) {",
    ],
)
def test_any_shape_of_snippet_keeps_its_calls_and_offsets(code):
    unit = snippet(code)
    (read,) = [call for call in calls(unit) if call.target.name == "read"]
    assert (read.target.api, code[read.at : read.end], unit.skipped) == ("java.io.FileReader.read", "read()", 0)


@pytest.mark.parametrize(
    ("code", "api"),
    [
        ("List x; x.size();", "java.util.List.size"),
        ("List x; x.getSelectedItem();", "java.awt.List.getSelectedItem"),
        ("Color c; Font f; List<String> x; x.add(y);", "java.util.List.add"),
        ("Date d; d.getTime();", "java.util.Date.getTime"),
        ("Date d; d.toLocalDate();", "java.sql.Date.toLocalDate"),
        ("ResultSet r; PreparedStatement s; Date d; d.getTime();", "java.sql.Date.getTime"),
        ("JTextPane p; Document d = p.getDocument(); d.hashCode();", "javax.swing.text.Document.hashCode"),
        ("Connection c; c.close();", "java.sql.Connection.close"),
        ("Document d; d.getDocumentElement();", "org.w3c.dom.Document.getDocumentElement"),
        ("Document d; d.insertString(0, s, null);", "javax.swing.text.Document.insertString"),
        ("Document d; d.select(s);", "Document.select"),
        ("Path p = new Path(a); p.getFileSystem(conf); p.toUri();", "Path.toUri"),
        ("File f; f.exists(); f.delete(); f.shred();", "File.shred"),
        ("Entry<String, File> e; e.getValue().delete();", "java.io.File.delete"),
        ("StringUtils.isBlank(s);", "StringUtils.isBlank"),
        ("Object o; thing.go(); o.hashCode();", "java.lang.Object.hashCode"),
        ("LOG.info(s);", "info"),
        ("reader.read();", "read"),
        ("thing.toString().trim();", "java.lang.String.trim"),
        ("void f(URL url) { conn = url.openConnection(); conn.connect(); }", "java.net.URLConnection.connect"),
        ("getClass().getResource(name);", "java.lang.Class.getResource"),
        ("void f() { f(); }", "f"),
    ],
)
def test_last_call(code, api):
    assert apis(snippet(code))[-1] == api


def test_origins_of_types_that_are_not_in_sight():
    unit = snippet("import org.acme.Client; void f(Client a, Server b) { a.go(); b.go(); c.go(); }")
    assert [(call.target.owner, call.target.origin) for call in calls(unit)] == [
        ("org.acme.Client", "library"),
        ("Server", "unknown"),
        ("", "unknown"),
    ]
    free = calls(unit)[2].receiver.variable
    assert (free.kind, free.type, unit.functions[0].owner) == ("free", None, "")


def test_snippets_do_not_see_each_other():
    texts = {
        File(0, "A.java", "p", True): "new B().text().trim();",
        File(0, "B.java", "p", True): "class B { String text() { return null; } }",
    }
    assert apis(analyse(texts)) == ["B.new", "B.text", "trim"]


@pytest.mark.parametrize("seed", range(4))
def test_damaged_code_gives_a_sound_tree(seed):
    rng = random.Random(seed)
    original = re.findall(r"\w+|\s+|.", (Path(__file__).parent / "fixtures/shop/Orders.java").read_text())
    for _ in range(10):
        tokens = original[rng.choice([0, rng.randrange(len(original))]) :]
        for _ in range(rng.choice([1, 5, 20])):
            tokens[rng.randrange(len(tokens))] = rng.choice(["", rng.choice(original)])
        code = "".join(tokens)
        for unit in snippet(code, detailed=True), analyse({"Orders.java": code}, ["stream"]):
            for function in unit.functions:
                nodes = list(walk(function.body))
                assert set(function.calls) <= set(build(function).calls)
                in_tree = [] if function.is_declaration else [id(n) for n in nodes if isinstance(n, form.Call)]
                assert sorted(in_tree) == sorted(id(use) for use in function.calls if use.target.is_call)
                assert all(0 <= node.start <= node.end <= len(code) for node in nodes)
                assert all(declare("x", node.type, None)[0].endswith(";") for node in nodes)


def test_a_misplaced_constructor_call_keeps_its_arguments_apart():
    (function,) = snippet("void make(File file, String name) { super(name, file.getName()); }").functions
    assert "java.io.File.getName" in [call.target.api for call in function.calls]
