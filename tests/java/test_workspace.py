import random

import pytest
from java.java_support import analyse, apis, calls, workspace

from apimine.groum.form import Target
from apimine.languages.base import Declared, File


def test_target_of_an_inherited_overload():
    (call,) = calls(analyse({"A.java": "class A { void f(java.io.FileReader r) { r.read(new char[1]); } }"}))
    assert call.target == Target(
        "read",
        "java.io.FileReader",
        "platform",
        "java.io.Reader",
        ("java.io.InputStreamReader", "java.io.Reader"),  # Readable has only another overload
        ("char[]",),
        ("cbuf",),
        ("IOException",),
    )


def test_an_unqualified_call_belongs_to_the_declaring_class_and_is_found_through_the_enclosing_one():
    (call,) = calls(analyse({"A.java": "class A extends javax.swing.JPanel { void f() { setLayout(null); } }"}))
    assert call.target.api == "java.awt.Container.setLayout"
    assert {"A", "javax.swing.JPanel"} <= set(call.target.supertypes)
    assert (call.receiver.variable.kind, call.receiver.start, call.receiver.end) == ("this", call.at, call.at)


def test_an_argument_of_unknown_type_leaves_the_overload_open():
    code = "class A { void f(StringBuilder b) { b.append(x).length(); Math.abs(x).foo(); } }"
    append, length, absolute, foo = calls(analyse({"A.java": code}))
    assert (append.target.api, append.target.parameters) == ("java.lang.StringBuilder.append", None)
    assert (length.target.api, length.target.origin) == ("java.lang.StringBuilder.length", "platform")
    assert (absolute.type, foo.target) == (None, Target("foo"))


def test_libraries_that_are_not_in_sight():
    code = """package app; import org.acme.Base; import static org.acme.Checks.check;
        class A extends Base { void f(A a) { check(1); a.go(); stop(); org.acme.Util.help(); } }"""
    check, go, stop, helping = (call.target for call in calls(analyse({"app/A.java": code})))
    assert (check.api, check.origin) == ("org.acme.Checks.check", "library")
    assert (helping.api, helping.origin) == ("org.acme.Util.help", "library")
    assert [(target.owner, target.supertypes) for target in (go, stop)] == [("app.A", ("org.acme.Base",))] * 2


def test_record_patterns():
    code = """class A { record P<T>(T x, java.io.File y) {} record Q(P<String> p) {}
        void f(Object o) { if (o instanceof Q(P(var x, var y))) { x.trim(); y.delete(); } } }"""
    assert apis(analyse({"A.java": code})) == ["java.lang.String.trim", "java.io.File.delete"]


def test_a_private_nested_class_hides_an_inherited_one():
    code = """class A { static class Entry { void own() {} }
        class B extends java.util.WeakHashMap<String, String> { void f(Entry e) { e.own(); } } }"""
    assert apis(analyse({"A.java": code})) == ["A.Entry.own"]


def test_cycles_end():
    texts = {
        "p/A.java": """package p;
            class A<T extends U, U extends T> extends B { void f(T t, C c) { t.g(); g(); c.x.h(); } }""",
        "p/B.java": "package p; class B extends A { void g() {} } class C extends C.D {}",
    }
    assert apis(analyse(texts)) == ["g", "p.B.g", "h"]


def util(result):
    return f"package lib; public class Util {{ public static {result} get() {{ return null; }} }}"


def test_the_nearest_of_two_declarations_wins_in_any_order():
    client = "package app; import lib.Util; class A { void f() { Util.get().toString(); } }"
    texts = {
        File(0, "one/src/lib/Util.java", "one", False): util("String"),
        File(0, "one/test/app/A.java", "one", False): client,
        File(0, "two/a/lib/Util.java", "two", False): util("Long"),
        File(0, "two/b/lib/Util.java", "two", False): util("Integer"),
        File(0, "two/b/app/A.java", "two", False): client,
        File(1, "A.java", "three", False): client,
    }
    for seed in range(5):
        space, sources = workspace(dict(random.Random(seed).sample(list(texts.items()), len(texts))))
        found = {file.project: calls(space.analyse(file)) for file in sources.files if texts[file] == client}
        assert {project: (get.target.origin, after.target.owner) for project, (get, after) in found.items()} == {
            "one": ("project", "java.lang.String"),
            "two": ("project", "java.lang.Integer"),
            "three": ("library", "java.lang.String"),
        }


def test_a_folder_name_is_not_taken_for_a_package():
    texts = {
        "x/util/A.java": "package util; import java.util.*; class A { void f(List l) { l.size(); } }",
        "y/acme/util/List.java": "package acme.util; public class List { public void size() {} }",
    }
    assert apis(analyse(texts)) == ["java.util.List.size"]


def test_only_the_declarations_needed_are_loaded():
    texts = {"p/A.java": "package p; class A { void f(B b, C c) { b.go(); } void g(D d) { d.stop(); } }"}
    texts |= {f"p/{name}.java": f"package p; class {name} {{ void go() {{}} }}" for name in "BCDE"}
    space, sources = workspace(texts)
    assert apis(space.analyse(sources.files[0], ["go"])) == ["p.B.go"]
    assert sources.declared == ["p/A.java", "p/B.java"]


def test_the_jdk_as_a_corpus_has_hidden_members_too():
    texts = {
        "java/lang/Use.java": """package java.lang;
            class Use { String s; void f(Class c) { c.getName().coder(); s.length(); } }""",
        "java/lang/String.java": """package java.lang;
            public final class String { byte coder() {} public int length() {} }""",
    }
    assert [(call.target.api, call.target.origin) for call in calls(analyse(texts))[1:]] == [
        ("java.lang.String.coder", "project"),
        ("java.lang.String.length", "platform"),
    ]


LIBRARY = {
    "acme/Store.java": """package acme; import java.io.*;
        public class Store { public Reader in; private Reader secret; public java.util.List<Reader> all() {}
            public void take(Reader r) {} public static class Tape extends Reader { void rewind() {} } }"""
}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("FileReader.read", [("java.io.FileReader.read", "member")]),
        ("FileReader.new", [("java.io.FileReader.new", "member")]),
        ("java.util.Map.Entry", [("java.util.Map.Entry", "class")]),
        ("Date", [("java.sql.Date", "class"), ("java.util.Date", "class")]),
        ("Store.Tape.read", [("acme.Store.Tape.read", "member")]),
        ("newBufferedReader", [("java.nio.file.Files.newBufferedReader", "member")]),
        ("java.io", [("java.io", "module")]),
        ("Compiler.enable", [("java.lang.Compiler.enable", "member")]),  # removed in Java 21
        ("FileReader.fly", []),
        ("", []),
        ("a..b.", []),
    ],
)
def test_lookup(name, expected):
    assert [declared[:2] for declared in workspace(LIBRARY)[0].lookup(name)] == expected


def test_lookup_lists_members():
    (found,) = workspace({})[0].lookup("Runnable")
    assert isinstance(found, Declared)
    assert {"run", "toString"} <= set(found.members)
    assert "new" not in found.members
