"""Finds the use that `FILE:LINE[:COLUMN]` names. The file need not be in a corpus."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from apimine.corpora.base import Corpus
from apimine.corpora.folder import Folder, SingleFile
from apimine.corpora.settings import current_project
from apimine.errors import ApimineError, NoMatchError, NoUsesError
from apimine.groum import form
from apimine.groum.builder import build
from apimine.groum.usages import Occurrence, usages
from apimine.index.positions import Positions
from apimine.index.query import Query, use_of
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope
from apimine.index.uses import Description
from apimine.index.view import View
from apimine.languages import LANGUAGES
from apimine.languages.base import File, Unit
from apimine.patterns.copies import is_copy
from apimine.patterns.description import Described, Describer
from apimine.patterns.finding import Found
from apimine.patterns.request import Position, Request

_OTHERS_NAMED = 4


@dataclass(frozen=True)
class OwnUse:
    queries: tuple[Query, ...]  # its API, and then the same method on each supertype
    language: str
    file: File | None  # if it is in the corpora
    source: str
    line: int
    column: int
    described: Described
    hints: tuple[str, ...]

    def without_itself(self, found: Found[Description], scope: Scope) -> Found[Description]:
        """The other uses. A copy of the user's function would cast its vote, so that goes too."""
        rest = found.usages
        for own in [each for each in rest if each.file == self.file and (self.line, self.column) in each.places]:
            namesakes = [each for each in rest if each.function == own.function and not each.is_generated]
            gone = {id(each) for each in namesakes if is_copy(each, own)} | {id(own)}
            rest = [each for each in rest if id(each) not in gone]
        if not rest:
            raise NoUsesError(scope.nothing(f"other use of {found.api}"), self.hints)
        return replace(found, usages=rest)


class _Spot(NamedTuple):
    use: form.Use
    function: form.Function
    line: int
    column: int


@dataclass(frozen=True)
class _WithOwnCode(Scope):
    """The corpora and the user's own code, which sees their declarations as the current project does."""

    own: Sequence[Corpus] = ()

    @cached_property
    def corpora(self) -> list[Corpus]:
        return list(self.own)


def find_at(request: Request, scope: Scope, describe: Describer) -> OwnUse:
    position = request.position
    assert position is not None
    given = os.path.expanduser(position.path.replace("\0", "\\0"))
    path = Path(os.path.realpath(given))
    # A corpus lists a link that it follows under the link's own name.
    if listed := _listed(path, scope) or _listed(Path(os.path.abspath(given)), scope):
        return use_in(*listed, position, describe)
    if request.is_confined:
        raise ApimineError(f"{position.path} is not a {scope.kinds} file in the corpora that are searched")
    if not path.is_file():
        raise ApimineError(f"{position.path}: {'that is a folder' if path.is_dir() else 'there is no such file'}")
    for corpus in _homes(path):
        corpus.is_current_project = True
        with closing(
            _WithOwnCode(
                (), scope.language, classpath=scope.classpath, python=scope.python, own=[corpus, *scope.corpora]
            )
        ) as wider:
            if listed := _listed(path, wider):
                return replace(use_in(*listed, position, describe), file=None)
            reasons = [problem.reason for problem in wider.problems() if problem.source == path.name]
    raise ApimineError(f"{position.path}: {reasons[0] if reasons else f'it is not {scope.kinds} source'}")


def _homes(path: Path) -> Iterator[Corpus]:
    """The file's project; then the file alone, as the project may ignore it."""
    if project := current_project(path.parent):
        yield Folder(project)
    yield SingleFile(path)


def _listed(path: Path, scope: Scope) -> tuple[View, File] | None:
    for view in scope.views():
        for number, corpus in enumerate(view.corpora):
            if path.is_relative_to(corpus.location):
                inside = path.relative_to(corpus.location)
                if (file := view.file(number, inside.as_posix() if inside.parts else path.name)) in view.entries:
                    return view, file
    return None


