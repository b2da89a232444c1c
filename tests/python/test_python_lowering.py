"""The shared form of Python's constructs, and what examples need from it."""

import sys

import pytest
from python.sources import analyse, calls_in

from apimine.groum.form import Assign, Closure, Inline


def body_of(code):
    return analyse("def f(a, b):\n " + code.replace("\n", "\n ")).functions[0].body


@pytest.mark.parametrize(
    ("code", "kind", "clauses"),
    [
        ("'Docstring.'", "other", []),
        ("import os", "other", []),
        ("raise a from b", "throw", []),
        ("if a: pass\nelif b: pass", "if", ["then", "else"]),
        ("while a: pass\nelse: pass", "loop", ["body", "else"]),
        ("async for x in a: pass", "loop", ["body"]),
        ("with (a as x, b): pass", "with", ["body"]),
        ("try: pass\nexcept* a: pass\nelse: pass\nfinally: pass", "try", ["body", "catch", "else", "finally"]),
        ("match a:\n case [x, *y] | {'k': x} if b: pass\n case _: pass", "switch", ["case", "case"]),
    ],
)
def test_statement(code, kind, clauses):
    [statement] = body_of(code)
    assert (statement.kind, [clause.kind for clause in statement.clauses]) == (kind, clauses)


def test_augmented_assignment_reads_and_sets_one_variable():
    [assignment] = body_of("a += b")[0].expressions
    assert assignment.value.operator == "+"
    assert assignment.value.operands[0].variable is assignment.target.variable


def test_a_comprehension_is_a_loop_with_its_own_variable():
    outer, inline = (statement.expressions[0] for statement in body_of("a\n[a for a in b if a]"))
    assert isinstance(inline, Inline)
    [loop] = inline.statement.clauses
    assert loop.header[0].value.operator == "each"
    assert loop.header[0].target.variable is not outer.variable
    assert loop.body[0].clauses[0].body[0].kind == "yield"


def test_a_nested_function_is_a_closure_over_the_same_variables():
    outer, nested = (statement.expressions[0] for statement in body_of("a\ndef g(): return a"))
    assert isinstance(nested, Assign)
    assert isinstance(nested.value, Closure)
    assert nested.value.body[0].expressions[0].variable is outer.variable


def test_keywords():
    [call] = calls_in(analyse("print(1, *[2], sep='')"))
    assert call.keywords == ["", "", "sep"]


def test_a_decorator_stands_in_one_statement_with_its_def():
    code = "import functools\n@functools.cache\ndef f(): return 1"
    declaration, function = analyse(code).functions
    assert code[declaration.body[0].start : declaration.body[0].end] == code.partition("\n")[2]
    assert (len(declaration.calls), function.calls) == (1, [])


def test_words_select_functions_through_aliases():
    code = "from json import dumps as d\ndef f(): d(1)\ndef g(): print('dumps')"
    assert [function.name for function in analyse(code, words=["dumps"]).functions] == ["f"]


def test_a_syntax_error_loses_one_function():
    unit = analyse("class A:\n def f(self): len(1 +)\n def g(self): len(2)\nprint(3)")
    assert (unit.skipped, [call.target.name for call in calls_in(unit)]) == (1, ["len", "print"])


def test_nesting_past_the_limit_loses_one_function():
    depth = sys.getrecursionlimit()
    unit = analyse(f"def f(): {'len(' * depth}{')' * depth}\ndef g(): len(1)")
    assert (unit.skipped, [function.name for function in unit.functions]) == (1, ["g"])


def test_stubs_have_no_functions():
    assert analyse("def f(x=len([])): ...", path="a.pyi").functions == []


def test_mentions_carry_imports_that_work_elsewhere():
    code = """
        import os, xml.dom, xml.sax, numpy as np
        from . import tools as t
        from typing import *
        def helper(): ...
        def f(x: Any):
            len(os.sep), xml.sax.parse(x), np.array(x), t.run(), helper()
    """
    function = analyse(code, {"app/__init__.py": ""}, path="app/main.py", detailed=True).functions[-1]
    assert [mention.import_line for mention in function.mentions] == [
        "from typing import Any",
        "",
        "import os",
        "import xml.sax",
        "import numpy as np",
        "from app import tools as t",
        "from app.main import helper",
    ]


def test_a_module_taken_from_another_is_imported_directly():
    code = """
        from .compat import shutil
        def f(path):
            shutil.rmtree(path)
    """
    files = {"app/__init__.py": "", "app/compat.py": "import shutil"}
    function = analyse(code, files, path="app/main.py", detailed=True).functions[-1]
    assert [mention.import_line for mention in function.mentions] == ["import shutil"]


def test_fields_assigned_once_have_their_value():
    code = (
        "import re\nSIZE = 4096\ncount = 0\ndef bump():\n global count\n count += 1\n"
        "class A:\n def __init__(self, path):\n  self.path = path\n  self.word = re.compile('a')\n"
        " def f(self): SIZE, count, self.path, self.word"
    )
    function = analyse(code, detailed=True).functions[-1]
    variables = [read.variable for read in function.body[0].expressions]
    values = {v.name: v.initial and code[v.initial.start : v.initial.end] for v in variables if v.kind == "field"}
    assert values == {"SIZE": "4096", "count": None, "path": None, "word": "re.compile('a')"}
    assert [mention.import_line for mention in function.mentions] == ["import re"]
    assert function.calls == []


def test_a_long_run_of_comments_changes_nothing():
    run = "# a\n\n" * 200
    code = f'def f():\n    len("""\n{run}# """)\n{run}    abs(1)\n{run}min(1)'
    calls = [(function.name, code[call.at :][:3]) for function in analyse(code).functions for call in function.calls]
    assert calls == [("<module>", "min"), ("f", "len"), ("f", "abs")]
