"""Decides which submissions count, and unblinds their answers. Whatever is left out is named."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from apimine.evaluation.labels import plain
from apimine.plural import counted
from apimine.study.agreement import as_number
from apimine.study.key import Key
from apimine.study.merging import merged
from apimine.study.questionnaire import CONSENT, Field, questionnaire
from apimine.study.responses import Problem, Submission, quoted

_NUMBER = r"\d{1,9}(?:[.,]\d+)?"
_NUMBERED = re.compile(rf"({_NUMBER})(?:\s*[-–=:.)]?\s*\(?([^()]+)\)?)?")  # 4, 4,0 or "4 - Useful"
_SIDES = {"a": 0, "set a": 0, "similar": 1, "same": 1, "equal": 1, "tie": 1, "b": 2, "set b": 2}
_SPOKEN = {"y": 0, "yes": 0, "true": 0, "n": 1, "no": 1, "false": 1}


class Observation(NamedTuple):
    """One participant's answer to one question, which may be missing."""

    participant: str
    question: str
    item: str
    position: int  # of the item in the form, from 1
    use: int | None  # the one to sort, from 0
    is_swapped: bool
    answer: str  # empty if missing
    value: int | None  # a rating; or 1, 0, -1 for the first condition, similar, the second
    seconds: float | None
    comment: str


class Participant(NamedTuple):
    code: str
    form: str
    file: str
    background: dict[str, str]
    observations: list[Observation]


def clean(submissions: Sequence[Submission], key: Key, has_consent: bool, problems: list[Problem]) -> list[Participant]:
    """With `has_consent`, consent was taken elsewhere, and only a refusal leaves someone out."""
    by_person: dict[str, list[Submission]] = defaultdict(list)
    for submission in submissions:
        if submission.study != key.study:
            text = f"not counted: it belongs to the study {submission.study}, not {key.study}"
            problems.append(Problem("other study", submission.file, text))
        elif submission.form not in key.participants:
            problems.append(Problem("invalid", submission.file, f"not counted: the key has no {submission.form}"))
        elif not any(submission.answers.values()):
            problems.append(Problem("blank", submission.file, "not counted: it holds no answer"))
        else:
            by_person[submission.participant].append(_validated(submission, key, problems))
    found = []
    for code, own in sorted(by_person.items()):
        chosen = merged(own, problems)
        if chosen and _consents(chosen, key, has_consent, problems):
            found.append(_unblinded(chosen, key))
            problems += _lookalike_groups(found[-1])
            if missing := _unanswered(found[-1]):
                problems.append(Problem("missing", code, f"no answer to {missing}"))
    if absent := [code for code in key.participants if code not in by_person]:
        problems.append(Problem("missing", counted(len(absent), "participant"), f"no response: {', '.join(absent)}"))
    return found


def _unanswered(participant: Participant) -> str:
    answers = participant.background | {each.question: each.answer for each in participant.observations}
    runs = [list(run) for is_answered, run in groupby(answers, lambda name: bool(answers[name])) if not is_answered]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 3 else ", ".join(run) for run in runs)


def _lookalike_groups(participant: Participant) -> Iterator[Problem]:
    """1 and 1.0 are two groups, but a spreadsheet may have written one name in both ways."""
    spellings: dict[tuple[int, str], set[str]] = defaultdict(set)
    for each in participant.observations:
        if each.use is not None:
            spellings[each.position, as_number(each.answer)].add(each.answer)
    for (position, _), names in spellings.items():
        if len(names) > 1:
            text = f"{' and '.join(map(quoted, sorted(names)))} are counted as different groups"
            yield Problem("note", f"{participant.code}, q{position}", text)


def _validated(submission: Submission, key: Key, problems: list[Problem]) -> Submission:
    """Drops invalid answers, and rewrites the others as the option's own text: `4` becomes `Useful`."""
    fields = {field.id: field for page in questionnaire(key, submission.form).pages for field in page.fields}
    answers = {}
    given = {question: typed for question, typed in submission.answers.items() if typed.strip()}
    for question in filter(fields.__contains__, given):
        if answer := _answer(given[question].strip(), fields[question], submission.is_coded):
            answers[question] = answer
        else:
            text = f"{quoted(given[question])} is not counted: expected {_expected(fields[question])}"
            problems.append(Problem("invalid", f"{submission.file}, {question}", text))
    if unknown := [question for question in given if question not in fields]:
        text = f"{counted(len(unknown), 'answer')} not counted: there is no question {quoted(', '.join(unknown))}"
        problems.append(Problem("invalid", submission.file, text))
    submission.answers = answers
    return submission


def _answer(typed: str, field: Field, is_coded: bool) -> str | None:
    text = plain(typed)
    if field.kind == "text":
        return typed
    if field.kind == "group":
        return text
    if field.kind == "number":
        # 1,000 may be one or a thousand.
        is_clear = re.fullmatch(_NUMBER, text) and not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text)
        return f"{float(text.replace(',', '.')):.12g}" if is_clear else None
    places = {plain(option): place for place, option in enumerate(field.options)}
    places = (_SIDES if field.kind == "side" else _SPOKEN if field.id == CONSENT else {}) | places
    place = next((places[each] for each in (text, text.rstrip("."), html.unescape(text)) if each in places), None)
    if place is None and (field.kind == "scale" or is_coded) and (numbered := _NUMBERED.fullmatch(text)):
        number = float(numbered[1].replace(",", "."))
        if number - 1 in range(len(field.options)) and (not numbered[2] or places.get(numbered[2]) == number - 1):
            place = int(number) - 1
    return None if place is None else field.options[place]


def _expected(field: Field) -> str:
    if field.kind == "number":
        return "a number such as 3 or 2.5, without a thousands separator"
    return "1 to 5, or " * (field.kind == "scale") + "one of " + ", ".join(map(repr, field.options))


def _consents(submission: Submission, key: Key, has_consent: bool, problems: list[Problem]) -> bool:
    said = submission.answers.get(CONSENT)
    if said == key.wording.consent_options[0] or (not said and (has_consent or not key.wording.consent.strip())):
        return True
    reason = "declined" if said else "left the consent question blank; if you hold their consent, pass --have-consent"
    problems.append(Problem("no consent", submission.file, f"not counted: {submission.participant} {reason}"))
    return False


def _unblinded(submission: Submission, key: Key) -> Participant:
    background = {question.id: submission.answers.get(question.id, "") for question in key.wording.background}
    observations = list(_observations(submission, key))
    return Participant(submission.participant, submission.form, submission.file, background, observations)


def _observations(submission: Submission, key: Key) -> Iterator[Observation]:
    pages = questionnaire(key, submission.form).items
    for position, (page, turn) in enumerate(zip(pages, key.participants[submission.form], strict=True), 1):
        for at, field in enumerate(page.fields):
            answer, value = submission.answers.get(field.id, ""), None
            if answer and field.options:
                place = field.options.index(answer)
                value = place + 1 if field.kind == "scale" else place - 1 if turn.is_swapped else 1 - place
            comment = submission.comments.get(field.id) or (submission.comments.get(page.id, "") if at == 0 else "")
            use = turn.order[at] if turn.order else None
            yield Observation(
                submission.participant,
                field.id,
                turn.item,
                position,
                use,
                turn.is_swapped,
                answer,
                value,
                submission.seconds.get(page.id),
                comment.strip(),
            )
