"""Writes results as short Markdown within a size."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from apimine.errors import AmbiguousQueryError, NoUsesError
from apimine.languages.base import Documentation
from apimine.patterns.answer import Answer, Pattern
from apimine.plural import counted
from apimine.report import code, wording
from apimine.report import search as search_report
from apimine.report.markdown import fenced, shares, span
from apimine.report.terminal import printable
from apimine.search.request import ApiResult, Results

BYTES_PER_TOKEN = 3.5  # tokenisers give about 4 for English, and fewer for code

_SIGNATURES, _LONGEST_SIGNATURE, _CANDIDATES = 4, 1000, 10


def examples(answer: Answer, documentation: Sequence[Documentation], tokens: int) -> str:
    """What goes first when room is short: the summary, then the signatures, then examples from the last. No example is
    ever cut, and one that is left out keeps its title if that fits."""
    labelled: list[tuple[int | str, Pattern]] = list(enumerate(answer.patterns, 1))
    labelled += wording.lettered(answer.inherited) if answer.inherited else []
    head = [f"# {span(answer.api)}: {wording.totals(answer)}", *map(printable, wording.notices(answer))]
    head += map(printable, wording.own_use(answer))
    blocks = ["\n".join(head), "", *[""] * len(labelled), ""]
    wanted = sorted(range(len(labelled)), key=lambda at: not wording.is_nearest(answer, labelled[at][0]))
    whole = [(at + 2, _pattern(answer, *labelled[at])) for at in wanted]
    titles = [(at + 2, f"{_title(answer, *labelled[at])}\n{_left_out(labelled[at][0])}") for at in wanted]
    about = [(1, "\n".join(_signatures(documentation))), (len(blocks) - 1, "\n".join(_summary(answer)))]
    for at, text in [*whole[:1], *titles, *whole[1:2], about[0], *whole[2:], about[1]]:
        tried = [*blocks[:at], text, *blocks[at + 1 :]]
        is_shown = (at, blocks[at]) in whole
        if not is_shown and _fits(_joined(tried), tokens):
            blocks = tried
    return cut(_joined(blocks), tokens)


def _title(answer: Answer, label: int | str, pattern: Pattern) -> str:
    remarks = [wording.weight(pattern), *[wording.NEAREST.lower()] * wording.is_nearest(answer, label)]
    remarks += (
        [f"of the supertype's {span(answer.inherited.api)}"] if answer.inherited and isinstance(label, str) else []
    )
    return f"## {label}. {printable(pattern.title)} ({', '.join(remarks)})"


def _left_out(label: int | str) -> str:
    return "Left out: raise `max_tokens`" + (f", or pass `pattern={label}`." if isinstance(label, int) else ".")


def _pattern(answer: Answer, label: int | str, pattern: Pattern) -> str:
    example = pattern.example
    listing = fenced((line.text for line in code.lines(example, full=False)), answer.language)
    source = f"From {span(wording.place(example.location))} ({span(', '.join(wording.credits(example)))})"
    return f"{_title(answer, label, pattern)}\n{listing}\n{source}"


def _signatures(documentation: Sequence[Documentation]) -> Iterator[str]:
    for entry in documentation[:_SIGNATURES]:
        signature = entry.signature[:_LONGEST_SIGNATURE] + "…" * (len(entry.signature) > _LONGEST_SIGNATURE)
        remarks = " (deprecated)" * entry.is_deprecated + (f": {span(entry.summary)}" if entry.summary else "")
        yield from [f"- {span(signature)}{remarks}"] * bool(signature)


def _summary(answer: Answer) -> Iterator[str]:
    yield from (f"- {heading}: {shares(entries)}" for heading, entries in wording.summary(answer).items())
    if answer.uncommon and not (answer.uncommon_of or answer.variants_of or answer.place):
        yield f"- {wording.uncommon(answer)} Pass `uncommon=true` for examples."
    yield from (f"- Hint: {printable(hint)}" for hint in _for_a_tool(answer.hints))


def _for_a_tool(hints: Iterable[str]) -> list[str]:
    """A tool cannot pass the command line's options, and asks about an API by its name alone."""
    return [re.sub(r"`apimine (?!apis |corpus )", "`", hint) for hint in hints if "`--include-unresolved`" not in hint]


def found(results: Results, tokens: int) -> str:
    """Examples go from the last result on, and then the results themselves."""
    listed = list(results.found)
    while not _fits(text := search_report.render(replace(results, found=tuple(listed)), "markdown"), tokens):
        shown = [(at, each) for at, each in enumerate(listed) if isinstance(each, ApiResult) and each.example]
        if shown:
            listed[shown[-1][0]] = replace(shown[-1][1], example=None)
        elif listed[1:]:
            listed.pop()
        else:
            break
    return cut(text, tokens)


def failure(error: Exception, tokens: int) -> str:
    lines = [f"{error}."]
    if isinstance(error, NoUsesError):
        lines += _for_a_tool(error.hints)
    elif isinstance(error, AmbiguousQueryError):
        lines += [f"- {span(api)} ({counted(uses, 'use')})" for api, uses in error.candidates.items()][:_CANDIDATES]
    return cut("\n".join(map(printable, lines)), tokens)


def cut(text: str, tokens: int) -> str:
    """The last resort, for a heading or a message that is too long by itself."""
    room = int(tokens * BYTES_PER_TOKEN) - len("…".encode())
    return text if _fits(text, tokens) else text.encode()[:room].decode(errors="ignore") + "…"


def _fits(text: str, tokens: int) -> bool:
    return len(text.encode()) <= tokens * BYTES_PER_TOKEN


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks))
