"""The front end against `ast` and jedi, and against itself in another order."""

import ast
import builtins
import random
import sysconfig
from collections import Counter
from functools import cache
from itertools import accumulate
from pathlib import Path

import jedi
import pytest
from python.sources import calls_in, workspace_of

from apimine.groum.form import Call, Closure, Inline, Read, children, own_expressions

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
MODULES = ["argparse.py", "dataclasses.py", "asyncio/tasks.py", "json/encoder.py", "tempfile.py", "traceback.py"]

SHOP = {
    "shop/__init__.py": "from .stock import Item, Shelf\n",
    "shop/stock.py": """\
import collections
import re
from dataclasses import dataclass

CODE = re.compile("[a-z]+")

@dataclass
class Item:
    name: str
    def label(self):
        return self.name.title()

class Store:
    def __init__(self):
        self.log = collections.deque()
    def note(self, text: str) -> None:
        self.log.append(CODE.sub("", text).strip())

class Shelf(Store):
    def __init__(self, items: list[Item]):
        super().__init__()
        self.items = items
    @property
    def first(self) -> Item:
        return self.items[0]
    def __enter__(self):
        return self
""",
    "main.py": """\
import datetime
import logging
from argparse import ArgumentParser as Parser
import shop

def build():
    return shop.Shelf([shop.Item("a")])

def main():
    Parser().add_argument("name")
    with build() as shelf:
        shelf.note(shelf.first.label().lower())
        for item in shelf.items:
            logging.getLogger().info(item.label())
    return datetime.date.today().isoformat().split("-")
""",
}


@cache
def analysed(module):
    code = (STANDARD_LIBRARY / module).read_bytes()
    sources, workspace = workspace_of({f"copy/{module}": code})
    return code, workspace.analyse(sources.files[0], detailed=True)


def span(node, starts):
    return starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset


def line_starts(code):
    return [0, *accumulate(len(line) + 1 for line in code.split(b"\n"))]


def expressions_in(statements):
    for statement in statements:
        pending = list(own_expressions(statement))
        while pending:
            yield (expression := pending.pop())
            pending += children(expression)
            if isinstance(expression, Closure | Inline):
                yield from expressions_in(
                    expression.body if isinstance(expression, Closure) else [expression.statement]
                )
        for clause in statement.clauses:
            yield from expressions_in(clause.body)


def calls_by_ast(code):
    starts, nodes = line_starts(code), list(ast.walk(ast.parse(code)))
    decorators = [decorator for node in nodes for decorator in getattr(node, "decorator_list", ())]
    return sorted(span(node, starts)[1] for node in {*decorators, *(n for n in nodes if isinstance(n, ast.Call))})


def names_left_out(code, unit):
    """The names that `ast` finds read, but that are neither a variable nor a mention."""
    known = {mention.start for function in unit.functions for mention in function.mentions}
    for function in unit.functions:
        reads = [expression for expression in expressions_in(function.body) if isinstance(expression, Read)]
        known |= {read.start for read in reads if read.variable.kind != "free"}
    starts = line_starts(code)
    bodies = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    names = [node for body in bodies for line in body.body for node in ast.walk(line) if isinstance(node, ast.Name)]
    names = [name for name in names if not (name.id.startswith("__") or hasattr(builtins, name.id))]
    return [(name.id, name.lineno) for name in names if span(name, starts)[0] not in known]


@pytest.mark.parametrize("module", MODULES)
def test_every_call_is_found_once(module):
    code, unit = analysed(module)
    assert unit.skipped == 0
    assert sorted(call.end for call in calls_in(unit)) == calls_by_ast(code)
    for function in unit.functions:
        in_tree = [e for e in expressions_in(function.body) if isinstance(e, Call)]
        own = [e for e in in_tree if e in function.calls] if function.is_declaration else in_tree  # the rest are shared
        assert Counter(own) == Counter(use for use in function.calls if use.target.is_call)


@pytest.mark.parametrize("module", MODULES)
def test_every_name_is_a_variable_or_a_mention(module):
    assert names_left_out(*analysed(module)) == []


def test_declarations_agree_with_jedi(tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path / "cache"))
    for path, text in SHOP.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    sources, workspace = workspace_of(SHOP)
    ours, theirs = [], []
    for file in sources.files:
        text = SHOP[file.path]
        script = jedi.Script(text, path=tmp_path / file.path, project=jedi.Project(tmp_path))
        for call in calls_in(workspace.analyse(file)):
            *lines, last = text[: call.at].split("\n")
            theirs.append(script.goto(len(lines) + 1, len(last), follow_imports=True)[0].full_name)
            ours.append(f"{call.target.declared_in}.{call.target.name}".removesuffix(".new"))
    assert len(ours) > 20
    assert ours == theirs


def tangle(chooser, size):
    """Modules that import, inherit from and return each other at random."""
    texts = {}
    for own in range(size):
        a, b, c, d = (chooser.randrange(size) for _ in range(4))
        value = chooser.choice(["''", "[]", f"m{d}.v{d}", f"m{d}.f{d}()", f"m{d}.C{d}().x"])
        texts[f"m{own}.py"] = (
            f"import m{a}, m{b}, m{d}\nfrom m{c} import *\nv{own} = {value} or m{a}.v{a}\n"
            f"def f{own}(): return m{b}.f{b}() or v{c}\n"
            f"class C{own}(m{a}.C{a}, C{c}):\n def g{own}(self): self.x = f{c}()\n"
            f"v{own}.count(1), f{own}().count(1), C{own}().x.count(1), C{own}().g{b}(), f{d}()"
        )
    return texts


@pytest.mark.parametrize("seed", range(30))
def test_cycles_give_the_same_answers_in_any_order(seed):
    chooser = random.Random(seed)
    texts = tangle(chooser, 6)

    def answers(order):
        sources, workspace = workspace_of(texts)
        return {i: [call.target for call in calls_in(workspace.analyse(sources.files[i]))] for i in order}

    assert answers(range(6)) == answers(chooser.sample(range(6), 6)) == answers(range(5, -1, -1))
