"""Reads what participants return: response files, filled sheets and Qualtrics' export."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from apimine.errors import ApimineError
from apimine.evaluation import sheets
from apimine.evaluation.labels import plain
from apimine.study.key import Key, load

COMMENT = "_comment"  # follows a question's id in Qualtrics

_QUOTED = 60  # characters of an answer in a message
_SHEET = ("question", "answer", "study", "participant")
_QUALTRICS = (("responseid",), ("response id",))
_TAG = re.compile(r"(s[0-9a-f]{8}) (p\d+) (.+)")  # as `sheets.heading` spells it
_UNANSWERED = "-99"  # Qualtrics' optional code for a question that was seen and skipped
# Qualtrics' response types, by label and by number, that no participant made.
_NOT_REAL = re.compile(r"(?i).*(?:preview|test|spam).*|1|2|8|9|12|17")


class Response(Struct):
    """The file that a form saves."""

    format: Literal["study-response"]
    schema_version: Literal[1]
    study: str
    participant: str
    answers: dict[str, str]  # by question; of a choice, its text
    comments: dict[str, str]
    seconds: dict[str, Annotated[float, Meta(ge=0, le=10**9)]]  # for which each page was in view


class Problem(NamedTuple):
    kind: Literal["unreadable", "other study", "blank", "no consent", "duplicate", "invalid", "missing", "note"]
    where: str
    text: str


def quoted(typed: str) -> str:
    return repr(typed if len(typed) <= _QUOTED else f"{typed[:_QUOTED]}…")


@dataclass
class Submission:
    """One person's answers, as typed."""

    file: str
    study: str
    form: str  # the code of the questionnaire
    participant: str  # differs from `form` where several people take one Qualtrics survey
    answers: dict[str, str] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    is_coded: bool = False  # a number may stand for the nth option of any choice


def read_submissions(files: Sequence[Path], key: Key, problems: list[Problem]) -> list[Submission]:
    found: list[Submission] = []
    names = Counter(file.name for file in files)
    for file in files:
        name = file.name if names[file.name] == 1 else "/".join(file.parts[-3:]).lstrip("/")
        try:
            found += _read(file, name, key, problems)
        except (ApimineError, OSError) as error:
            problems.append(Problem("unreadable", name, f"not counted: {getattr(error, 'strerror', error)}"))
    return sorted(found, key=lambda submission: submission.file)


def _read(file: Path, name: str, key: Key, problems: list[Problem]) -> list[Submission]:
    if not file.is_file():  # reading a pipe would wait for ever
        raise ApimineError("it is not a regular file")
    if file.suffix.lower() in (".html", ".htm"):
        raise ApimineError('a form holds no answers; ask for the file from its button "Save the response file"')
    if file.suffix.lower() == ".json":
        saved = load(file, Response, "study-response")
        code = saved.participant
        return [Submission(name, saved.study, code, code, saved.answers, saved.comments, saved.seconds)]
    if file.suffix.lower() not in sheets.SUFFIXES:
        raise ApimineError(f"its name does not end in .json, {', '.join(sheets.SUFFIXES)}")
    rows = sheets.read(file, _SHEET, *_QUALTRICS)
    if rows and "answer" in rows[0].cells:
        return _from_sheet(rows, name, problems)
    if found := list(_from_qualtrics(rows, name, key, problems)):
        return found
    raise ApimineError("it holds no response")


def _code(typed: str) -> str:
    """P07 from p7."""
    number = re.fullmatch(r"(?i)p? ?0*(\d{1,6})", typed)
    return f"P{number[1]:0>2}" if number else typed


def _from_sheet(rows: Sequence[sheets.Row], name: str, problems: list[Problem]) -> list[Submission]:
    """Several participants' sheets may stand one below the other."""
    copies: dict[tuple[str, str], list[Submission]] = {}
    seen: Counter[tuple[str, str, str]] = Counter()
    for number, cells in rows:
        question, study, code = plain(cells["question"]), cells["study"].capitalize(), _code(cells["participant"])
        answer, comment = cells["answer"], cells.get("comment", "")
        if not (question and study and code):
            if answer or comment:
                text = f"{quoted(answer or comment)} is not counted: its row names no question, study and participant"
                problems.append(Problem("invalid", f"{name}, row {number}", text))
            continue
        own = copies.setdefault((study, code), [])
        # A question that comes again belongs to another submission.
        if seen[study, code, question] == len(own):
            own.append(Submission(f"{name}, row {number}" if own else name, study, code, code))
        submission = own[seen[study, code, question]]
        seen[study, code, question] += 1
        submission.answers[question] = answer
        submission.comments[question] = comment
    if not copies:
        raise ApimineError("it holds no question")
    return [submission for own in copies.values() for submission in own]


def _from_qualtrics(rows: Sequence[sheets.Row], name: str, key: Key, problems: list[Problem]) -> Iterator[Submission]:
    """The export tags hold the study, the form and the question. The two rows below them are further headers."""
    ids = {sheets.heading(question.id): question.id for question in key.wording.background}
    for number, cells in rows:
        response = cells.get("responseid") or cells.get("response id") or f"row {number}"
        if plain(response) in ("response id", "responseid") or "ImportId" in response:
            continue
        where = f"{name}, {response}"
        if _NOT_REAL.fullmatch(cells.get("status", "")):
            problems.append(Problem("note", where, "not counted: Qualtrics marks it as a preview, a test or spam"))
            continue
        forms: dict[tuple[str, str], dict[str, str]] = {}
        for column, value in cells.items():
            if tag := _TAG.fullmatch(column):
                answers = forms.setdefault((tag[1].capitalize(), tag[2].upper()), {})
                answers[ids.get(tag[3], tag[3].replace(" ", "_"))] = "" if value == _UNANSWERED else value
        if not forms:
            raise ApimineError("none of its columns is a question of an exported study")
        # One survey may hold several forms, of which each person saw one.
        for (study, form), answers in [each for each in forms.items() if any(each[1].values())] or [*forms.items()][:1]:
            code = _code(answers.pop("participant", ""))
            if code not in key.participants:
                if study == key.study and any(answers.values()):
                    text = f"counted as {response}: without a known participant code, a duplicate would go unnoticed"
                    problems.append(Problem("note", where, text))
                code = response
            remarks = [question for question in answers if re.fullmatch(rf"q\d+{COMMENT}", question)]
            comments = {question.removesuffix(COMMENT): answers.pop(question) for question in remarks}
            yield Submission(where, study, form, code, answers, comments, is_coded=True)
