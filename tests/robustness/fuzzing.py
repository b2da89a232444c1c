"""Mutates source, and takes it through every stage from parsing to a written example."""

import re

from click.testing import CliRunner

from apimine.cli import group
from apimine.examples import choice, writing
from apimine.examples.finished import finished_example
from apimine.groum.builder import build
from apimine.groum.export import to_graphml, to_networkx
from apimine.groum.usages import Occurrence, usages
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope
from apimine.patterns import titles
from apimine.patterns.description import Describer
from apimine.patterns.members import Profile
from apimine.usage.slicer import slice_of

TOKEN = re.compile(rb"""\w+|"[^"\n]*"|\s+|.""", re.DOTALL)
STRANGERS = (
    '( ) { } [ ] < > , ; : . = * ** @ ? -> :: ... := \\ # // /* " \' """ f"{ () [] {} 0 \x1b[31m \0 é '
    "new class this super null var yield lambda await async not in is as if else for case default return self None"
)


def in_process(*arguments):
    """The output of a command. Every exception comes through."""
    return CliRunner().invoke(group, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False).stdout


def mutated(code, random):
    """A few edits of tokens or lines, so that much of the result still parses."""
    for _ in range(random.randint(1, 2 + len(code) // 400)):
        by_line = random.random() < 0.25
        parts = code.splitlines(keepends=True) if by_line else TOKEN.findall(code)
        if not parts:
            break
        at = random.randrange(len(parts))
        other = random.choice([part for part in parts if part[:1].isalpha() == parts[at][:1].isalpha()])
        match random.randrange(5):
            case 0:
                del parts[at : at + random.randint(1, 3)]
            case 1:
                parts.insert(at, random.choice(STRANGERS.split()).encode() + b" ")
            case 2:
                parts.insert(at, other)
            case _:
                parts[at] = other
        code = b"".join(parts)
    return code


def exercise(path, random, most=10):
    """Gives the number of examples made. Unlike a query, it lets every exception through."""
    made = 0
    with deep_recursion():
        for view in Scope((path,)).views():
            for file in view.files:
                view.partition(file).declarations(file)
                calls = [
                    call
                    for function in view.partition(file).workspace.analyse(file).functions
                    for call in function.calls
                ]
                for call in random.sample(calls, min(most, len(calls))):
                    made += sum(_examples(view, file, call))
    return made


def _examples(view, file, wanted):
    for function in view.partition(file).workspace.around(file, [wanted.at], detailed=True):
        groum = build(function)
        to_graphml(to_networkx(groum))
        for nodes in usages(groum, [call for call in function.calls if call.at == wanted.at]):
            occurrence = Occurrence(view.language, view.text(file), function, groum, nodes)
            Describer()(occurrence)
            sliced, api = slice_of(occurrence), wanted.target.api
            profile = Profile(frozenset(sliced.labels), {(label, label): 1 for label in sliced.labels[::3]})
            for _, draft, _ in choice.drafts(
                occurrence, sliced, choice.ExampleRequest(api, [], sliced.labels, sliced.labels[::3])
            ):
                if body := writing.finished(writing.write(draft.excerpt, api, with_masks=True), ""):
                    chosen = choice.Chosen(0, {}, draft, sliced, body, ())
                    yield bool(finished_example(chosen).body.code and titles.options(chosen, profile))
