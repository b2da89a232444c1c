"""Valid Java that the tree-sitter grammar rejects as written."""

import pytest
from java.java_support import analyse, apis, calls, snippet, workspace

from apimine.languages.java.render.layout import formatted
from apimine.languages.java.syntax.grammar import PARSER
from apimine.languages.java.syntax.repair import repaired

TYPES = "sealed interface S { record D(String text) implements S {} record P(S left, S right) implements S {} }"
BODIES = [
    "switch (o) { case S.D _, S.P _ -> s.trim(); default -> {} }",
    "switch (o) { case S.D(_), S.P(S _, _) when s.trim() == s -> {} default -> {} }",
    "switch (o) { case final String t -> t.trim(); default -> {} }",
    'switch (o) { case @Tag(")") final String t: t.trim(); default: }',
    "switch (o) { case S.D(var t) -> t.trim(); default -> {} }",
    "switch (o) { case S . P(S.D(final String t), /* ) */ S.P(var a, @Tag S b)) -> t.trim(); default -> {} }",
    "switch (o) { case String when when when.trim() == s -> {} default -> {} }",
    "if (o instanceof A.S.D(var t) && o != null) t.trim();",
    "if (o instanceof String when) when.trim();",
    "for (String when : new String[0]) when.trim();",
    "try { } catch (Error | @Tag RuntimeException e) { s.trim(); }",
    "long n = 1__000 + 0xFF__FFL; float f = 00.5f; s.trim();",
    "String \\u0061b = s, €c = s; €c.trim();",
    "(s) = s.trim();",
    "open: for (;;) { s.trim(); break open; }",
    "String enum = s; enum.trim();",
    'String nul = "\0"; s.trim();',
]
MEMBERS = [
    "void f(String s, @Tag Object @Tag ... rest) { s.trim(); }",
    'void f(String @Tag("...") @a.Tag... all) { all[0].trim(); }',
    "record R(String @Tag ... all) { void f() { all[0].trim(); } }",
    "record.Item item; void f(String s) { s.trim(); }",
]
FILES = [f"class A {{ {TYPES} void f(Object o, String s) {{ {body} }} }}" for body in BODIES]
FILES += [f"class A {{ {member} }}" for member in MEMBERS]
FILES += ["class A { void f(String s) { s.trim(); } }\x1a", "import module java.base; void f(String s) { s.trim(); }"]


@pytest.mark.parametrize("code", FILES)
def test_nothing_is_lost(code):
    assert PARSER.parse(code.encode()).root_node.has_error
    space, sources = workspace({"A.java": code})
    whole, at = space.analyse(sources.files[0]), code.encode().index(b"trim")
    assert (apis(whole), bool(whole.skipped)) == (["java.lang.String.trim"], False)
    assert apis(space.analyse(sources.files[0], ["trim"])) == apis(snippet(code)) == apis(whole)
    (function,) = space.around(sources.files[0], [at], detailed=True)
    assert [(call.at, call.target.api) for call in function.calls if call.target.is_call] == [
        (at, "java.lang.String.trim")
    ]


@pytest.mark.parametrize("code", FILES[:-2])
def test_an_example_keeps_what_the_parser_did_not_see(code):
    assert "".join(formatted(code).split()) == "".join(code.split())


def test_a_method_named_when_can_follow_a_case_label():
    code = "import static org.mockito.Mockito.when; class A { void f(int n) { switch (n) { case X: when(n).go(); } } }"
    assert apis(analyse({"A.java": code})) == ["org.mockito.Mockito.when", "go"]


def test_a_qualified_record_pattern_without_names_is_no_call():
    code = f"class A {{ {TYPES} void f(S s) {{ switch (s) {{ case S.D(_), S.P(_, _) -> {{}} }} }} }}"
    assert apis(analyse({"A.java": code})) == []


def test_statements_before_a_constructor_call():
    code = "class A extends Thread { A(String s) { s = s.trim(); super(s); } A() { if (true) {} this(null); } }"
    found = [(call.target.api, call.target.parameters) for call in calls(analyse({"A.java": code}))][1:]
    assert found == [("java.lang.Thread.new", ("java.lang.String",)), ("A.new", ("java.lang.String",))]


def test_comments_and_strings_are_left_alone():
    code = b'class A { String s = "case final A a, when 1__0"; /* case S.D(int n) */ } // when\n'
    assert repaired(code) == code
