"""JSON Lines of snippets: methods or bare statements, each with `id`, `language` and `code`."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from apimine.corpora.base import CorpusError, Entry, FileListing, Problem, Provenance, Survey
from apimine.corpora.files import read_file
from apimine.corpora.limits import MAX_FILE, MAX_SNIPPET_FILE, too_large
from apimine.corpora.ondisk import OneFile
from apimine.corpora.text import decode

_ROOT = r"^(?:[A-Za-z]:[\\/]|/|\\\\)+(?:(?:home|Users)[\\/][^\\/]+[\\/])?"


class Snippet(NamedTuple):
    language: str  # empty when the line does not say
    code: bytes
    project: str
    description: str


class Snippets(OneFile):
    holds_snippets = True

    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        from hashlib import blake2b

        self._refresh()
        snippets, problems = self._parsed
        # A snippet that does not name its language has the one that all the others name, if there is such a one.
        named = {snippet.language for snippet in snippets.values()} - {""}
        spellings = _spellings(language, suffixes)
        if named <= spellings:
            spellings.add("")
        elif len(named) > 1:
            unsure = (name for name, snippet in snippets.items() if not snippet.language)
            problems = problems + [Problem(name, 'no "language", in a file of several') for name in unsure]
        entries = [
            Entry(name, blake2b(snippet.code, digest_size=12).hexdigest(), len(snippet.code))
            for name, snippet in snippets.items()
            if snippet.language in spellings
        ]
        return FileListing(sorted(entries), list(problems))

    def survey(self, languages: Mapping[str, tuple[str, ...]]) -> Survey:
        """Unless one language alone is wanted, a snippet in none of them is reported: its label may be mistyped."""
        plain = super().survey(languages)
        known = {""}.union(*(_spellings(*language) for language in languages.items()))

        def listing(language: str) -> FileListing:
            entries, problems = plain.listing(language)
            others = Counter(each.language for each in self._parsed[0].values() if each.language not in known)
            reported = others.items() if len(languages) > 1 else ()
            notes = [
                Problem(f"{count:,} of the snippets in {self.name}", f"the language is {name!r}")
                for name, count in reported
            ]
            return FileListing(entries, [*problems, *notes])

        return Survey(plain.fingerprint, listing)

    def read(self, path: str) -> bytes:
        return self._snippet(path).code

    def descriptions(self) -> Mapping[str, str]:
        return self._descriptions

    def project(self, path: str) -> str:
        return self._snippet(path).project or path

    def provenance(self, path: str) -> Provenance:
        from apimine.corpora import licence

        return Provenance(self.project(path), licence=licence.of_source(self.read(path), None))

    @cached_property
    def _descriptions(self) -> dict[str, str]:
        return {name: snippet.description for name, snippet in self._parsed[0].items() if snippet.description}

    def _snippet(self, path: str) -> Snippet:
        if snippet := self._parsed[0].get(path):
            return snippet
        raise CorpusError(f"{self.name}: no snippet has the id {path}")

    @cached_property
    def _parsed(self) -> tuple[dict[str, Snippet], list[Problem]]:
        snippets: dict[str, Snippet] = {}
        repeats, problems = [], []
        # Not splitlines: JSON strings may hold other line separators as they are.
        for number, line in enumerate(decode(read_file(self.path, MAX_SNIPPET_FILE)).split("\n"), 1):
            if not line or line.isspace():
                continue
            try:
                name, snippet = _parse(line)
            except ValueError as error:
                problems.append(Problem(f"line {number}", str(error)))
                continue
            if name and name not in snippets:
                snippets[name] = snippet
            else:
                repeats.append((number, name, snippet))
        for number, name, snippet in repeats:  # named last, so that a made-up id never displaces a real one
            unique = f"{name} (line {number})" if name else f"line {number}"
            while unique in snippets:
                unique += "'"
            snippets[unique] = snippet
            if name:
                problems.append(Problem(f"line {number}", f"repeats the id {name}; kept as {unique}"))
        if problems and not snippets:
            where, why = problems[0]
            raise CorpusError(f"{self.name} is not JSON Lines with one snippet a line: {where}: {why}")
        return snippets, problems


def _spellings(language: str, suffixes: tuple[str, ...]) -> set[str]:
    return {language.lower(), *(suffix.lower().removeprefix(".") for suffix in suffixes)}


def _parse(line: str) -> tuple[str, Snippet]:
    try:
        record = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}") from error
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(record, dict) or not isinstance(record.get("code"), str):
        raise ValueError('expected one object a line, with a string "code"')
    code = record["code"].encode(errors="replace")
    if len(code) > MAX_FILE:
        raise ValueError(too_large())
    language = _label(record.get("language")).lower().strip().rstrip("0123456789. ")  # as in "Python 3"
    project, description = _label(record.get("project")), _label(record.get("description"))
    return without_root(_label(record.get("id"))), Snippet(language, code, without_root(project), description)


def without_root(name: str) -> str:
    """A name that is an absolute path loses its root or home folder, which no result may show."""
    return re.sub(_ROOT, "", name)


def _label(value: object) -> str:
    return "" if value is None else str(value).encode(errors="backslashreplace").decode()
