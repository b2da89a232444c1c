"""Valid Python that the tree-sitter grammar rejects or misreads as written."""

import ast
import random
import re

import pytest
from python.sources import analyse, apis, calls_in

from apimine.languages.python.syntax.grammar import parse, parse_noting_losses

STATEMENTS = [
    "x = (a +\nlen(a))",
    "x = (a.\n  b, len(a))",
    "x = (a and  # (\n# why\n        len(a))",
    "x = {'#':\n\tlen(a)}",
    "x = [lambda:\nlen(a)]",
    'x = f"{a:=^10} {len(a)=!r}"',
    "x = rf'''{len(a)!r:=>{a}}'''",
    "x = *[len(a)], 2",
    'x = a[*"ab", *(len(a),)]',
    "for x in *(len(b) for b in a), 2: pass",
    "return *{len(a)}, 1",
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_nothing_is_lost(statement):
    code = f"def f(a):\n    if a:\n        {statement}\n    abs(a)\n"
    ast.parse(code)
    assert (apis(code), parse_noting_losses(code.encode())[1]) == (["builtins.len", "builtins.abs"], [])


def test_a_comment_in_the_first_column_after_a_decorator():
    code = "class A:\n    @staticmethod\n# old\n    def f(a): len(a)\n"
    assert apis(code) == ["builtins.staticmethod.new", "builtins.len"]


def test_python_315():
    code = "lazy import json\nlazy from os import getcwd\njson.dumps({**a for a in getcwd()}.keys())"
    assert apis(code) == ["json.dumps", "os.getcwd", "builtins.dict.keys"]


def test_a_format_is_no_assignment_and_an_unpacked_list_no_element():
    assert apis('def f(a: float):\n f"{a:=10}"\n a.hex()') == ["builtins.float.hex"]
    assert apis("for a in *[1], *[2]: a.count(1)") == ["count"]


@pytest.mark.parametrize(
    ("line", "lost"),
    [
        ("x: Box[int][str] = len(a)", ["Box"]),
        ("def g(b: Box[é][1], c=len(a), *, d: Box[int] + 1): pass", ["Box", "Box"]),
    ],
)
def test_other_valid_code_loses_one_expression(line, lost):
    code = f"def f(a):\n    {line}\n    abs(a)\n".encode()
    assert [code[start:end].decode() for start, end in parse_noting_losses(code)[1]] == lost
    assert apis(code) == ["builtins.len", "builtins.abs"]


def test_invalid_code_is_not_mended():
    unit = analyse("def f(a):\n    x = len(a) +* 2 2\n\ndef g(a):\n    abs(a)\n")
    assert [call.target.name for call in calls_in(unit)] == ["abs"]


def test_line_breaks_anywhere_in_brackets():
    tokens = re.findall(r"\w+|'.*?'|\S", "g(a . b, k = [c if d else - e for c in f], * {'(' : not h}) [i : j]")
    for seed in range(60):
        chance = random.Random(seed)
        gaps = [" ", " ", "\n", "\n  ", " # )\n", "\n# c\n            "]
        code = f"def f():\n    if a:\n        ({''.join(token + chance.choice(gaps) for token in tokens)})\n    z\n"
        ast.parse(code)
        assert not parse(code.encode()).has_error, code
