"""The answer as CommonMark that also stays text under GitHub's extensions."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from apimine.patterns.answer import Answer, Frequency, Location, Pattern
from apimine.plural import first_few
from apimine.report import Options, code, wording
from apimine.report.terminal import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~${}]")
_LINK_LIKE = re.compile(r"@|://|\.\w\w|www\.")  # GitHub links bare addresses, some even when they are escaped


def render(answer: Answer, options: Options) -> str:
    return "\n\n".join(_blocks(answer, options)) + "\n"


def _blocks(answer: Answer, options: Options) -> Iterator[str]:
    yield f"# {span(answer.api)}"
    searched = f" Searched {', '.join(first_few([*map(span, answer.corpora)]))}." if answer.corpora else ""
    yield f"{wording.totals(answer)}.{searched}"
    yield from (f"> {prose(notice)}" for notice in wording.notices(answer))
    yield from own_use(answer)
    for number, pattern in enumerate(answer.patterns, 1):
        yield f"## {number}. {prose(pattern.title)}"
        yield from [f"> {wording.NEAREST}."] * wording.is_nearest(answer, number)
        yield from pattern_blocks(pattern, answer.language, options)
    rows = [f"- {heading}: {shares(entries)}" for heading, entries in wording.summary(answer).items()]
    left_out = wording.left_out(answer)
    if rows or answer.uncommon or left_out or answer.hints:
        yield "## Summary"
    if rows:
        yield "\n".join(rows)
    if answer.uncommon:
        yield wording.uncommon(answer, options.members)
        if options.members:
            yield _members(answer.uncommon)
    if left_out:
        yield left_out
    yield from (f"Hint: {prose(hint)}" for hint in answer.hints)
    if inherited := answer.inherited:
        yield f"## From the supertype: {span(inherited.api)}"
        yield f"{wording.inherited_totals(inherited)}."
        for letter, pattern in wording.lettered(inherited):
            yield f"### {letter}. {prose(pattern.title)}"
            yield from pattern_blocks(pattern, answer.language, options)


def own_use(answer: Answer) -> list[str]:
    lines = list(map(prose, wording.own_use(answer)))
    return list(filter(None, [*lines[:1], "\n".join(f"- {line}" for line in lines[1:])]))


def pattern_blocks(pattern: Pattern, language: str, options: Options) -> Iterator[str]:
    example = pattern.example
    yield f"{wording.weight(pattern)} in {wording.counted(pattern.projects, 'project')}"
    yield fenced((line.text for line in code.lines(example, options.full)), language if language.isalnum() else "")
    source = span(wording.place(example.location))
    if url := wording.web_address(example.url):
        source = f"[{source}]({url})"
    facts = [f"From {source} ({', '.join(map(prose, wording.credits(example)))})"]
    facts += [f"Called {side}: {shares(calls)}" for side, calls in wording.typical_calls(pattern).items()]
    yield "\n".join(f"- {fact}" for fact in facts)
    if options.members:
        yield f"{wording.counted(pattern.size, 'use')}:"
        yield _members(pattern.members)


def shares(entries: Iterable[Frequency]) -> str:
    return ", ".join(f"{span(entry.name)} ({wording.percent(entry.share)})" for entry in entries)


def _members(locations: Iterable[Location]) -> str:
    return fenced((printable(wording.member(location)) for location in locations), "text")


def prose(text: str) -> str:
    """Words for the middle of a line. One that could become a link is set as code."""
    runs: list[wording.Run] = []
    for run in wording.runs(text):
        words = [run.text] if run.is_code else re.findall(r" +|[^ ]+", printable(run.text))
        runs += (wording.Run(word, run.is_code or bool(_LINK_LIKE.search(word))) for word in words)
    # Code spans that touched would run their backticks together, so neighbours share one.
    merged = ((is_code, "".join(run.text for run in group)) for is_code, group in groupby(runs, lambda r: r.is_code))
    return "".join(span(part) if is_code else _MARKUP.sub(r"\\\g<0>", part) for is_code, part in merged)


def span(text: str) -> str:
    text = printable(text) or " "
    ticks = "`" * (_longest_backticks(text) + 1)
    pad = " " if text.strip("` ") != text and text.strip(" ") else ""  # a reader drops one space from each end
    return f"{ticks}{pad}{text}{pad}{ticks}"


def fenced(lines: Iterable[str], language: str) -> str:
    body = "\n".join(lines)
    fence = "`" * max(3, _longest_backticks(body) + 1)
    return f"{fence}{language}\n{body}\n{fence}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
