"""Reads the function around each use, with secrets masked, for the tasks that show uses and not examples."""

from collections.abc import Callable
from functools import partial

from apimine.examples.listing import whole_function
from apimine.examples.model import Listing
from apimine.groum.usages import Occurrence
from apimine.index.executor import Executor
from apimine.index.query import Query
from apimine.index.scope import Scope
from apimine.index.uses import Usage
from apimine.patterns.answer import Location
from apimine.patterns.finding import find
from apimine.patterns.request import Request


def functions(request: Request, scope: Scope, executor: Executor) -> dict[Location, Callable[[], Listing]]:
    """A loader for each usage's function, keyed by the location of its first call."""
    found = find(Query.parse(request.api), scope, executor, _nothing, request.include_unresolved, [])

    def listing(usage: Usage[None]) -> Listing:
        return whole_function(found.reader.occurrence(usage))

    return {
        Location(
            scope.corpora[file.corpus].name, file.path, *usage.places[0], file.project, usage.is_documentation
        ): partial(listing, usage)
        for usage in found.usages
        for file in [usage.file]
    }


def _nothing(_: Occurrence) -> None:
    pass
