"""Answers one question after another, and keeps workers and declarations for as long as no file changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from apimine.corpora.files import are_unchanged
from apimine.errors import AmbiguousQueryError, NoUsesError
from apimine.index.executor import Executor, Workers
from apimine.index.scope import Scope
from apimine.index.view import View
from apimine.languages.base import Documentation
from apimine.patterns import answering
from apimine.patterns.answer import Answer
from apimine.patterns.request import Request
from apimine.redaction import shown_documentation
from apimine.search import request as searches


class _Lent:
    """The session's workers. Each query closes its executor, and these must go on."""

    def __init__(self, workers: Workers) -> None:
        self.map = workers.map

    def close(self) -> None:
        pass


class Session:
    """Use it from one thread only: parsers and the cache's connections belong to the thread that made them."""

    def __init__(self, scope: Scope, start_executor: Callable[[], Executor]) -> None:
        replace(scope).corpora  # noqa: B018  (a wrong corpus is an error now, and not at each question)
        self._given, self._start_executor = scope, start_executor
        self._scopes: dict[str | None, Scope] = {}  # by the language asked for
        self._running: tuple[Executor, Workers] | None = None

    def answer(self, request: Request, language: str | None = None) -> tuple[Answer, list[Documentation]]:
        """Also the API's signatures and summaries, from the same code."""
        with self._current(language) as scope:
            try:
                found = answering.answer(replace(request, is_confined=True), scope, self._start)
            except NoUsesError as nothing:
                name = request.api.partition("(")[0]
                entries = [entry for view in scope.views() for entry in _documentation(view, name)]
                declared = [f"It is declared as `{entry.signature}`. {entry.summary}" for entry in entries[:1]]
                raise NoUsesError(str(nothing), (*declared, *nothing.hints)) from None
            return found, _documentation(scope.view(found.language), found.api.partition("(")[0])

    def search(self, request: searches.Request, language: str | None = None) -> searches.Results:
        with self._current(language) as scope:
            return searches.search(request, scope, self._start)

    def close(self) -> None:
        for scope in self._scopes.values():
            scope.close()
        self._scopes.clear()
        self._end_workers()

    @contextmanager
    def _current(self, language: str | None) -> Iterator[Scope]:
        language = self._given.language or language
        fresh, kept = replace(self._given, language=language), self._scopes.get(language)
        if kept and (kept.fingerprint() != fresh.fingerprint() or not are_unchanged(kept.consulted)):
            self.close()
        scope = self._scopes.setdefault(language, fresh)
        try:
            scope.fingerprint()  # lists the files now, so that any later edit shows as a change
            yield scope
        except (NoUsesError, AmbiguousQueryError):
            raise
        except Exception:
            self._end_workers()  # one of them may have been killed
            raise
        finally:
            scope.close()

    def _start(self) -> Executor:
        if self._running is None:
            executor = self._start_executor()
            self._running = executor, executor.workers
            executor.workers = _Lent(executor.workers)
        return self._running[0]

    def _end_workers(self) -> None:
        running, self._running = self._running, None
        if running:
            running[1].close()


def _documentation(view: View, api: str) -> list[Documentation]:
    """That of a class comes with its constructors, whose parameters a caller needs first."""
    entries = view.workspace.documentation(api)
    if [entry.kind for entry in entries] == ["class"]:
        entries = entries + [entry._replace(summary="") for entry in view.workspace.documentation(f"{api}.new")]
    return [shown_documentation(view.language, entry) for entry in entries]
