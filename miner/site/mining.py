"""Mines many APIs in one pass over the files, and only those whose code has changed since the last time."""

import logging
import marshal
import pickle
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from apimine.corpora.files import are_unchanged, digest
from apimine.errors import SourcesChangedError
from apimine.index.executor import Executor, batched
from apimine.index.locating import Located, locate
from apimine.index.query import UNRESOLVED, Matcher, Query
from apimine.index.recursion import deep_recursion
from apimine.index.scope import problem_notes
from apimine.index.store import Store, pack
from apimine.index.uses import Findings, Pickles, UseReader, describe_uses
from apimine.index.view import View
from apimine.kernels import DeviceError
from apimine.languages.base import File
from apimine.patterns.description import Described
from apimine.patterns.finding import Found
from apimine.patterns.request import Request
from apimine.redaction import shown_documentation
from apimine.site.census import Census
from apimine.site.entry import Clustered, EntryBuilder, with_provenance
from apimine.site.model import Entry, Heading, Overload
from apimine.site.naming import DESCRIBER
from apimine.site.rules import Rules
from apimine.site.settings import CLASS_ITSELF, Rule, Settings

_BATCH_APIS = 8


class Mined(NamedTuple):
    heading: Heading
    pickled: bytes  # only the process that writes its pages needs to open it

    @property
    def entry(self) -> Entry:
        entry: Entry = pickle.loads(self.pickled)
        return entry


@dataclass(frozen=True)
class _Job:
    matcher: Matcher
    builder: EntryBuilder
    unresolved: int  # calls of its name
    # How far the work has come: the uses, their clusters, or last time's pickled entry.
    state: Pickles | Clustered | bytes | None


class _Outcome(NamedTuple):
    mined: Mined | None = None
    fresh: bytes = b""  # for the cache
    notes: Sequence[str] = ()
    has_failed: bool = False
    is_empty: bool = False  # it has enough uses, but no example


