"""What `apimine.mine` returns. Nothing here holds an absolute path or an unmasked secret."""

from dataclasses import dataclass
from typing import NamedTuple

from apimine.examples.model import Graph, Listing


class Location(NamedTuple):
    """Where a called name stands. Lines and columns count from 1."""

    corpus: str
    source: str  # the path inside the corpus, or a snippet's id
    line: int
    column: int
    project: str
    documentation: bool = False  # in a doc comment, or in a Markdown or reStructuredText file


class Frequency(NamedTuple):
    name: str
    count: int  # type: ignore[assignment]  # uses; shadows tuple.count
    share: float  # of the uses of the API, or of the pattern


@dataclass(frozen=True)
class Example:
    code: str  # ready to paste, imports first
    marked: tuple[int, ...]
    imports: tuple[str, ...]  # the lines with which `code` opens; an empty line follows them
    function: Listing  # the whole function that it was cut from
    location: Location
    licence: str | None
    revision: str | None
    url: str | None  # of the line upstream
    centrality: float
    specificity: float
    calls: tuple[str, ...] = ()  # the APIs that `code` calls
    groum: Graph = Graph()  # noqa: RUF009  (it is immutable)


@dataclass(frozen=True)
class Pattern:
    title: str  # plain text; code in it stands between backticks
    size: int  # uses
    share: float  # of all uses
    projects: int
    example: Example
    members: tuple[Location, ...]
    before: tuple[Frequency, ...]  # the calls that typically precede the API's
    after: tuple[Frequency, ...]


@dataclass(frozen=True)
class Summary:
    """Each is ordered by frequency, and may be empty."""

    overloads: tuple[Frequency, ...]  # `read(char[])`
    arguments: tuple[Frequency, ...]  # `"UTF-8"`, `check=True`
    exceptions: tuple[Frequency, ...]  # caught around the call
    results: tuple[Frequency, ...]  # `compared with null`, `passed to append`
    ways: tuple[Frequency, ...] = ()  # `as a lambda`, `overridden`; empty if all uses are of one way
    declarations: tuple[Frequency, ...] = ()  # `on a field`, `with @Qualifier`, `overriding run`


@dataclass(frozen=True)
class LeftOut:
    """Calls that are not counted as uses."""

    copies: int = 0  # in forks, vendored copies and generated code, beyond the first
    internal: int = 0  # inside the class or module that declares the API
    unresolved: int = 0  # of the same name, on a receiver of unknown type


@dataclass(frozen=True)
class Answer:
    api: str
    language: str
    method: str
    uses: int
    projects: int
    corpora: tuple[str, ...]  # the ones searched
    sample: bool  # from the bundled, model-written sample
    patterns: tuple[Pattern, ...]  # largest first, but for one of the commonest way of use
    uncommon: tuple[Location, ...]  # the uses in no pattern
    summary: Summary
    left_out: LeftOut
    hints: tuple[str, ...]  # what else to try; code stands between backticks
    uncommon_of: int | None = None  # with `uncommon=True`, all the API's uses; the rest then counts only uncommon ones