def use_in(view: View, file: File, position: Position, describe: Describer) -> OwnUse:
    where, code = f"{position.path}:{position.line}", view.text(file)
    lines = code.removesuffix(b"\n").split(b"\n")
    functions, skipped = [], 0
    with view.attempt(file), deep_recursion():
        workspace = view.partition(file).workspace
        unit = Unit([], 0) if file.is_page else workspace.analyse(file)
        functions, skipped = unit.functions + workspace.doc_code(file), unit.skipped
    for problem in view.finish([file]):
        raise ApimineError(f"{position.path}: {problem.reason}")
    if not 1 <= position.line <= len(lines):
        raise ApimineError(f"{where}: the file has lines 1 to {len(lines)}")
    start = sum(map(len, lines[: position.line - 1])) + position.line - 1
    spots = _ranked(_spots(functions, code, start, lines[position.line - 1]), position, view.language)
    if not spots:
        hints = ["A function with a syntax error cannot be read, and this file has one."] * bool(skipped)
        raise NoMatchError(f"No use of an API was found at {where}", hints)
    (use, function, line, column), *rest = spots
    known = {spot.use.target.api: spot for spot in reversed(rest) if spot.use.target.owner}
    others = [f"`{api}` (column {spot.column})" for api, spot in reversed(known.items()) if api != use.target.api]
    hints = [f"Also on this line: {', '.join(others[:_OTHERS_NAMED])}. `{where}:COLUMN` chooses one."] * bool(others)
    if not use.target.owner:
        hint = f"`apimine {use.target.name}` looks for any API of that name."
        raise NoMatchError(f"It is not known which API `{use.target.name}` is at {where}", [hint, *hints])
    try:
        with deep_recursion():
            groum = build(function)
            same = [each for each in function.calls if each.target.api == use.target.api]
            (nodes,) = [nodes for nodes in usages(groum, same) if groum.calls[use] in nodes]
            described = describe(Occurrence(view.language, function.code(code), function, groum, nodes))
    except RecursionError:
        raise ApimineError(f"{where}: the function nests past the limit") from None
    told = tuple(hints) if position.column is None else ()
    api, name = use.target.api, use.target.name
    wider = [f"{each}.{name}" for item in view.workspace.lookup(api) if item.api == api for each in item.supertypes]
    return OwnUse(tuple(map(Query, [api, *wider])), view.language, file, file.path, line, column, described, told)


def _spots(functions: Sequence[form.Function], code: bytes, start: int, line: bytes) -> list[_Spot]:
    """The uses whose names are on the line. Without any, the innermost call whose arguments run through it."""
    # A declaration repeats its members' uses, which their own functions show better.
    ordered = sorted(functions, key=lambda function: not function.is_declaration)
    uses = {(each.in_file(use.at), use.target): (use, each) for each in ordered for use in each.calls}
    first, end = start + len(line) - len(line.lstrip()), start + len(line)
    found = [(at, *pair) for (at, _), pair in uses.items() if start <= at < end]
    around: list[tuple[int, form.Use, form.Function]] = [
        (at, use, function)
        for (at, _), (use, function) in uses.items()
        if isinstance(use, form.Call) and at < first < function.in_file(use.end)
    ]
    found = found or sorted(around, key=lambda each: -each[0])[:1]
    return [_Spot(use, function, *Positions(code).at(at)) for at, use, function in found]


def _ranked(spots: list[_Spot], position: Position, language: str) -> list[_Spot]:
    """With a column, the nearest name first. Else the API that is likeliest to be asked about: a library's, not a
    built-in one, and a call rather than a constant."""

    def distance(spot: _Spot) -> int:
        target, column = spot.use.target, position.column
        name = target.owner.rpartition(".")[2] if target.is_class or target.name == "new" else target.name
        return 0 if column is None else max(spot.column - column, column - spot.column - len(name), 0)

    def dullness(spot: _Spot) -> tuple[bool, ...]:
        target = spot.use.target
        is_built_in = target.owner.startswith(LANGUAGES[language].prelude)
        is_aside = target.kind in ("access", "value", "lambda", "with", "raised") or target.is_remark
        return not target.owner, is_aside, not use_of(spot.use).is_resolved, target.origin == "project", is_built_in

    return sorted(spots, key=lambda spot: (distance(spot), dullness(spot), spot.column))
