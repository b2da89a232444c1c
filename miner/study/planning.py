"""Plans a study: chooses the APIs, makes the items, and gives each participant an order. The result is the key."""

import hashlib
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec

import apimine
from apimine.corpora.base import Corpus, CorpusError
from apimine.errors import ApimineError, NoUsesError
from apimine.evaluation.clusters import scopes_by_api
from apimine.evaluation.methods import METHODS
from apimine.index.calls import Tally, count_apis
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.languages import LANGUAGES
from apimine.patterns.request import Request
from apimine.plural import counted
from apimine.study import design
from apimine.study.blinding import names_in
from apimine.study.items import ItemMaker
from apimine.study.key import TASKS, CorpusState, Item, Key, Settings
from apimine.study.rivals import Rival
from apimine.study.wording import Wording


def plan(
    settings: Settings,
    participants: int,
    wording: Wording,
    scope: Scope,
    start_executor: Callable[[], Executor],
    notes: list[str],
    device: str,
) -> Key:
    settings, rivals = _checked(settings, notes)
    scope_of = scopes_by_api(scope)

    def maker(api: str) -> ItemMaker:
        request = Request(api, include_unresolved=settings.include_unresolved, device=device)
        return ItemMaker(request, settings, rivals, scope_of(api), start_executor)

    chosen: dict[str, tuple[ItemMaker, list[Item]]] = {}
    for each in map(maker, settings.apis):
        chosen.setdefault(each.ours.api, (each, each.items()))
    wanted = len(chosen) + settings.sample
    pool = _pool(settings, rivals.values(), scope, start_executor) if settings.sample else []
    for each in map(maker, design.shuffled(pool, settings.seed, "sample")):
        if len(chosen) == wanted:
            break
        try:
            if each.ours.uses < settings.min_uses:
                raise NoUsesError(f"it has {counted(each.ours.uses, 'use')}, fewer than --min-uses")
            chosen.setdefault(each.ours.api, (each, each.items()))
        except ApimineError as error:
            notes.append(f"passed over {each.request.api}: {error}")
    if len(chosen) < wanted:
        drawn = settings.sample - wanted + len(chosen)
        raise NoUsesError(
            f"Could draw {counted(drawn, 'API')}, not {settings.sample}",
            [f"An API needs {counted(settings.min_uses, 'use')} (--min-uses), and enough to show for every task."],
        )
    made = [item for _, found in chosen.values() for item in found]
    made.sort(key=lambda item: TASKS.index(item.task))
    items = {f"item{number}": item for number, item in enumerate(made, 1)}
    corpora = {corpus.location: corpus for each, _ in chosen.values() for corpus in each.scope.corpora}
    notes += _design_warnings(items.values(), participants, wording, rivals)
    # The number of participants is no part of the id, so that a study can be extended.
    identity = hashlib.sha256(msgspec.json.encode([settings.seed, wording, items])).hexdigest()
    return Key(
        format="study-key",
        schema_version=1,
        study=f"S{identity[:8]}",
        apimine=apimine.__version__,
        settings=settings,
        scope={
            "language": scope.language,
            "include": scope.include,
            "exclude": scope.exclude,
            "tests": scope.tests,
            "classpath": [Path(entry).name for entry in scope.classpath],
        },
        corpora=[_state(corpus, sorted({item.language for item in made})) for corpus in corpora.values()],
        wording=wording,
        items=items,
        participants={f"P{at + 1:02}": design.turns(items, at, settings.seed) for at in range(participants)},
    )


def _checked(settings: Settings, notes: list[str]) -> tuple[Settings, dict[str, Rival]]:
    """Validates the settings, orders their tasks, and opens each `--against` folder as a `Rival`."""
    if not settings.apis and not settings.sample:
        raise ApimineError("name some APIs, or draw them with --sample N")
    if settings.prefix and not settings.sample:
        notes.append("--prefix has no effect without --sample")
    rivals: dict[str, Rival] = {}
    names: list[str] = []
    for given in settings.against:
        if given in METHODS and os.path.isdir(given):
            notes.append(f"--against {given} is apimine's baseline; for the folder of that name, write ./{given}")
        if given not in METHODS:
            if not os.path.isdir(given):
                raise ApimineError(f"--against {given} is neither a folder nor one of {', '.join(METHODS)}")
            rival = Rival(Path(given))
            given = f"{rival.name} (folder)" if rival.name in METHODS else rival.name
            rivals[given] = rival
        if given in (settings.method, *names):
            raise ApimineError(f"{given} stands twice among the methods and tools to compare")
        names.append(given)
    tasks = settings.tasks or ("comparison" if names else "usefulness",)
    if "comparison" in tasks and not names:
        raise ApimineError("a comparison needs --against with a method or a folder of another tool's examples")
    in_order = tuple(task for task in TASKS if task in tasks)
    return msgspec.structs.replace(settings, against=tuple(names), tasks=in_order), rivals


def _pool(
    settings: Settings, rivals: Collection[Rival], scope: Scope, start_executor: Callable[[], Executor]
) -> list[str]:
    """The APIs to sample from: those of the other tools, else those with a snippet file, else all."""
    named = [api for rival in rivals for api in rival.files]
    named = named or [file.stem for folder in scope.corpus for file in Path(folder).glob("*.*.jsonl")]
    if named:
        return sorted({api for api in named if f".{settings.prefix}" in f".{api}"})
    with closing(start_executor()) as executor:
        counts = count_apis(scope, executor, settings.prefix, Tally())
    return sorted({count.api for count in counts if count.uses >= settings.min_uses})


def _design_warnings(
    items: Collection[Item], participants: int, wording: Wording, rivals: Mapping[str, Rival]
) -> list[str]:
    notes = []
    if participants % 2:
        notes.append("with an odd number of participants, orders and sides are balanced for all but the last")
    names = sorted({"apimine", "codekernel", *(rival.name for rival in rivals.values())})
    texts = {"the questions": " ".join(_texts(msgspec.to_builtins(wording)))}
    for item in items:
        texts |= {shown.source: shown.code for panel in item.panels for shown in panel}
        if item.task == "comparison" and len({tuple(shown.code for shown in side) for side in item.panels}) == 1:
            notes.append(f"{' and '.join(item.conditions)} show the same examples of {item.api}")
    for place, text in texts.items():
        notes += [f"participants can read the tool name {name!r} in {place}" for name in names_in(text, names)]
    return notes


def _texts(value: object) -> list[str]:
    parts = list(value.values()) if isinstance(value, dict) else value
    return [text for part in parts for text in _texts(part)] if isinstance(parts, list | tuple) else [str(value)]


def _state(corpus: Corpus, languages: Sequence[str]) -> CorpusState:
    listings = [corpus.listing(language, LANGUAGES[language].suffixes) for language in languages]
    paths = [entry.path for listing in listings for entry in listing.entries]
    digest = hashlib.sha256()
    for path in paths:
        with suppress(CorpusError):  # mining has reported it
            digest.update(os.fsencode(path) + hashlib.sha256(corpus.read(path)).digest())
    a_file_of = {} if corpus.holds_snippets else {corpus.project(path): path for path in paths}
    revisions = {project: found for project, path in a_file_of.items() if (found := corpus.provenance(path).revision)}
    return CorpusState(corpus.name, len(paths), digest.hexdigest(), revisions)
