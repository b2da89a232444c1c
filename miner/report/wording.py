"""The phrases that text, Markdown and HTML share. They hold mined text as it is: each renderer escapes it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from apimine.patterns.answer import Answer, Example, Frequency, Inherited, Location, Pattern
from apimine.plural import counted as counted

SAMPLE_NOTICE = "These examples come from apimine's model-written sample, not from real projects."

NEAREST = "Nearest to your use"

_ALTERNATIVES = 3
_WORTH_NARROWING = 10  # uses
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
    uses = counted(answer.uses, "uncommon use" if answer.uncommon_of else "other use" if answer.place else "use")
    patterns = counted(len(answer.patterns), "variant" if answer.variants_of else "usage pattern")
    return f"{uses} in {counted(answer.projects, 'project')} · {patterns}"


def notices(answer: Answer) -> list[str]:
    """What the reader must know before the examples. Code stands between backticks."""
    found = [SAMPLE_NOTICE] if answer.sample else []
    if others := answer.alternatives:
        named = [f"`{api}` ({counted(uses, 'use')})" for api, uses in others[:_ALTERNATIVES]]
        more = f", and {len(others) - _ALTERNATIVES} more" * (len(others) > _ALTERNATIVES)
        found.append(f"The name also fits {', '.join(named)}{more}.")
    if narrowing := answer.narrowing:
        kept = answer.variants_of.of if answer.variants_of else answer.uncommon_of or answer.uses
        terms = " and ".join(f"`{term}`" for term in narrowing.terms)
        found.append(f"Only uses with {terms} are shown: {kept:,} of {narrowing.of:,}.")
    if answer.uncommon_of:
        found.append(
            f"Only uncommon uses are shown: the {answer.uses:,} of {answer.uncommon_of:,} that fit none of the usual "
            "patterns. Percentages are of these."
        )
    if chosen := answer.variants_of:
        found.append(
            f"Only pattern {chosen.number} is shown, with {answer.uses:,} of {chosen.of:,} uses. {chosen.title}"
        )
    if answer.inherited:
        found.append(f"There are few uses, so patterns of the supertype's `{answer.inherited.api}` follow.")
    return found


def own_use(answer: Answer) -> list[str]:
    """Where the user's use is, and then each step that nearly all others take and it does not."""
    if not (own := answer.place):
        return []
    kind = "variant" if answer.variants_of else "pattern"
    nearest = f"is nearest to {kind} {own.nearest}" if own.nearest else "is of another kind than these"
    api = f"of `{own.compared_with}`" * (own.compared_with != answer.api)
    lines = [f"Your use at {own.source}:{own.line}:{own.column} {nearest}."]
    for each in own.differences:
        uses = " ".join(filter(None, (f"the {each.of:,} other uses", api, each.among)))
        lines.append(f"{percent(each.count / each.of)} of {uses} {each.step}; {each.here}.")
    return lines


def is_nearest(answer: Answer, label: int | str) -> bool:
    return answer.place is not None and answer.place.nearest == label


def inherited_totals(inherited: Inherited) -> str:
    uses = f"{inherited.uses:,} of its uses" if inherited.is_partial else counted(inherited.uses, "more use")
    return f"{uses} · {counted(len(inherited.patterns), 'usage pattern')}"


def lettered(inherited: Inherited) -> list[tuple[str, Pattern]]:
    """Letters keep a supertype's patterns apart from the API's own, which have numbers."""
    return [(chr(ord("A") + position), pattern) for position, pattern in enumerate(inherited.patterns)]


def likely_term(answer: Answer) -> str | None:
    """The commonest call or keyword that at most two thirds of the uses have, and so is worth narrowing by."""
    counts = Counter[str]()
    for pattern in answer.patterns:
        counts.update({call.name: call.count for call in (*pattern.before, *pattern.after)})
    for name, count, _ in answer.summary.arguments:
        if keyword := re.match(r"\w+=", name):
            counts[keyword[0]] = max(counts[keyword[0]], count)
    used = {term.partition("=")[0] for term in answer.narrowing.terms} if answer.narrowing else set()
    usable = [
        name for name in sorted(counts) if re.fullmatch(r"(?:new )?[\w.]+=?", name) and name.strip("=") not in used
    ]
    telling = [name for name in usable if 1 < counts[name] <= answer.uses * 2 / 3]
    return max(telling, key=counts.__getitem__) if telling and answer.uses >= _WORTH_NARROWING else None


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
    is_enough = are_listed or answer.uncommon_of or answer.variants_of
    return fact if is_enough else f"{fact} `--uncommon` shows {'it' if number == 1 else 'them'}."


def left_out(answer: Answer) -> str | None:
    calls = answer.left_out
    reasons = (
        (calls.copies, "in copied or generated code"),
        (calls.internal, "inside the API's own class or module"),
        (calls.unresolved, "on a receiver of unknown type"),
    )
    parts = [f"{counted(number, 'call')} {reason}" for number, reason in reasons if number]
    return f"Left out: {', '.join(parts)}." if parts else None
