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


class Alternative(NamedTuple):
    """Another API that the query's short name fits."""

    api: str
    uses: int


@dataclass(frozen=True)
class Narrowing:
    terms: tuple[str, ...]  # that every use in the answer has
    of: int  # the uses before narrowing


@dataclass(frozen=True)
class ChosenPattern:
    number: int  # from 1
    title: str
    of: int  # the uses in the answer that it is a pattern of


@dataclass(frozen=True)
class Inherited:
    """The patterns of the same method on a supertype. None of its uses counts as a use of the API itself."""

    api: str
    uses: int
    is_partial: bool  # the supertype has so many uses that only these were read
    patterns: tuple[Pattern, ...]


@dataclass(frozen=True)
class Difference:
    """A step that nearly all other uses take, and the user's does not."""

    step: str  # `use the result`; code stands between backticks
    count: int  # the uses that take it
    of: int  # the uses compared
    among: str  # which those are, as in `that keep the result in the function`; empty for all
    here: str  # `this line discards it`


@dataclass(frozen=True)
class Place:
    """The use that `FILE:LINE` names. It is not among the answer's uses."""

    source: str  # the path inside its corpus or project
    line: int
    column: int
    nearest: int | None  # the number of the pattern that it is most like; None if all are other ways of use
    compared_with: str  # the API whose uses it is compared with: the answer's, or the inherited one
    differences: tuple[Difference, ...]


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
    alternatives: tuple[Alternative, ...] = ()
    narrowing: Narrowing | None = None
    variants_of: ChosenPattern | None = None  # with `pattern=N`; the rest then counts only that pattern's uses
    inherited: Inherited | None = None  # for a thin answer
    place: Place | None = None
