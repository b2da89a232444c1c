"""One small case for each construct, compared as a compact rendering of the shared form."""

import pytest
from java.java_support import analyse, apis, calls, snippet, walk, with_code

from apimine.groum import form


def show(node):
    match node:
        case None:
            return "-"
        case list() | tuple():
            return " ".join(map(show, node))
        case form.Read():
            return node.variable.name
        case form.Constant():
            return node.text
        case form.Call() | form.Access():
            receiver = f"{show(node.receiver)}." if node.receiver else ""
            if isinstance(node, form.Access):
                return f"{receiver}#{node.target.name}"
            return (
                f"{receiver}::{node.target.name}"
                if node.is_reference
                else f"{receiver}{node.target.name}({show(node.arguments)})"
            )
        case form.Attached():
            return f"@{node.target.api}"
        case form.Operation():
            return f"({' '.join([node.operator, *map(show, node.operands)])})"
        case form.Assign():
            return f"{show(node.target)}{':=' if node.declares else '='}{show(node.value)}"
        case form.Conditional():
            return f"(? {show([node.test, node.then, node.otherwise])})"
        case form.Closure():
            return f"fn {node.name}<{' '.join(p.name for p in node.parameters)}>{{{show(node.body)}}}"
        case form.Inline():
            return show(node.statement)
        case form.Clause():
            header = f"<{show(node.header)}>" if node.header else ""
            footer = f"<{show(node.footer)}>" if node.footer else ""
            return f"{node.kind}{header}{{{show(node.body)}}}{footer}"
    if node.kind == "expression":
        return show(node.expressions) + ";"
    inner = show([*node.expressions, *node.clauses])
    return f"{node.kind}{'@' + node.label if node.label else ''}[{inner}]"


CASES = {
    "int a = 1, b[];": "a:=1 b:=-;",
    "n += 2; n--;": "n=(+ n 2); n=(- n 1);",
    "xs[f()]++;": "(index xs this.f())=(+ (other) 1);",
    's = "a" + n + ("b" + s);': 's=(concat "a" n "b" s);',
    "s += n;": "s=(concat s n);",
    "f(!(n < -1) && (n > 1 || o == null));": "this.f((and (not (< n -1)) (or (> n 1) (== o null))));",
    "o = n > 0 ? (String) o : String.class;": "o=(? (> n 0) (cast o) String.class);",
    "f(new int[n][], new int[] {1}, xs.length);": "this.f((array n) (list 1) xs.#length);",
    "System.out.println(this.field);": "#out.println(field);",
    "if (n > 0) f(); else if (n < 0) {} else return;":
        "if[(> n 0) then{this.f();} else{if[(< n 0) then{} else{return[]}]}]",
    "while (n > 0);": "loop[body<(> n 0)>{}]",
    "do f(); while (true);": "do[body{this.f();}<true>]",
    "for (int i = 0; i < n; i++) continue;": "loop[i:=0 body<(< i n)>{continue[]}<i=(+ i 1)>]",
    "out: for (int x : xs) break out;": "loop@out[body<x:=(each xs)>{break@out[]}]",
    "switch (n) { case 1: case 2: f(); default: }": "switch[n case<1>{} case<2>{this.f();} case{}]",
    "n = switch (n) { case 1, 2 -> 3; default -> { yield 4; } };": "n=switch[n case<1 2>{yield[3]} case{yield[4]}];",
    "switch (Thread.State.NEW) { case BLOCKED -> f(); }": "switch[#NEW case<#BLOCKED>{this.f();}]",
    "switch (o) { case String t when n > 0 -> {} }": "switch[o case<t:=(part o) (> n 0)>{}]",
    "f(o instanceof String t, o instanceof P(var x, int y));":
        "this.f((instanceof t:=(part o)) (instanceof (list x y):=(part o)));",
    "try (var r = f(); o) {} catch (A | B e) { throw e; } finally {}":
        "try[r:=this.f() o body{} catch<e:=(caught @A @B)>{throw[e]} finally{}]",
    "synchronized (o) { assert n > 0 : s; }": "synchronized[o body{assert[(> n 0) s]}]",
    "{ /* note */ f(/* none */); }": "block[body{this.f();}]",
    "f(x -> x, (a, b) -> { return; }, s::trim, String::new);":
        "this.f(fn <x>{return[x]} fn <a b>{return[]} s.::trim ::new);",
    "new Thread(s) { int k = 1; public void run() { f(); } };": "new(s fn k<>{k:=1;} fn run<>{this.f();});",
    "class Local { void g(int y) {} }": "other[fn g<y>{}]",
    's = """\n a""";': 's="""\n a""";',
}  # fmt: skip


def method(body):
    return f"class C {{ int field; void m(int n, String s, Object o, int[] xs) {{ {body} }} }}"


@pytest.mark.parametrize(("body", "expected"), CASES.items())
def test_construct(body, expected):
    (function,) = analyse({"C.java": method(body)}).functions
    assert show(function.body) == expected
    in_tree = [node for node in walk(function.body) if isinstance(node, form.Call)]
    assert sorted(map(id, in_tree)) == sorted(id(use) for use in function.calls if use.target.is_call)


