"""What the Sphinx extension and the MkDocs plugin have in common."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from apimine.errors import ApimineError
from apimine.index.scope import Scope
from apimine.library import default_executor
from apimine.site.census import Census
from apimine.site.mining import Miner
from apimine.site.model import Entry
from apimine.site.settings import read_settings

SHOWN_PATTERNS = 3


class Examples(NamedTuple):
    entries: dict[str, Entry]  # by the name that was asked for
    reasons: dict[str, str]  # why each other name has none
    notes: list[str]


def examples(names: Collection[str], corpus: Sequence[str], folder: Path, jobs: int | None) -> Examples:
    """Mines all of a build's APIs together. Paths and apimine.toml are looked for from `folder`."""
    found = Examples({}, {}, [])
    if not names:
        return found
    settings = read_settings(folder)
    # Anything that is no path there may be the name of a stored corpus.
    scope = Scope([str(folder / item) if (folder / item).exists() else item for item in corpus])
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
    return found


def _respelt(name: str, apis: Iterable[str]) -> list[str]:
    """The closest API, as far qualified as the name is."""
    parts = name.count(".") + 1
    return get_close_matches(name, {".".join(api.removesuffix(".new").split(".")[-parts:]) for api in apis}, 1, 0.85)
