"""The uses of many APIs at once, for the cost of analysing one more time the functions that have them."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from apimine.corpora.base import Problem
from apimine.groum import form
from apimine.groum.usages import Occurrence
from apimine.index.calls import ResolvedCall
from apimine.index.executor import Executor, batched
from apimine.index.query import UNRESOLVED, Matcher
from apimine.index.uses import Description, Findings, add_usages, is_internal
from apimine.index.view import View
from apimine.languages.base import File

_BATCH_BYTES = 2_000_000

# One API's `Findings` in each batch, pickled. Only the worker that mines the API needs to open them.
Parcels = list[bytes]
# For each offset in a file, the APIs that are called there.
_Marks = dict[int, list[str]]


@dataclass
class Located:
    """What a `Search` for one qualified name would meet."""

    matcher: Matcher
    places: list[tuple[File, int]] = field(default_factory=list)
    unresolved: int = 0


class Callers:
    """Where the calls of one language stand."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, str, form.Origin, tuple[str, ...], bool], list[tuple[File, int]]]
        self._places = defaultdict(list)

    def add(self, file: File, calls: Iterable[ResolvedCall]) -> None:
        for call in calls:
            self._places[call.name, call.owner, call.origin, call.supertypes, call.has_receiver].append((file, call.at))

    def locate(self, matchers: Iterable[Matcher]) -> dict[str, Located]:
        found = {matcher.query.name: Located(matcher) for matcher in matchers}
        by_name: dict[str, list[str]] = defaultdict(list)
        for api, located in found.items():
            for name in located.matcher.called_names:
                by_name[name].append(api)
        for (name, owner, origin, supertypes, has_receiver), places in self._places.items():
            if name not in by_name:
                continue
            receiver = form.Expression(0, 0, None) if has_receiver else None
            call = form.Call(0, 0, None, form.Target(name, owner, origin, supertypes=supertypes), 0, receiver, [])
            reached = {f"{owner}.new", *(f"{holder}.{name}" for holder in (owner, *supertypes))} & found.keys()
            for api in reached if owner and origin != "unknown" else by_name[name]:
                matcher = found[api].matcher
                outcome = matcher.match(call)
                if outcome == api:
                    found[api].places += places
                elif outcome == UNRESOLVED:
                    in_doubt = matcher.is_in_doubt(call)
                    found[api].unresolved += len(places) if in_doubt else sum([file.is_snippet for file, _ in places])
        return found


def gather(
    view: View, wanted: Sequence[Located], describe: Callable[[Occurrence], Description], executor: Executor
) -> tuple[dict[str, Parcels], list[Problem]]:
    matchers = {located.matcher.query.name: located.matcher for located in wanted}
    marks: dict[File, _Marks] = defaultdict(dict)
    for api, located in zip(matchers, wanted, strict=True):
        for file, at in located.places:
            marks[file].setdefault(at, []).append(api)
    parcels: dict[str, Parcels] = {api: [] for api in matchers}
    problems: list[Problem] = []
    batches = [{file: marks[file] for file in files} for files in batched(sorted(marks), view.size, _BATCH_BYTES, 2000)]
    task = partial(_gather, view, matchers, describe)
    for found, unreadable in executor.map(f"Finding uses in {view.language} files", task, batches):
        problems += unreadable
        for api, parcel in found.items():
            parcels[api].append(parcel)
    return parcels, problems


def unpack(parcels: Parcels) -> Findings[Description]:
    findings = Findings[Description]()
    for parcel in parcels:
        api, usages, internal = pickle.loads(parcel)
        findings.usages[api] += usages
        findings.internal[api] += internal
    return findings


def _gather(
    view: View,
    matchers: Mapping[str, Matcher],
    describe: Callable[[Occurrence], Description],
    batch: dict[File, _Marks],
) -> tuple[dict[str, bytes], list[Problem]]:
    findings = Findings[Description]()

    def marked_calls(function: form.Function, marks: _Marks) -> dict[str, list[form.Call]]:
        by_api: dict[str, list[form.Call]] = {}
        for call in function.calls:
            for api in dict.fromkeys(marks[call.at]) if call.at in marks else ():
                if matchers[api].match(call) != api:  # another call at the same offset
                    continue
                if is_internal(matchers[api], api, function, call):
                    findings.internal[api] += 1
                else:
                    by_api.setdefault(api, []).append(call)
        return by_api

    for file, marks in batch.items():
        with view.attempt(file):
            functions = view.workspace.around(file, sorted(marks), detailed=False)
            matches = [(function, marked_calls(function, marks)) for function in functions]
            add_usages(view.language, describe, file, view.text(file), matches, findings)
    parcels = {
        api: pickle.dumps((api, findings.usages[api], findings.internal[api]))
        for api in {*findings.usages, *findings.internal}
    }
    return parcels, view.finish(list(batch))