class Miner:
    def __init__(self, census: Census, settings: Settings, device: str, executor: Executor) -> None:
        self.census, self.settings, self.device, self.executor = census, settings, device, executor
        self.notes = census.notes
        self.has_failures = False
        self.withheld: set[str] = set()  # the APIs that have no page, since rules hide all their patterns
        self.failed: set[str] = set()  # the APIs that have enough uses but no example, for any other reason
        self.overloads: Mapping[str, tuple[Overload, ...]] = {}  # by API, those that need examples of their own
        self.rules: dict[str, list[Rule]] = {}
        for rule in settings.example:
            apis = set(census.named(rule.api.removesuffix(CLASS_ITSELF)))
            if rule.api.endswith(CLASS_ITSELF):
                apis = {api.removesuffix(".new") for api in apis}
            if len(apis) == 1:
                self.rules.setdefault(min(apis), []).append(rule)
            else:
                self.notes.append(f"apimine.toml: {rule.api} fits {', '.join(sorted(apis)) or 'no API'}")

    def idle_settings(self, mined: Collection[str]) -> Iterator[str]:
        """Notes on settings that fit nothing, since a slip in `hide` publishes what was meant to be left out."""
        census = self.census
        for prefix in filter(census.covers, self.settings.hide):
            if not any(map(census.hidden([prefix]), [*census.languages, *mined])):
                yield f"apimine.toml: hide names {prefix}, which fits no API that is used"
        for api in filter(census.covers, sorted(self.rules.keys() - set(mined))):
            if api not in census.languages:
                yield f"apimine.toml: a rule names {api}, which is not used"

    def mine(self, apis: Mapping[str, str]) -> dict[str, Mined]:
        """Of these APIs, each given with its language, those that have enough uses."""
        found: dict[str, Mined] = {}
        for view in self.census.scope.views():
            # The members of a class go together, since they share its documentation and many of their callers.
            if own := sorted(api for api, language in apis.items() if language == view.language):
                found |= {mined.heading.api: mined for mined in self._mine(view, own)}
        return found

    def _mine(self, view: View, apis: list[str]) -> Iterator[Mined]:
        located = self._locate(view, apis)
        builders = self._builders(view, located)
        jobs = [_Job(each.matcher, builders[api], each.namesakes[UNRESOLVED], None) for api, each in located.items()]
        store, shelf = Store(*(corpus.location for corpus in view.corpora)), f"{view.language} site"
        # An API has one place on the shelf, so edits to the corpus do not make the cache grow.
        consulted = store.get(shelf)
        if consulted and are_unchanged(earlier := marshal.loads(consulted)):
            view.environment.consulted.update(earlier)
        else:
            store.put(shelf, [], replace=True)
        stamps, stored = self._stamps(view, located, builders), store.get_many(shelf, apis)
        stored = {api: value for api, value in stored.items() if value.startswith(stamps[api]) and self.device != "gpu"}
        states = {api: value.removeprefix(stamps[api]) for api, value in stored.items()}
        waiting = {api: located[api] for api in apis if api not in stored}
        pickles = dict(zip(waiting, describe_uses(view, list(waiting.values()), DESCRIBER, self.executor), strict=True))
        problems = dict.fromkeys(problem for each in located.values() for problem in each.problems)
        self.notes += [note for note in problem_notes(list(problems)) if note not in self.notes]
        jobs = [replace(job, state=states.get(api) or pickles.pop(api)) for api, job in zip(apis, jobs, strict=True)]
        if self.device == "gpu":  # here and not in the workers, so that the device is started once
            jobs = [self._clustered_here(view, job) for job in jobs]
        names = iter(apis)
        batches = batched(jobs, lambda _: 1, _BATCH_APIS, _BATCH_APIS)
        for outcomes in self.executor.map("Writing examples", partial(_finish, view), batches):
            named = list(zip(outcomes, names, strict=False))
            if fresh := [(api, pack(stamps[api] + outcome.fresh)) for outcome, api in named if outcome.fresh]:
                store.put(shelf, [("", pack(marshal.dumps(view.environment.consulted))), *fresh])
            for outcome, api in named:
                if outcome.is_empty and builders[api].rules.can_hide:
                    self.withheld.add(api)
                elif outcome.is_empty or outcome.has_failed:
                    self.failed.add(api)
                self.notes += outcome.notes
                self.has_failures |= outcome.has_failed
                yield from filter(None, [outcome.mined])

    def _locate(self, view: View, apis: Sequence[str]) -> dict[str, Located]:
        with deep_recursion():
            matchers = [Matcher.of(Query(api), view.workspace.lookup) for api in apis]
        return dict(zip(apis, locate(view, matchers, self.census.scope.wants, self.executor), strict=True))

    def _builders(self, view: View, located: Mapping[str, Located]) -> dict[str, EntryBuilder]:
        hiding = sorted(api for api, rules in self.rules.items() if any(rule.hide for rule in rules))
        hidden_calls: dict[tuple[File, int], list[Rule]] = {}
        for api, found in self._locate(view, hiding).items():
            for rule, (file, at) in product(self.rules[api], _places(found)):
                if rule.hide and rule.names_file(file.path):
                    hidden_calls.setdefault((file, at), []).append(rule)

        def builder(api: str, found: Located) -> EntryBuilder:
            own = tuple(self.rules.get(api, ()))
            places = sorted(hidden_calls.keys() & _places(found)) if hidden_calls else ()
            shared = tuple((rule, *place) for place in places for rule in hidden_calls[place] if rule not in own)
            # A sample is too small for "auto" ever to choose the GPU, but a worker must never try.
            request, overloads = Request(api, device="cpu"), self.overloads.get(api, ())
            return EntryBuilder(request, self.settings.min_uses, self.settings.sample, Rules(own, shared), overloads)

        return {api: builder(api, found) for api, found in located.items()}

    def _stamps(
        self, view: View, located: Mapping[str, Located], builders: Mapping[str, EntryBuilder]
    ) -> dict[str, bytes]:
        """For each API, a digest of all that its entry depends on."""
        names = [corpus.name for corpus in view.corpora]

        @cache
        def of_file(file: File) -> str:
            return digest(file, view.partition(file).version(file))

        def of_api(api: str, found: Located) -> bytes:
            files = "".join(sorted(map(of_file, found.places)))
            return digest(names, builders[api], files, found.namesakes[UNRESOLVED]).encode()

        return {api: of_api(api, found) for api, found in located.items()}

    def _clustered_here(self, view: View, job: _Job) -> _Job:
        assert isinstance(job.state, list)
        builder = replace(job.builder, request=replace(job.builder.request, device="gpu"))
        try:
            return replace(job, state=builder.cluster(_found(view, job, job.state)))
        except DeviceError:
            raise
        except Exception:  # the worker meets it again, and reports it
            return job


def _places(found: Located) -> list[tuple[File, int]]:
    return [(file, at) for file, offsets in found.places.items() for at in offsets]


def _found(view: View, job: _Job, pickles: Pickles) -> Found[Described]:
    return Found.of(job.matcher.query.name, UseReader(view, job.matcher), Findings.of(pickles), job.unresolved)


def _finish(view: View, jobs: list[_Job]) -> list[_Outcome]:
    outcomes = []
    for job in jobs:
        api = job.builder.request.api
        try:
            entry, fresh = _entry(view, job)
            mined = _mined(view, with_provenance(entry, view.provenance)) if entry and entry.sections else None
            outcomes.append(_Outcome(mined, fresh, entry.notes if entry else (), is_empty=bool(entry and not mined)))
        except (SourcesChangedError, MemoryError):
            raise
        except Exception as error:  # mined code holds anything, and it may cost only this page
            logging.getLogger("apimine").debug("no page for %s", api, exc_info=True)
            outcomes.append(_Outcome(notes=[f"no page for {api}: {error!r}"], has_failed=True))
    view.finish([])
    return outcomes


def _entry(view: View, job: _Job) -> tuple[Entry | None, bytes]:
    if isinstance(job.state, bytes):
        return pickle.loads(job.state), b""
    clustered = job.builder.cluster(_found(view, job, job.state)) if isinstance(job.state, list) else job.state
    entry = job.builder.entry(clustered) if clustered else None
    return entry, pickle.dumps(entry)


def _mined(view: View, entry: Entry) -> Mined:
    api = entry.answer.api
    titles = tuple((section.pattern.title, section.anchor) for section in entry.sections)
    documentation = tuple(shown_documentation(view.language, item) for item in view.workspace.documentation(api))
    heading = Heading(api, view.language, entry.uses, entry.projects, titles, documentation, entry.is_class)
    return Mined(heading, pickle.dumps(entry))
