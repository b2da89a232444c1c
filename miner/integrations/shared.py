"""What the Sphinx extension and the MkDocs plugin have in common."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec.structs import replace

from apimine.corpora import defaults, store
from apimine.errors import ApimineError
from apimine.index.display import display_name
from apimine.index.scope import Scope
from apimine.library import default_executor
from apimine.patterns.answer import Answer
from apimine.plural import counted
from apimine.site.census import Census
from apimine.site.mining import Miner
from apimine.site.model import Entry
from apimine.site.settings import Settings, read_settings

SHOWN_PATTERNS = 3


class Options(msgspec.Struct, frozen=True):
    """The settings that both plugins have."""

    corpus: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    patterns: Annotated[int, msgspec.Meta(ge=1)] = SHOWN_PATTERNS
    jobs: Annotated[int, msgspec.Meta(ge=1)] | None = None

    @classmethod
    def checked(cls, values: dict[str, Any], prefix: str = "") -> "Options":
        """One path or pattern may stand for a list. `prefix` is what the tool puts before each setting's name."""
        for name in ("corpus", "exclude"):
            items = values[name] if isinstance(values[name], list | tuple) else [values[name]]
            values[name] = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in items]
        try:
            return msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            raise ApimineError(str(error).replace("`$.", f"`{prefix}")) from None


class Slot(NamedTuple):
    """A place in a page for the examples of an API."""

    api: str
    is_automatic: bool  # under the API's own entry; otherwise the author asked for it, with a directive or a mark
    patterns: int = 0  # 0 leaves it to the settings


class Block(NamedTuple):
    """What a slot shows."""

    entry: Entry
    patterns: int
    name: str  # of the API, for the heading; empty under the API's own entry


@dataclass
class Examples:
    patterns: int = SHOWN_PATTERNS
    min_uses: int = 1  # for an automatic slot
    entries: dict[str, Entry] = field(default_factory=dict)  # by the name that was asked for
    names: dict[str, str] = field(default_factory=dict)  # for the same keys, what a reader calls the API
    reasons: dict[str, str] = field(default_factory=dict)  # why each other name has no entry
    guessed: set[str] = field(default_factory=set)  # names that may document another API than the one that was mined
    notes: list[str] = field(default_factory=list)  # warnings
    summary: str = ""

    def block(self, slot: Slot) -> Block | None:
        entry = self.entries.get(slot.api)
        if not entry or (slot.is_automatic and (entry.uses < self.min_uses or slot.api in self.guessed)):
            return None
        return Block(entry, slot.patterns or self.patterns, "" if slot.is_automatic else self.names[slot.api])

    def blocks(self, slots: Sequence[Slot]) -> Iterator[Block | None]:
        """For the slots of one page. An automatic one stays empty if the page shows that API elsewhere."""
        blocks = list(map(self.block, slots))
        shown = {block.entry.answer.api for block in blocks if block and block.name}
        for slot, block in zip(slots, blocks, strict=True):
            yield None if block and slot.is_automatic and block.entry.answer.api in shown else block
            shown |= {block.entry.answer.api} if block else set()


def examples(slots: Collection[Slot], options: Options, folder: Path) -> Examples:
    """Mines all of a build's APIs together. Paths and apimine.toml are looked for from `folder`."""
    if not slots:
        return Examples()
    settings = read_settings(folder)
    found = Examples(options.patterns, settings.min_uses)
    with closing(Scope([_located(item, folder) for item in options.corpus], exclude=options.exclude)) as scope:
        _mine({slot.api for slot in slots}, scope, settings, options.jobs, found)
        packages = {slot.api.partition(".")[0] for slot in slots if slot.is_automatic}
        for name, entry in found.entries.items():
            found.names[name] = display_name(entry.answer.api, entry.answer.language, scope)
            found.guessed |= {name} if _is_guess(name, entry.answer, packages) else set()
    if automatic := [slot for slot in slots if slot.is_automatic]:
        filled = sum(found.block(slot) is not None for slot in automatic)
        found.summary = f"{filled:,} of {len(automatic):,} documented functions and classes have examples."
        if filled < len(automatic):
            searched = ", ".join(corpus.name for corpus in scope.corpora) or "the corpora"
            found.summary += (
                f" The others have fewer than {counted(found.min_uses, 'use')} in {searched}, or are hidden."
            )
    return found


def _located(corpus: str, folder: Path) -> str:
    """A path from the folder, unless nothing is there and a stored corpus has that name."""
    path = folder / os.path.expanduser(corpus)
    is_stored = not path.exists() and corpus in [each.name for each in defaults.configured(Path.cwd(), store.load())]
    return corpus if is_stored else str(path)


def _is_guess(name: str, answer: Answer, packages: Collection[str]) -> bool:
    """An entry for a bare `Client.get` must not get the examples of some other library's `Client.get`."""
    is_partial = f".{name}." in f"{answer.api}."
    # All automatic entries are Python's.
    return answer.language != "python" or (is_partial and answer.api.partition(".")[0] not in packages)


def _mine(names: Collection[str], scope: Scope, settings: Settings, jobs: int | None, found: Examples) -> None:
    """Gives each name an entry or a reason in `found`."""
    with closing(default_executor(jobs, None)) as executor:
        census = Census.take(scope, executor, names)
        hidden = census.hidden(settings.hide)
        withheld: list[str] = []
        meanings: dict[str, dict[str, str]] = {}
        for name in sorted(names):
            try:
                apis = census.named(name)
            except ApimineError as error:
                found.reasons[name] = str(error)
                continue
            if len(apis) > 1:
                found.reasons[name] = f"{name} fits several APIs: {', '.join(sorted(apis))}"
            elif any(map(hidden, apis)):
                found.reasons[name] = f"apimine.toml hides {name}"
                withheld += apis
            else:
                meanings[name] = apis
        miner = Miner(census, replace(settings, min_uses=1), "cpu", executor)
        mined = miner.mine({api: language for apis in meanings.values() for api, language in apis.items()})
    for name, apis in meanings.items():
        if own := next(filter(None, map(mined.get, apis)), None):
            found.entries[name] = own.entry
        elif not miner.withheld.isdisjoint(apis):
            found.reasons[name] = f"apimine.toml hides every example of {name}"
        else:
            close = [] if apis else _respelt(name, census.languages)
            found.reasons[name] = scope.nothing(f"use of {name}") + "".join(f"; did you mean {api}?" for api in close)
    found.notes.extend([*miner.notes, *miner.idle_settings([*mined, *withheld])])


def _respelt(name: str, apis: Iterable[str]) -> list[str]:
    """The closest API, as far qualified as the name is."""
    parts = name.count(".") + 1
    return get_close_matches(name, {".".join(api.removesuffix(".new").split(".")[-parts:]) for api in apis}, 1, 0.85)
