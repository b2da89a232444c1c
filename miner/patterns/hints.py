"""Why a query found little or nothing, and what to ask instead."""

import difflib
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from apimine.groum import form
from apimine.groum.usages import Occurrence
from apimine.index.executor import Executor
from apimine.index.locating import Located
from apimine.index.query import UNRESOLVED, Matcher, Query
from apimine.index.scope import Scope
from apimine.index.uses import Findings, UseReader, find_usages
from apimine.index.view import View
from apimine.languages import LANGUAGES
from apimine.patterns.supertypes import calls_in, on_supertype
from apimine.plural import counted

_SUGGESTIONS = 5
_SAMPLED_FILES = 300  # whose words may correct a mistyped class


def why_none(
    reader: UseReader, located: Located, findings: Findings[Any], scope: Scope, executor: Executor
) -> Iterator[str]:
    query, declared = reader.matcher.query, reader.matcher.declared
    namesakes = located.namesakes.copy()
    if unresolved := namesakes.pop(UNRESOLVED, 0):
        part = "a receiver or an argument" if query.parameters else "a receiver"
        verb = "has" if unresolved == 1 else "have"
        yield (
            f"{counted(unresolved, 'call')} named `{query.member}` {verb} {part} of unknown type; "
            "`--include-unresolved` takes them too."
        )
    if internal := findings.internal.total():
        yield f"Left out: {counted(internal, 'call')} inside its own class or module."
    if scope.include or scope.exclude or not scope.tests:
        files = reader.view.files
        yield f"The filters let {sum(map(scope.wants, files)):,} of {counted(len(files), 'file')} through."
    if any(item.kind == "module" for item in reader.view.workspace.lookup(query.name)):
        yield f"`apimine apis {query.name}` lists what is used from that package."
    if wider := on_supertype(reader.view, located):
        api, calls = wider.matcher.query, counted(calls_in(wider), "call")
        yield f"The same method has {calls} on a supertype; try `apimine {shlex.quote(str(api))}`."
    yield from handed_on(reader, scope, executor, 0)
    respelt = [] if declared else _respelt(reader.view, query)
    used = [f"`{api}` ({counted(namesakes[api], 'call')})" for api in _closest(query, namesakes)]
    if close := [f"`{api}`" for api in respelt if api not in namesakes] + used:
        yield f"Close matches: {', '.join(close[:_SUGGESTIONS])}."


def _closest(query: Query, namesakes: Counter[str]) -> list[str]:
    """Of the APIs that have the query's last name, those most like it; then the most used."""

    def rank(api: str) -> tuple[float, int, str]:
        short = ".".join(api.partition("(")[0].split(".")[-query.name.count(".") - 1 :])
        return -round(_likeness(query.name, short), 1), -namesakes[api], api

    return sorted(namesakes, key=rank)[: _SUGGESTIONS - 1]


def _respelt(view: View, query: Query) -> list[str]:
    """What the query may stand for with a slip in its member, its class, or both."""
    lookup = view.workspace.lookup
    holders = lookup(query.owner) if query.owner else []
    if not holders:
        words = _vocabulary(view)
        if not query.owner:
            return [item.api for word in _similar(query.member, words, 0.8) for item in lookup(word)]
        holders = [item for word in _similar(query.owner.rpartition(".")[2], words, 0.75) for item in lookup(word)]
    return [
        f"{holder.api}.{member}"
        for holder in holders
        for member in (
            [query.member] if query.member in holder.members else _similar(query.member, holder.members, 0.6)
        )
    ]


def _vocabulary(view: View) -> set[str]:
    """The names of all files, and the words in a spread of them."""
    words = {file.path.rpartition("/")[2].partition(".")[0] for file in view.files if not file.is_snippet}
    for file in view.files[:: len(view.files) // _SAMPLED_FILES + 1]:
        words.update(re.findall(r"[\w$]+", view.text(file).decode(errors="replace")))
    return words


def _likeness(left: str, right: str) -> float:
    return difflib.SequenceMatcher(None, left.lower(), right.lower()).ratio()


def _similar(word: str, options: Iterable[str], cutoff: float) -> list[str]:
    """The closest few, whatever their letter case."""
    spellings: dict[str, list[str]] = {}
    for option in sorted(options):
        spellings.setdefault(option.lower(), []).append(option)
    close = difflib.get_close_matches(word.lower(), spellings, 3, cutoff)
    close.sort(key=lambda lower: sorted(lower) != sorted(word.lower()))  # swapped letters first
    return [option for lower in (close[:1] if word.lower() in close else close) for option in spellings[lower]]


def handed_on(reader: UseReader, scope: Scope, executor: Executor, uses: int) -> list[str]:
    """Points to the class that objects of the API's class are mostly wrapped in, if there is one."""
    view, matcher = reader.view, reader.matcher
    owners = {api.rpartition(".")[0] for api in matcher.declared}
    if matcher.is_class or matcher.query.member == "new" or len(owners) != 1:
        return []
    owner = owners.pop()
    if not any(declared.kind == "class" for declared in view.workspace.lookup(owner)):
        return []
    construction = Matcher.of(Query(f"{owner}.new"), view.workspace.lookup)
    _, found = find_usages(view, construction, _wrapper, scope.wants, executor)
    made = [usage.description for usages in found.usages.values() for usage in usages]
    # A function can be called `new` too, as `hmac.new` is.
    modules = {name for name in set(made) if any(item.kind == "module" for item in view.workspace.lookup(name))}
    wrappers = Counter(name for name in made if name and name not in modules)
    wrapper = max(sorted(wrappers), key=wrappers.__getitem__, default="")
    count = wrappers[wrapper]
    if count <= uses or 3 * count < len(made):
        return []
    name, simple = owner.rpartition(".")[2], wrapper.rpartition(".")[2]
    objects = counted(len(made), f"new `{name}` object")
    verb, made_as = "goes" if count == 1 else "go", LANGUAGES[view.language].construction.format(simple)
    return [f"{count} of {objects} {verb} straight into `{made_as.removesuffix('()')}(…)`; try `apimine {wrapper}`."]


def _wrapper(occurrence: Occurrence) -> str:
    users = [user.source for _, value in occurrence.calls[0].outputs for _, user in value.outputs]
    calls = [user for user in users if isinstance(user, form.Call) and user.target.name == "new"]
    return next((call.target.owner for call in calls if call.target.owner), "")