def test_spans_are_bytes_and_leave_out_parentheses():
    code = method('String é = "ü"; if (n > 0) (é).trim(); else { s.length(); }')
    (function,) = analyse({"C.java": code}).functions

    def source(node):
        return code.encode()[node.start : node.end].decode()

    declaration, branch = function.body
    trim = function.calls[0]
    assert source(declaration.expressions[0]) == 'é = "ü"'
    assert (source(trim), source(trim.receiver), code.encode()[trim.at :][:4]) == ("(é).trim()", "é", b"trim")
    assert [(source(clause), clause.is_bare) for clause in branch.clauses] == [
        ("if (n > 0) (é).trim();", True),
        ("else { s.length(); }", False),
    ]


def test_a_variable_is_one_object_until_it_is_shadowed():
    (function,) = analyse({"C.java": method("field = this.field; { int field = 1; n = field; } n = field;")}).functions
    reads = sorted((n for n in walk(function.body) if isinstance(n, form.Read)), key=lambda read: read.start)
    fields = [read.variable for read in reads if read.variable.name == "field"]
    assert [variable.kind for variable in fields] == ["field", "field", "local", "local", "field"]
    assert len(set(fields)) == 2


MEMBERS = """
    import java.io.*;
    class C extends FileReader {
        static String a = "".trim();
        static { "".strip(); }
        { "".length(); }
        C() { this(1); }
        C(int x) { super("f"); }
        enum E { ONE("".intern()) { void f() { "".chars(); } }; E(String s) {} }
        record R(String s) { R { s.lines(); } }
    }
"""


def test_every_kind_of_member_is_a_function():
    unit = analyse({"C.java": MEMBERS})
    assert [(function.owner, function.name) for function in with_code(unit)] == [
        ("C", "a"), ("C", "<clinit>"), ("C", "<init>"), ("C", "C"), ("C", "C"),
        ("C.E", "ONE"), ("C.E", "E"), ("C.R", "R"),
    ]  # fmt: skip
    assert [api.removeprefix("java.lang.String.") for api in apis(unit)] == [
        "trim", "strip", "length", "C.new", "java.io.FileReader.new", "C.E.new", "intern", "chars", "lines",
    ]  # fmt: skip
    assert MEMBERS[calls(unit)[4].at :].startswith("super")


@pytest.mark.parametrize(("word", "names"), [("trim", ["a"]), ("FileReader", ["C", "C"]), ("E", ["ONE"]), ("x1", [])])
def test_words_select_functions(word, names):
    assert [function.name for function in with_code(analyse({"C.java": MEMBERS}, [word]))] == names


def test_a_wanted_function_is_whole_though_other_bodies_are_not_parsed():
    code = """class C {
        /** a } in a comment */
        void a() { f("}", '{'); // }
        }
        Object b = f("".trim(), new Object() { void g() { "".strip(); } });
        @Test(expected = X.class) void c() { if (true) { "".lines(); } "".trim(); }
        record R(@A({1}) int x) { int d() { return "".trim().length(); } }
    }"""
    everything = {function.name: show(function.body) for function in analyse({"C.java": code}).functions}
    wanted = {function.name: show(function.body) for function in analyse({"C.java": code}, ["trim"]).functions}
    assert wanted == {name: everything[name] for name in "bcd"}


@pytest.mark.parametrize("damage", ["f(1;", "int = ;", "a b c (", "x = new", "switch (", "foo(a, (b) -> ;"])
@pytest.mark.parametrize("words", [None, ["trim"]])
def test_a_syntax_error_loses_only_its_function(damage, words):
    unit = analyse({"C.java": f'class C {{ void a() {{ "".trim(); {damage} }} void b() {{ "".trim(); }} }}'}, words)
    assert ([function.name for function in unit.functions], unit.skipped) == (["b"], 1)


def test_nesting_past_the_limit_loses_only_its_function():
    deep = "(" * 50_000 + "1" + ")" * 50_000
    unit = analyse({"C.java": f"class C {{ int a() {{ return {deep}; }} void b() {{}} }}"})
    assert ([function.name for function in unit.functions], unit.skipped) == (["b"], 1)


def test_classes_nested_past_the_limit_are_counted():
    unit = analyse({"C.java": "class C { void a() {} " + "class D {" * 3000 + "void b() {}" + "}" * 3001})
    assert ([function.name for function in unit.functions], unit.skipped) == (["a"], 1)


def test_java_25_compact_file():
    code = 'import module java.base;\nString name = "x";\nvoid main() { IO.println(List.of(name.trim())); }'
    assert apis(analyse({"Main.java": code})) == ["java.lang.IO.println", "java.util.List.of", "java.lang.String.trim"]


def test_a_snippet_and_a_method_lower_alike():
    body = "for (int i = 0; i < 3; i++) { System.out.println(i); }"
    assert show(snippet(body).functions[0].body) == show(analyse({"C.java": method(body)}).functions[0].body)
