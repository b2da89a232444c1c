"""The texts that participants read, and how a researcher changes them."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from apimine.corpora.text import decode
from apimine.errors import ApimineError
from apimine.evaluation.labels import plain
from apimine.evaluation.sheets import heading, read_bytes

VERSION = 1  # of questions.toml

_OPTIONS = {"usefulness": 5, "representativeness": 5, "comparison": 3, "labelling": 0}


class Question(Struct, forbid_unknown_fields=True):
    id: str
    text: str
    options: list[str] = []
    number: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,29}", self.id) or re.match(r"q\d|consent$|participant$", self.id):
            raise ValueError(f"the id {self.id!r} must be a short lower-case name, and not q1, consent or participant")
        if self.number and self.options:
            raise ValueError(f"{self.id} cannot both have options and ask for a number")
        _check_options(self.options)


class Prompt(Struct, forbid_unknown_fields=True):
    instructions: str
    question: str
    options: list[str]


class Wording(Struct, forbid_unknown_fields=True):
    title: str
    consent: str
    consent_question: str
    consent_options: tuple[str, str]
    closing: str
    background: list[Question]
    usefulness: Prompt
    representativeness: Prompt
    comparison: Prompt
    labelling: Prompt

    def __post_init__(self) -> None:
        for task, count in _OPTIONS.items():
            if len(self.prompt(task).options) != count:
                raise ValueError(f"{task} needs {count} options")
            _check_options(self.prompt(task).options)
        _check_options(list(self.consent_options))
        _check_distinct([question.id for question in self.background])

    def prompt(self, task: str) -> Prompt:
        found: Prompt = getattr(self, task)
        return found


def _check_options(options: list[str]) -> None:
    _check_distinct(options)
    for place, option in enumerate(options, 1):
        if option.strip() != str(place) and option.strip() in map(str, range(1, len(options) + 1)):
            raise ValueError(f"the option {option!r} could be taken for the number of another; add a word to it")


def _check_distinct(names: list[str]) -> None:
    if len({plain(name) for name in names} - {""}) < len(names):
        raise ValueError(f"one of {names} is empty or stands twice")


def default_text() -> str:
    return files("apimine.report_templates").joinpath("study_questions.toml").read_text(encoding="utf-8")


def load_wording(path: Path | None) -> Wording:
    merged = _parsed(default_text())
    try:
        for name, value in (_parsed(decode(read_bytes(path))) if path else {}).items():
            merged[name] = merged[name] | value if name in _OPTIONS and isinstance(value, dict) else value
        wording = msgspec.convert(merged, Wording)
        _check_distinct([heading(question.id) for question in wording.background])  # as columns are told apart
        return wording
    except (ValueError, RecursionError, ApimineError) as error:
        raise ApimineError(f"cannot use the questions in {path}: {error}") from None


def _parsed(text: str) -> dict[str, Any]:
    """The texts alone. A file that names no version has the first."""
    table = tomllib.loads(text)
    version = table.pop("version", 1)
    if type(version) is not int or version < 1:
        raise ValueError(f"expected version = {VERSION}")
    if version > VERSION:
        raise ValueError(f"version {version} needs a newer apimine")
    return table
