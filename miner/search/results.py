"""What to search for, and what comes back."""

from dataclasses import dataclass

from apimine.examples.model import Listing
from apimine.patterns.answer import Example, Location


@dataclass(frozen=True)
class Request:
    words: str = ""
    signature: str = ""
    limit: int = 10
    examples: int | None = None  # for how many of the results; None for all
    functions: bool = False  # find functions and snippets, not APIs
    model: str | None = None


@dataclass(frozen=True)
class ApiResult:
    api: str
    language: str
    score: float
    declaration: str  # of the overload that fits best; empty if the corpora do not declare it
    signature: str  # the same in kinds
    summary: str
    callers: int  # the functions, and stretches of other code, that use it
    used_with: tuple[str, ...]
    example: Example | None


@dataclass(frozen=True)
class FunctionResult:
    name: str
    language: str
    score: float
    signature: str
    summary: str
    location: Location
    code: Listing | None


@dataclass(frozen=True)
class Results:
    request: Request
    corpora: tuple[str, ...]
    languages: tuple[str, ...]
    found: tuple[ApiResult | FunctionResult, ...]  # best first
    sampled: tuple[str, ...] = ()  # in a search for functions, the corpora of which only some were read
