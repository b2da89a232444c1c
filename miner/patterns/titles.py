"""Names each pattern by what sets it apart from the others."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from apimine.groum.slicer import Step
from apimine.patterns.phrases import Phrase
from apimine.patterns.salience import are_of_class, salience

PLAIN = "Basic use"
_LEAST_CONTRAST = 0.2  # how much more of its own usages than of the others must have a step
_SECOND_PHRASE = 0.3  # of the best phrase's score, for another to be added
_SEVERAL = 3  # usages
_LONGEST = 60  # characters, unless it takes more to tell two patterns apart
_SIGNATURE = ("named", "takes", "overload", "is")
_LEAD = re.compile(r"(?:with the result of|with|after|using|calling|followed by|setting|reading|passed to|by way of) ")


class Profile(NamedTuple):
    shares: Mapping[Step, float]  # of the pattern's usages
    weight: float
    phrases: Mapping[Step, Phrase]  # for what its example shows


def titles(profiles: Sequence[Profile]) -> list[str]:
    """One for each pattern, no two alike."""
    result: list[str] = []
    is_of_class = are_of_class(step for profile in profiles for step in profile.shares)
    for profile in profiles:
        steps = _headline(profile, [other for other in profiles if other is not profile])
        if is_of_class:
            steps = _with_methods(profile, steps)
        if all(step.relation in ("takes", "overload") for step in steps):
            # What the others only add to, or call with other arguments, is named by what it does itself.
            steps += [step for step in _headline(profile, []) if _is_new(profile, step, steps)][: 2 - len(steps)]
        title = _title(profile, steps)
        while title in result and (step := _difference(profile, profiles[result.index(title)], steps)):
            steps.append(step)
            title = _title(profile, steps)
        shorter = _title(profile, _without_count(profile, steps))
        title = title if shorter in result else shorter
        if title in result and (step := _difference(profile, profiles[result.index(title)], [])):
            title = _title(profile, [step])
        if title in result and (step := _difference(profiles[earlier := result.index(title)], profile, [])):
            other = _title(profiles[earlier], [step])
            result[earlier] = title if other in result else other
        variants = (f"{title}, variant {number}" for number in range(2, len(profiles) + 1))
        result.append(next(option for option in (title, *variants) if option not in result))
    return result


def _headline(profile: Profile, others: Sequence[Profile]) -> list[Step]:
    """The one or two steps that most of the pattern has, and most of the others lack."""
    rest = sum(other.weight for other in others) or 1
    scores = {}
    for step, phrase in profile.phrases.items():
        share = profile.shares.get(step, 0)
        contrast = share - sum(other.shares.get(step, 0) * other.weight for other in others) / rest
        if share > 0.5 and contrast >= _LEAST_CONTRAST and (others or step.relation not in _SIGNATURE):
            scores[step] = contrast * salience(step) * phrase.weight * (0.2 if _is_chance(profile, phrase.text) else 1)
    chosen: list[Step] = []
    for step in sorted(scores, key=lambda step: (-scores[step], step)):
        is_strong = len(chosen) == 1 and scores[step] >= _SECOND_PHRASE * scores[chosen[0]]
        adds = is_strong and _is_new(profile, step, chosen) and len(_title(profile, [*chosen, step])) <= _LONGEST
        if not chosen or (adds and not _restates(profile.phrases[step], profile.phrases[chosen[0]])):
            chosen.append(step)
    return chosen


def _with_methods(profile: Profile, steps: list[Step]) -> list[Step]:
    """A pattern of a class says which methods it calls, even if the others call them too."""
    calling = [step for step in steps if _position(step, profile.phrases[step]) == 0]
    if calling and (len(steps) > 1 or calling[0].name != "new"):
        return steps
    methods = [step for step in sorted(profile.phrases) if step.relation == "named" and _is_new(profile, step, steps)]
    described = {profile.phrases[step].order for step in steps}  # such as the call that has a keyword
    methods.sort(
        key=lambda step: (
            profile.phrases[step].order not in described,
            step.name == "new",
            -profile.shares.get(step, 0),
        )
    )
    return [*methods[:1], *steps]


def _restates(*phrases: Phrase) -> bool:
    """Whether one phrase counts the arguments while the other names one, or the method."""
    return all(phrase.text.startswith(("with ", "using ")) for phrase in phrases) and any(
        phrase.topic == "signature" for phrase in phrases
    )


def _without_count(profile: Profile, steps: Sequence[Step]) -> list[Step]:
    """A title that names an argument need not count them too."""
    names_one = any(profile.phrases[step].topic.endswith("=") for step in steps)
    return [step for step in steps if not (names_one and profile.phrases[step].topic == "signature")]


def _difference(profile: Profile, other: Profile, chosen: Sequence[Step]) -> Step | None:
    """Something that this pattern's example shows and the other's does not."""
    theirs = {phrase.text for phrase in other.phrases.values()}
    own = [
        step
        for step, phrase in profile.phrases.items()
        if phrase.text not in theirs and not any(_restates(phrase, profile.phrases[each]) for each in chosen)
    ]
    return max(
        [step for step in sorted(own) if _is_new(profile, step, chosen)],
        key=lambda step: (profile.shares.get(step, 0) + 0.1) * salience(step) * profile.phrases[step].weight,
        default=None,
    )


def _is_new(profile: Profile, step: Step, chosen: Sequence[Step]) -> bool:
    phrase = profile.phrases[step]
    return all(
        phrase.topic != other.topic and _gist(phrase) != _gist(other)
        for other in (profile.phrases[each] for each in chosen)
    )


def _gist(phrase: Phrase) -> str:
    """The code that it names, or else its words."""
    return phrase.text.split("`")[1] if "`" in phrase.text else phrase.text


def _title(profile: Profile, steps: Sequence[Step]) -> str:
    texts: list[str] = []
    for step in sorted(steps, key=lambda step: (_position(step, profile.phrases[step]), profile.phrases[step].order)):
        text = _text(profile, step)
        lead = _LEAD.match(text)
        if lead and texts and texts[-1].startswith(lead[0]):
            listed = texts[-1].removesuffix(" on the result").replace("` and ", "`, ")
            texts[-1] = f"{listed} and {text[lead.end() :]}"
        elif texts and text.startswith("with ") and texts[-1].startswith("with "):
            texts[-1] += f" and {text.removeprefix('with ')}"
        else:
            texts.append(text)
    title = ", ".join(texts) or PLAIN
    return title[0].upper() + title[1:]


def _text(profile: Profile, step: Step) -> str:
    phrase = profile.phrases[step]
    is_usual = any(
        other.relation == "literal" and other.name.startswith(step.name) and share > 0.5
        and phrase.exact.replace("'", '"').endswith(f"={other.name.removeprefix(step.name).strip()}`")
        for other, share in profile.shares.items()
    )  # fmt: skip
    return phrase.exact if is_usual and not _is_chance(profile, phrase.exact) else phrase.text


def _is_chance(profile: Profile, text: str) -> bool:
    """A string that one or two usages have says nothing of the API."""
    return profile.weight < _SEVERAL and text.endswith(('"`', "'`"))


def _position(step: Step, phrase: Phrase) -> int:
    """A title reads in the order of the code: what is called, with what, in what loop, and what follows."""
    if step.relation == "named" or phrase.text.startswith(("using ", "subclassing")):
        return 0
    if phrase.text.startswith(("on ", "with ", "into ")):
        return 1 if step.subject == "receiver" else 2
    if phrase.topic == "loop" or step.relation in ("from", "first"):
        return 3
    return 5 if phrase.text.startswith(("followed", "catching")) else 4
