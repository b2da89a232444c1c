"""Tells which star import supplies a name, when the imported package or class has neither a jar nor source.

`library_names.zip` lists the names in widely used libraries, and `make_table.py` writes it. It has one entry a package.
Each line there is a public class, its static members and nested classes, and the static members that it inherits,
separated by tabs.
"""

import io
import zipfile
from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

NAMES = Path(__file__).with_name("library_names.zip")


class _Members(NamedTuple):
    own: list[str]
    inherited: list[str]


def listed_supplier(name: str, holders: Sequence[str]) -> str | None:
    """The one package or class among `holders` that the table lists the name in."""
    listing = {holder: members for holder in holders if (members := _members(holder))}
    found = [holder for holder, members in listing.items() if name in members.own]
    found = found or [holder for holder, members in listing.items() if name in members.inherited]
    return found[0] if len(found) == 1 else None


def inferred_supplier(name: str, holders: Sequence[str], nearby_imports: Callable[[], Collection[str]]) -> str | None:
    """The only holder that the table does not rule out, or else the only one that nearby files import the name from."""
    possible = [holder for holder in dict.fromkeys(holders) if _members(holder) is None]
    if len(possible) == 1:
        return possible[0]
    imported = nearby_imports() if holders else ()
    named = [holder for holder in dict.fromkeys(holders) if f"{holder}.{name}" in imported]
    return named[0] if len(named) == 1 else None


@lru_cache(maxsize=1 << 12)
def _members(holder: str) -> _Members | None:
    """The classes of a package or the members of a class; None if the table does not have it."""
    if classes := _package(holder):
        return _Members(list(classes), [])
    package, _, name = holder.rpartition(".")
    return _package(package).get(name)


@cache
def _archive() -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(NAMES.read_bytes()))  # in memory, as forked workers share file positions


@lru_cache(maxsize=256)
def _package(name: str) -> dict[str, _Members]:
    if name.startswith("java."):  # the usual star imports, which should not cost the reading of the table
        return {}
    # Jakarta EE 9 renamed the `javax` packages, and the table may have either name.
    renamed = name.replace("jakarta.", "javax.", 1) if name.startswith("jakarta.") else name
    entry = next((each for each in (name, renamed) if each in _archive().NameToInfo), None)
    rows = [line.split("\t") for line in _archive().read(entry).decode().splitlines()] if entry else []
    return {cls: _Members(own.split(), inherited.split()) for cls, own, inherited in rows}
