"""Finds the uses of one API in files that the index does not cover, resolving as few functions as it can."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from apimine.corpora.base import Problem
from apimine.groum.form import Function
from apimine.index.executor import Executor, batched
from apimine.index.losses import Losses
from apimine.index.partition import Partition
from apimine.index.query import Matcher, Use, use_of
from apimine.index.view import View
from apimine.languages import LANGUAGES
from apimine.languages.base import File, Providers

_SCAN_BYTES = 3_000_000  # of a batch whose files mostly lack the word
_PARSE_BYTES = 250_000  # of a batch of files that are known to hold it
_SIFTED_BYTES = 15_000_000  # up to here, looking for the word takes less time than starting workers
_BATCH_FILES = 2000

# Runs in a worker on the functions of each file of a batch, so that the caller need not analyse them again.
Visitor = Callable[[View, Iterable[tuple[File, list[Function]]]], Any]


@dataclass
class Scanned:
    uses: list[tuple[Use, File, int]] = field(default_factory=list)  # of the API and its namesakes, with offsets
    problems: list[Problem] = field(default_factory=list)
    losses: Losses = field(default_factory=Losses)


class Plan(NamedTuple):
    """Where to look."""

    files: Sequence[File]
    words: frozenset[str]  # one of these stands in every file that has a use
    names: frozenset[str] | None  # of the calls to resolve
    providers: Providers | None = None  # for a class, these stand in for the names
    are_holders: bool = False  # whether the files are known to hold one


def has_other_names(view: View, matcher: Matcher) -> bool:
    """Whether a file can use the API without writing its name."""
    may_be_function = matcher.is_function or (not matcher.declared and LANGUAGES[view.language].has_aliases)
    return matcher.is_class or may_be_function


def by_name(matcher: Matcher, files: Sequence[File]) -> Plan:
    """Exact unless the API `has_other_names`."""
    return Plan(files, frozenset(matcher.words), _written_names(matcher))


def _written_names(matcher: Matcher) -> frozenset[str]:
    """`new` may be the name of a function, as in `hmac.new`."""
    return frozenset(matcher.words | {matcher.query.member})


def by_providers(
    view: View, partition: Partition, matcher: Matcher, files: Sequence[File], executor: Executor
) -> Plan | None:
    """Exact for a class or function, which a file can reach under other names. None if any file may reach it."""
    workspace, apis = partition.workspace, matcher.declared | {matcher.query.name}
    known, fresh = Providers(), _written_names(matcher)
    found = [Providers(fresh, matcher.declared if matcher.is_class else frozenset())]
    holders: set[File] = set()
    files_and_pages = [*partition.files, *(file for file in files if file.is_page)]
    while True:
        earlier, known = known, Providers.union([known, *found])
        if known.is_everywhere:
            return None
        # A class's name is followed again when it turns out to name one more class.
        fresh = known.words - earlier.words | {name.rpartition(".")[2] for name in known.classes - earlier.classes}
        if not fresh:
            break
        task = partial(_providers, view, partition.own[0], matcher.is_class, apis, known, fresh)
        batches = batched(files_and_pages, view.size, _SCAN_BYTES, _BATCH_FILES)
        found = [workspace.providers(None, apis, known, fresh) if matcher.is_class else Providers()]
        if found[0].is_everywhere:
            return None
        for holding, providers in executor.map(f"Following {matcher.query.member} through declarations", task, batches):
            holders.update(holding)
            found.append(providers)
    words = known.bare_words
    plan = Plan([file for file in files if file in holders], words, words, are_holders=True)
    return plan._replace(names=None, providers=known) if matcher.is_class else plan


def _providers(
    view: View,
    corpus: int,
    is_class: bool,
    apis: frozenset[str],
    known: Providers,
    fresh: frozenset[str],
    files: list[File],
) -> tuple[list[File], Providers]:
    workspace, words = view.partition_of(corpus).workspace, Providers(fresh).bare_words
    holders, found = [], []
    for file in files:
        if view.may_hold(file, words):
            holders.append(file)
            with view.attempt(file):
                found.append(
                    workspace.providers(file, apis, known, fresh) if is_class else workspace.aliases(file, apis, fresh)
                )
    view.finish(files)  # the scan itself reports what cannot be read
    return holders, Providers.union(found)


def scan(
    view: View, matcher: Matcher, plan: Plan, executor: Executor, visit: Visitor | None
) -> tuple[Scanned, list[Any]]:
    """Also gives the visitor's result for each batch."""
    files, are_holders = plan.files, plan.are_holders
    if not are_holders and sum(map(view.size, files)) < _SIFTED_BYTES:
        files, are_holders = [file for file in files if view.may_hold(file, plan.words)], True
    batches = batched(files, view.size, _PARSE_BYTES if are_holders else _SCAN_BYTES, _BATCH_FILES)
    task = partial(_scan, view, matcher, plan._replace(files=(), are_holders=are_holders), visit)
    total, visited = Scanned(), []
    for scanned, result in executor.map(f"Searching {view.language} files", task, batches):
        total.uses += scanned.uses
        total.problems += scanned.problems
        total.losses += scanned.losses
        visited.append(result)
    return total, visited if visit else []


def _scan(view: View, matcher: Matcher, plan: Plan, visit: Visitor | None, files: list[File]) -> tuple[Scanned, Any]:
    scanned = Scanned()

    def analysed() -> Iterator[tuple[File, list[Function]]]:
        for file in files:
            if plan.are_holders or view.may_hold(file, plan.words):
                functions = []
                with view.attempt(file):
                    workspace = view.partition(file).workspace
                    unit = workspace.analyse(file, plan.names, apis=matcher.names, providers=plan.providers)
                    functions = unit.functions + workspace.doc_code(file, plan.words)
                    scanned.losses.add(file.path, unit.skipped, unit.lost_lines)
                scanned.uses += [
                    (use_of(call), file, function.in_file(call.at))
                    for function in functions
                    for call in function.calls
                    if matcher.concerns(call.target)
                ]
                yield file, functions

    result = visit(view, analysed()) if visit else sum(1 for _ in analysed())
    scanned.problems = view.finish(files)
    return scanned, result
