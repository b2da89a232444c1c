"""Titles. Each is built from the steps that define a pattern, as far as its example shows them.

A title has up to two parts: a purpose in the author's words, and the idiom or a phrase for what sets the pattern apart.
All ways to put these together are offered, and a fitted ranking chooses.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from apimine.examples.choice import Chosen
from apimine.examples.outline import Outline
from apimine.examples.ranking import score, weights_of
from apimine.groum import form
from apimine.languages import front_end
from apimine.patterns.declared_titles import declared_titles
from apimine.patterns.idioms import Idiom, idiom_of
from apimine.patterns.members import Profile
from apimine.patterns.phrases import joined, phrase_of
from apimine.redaction import mask_prose
from apimine.usage.attachments import is_attached
from apimine.usage.names import stem, words_of
from apimine.usage.roles import WORD_ROLES, Role, Subject

PLAIN = "Basic use"

_TELLING_STEPS = 4
_WEAK = 0.3  # a step that tells less than this part of the best is left out
_MOST_WORDS, _SHORT_PURPOSE = 9, 4  # of a purpose; a short one leaves room for a phrase
_WORD = re.compile(r"[A-Z]{2,}\d*(?![a-z])|[A-Za-z][a-z]*\d*")
_VARIABLE = re.compile(r"\b[a-z_][\w.]*\b(?![(=.\w])|\b[a-z_][\w.]*(?=\.\w+\()|\"[^\"]*\"")
_SENTENCE = re.compile(r"[A-Za-z][\w ,'/-]+")


class Option(NamedTuple):
    """A possible title, with the traits by which it is ranked."""

    text: str
    traits: dict[str, float]
    shape: str = ""  # of its idiom, without the names of variables
    phrase: str = ""  # the first phrase in the text, if any


class _Purpose(NamedTuple):
    source: str  # `function` for its name, `summary` or `comment`
    words: list[str]


def telling_steps(chosen: Chosen, profile: Profile | None) -> dict[int, float]:
    """How well each step of the example's slice tells its pattern from the others, strongest first."""
    sliced, strengths = chosen.slice, {}
    for position, label in enumerate(sliced.labels if profile else ()):
        assert profile
        strength = max(profile.telling.get((sliced.labels[above], label), 0) for above in sliced.path(position))
        if strength and chosen.draft.excerpt.shows(sliced.nodes[position]):
            strengths[position] = strength
    return dict(sorted(strengths.items(), key=lambda item: -item[1]))


