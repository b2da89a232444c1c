"""The Groums of whole corpora, for other tools."""

import logging
import os
from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx

from apimine.errors import ApimineError
from apimine.groum.builder import build
from apimine.groum.export import to_networkx
from apimine.groum.form import Function
from apimine.index.executor import lazy_collection
from apimine.index.losses import Losses
from apimine.index.positions import Positions
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope, problem_notes
from apimine.index.view import View
from apimine.languages.base import File, Unit


class _Placed(NamedTuple):
    function: Function
    source: str
    lines: range


def graphs(scope: Scope) -> "Iterator[nx.MultiDiGraph[int]]":
    """Leaves out the functions that have a syntax error or nest past the limit. Logs the files that it cannot read."""
    problems = scope.problems()
    for view in scope.views():
        for file in filter(scope.wants, view.files):
            with lazy_collection():  # but not while the caller runs
                found = [graph for graph in map(_graph, _functions(view, file, Losses())) if graph is not None]
            yield from found
        problems += view.finish(view.files)
    for note in problem_notes(problems):
        logging.getLogger("apimine").warning("%s", note)


def graph_of(place: str) -> "nx.MultiDiGraph[int]":
    """The Groum of the function at `FILE`, `FILE:NAME` or `FILE:LINE`."""
    path, _, which = (place, "", "") if os.path.exists(place) or ":" not in place else place.rpartition(":")
    if os.path.isdir(path):
        raise ApimineError(f"{path} is a folder; name a file")
    os.stat(path)  # raises what is wrong with the file, which opening a corpus would word as a corpus's fault
    scope = Scope((path,))
    problems, losses = scope.problems(), Losses()
    found: list[_Placed] = []
    for view in scope.views():
        for file in view.files:
            found += _functions(view, file, losses)
        problems += view.finish(view.files)
    if which.isdecimal():
        chosen = [placed for placed in found if int(which) in placed.lines][-1:]
    else:
        chosen = [placed for placed in found if which in ("", placed.function.name)]
    unread = losses.note()
    if not found:
        reason = problems[0].reason if problems else unread or "it holds no Java or Python function"
        raise ApimineError(f"{path}: {reason}")
    if len(chosen) != 1:
        listed = ", ".join(f"{placed.function.name} (line {placed.lines[0]})" for placed in (chosen or found)[:10])
        message = f"{place} names {len(chosen)} functions; add :NAME or :LINE for one of: {listed}"
        raise ApimineError(f"{message}; {unread}" if unread else message)
    if (graph := _graph(chosen[0])) is None:
        raise ApimineError(f"{place} nests past the limit")
    return graph


def _functions(view: View, file: File, losses: Losses) -> list[_Placed]:
    """A file's functions in order. Those that are skipped go to `losses`."""
    code, unit = view.text(file), Unit([], 0)
    with view.attempt(file), deep_recursion():
        unit = view.partition(file).workspace.analyse(file)
    positions, placed = Positions(code), []
    for function in sorted(
        [each for each in unit.functions if not each.is_declaration], key=lambda function: function.start
    ):
        first = positions.at(function.start)[0]
        last = first + code.count(b"\n", function.start, function.end)
        placed.append(_Placed(function, file.path, range(first, last + 1)))
    losses.add(file.path, unit.skipped, unit.lost_lines)
    return placed


def _graph(placed: _Placed) -> "nx.MultiDiGraph[int] | None":
    try:
        with deep_recursion():
            groum = build(placed.function)
    except RecursionError:
        return None
    graph = to_networkx(groum)
    groum.release()
    graph.graph.update(name=placed.function.name, source=placed.source, line=placed.lines[0])
    return graph
