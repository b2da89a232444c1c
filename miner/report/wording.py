"""The phrases that text, Markdown and HTML share. They hold mined text as it is: each renderer escapes it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from apimine.patterns.answer import Answer, Example, Frequency, Location, Pattern
from apimine.plural import counted as counted

SAMPLE_NOTICE = "These examples come from apimine's model-written sample, not from real projects."

_TYPICAL_CALLS = 3
_SUMMARY_ENTRIES = 5


class Run(NamedTuple):
    text: str
    is_code: bool


def runs(prose: str) -> list[Run]:
    """Splits a title or a hint into words and the code that stands between backticks."""
    return [Run(part, index % 2 == 1) for index, part in enumerate(re.split(r"`([^`]+)`", prose)) if part]


def percent(share: float) -> str:
    """Rounds, but never to a false "none" or "all"."""
    rounded = round(share * 100)
    if rounded == 0 and share > 0:
        return "<1%"
    if rounded == 100 and share < 1:
        return ">99%"
    return f"{rounded}%"


def totals(answer: Answer) -> str:
    uses = counted(answer.uses, "uncommon use" if answer.uncommon_of else "use")
    return f"{uses} in {counted(answer.projects, 'project')} · {counted(len(answer.patterns), 'usage pattern')}"


def notices(answer: Answer) -> list[str]:
    """What the reader must know before the examples."""
    found = [SAMPLE_NOTICE] if answer.sample else []
    if answer.uncommon_of:
        found.append(
            f"Only uncommon uses are shown: the {answer.uses:,} of {answer.uncommon_of:,} that fit none of the usual "
            "patterns. Percentages are of these."
        )
    return found


def weight(pattern: Pattern) -> str:
    return f"{percent(pattern.share)} · {counted(pattern.size, 'use')}"


def place(location: Location) -> str:
    return f"{location.source}:{location.line}"


def origin(location: Location) -> str:
    # A snippet is a project of its own, under the same name.
    name = location.corpus if location.project in ("", location.source) else location.project
    return f"documentation of {name}" if location.documentation else name


def credits(example: Example) -> list[str]:
    return [part for part in (origin(example.location), example.licence) if part]


def member(location: Location) -> str:
    return f"{place(location)}:{location.column} ({origin(location)})"


def web_address(url: str | None) -> str | None:
    """The address if it is safe to link to, with all that could end a link percent-encoded."""
    if url is None or not re.match(r"https?://", url, re.IGNORECASE):
        return None
    from urllib.parse import quote

    return quote(url, safe="%/:?#@=&+,;!$", errors="replace")


def typical_calls(pattern: Pattern) -> dict[str, Sequence[Frequency]]:
    """But for those that the example's marked lines make themselves."""
    lines = enumerate(pattern.example.code.split("\n"), 1)
    marked = "\n".join(line for number, line in lines if number in pattern.example.marked)
    called = set(re.findall(r"(\w+)(?:<[^()]*>)?\(", marked))
    sides = {
        side: [call for call in calls if re.split("[ .]", call.name)[-1] not in called][:_TYPICAL_CALLS]
        for side, calls in (("before", pattern.before), ("after", pattern.after))
    }
    return {side: calls for side, calls in sides.items() if calls}


def summary(answer: Answer) -> dict[str, Sequence[Frequency]]:
    """The most frequent entries under each heading that has any."""
    found = answer.summary
    rows = {
        "Used": found.ways,
        "Declared": found.declarations,
        "Overloads": found.overloads,
        "Arguments": found.arguments,
        "Exceptions": found.exceptions,
        "Results": found.results,
    }
    return {heading: entries[:_SUMMARY_ENTRIES] for heading, entries in rows.items() if entries}


def uncommon(answer: Answer, are_listed: bool = True) -> str:
    number = len(answer.uncommon)
    fact = f"{counted(number, 'uncommon use')} {'fits' if number == 1 else 'fit'} no pattern."
    return fact if are_listed or answer.uncommon_of else f"{fact} `--uncommon` shows {'it' if number == 1 else 'them'}."


def left_out(answer: Answer) -> str | None:
    calls = answer.left_out
    reasons = (
        (calls.copies, "in copied or generated code"),
        (calls.internal, "inside the API's own class or module"),
        (calls.unresolved, "on a receiver of unknown type"),
    )
    parts = [f"{counted(number, 'call')} {reason}" for number, reason in reasons if number]
    return f"Left out: {', '.join(parts)}." if parts else None
