"""Reads build files, and remembers what was read, so that a result can be kept until one of them changes."""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apimine.corpora.base import CorpusError, Problem
from apimine.corpora.files import as_unicode, read_file, read_optional, reason, stamp_if_any
from apimine.corpora.limits import MB
from apimine.corpora.settings import parse_toml

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_MAX_NESTING = 10  # of variables in the values of variables
_MAX_VALUE = 500  # characters; a few nested variables could else stand for gigabytes


class Reader:
    def __init__(self) -> None:
        self.stamps: dict[str, str] = {}  # also of what was missing, since it may appear
        self.problems: list[Problem] = []

    def exists(self, path: Path) -> bool:
        if (key := str(path)) not in self.stamps:
            self.stamps[key] = stamp_if_any(key)
        return bool(self.stamps[key])

    def children(self, folder: Path) -> list[Path]:
        try:
            return [folder / name for name in sorted(os.listdir(folder))] if self.exists(folder) else []
        except OSError:
            return []

    def text(self, file: Path) -> str:
        return read_optional(file, MB) if self.exists(file) else ""

    def toml(self, file: Path) -> dict[str, Any]:
        try:
            return parse_toml(read_file(file, MB)) if self.exists(file) else {}
        except (CorpusError, ValueError, RecursionError) as error:
            self.report(file, reason(error))
            return {}

    def xml(self, file: Path) -> "Element | None":
        """The root element, with namespaces dropped from all tags."""
        from html.entities import html5
        from xml.etree import ElementTree

        try:
            if not self.exists(file) or not (raw := read_file(file).strip()):
                return None
            # Unlike XML, Maven knows HTML's entities, and published POMs use them in people's names.
            raw = re.sub(rb"&(?!amp;|lt;|gt;)(\w+;)", lambda name: b"" if name[1].decode() in html5 else name[0], raw)
            root = ElementTree.fromstring(raw)
        except (CorpusError, ElementTree.ParseError, ValueError, LookupError) as error:
            self.report(file, reason(error))
            return None
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def report(self, file: Path, why: str) -> None:
        name = as_unicode(f"{file.parent.name}/{file.name}")
        self.problems.append(Problem(name, why.removeprefix(f"{as_unicode(file)}: ")))


def expand(text: str, variable: re.Pattern[str], value_of: Callable[[str], str | None]) -> str:
    """Replaces each match of `variable` by the value of the name in its last group. An unknown name stays."""

    def value(match: re.Match[str]) -> str:
        found = value_of(match[match.lastindex or 0])
        return match[0] if found is None else found[:_MAX_VALUE]

    for _ in range(_MAX_NESTING):
        if "$" not in text:
            break
        text = variable.sub(value, text)[:_MAX_VALUE]
    return text


def outermost(packages: Collection[str]) -> list[str]:
    """Those of the dotted names that are not inside another."""
    found: list[str] = []
    for package in sorted(packages, key=lambda name: name.split(".")):
        if not (found and package.startswith(f"{found[-1]}.")):
            found.append(package)
    return found
