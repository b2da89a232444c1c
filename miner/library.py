"""The functions that `import apimine` offers."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from apimine.corpora.defaults import StrPath
from apimine.evaluation.methods import answer
from apimine.index.scope import Scope
from apimine.patterns.answer import Answer
from apimine.patterns.request import Request

if TYPE_CHECKING:
    import networkx as nx

    from apimine.index.executor import Executor


def mine(
    api: str,
    corpus: StrPath | Sequence[StrPath] = (),
    *,
    language: str | None = None,
    method: str = "default",
    patterns: int | None = None,
    with_: str | Sequence[str] = (),
    pattern: int | None = None,
    uncommon: bool = False,
    include_unresolved: bool = False,
    include: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    tests: bool = True,
    classpath: StrPath | Sequence[StrPath] = (),
    python: StrPath | None = None,
    device: str = "auto",
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Answer:
    """The usage patterns of an API, or of the one used at `FILE:LINE`. The arguments are the options of `apimine show`.

    Raises `NoUsesError`, `AmbiguousQueryError`, another `ApimineError` for a wrong argument, or `CorpusError`.
    """
    scope = Scope(_many(corpus), language, _many(include), _many(exclude), tests, _many(classpath), python)
    request = Request(api, method, patterns, include_unresolved, uncommon, device, _many(with_), pattern)
    return answer(request, scope, lambda: default_executor(jobs, scheduler))


def groums(corpus: StrPath | Sequence[StrPath], *, language: str | None = None) -> "Iterator[nx.MultiDiGraph[int]]":
    """The Groum of every function. Each graph has the attributes `name`, `source` and `line`."""
    from apimine.index.graphs import graphs

    return graphs(Scope(_many(corpus), language))


def _many(given: StrPath | Sequence[StrPath] | None) -> tuple[str, ...]:
    return tuple(os.fspath(item) for item in ([given] if isinstance(given, str | os.PathLike) else given or ()))


def default_executor(jobs: int | None, scheduler: str | None) -> "Executor":
    from apimine.index.executor import Executor

    # A worker that is not forked imports the caller's script again, which only a guarded script survives.
    start = multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]
    return Executor(1 if jobs is None and start != "fork" else jobs, scheduler)
