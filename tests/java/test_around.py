"""Finding one function again gives what analysing the whole file does."""

from importlib.resources import files

import pytest
from java.java_support import workspace

from apimine.groum import form
from apimine.groum.builder import build
from apimine.groum.traversal import walk

AWKWARD = """
class A {
    void first() { a(); }
    @Deprecated /* between */
    void second() { b(); }
    void third(int x /* why */
        , int y) { c(); }
    void fourth() { d(); } void fifth() { e(); }
    int[] table = { f() };
    Runnable task = new Runnable() {
        public void run() { g(); }
    };
    static // not the end;
    /** Late. */
    void sixth() { h(table); }
    enum E {
        X(i()) {
            void m() { j(); }
        },
        Y(k()) { }
    }
    static { l(); }
    @SuppressWarnings({"a"})
    void last() { m(); }
    int record = 1, other[] = {2}; void tight(){n(other);}void tighter(){o(record, A.class);};
    void fooled() /* a class apart */ { int x = 1; p(x); }
    @interface N { int[] v() default {1}; int K = q(); }
}
"""
SAMPLES = sorted((files("apimine.corpora") / "sample/backup").iterdir())


def described(function):
    nodes = [(node.label, node.span) for node in build(function).nodes]
    expressions = walk(part for statement in function.body for part in form.own_expressions(statement))
    variables = [each.variable for each in expressions if isinstance(each, form.Read)]
    initials = [(each.name, each.initial and each.initial.start) for each in variables]
    return function.name, function.start, function.end, nodes, initials


@pytest.mark.parametrize("code", [AWKWARD, *(path.read_text() for path in SAMPLES)], ids=lambda code: len(code))
def test_the_function_around_a_call(code):
    space, sources = workspace({"A.java": code})
    [file] = sources.files
    functions = [function for function in space.analyse(file, detailed=True).functions if function.calls]
    assert functions
    for function in functions:
        assert list(map(described, space.around(file, [function.calls[-1].at], detailed=True))) == [described(function)]
    offsets = [function.calls[0].at for function in functions[::2]]
    assert [each.start for each in space.around(file, offsets, detailed=False)] == [f.start for f in functions[::2]]
