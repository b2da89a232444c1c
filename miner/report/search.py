"""What `search` prints."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from apimine.plural import counted, first_few
from apimine.report import code, table, wording
from apimine.report.json import example_data
from apimine.report.terminal import BOLD, DIM, paint, printable
from apimine.report.text import code_line, wrap
from apimine.search.results import ApiResult, FunctionResult, Results

_INDENT = "   "
_MOST_LINES = 25  # of a function, outside JSON


class Card(NamedTuple):
    """A result as every format but JSON shows it."""

    title: str
    facts: str
    declaration: str
    summary: str
    language: str
    lines: list[code.Line]
    source: str
    credits: str
    url: str | None
    used_with: list[str]


def render(results: Results, format: str, colour: bool = False, width: int = 100) -> str:
    if format == "json":
        request = results.request
        asked = {"query": request.words, "signature": request.signature or None, "model": request.model}
        searched = {"corpora": results.corpora, "sampled": results.sampled, "languages": results.languages}
        return table.render([], {**asked, **searched, "results": list(map(_data, results.found))}, format)
    cards = [_card(result, results, colour or format == "html") for result in results.found]
    title = " · ".join(filter(None, (results.request.words, results.request.signature)))
    if format == "html":
        from apimine.report.html import environment

        return environment().get_template("search.html").render(title=title, corpora=_searched(results), cards=cards)
    if format == "markdown":
        return "\n\n".join(_markdown(title, results, cards)) + "\n"
    return "\n".join(_text(results, cards, colour, width)) + "\n"


def _searched(results: Results, spell: Callable[[str], str] = str) -> list[str]:
    return first_few(
        [spell(name) + " (a sample of its functions)" * (name in results.sampled) for name in results.corpora]
    )


def _data(result: ApiResult | FunctionResult) -> dict[str, Any]:
    data = {**vars(result), "score": round(result.score, 4)}
    if isinstance(result, ApiResult):
        return data | {"example": result.example and example_data(result.example)}
    del data["location"]
    return data | result.location._asdict() | {"code": result.code and result.code.code}


def _card(result: ApiResult | FunctionResult, results: Results, highlight: bool) -> Card:
    language = result.language if highlight else None
    named = [result.language.title()] * (len(results.languages) > 1)
    if isinstance(result, FunctionResult):
        lines = code.listing_lines(result.code, language) if result.code else []
        if hidden := len(lines[_MOST_LINES:]):
            lines[_MOST_LINES:] = [
                code.Line([code.Token(f"… {counted(hidden, 'more line')}", "comment")], False, False)
            ]
        facts, place = " · ".join([*named, result.signature]), result.location
        source = wording.place(place), wording.origin(place), None
        return Card(result.name, facts, "", result.summary, result.language, lines, *source, [])
    example = result.example
    return Card(
        result.api,
        " · ".join([*named, f"used in {counted(result.callers, 'place')}" if result.callers else "no use found"]),
        result.declaration,
        result.summary,
        result.language,
        code.lines(example, False, language) if example else [],
        wording.place(example.location) if example else "",
        ", ".join(wording.credits(example)) if example else "",
        wording.web_address(example.url) if example else None,
        [".".join(api.split(".")[-2:]) for api in result.used_with],
    )


def _text(results: Results, cards: list[Card], colour: bool, width: int) -> Iterator[str]:
    def prose(text: str, lead: str = _INDENT, is_dim: bool = True) -> Iterator[str]:
        lines = wrap(text.split(), width, lead, lead) if text else []
        return (paint(line, *[DIM] * (colour and is_dim)) for line in lines)

    yield from prose(f"Searched {', '.join(_searched(results))}", "")
    for number, card in enumerate(cards, 1):
        yield ""
        title = paint(f"{number}. {printable(card.title)}", *[BOLD] * colour)
        yield f"{title}  {paint(printable(card.facts), *[DIM] * colour)}"
        room = width - len(_INDENT)
        yield from prose(card.declaration if len(card.declaration) <= room else f"{card.declaration[: room - 1]}…")
        yield from prose(card.summary, is_dim=False)
        if card.lines:
            yield ""
            yield from (code_line(line, colour) for line in card.lines if not line.is_import and line.tokens)
        if card.source:
            yield from prose(f"from {card.source} ({card.credits}) {card.url or ''}")
        if card.used_with:
            yield from prose(f"often with {', '.join(card.used_with)}")
    if isinstance(first := results.found[0], ApiResult) and first.callers:
        yield ""
        yield from prose(f"For every usage of an API: apimine {first.api}", "")


def _markdown(title: str, results: Results, cards: list[Card]) -> Iterator[str]:
    from apimine.report.markdown import fenced, prose, span

    yield f"# {prose(title)}"
    yield f"Searched {', '.join(_searched(results, span))}."
    for number, card in enumerate(cards, 1):
        yield f"## {number}. {span(card.title)}"
        yield " · ".join(filter(None, (card.declaration and span(card.declaration), prose(card.facts))))
        if card.summary:
            yield f"Summary: {prose(card.summary)}"
        if card.lines:
            yield fenced((line.text for line in card.lines), card.language)
        source = f"[{span(card.source)}]({card.url})" if card.url else span(card.source)
        facts = [f"- From {source} ({', '.join(map(prose, card.credits.split(', ')))})"] * bool(card.source)
        if facts := facts + [f"- Often with {', '.join(map(span, card.used_with))}"] * bool(card.used_with):
            yield "\n".join(facts)