def options(chosen: Chosen, profile: Profile | None) -> list[Option]:
    """Every title that the example could get: plain, its idiom alone, a phrase, a purpose, or purpose and phrase."""
    sliced, excerpt = chosen.slice, chosen.draft.excerpt
    strengths = telling_steps(chosen, profile)
    if is_attached(excerpt.outline.calls[0]):
        by_node = {sliced.nodes[at]: strengths[at] for at in reversed(strengths)}
        texts = declared_titles(excerpt, excerpt.outline.occurrence.calls[0], by_node)
        shape = texts[0].partition(": `")[0].rpartition("`, a")[2]
        return [Option(text, {"declared:": 1}, shape) for text in texts]  # the ranking leaves them in this order
    best = max(strengths.values(), default=0)
    is_word = {at: sliced.steps[at].role in WORD_ROLES or sliced.steps[at].role is Role.NAME_WORD for at in strengths}
    defining = [at for at, value in strengths.items() if not is_word[at] and value >= _WEAK * best][:_TELLING_STEPS]
    agreed = {sliced.steps[at].name: value for at, value in reversed(strengths.items()) if is_word[at]}
    methods = [
        sliced.nodes[sliced.path(at)[0]].source
        for at in defining
        if sliced.steps[at].subject is not Subject.SURROUNDINGS
    ]
    call = next((each for each in methods if each in excerpt.outline.calls), excerpt.outline.calls[0])
    call = next((each for each in excerpt.outline.calls if each.target.kind == "with"), call)
    assert isinstance(call, form.Use)
    sources = [source for at in defining if (source := sliced.nodes[at].source)]
    narrow, wide = (idiom_of(excerpt.outline, call, sources, is_wide) for is_wide in (False, True))
    narrow, wide = (each and _as_statement(each, excerpt.outline, call) for each in (narrow, wide))
    phrases = {at: phrase for at in defining if (phrase := phrase_of(sliced, at))}

    def strength(positions: Iterable[int]) -> float:
        return float(max((strengths[at] for at in positions), default=0) ** 0.5)

    def of_idiom(idiom: Idiom) -> dict[str, float]:
        shown = [at for at in defining if _is_in(idiom, chosen, at)]
        return {
            "idiom": 1,
            "idiom_strength": strength(shown),
            "idiom_misses": strength(defining) - strength(shown),
            "idiom_elided": min(idiom.text.count("…"), 2) / 2,
            "idiom_starts_elided": idiom.text.startswith("…"),
            "idiom_has_literal": bool(re.search(r"""["'\d]|\b[A-Z_]{3,}\b""", idiom.text)),
            "idiom_has_keyword": bool(re.search(r"\w=[^=]", idiom.text)),
            "idiom_calls": min(idiom.text.count("("), 4) / 4,
            "idiom_has_operator": bool(re.search(r" [-+*/%<>=!&|]+ ", idiom.text)),
            "idiom_is_wide": idiom is not narrow,
        }

    def of_phrases(positions: Sequence[int]) -> dict[str, float]:
        subject, role, *_ = sliced.steps[positions[0]]
        kind = f"phrase {subject.name} {role.name}".lower()
        vague = "together" in phrases[positions[0]]
        return {"phrase": 1, "phrase_strength": strength(positions), kind: not vague, "phrase_is_vague": vague}

    def option(parts: str, lead: str, traits: dict[str, float], idiom: Idiom | None = None, phrase: str = "") -> Option:
        text = ": ".join(filter(None, [lead[:1].upper() + lead[1:], idiom and f"`{idiom.text}`"]))
        own = {"": 1, "strongest": best**0.5, "is_whole": excerpt.is_whole, "length": len(text) / 60}
        own |= {"statements": min(len(excerpt.kept), 10) / 10, "is_test": chosen.traits.get("is_test", 0)}
        traits = {**traits, **(of_idiom(idiom) if idiom else {}), **{f"{parts}:{name}": own[name] for name in own}}
        return Option(text, traits, _VARIABLE.sub("_", idiom.text) if idiom else "", phrase)

    found = [
        option(
            "plain",
            "as a context manager" if call.target.kind == "with" else PLAIN,
            {"plain_arguments": min(len(call.arguments), 4) / 4},
            narrow,
        )
    ]
    found += [option("idiom", "", {}, idiom) for idiom in {each.text: each for each in (wide, narrow) if each}.values()]
    # Either what tells most, or what the idiom cannot show.
    orders = [list(phrases), [at for at in phrases if not _is_in(narrow, chosen, at)]]
    for order in {order[0]: order for order in orders if order}.values():
        traits = {**of_phrases(order), "phrase_repeats_idiom": _is_in(narrow, chosen, order[0])}
        found.append(option("phrase", joined([phrases[at] for at in order]), traits, narrow, phrases[order[0]]))
    for purpose in _purposes(chosen):
        words, traits = " ".join(purpose.words), _of_purpose(purpose, call, agreed)
        found.append(option(purpose.source, words, traits, narrow))
        order = orders[1] or orders[0]
        if order and len(purpose.words) <= _SHORT_PURPOSE:
            first, traits = phrases[order[0]], traits | of_phrases(order) | {f"both {purpose.source}": 1}
            found.append(option("both", f"{words}, {first}", traits, narrow, first))
    return found


def _as_statement(idiom: Idiom, outline: Outline, call: form.Use) -> Idiom:
    """With the keyword before it, where that is the point: `with lock`, `raise KeyError(name)`."""
    statement = outline.occurrence.groum.calls[call].statement
    first = min(each.start for each in idiom.shown)
    keyword = outline.occurrence.code[statement.start : first].decode(errors="replace")
    is_point = call.target.kind == "with" or (statement.kind == "throw" and first == call.start)
    return idiom._replace(text=keyword + idiom.text) if is_point and re.fullmatch(r"[a-z ]+", keyword) else idiom


