"""The answer as JSON, described by report_templates/schemas/answer.json."""

import json
from collections.abc import Iterable
from typing import Any

from apimine.patterns.answer import Answer, Difference, Example, Frequency, Location, Pattern
from apimine.report import Options

SCHEMA_VERSION = 1

_DECIMALS = 4
_MOST_USES_INDENTED = 1000  # nobody reads more by eye, and `json` is several times slower when it indents


def render(answer: Answer, options: Options) -> str:
    # The output is ASCII, so no control character in mined text reaches a terminal.
    indent = 2 if answer.uses <= _MOST_USES_INDENTED else None
    return json.dumps(to_data(answer), indent=indent, allow_nan=False) + "\n"


def to_data(answer: Answer) -> dict[str, Any]:
    """The answer as dicts, lists, strings and numbers."""
    return {
        "schema_version": SCHEMA_VERSION,
        "api": answer.api,
        "language": answer.language,
        "method": answer.method,
        "uses": answer.uses,
        "projects": answer.projects,
        "corpora": list(answer.corpora),
        "sample": answer.sample,
        "patterns": [_pattern(pattern) for pattern in answer.patterns],
        "uncommon": _locations(answer.uncommon),
        **({"uncommon_of": answer.uncommon_of} if answer.uncommon_of else {}),
        "summary": {name: _frequencies(entries) for name, entries in vars(answer.summary).items()},
        "left_out": dict(vars(answer.left_out)),
        "hints": list(answer.hints),
        **_optional(answer),
    }


def _optional(answer: Answer) -> dict[str, Any]:
    narrowing, inherited, place = answer.narrowing, answer.inherited, answer.place
    fields = {
        "alternatives": [alternative._asdict() for alternative in answer.alternatives],
        "narrowing": narrowing and {"terms": list(narrowing.terms), "of": narrowing.of},
        "variants_of": answer.variants_of and dict(vars(answer.variants_of)),
        "inherited": inherited and vars(inherited) | {"patterns": list(map(_pattern, inherited.patterns))},
        "place": place and vars(place) | {"differences": list(map(_difference, place.differences))},
    }
    return {name: value for name, value in fields.items() if value}


def _difference(difference: Difference) -> dict[str, Any]:
    return vars(difference) | {"share": round(difference.count / difference.of, _DECIMALS)}


def _pattern(pattern: Pattern) -> dict[str, Any]:
    return {
        "title": pattern.title,
        "size": pattern.size,
        "share": round(pattern.share, _DECIMALS),
        "projects": pattern.projects,
        "example": example_data(pattern.example),
        "before": _frequencies(pattern.before),
        "after": _frequencies(pattern.after),
        "members": _locations(pattern.members),
    }


def example_data(example: Example) -> dict[str, Any]:
    return {
        "code": example.code,
        "marked": list(example.marked),
        "imports": list(example.imports),
        "function": {"code": example.function.code, "marked": list(example.function.marked)},
        **_locations([example.location])[0],
        "licence": example.licence,
        "revision": example.revision,
        "url": example.url,
        "centrality": round(example.centrality, _DECIMALS),
        "specificity": round(example.specificity, _DECIMALS),
    }


def _locations(locations: Iterable[Location]) -> list[dict[str, Any]]:
    return [
        {"corpus": corpus, "source": source, "line": line, "column": column, "project": project}
        | ({"documentation": True} if is_documentation else {})
        for corpus, source, line, column, project, is_documentation in locations
    ]


def _frequencies(entries: Iterable[Frequency]) -> list[dict[str, Any]]:
    return [{"name": name, "count": count, "share": round(share, _DECIMALS)} for name, count, share in entries]