def _of_purpose(purpose: _Purpose, call: form.Use, agreed: Mapping[str, float]) -> dict[str, float]:
    """`agreed` are the stems that the pattern's uses share and others lack."""
    stems, of_api = [stem(word.lower()) for word in purpose.words], set(map(stem, words_of(call.target.api)))
    new, usual = set(stems) - of_api, weights_of("title words")
    return {
        "purpose_agreed": max((agreed.get(each, 0) for each in new), default=0) ** 0.5,
        "purpose_new_words": min(len(new), 4) / 4,
        "purpose_has_api_word": not of_api.isdisjoint(stems),
        "purpose_is_api_name": not new,
        "purpose_is_getter": stems[0] in ("get", "set", "is"),
        "purpose_is_one_word": len(stems) == 1,
        # How usual its words are in the titles of labelled usages.
        "purpose_first_word": usual.get(stems[0], 0),
        "purpose_mean_word": fmean(usual.get(each, 0) for each in stems),
        "purpose_odd_words": min(sum(each not in usual for each in stems), 3) / 3,
    }


def _is_in(idiom: Idiom | None, chosen: Chosen, position: int) -> bool:
    node, step = chosen.slice.nodes[position], chosen.slice.steps[position]
    return bool(idiom and node.source in idiom.shown and step.role not in (Role.REPEATED, Role.WRAPS, Role.STORED))


def _purposes(chosen: Chosen) -> Iterator[_Purpose]:
    """What the author says the code is for."""
    outline = chosen.draft.excerpt.outline
    occurrence, function = outline.occurrence, outline.occurrence.function
    if function.heading.kind == "function":
        if not function.name.startswith("__"):
            yield from _of_name(function.name)
        summary, _ = front_end(occurrence.language).describe(occurrence.code, function.start, function.end)
        yield from _of_sentence("summary", mask_prose(summary))
    lines, mark = chosen.body.code.split("\n"), outline.style.comment
    above = [line.strip() for line in lines[: chosen.body.marked[0] - 1][-3:]] if chosen.body.marked else []
    for comment in [line for line in above if line.startswith(mark)][-1:]:
        yield from _of_sentence("comment", comment.removeprefix(mark))


def _of_name(name: str) -> Iterator[_Purpose]:
    """The words in a function's name, without a leading `test`."""
    identifier = re.sub(r"^test(?![a-z])", "", name)
    words = [
        word if word.isupper() and not identifier.isupper() else word.lower() for word in _WORD.findall(identifier)
    ]
    if len("".join(words)) > 3 and len(words) <= _MOST_WORDS:
        yield _Purpose("function", words)


def _of_sentence(source: str, sentence: str) -> Iterator[_Purpose]:
    """The words of a docstring's summary or of a comment, if it is short and plain."""
    plain = sentence.strip().rstrip(".:")
    if _SENTENCE.fullmatch(plain) and 1 < len(plain.split()) <= _MOST_WORDS:
        yield _Purpose(source, plain.split())


def shapes(found: Sequence[Option]) -> set[str]:
    return {option.shape for option in found} - {""}


def in_context(offered: Sequence[Sequence[Option]]) -> list[list[Option]]:
    """With the traits that depend on the answer's other patterns. A title must set its own apart from those."""

    def placed(option: Option, number: int) -> Option:
        others = [other for at, found in enumerate(offered) if at != number for other in found]
        parts = next(name for name in option.traits if name.endswith(":"))
        traits = {
            f"{parts}is_first": number == 0,
            f"{parts}shared_idiom": option.shape in shapes(others),
            "shared_phrase": bool(option.phrase) and any(other.phrase == option.phrase for other in others),
        }
        return option._replace(traits=option.traits | traits)

    return [[placed(option, number) for option in found] for number, found in enumerate(offered)]


def titles(offered: Sequence[Sequence[Option]]) -> list[str]:
    """The best option of each pattern that no earlier pattern has taken."""
    taken: list[str] = []
    for found in in_context(offered):
        ranked = [option.text for option in sorted(found, key=lambda each: -round(score("title", each.traits), 6))]
        has_plain = any(text.startswith(PLAIN) for text in taken)
        free = [text for text in ranked if text not in taken and not (has_plain and text.startswith(PLAIN))]
        taken.append(free[0] if free else f"{ranked[0]} ({len(taken) + 1})")
    return taken
