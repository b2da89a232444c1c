"""Which APIs the corpora call, and which of them the names in a site's list stand for."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from apimine.errors import ApimineError
from apimine.index.calls import Tally, indexed_uses
from apimine.index.executor import Executor
from apimine.index.query import Query, Use, ends_with
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope, problem_notes
from apimine.index.view import View
from apimine.languages.base import Declared


@dataclass
class Census:
    scope: Scope
    views: list[View]  # of the languages whose calls are counted
    executor: Executor
    notes: list[str] = field(default_factory=list)

    @classmethod
    def take(cls, scope: Scope, executor: Executor, names: Collection[str]) -> "Census":
        """Of the languages that have these names; of all, if there are none or one is not known."""
        return cls(scope, _views_with(scope, names), executor, problem_notes(scope.problems()))

    @cached_property
    def uses(self) -> dict[str, Counter[Use]]:
        """By language. This indexes the corpora, which a build that names its APIs exactly never needs."""
        found, tally = defaultdict[str, Counter[Use]](Counter), Tally()
        for view in self.views:
            counts = found[view.language]
            for _, uses in indexed_uses(view, self.scope.wants, self.executor, tally):
                for use, offsets in uses:
                    counts[use] += len(offsets)
        self.notes += problem_notes(tally.problems)
        return found

    @cached_property
    def calls(self) -> dict[str, Counter[str]]:
        """By language and the receiver's own type. Calls inside the class or module that has the API do not count."""
        found = defaultdict[str, Counter[str]](Counter)
        for language, counts in self.uses.items():
            for use, count in counts.items():
                if use.is_resolved and not use.is_internal:
                    found[language][use.target.api] += count
        return found

    @cached_property
    def calls_on_subtypes(self) -> dict[str, Counter[str]]:
        """By language. A call of `List.add` counts here for `Collection.add`."""
        found = defaultdict[str, Counter[str]](Counter)
        for language, counts in self.uses.items():
            for use, count in counts.items():
                is_inherited = not use.target.is_class and use.target.name != "new"
                for supertype in use.target.supertypes if is_inherited else ():
                    found[language][f"{supertype}.{use.target.name}"] += count
        return found

    @cached_property
    def languages(self) -> dict[str, str]:
        """Of every API that is called."""
        return {
            api: language for language, own in self.calls.items() for api in (*own, *self.calls_on_subtypes[language])
        }

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.languages)

    def under(self, prefix: str) -> dict[str, str]:
        """The APIs of a package, module or class, or the one API of that name; each with its language."""
        name = prefix and Query.parse(prefix).name
        found = self._public_under(name)
        for item, language in () if found or not name else self._declared(name):
            found |= {item.api: language} if item.kind == "member" else self._public_under(item.api)
        return found or {api: language for api, language in self.languages.items() if f".{name}." in f".{api}."}

    def named(self, text: str) -> dict[str, str]:
        """The APIs that a name can stand for, with their languages. A class stands for its constructor, if any."""
        name = Query.parse(text).name
        declared = [(item, language) for item, language in self._declared(name) if item.kind != "module"]
        found = {
            item.api + ".new" * (item.kind == "class" and "new" in item.members): language
            for item, language in declared
        }
        if len(found) == 1:
            return found
        for api in (name, f"{name}.new"):
            if api in self.languages:
                return {api: self.languages[api]}
        found = found or {
            api: language
            for api, language in self.languages.items()
            if ends_with(api, name) or ends_with(api, f"{name}.new")
        }
        return {api: language for api, language in found.items() if api in self.languages} or found

    def is_public(self, name: str) -> bool:
        found = [item for item, _ in self._declared(name)]
        exact = [item for item in found if item.api == name]
        return any(item.is_public for item in exact or found) or not found

    def hidden(self, prefixes: Sequence[str]) -> Callable[[str], bool]:
        """Tells whether an API is under one of the prefixes, be it private or called only through a subclass."""
        names = [Query.parse(prefix).name for prefix in prefixes]
        apis = {api for name in names for api in self.under(name)}
        qualified = [item.api for name in names if not self._public_under(name) for item, _ in self._declared(name)]
        starts = tuple(f"{name}." for name in (*names, *qualified))
        return lambda api: api in apis or f"{api}.".startswith(starts)

    def covers(self, name: str) -> bool:
        """False for a name that belongs to a language whose calls were not counted."""
        return any(view in self.views for view in _views_with(self.scope, [name]))

    def _declared(self, name: str) -> list[tuple[Declared, str]]:
        """Each with its language."""
        with deep_recursion():
            views = self.scope.views()
            return [(item, view.language) for view in views for item in view.workspace.lookup(name)]

    def _public_under(self, name: str) -> dict[str, str]:
        """A name with a leading underscore has to be asked for."""
        apis = self._sorted
        if name:  # a slash sorts right after a dot
            apis = [name, *apis[bisect_left(apis, f"{name}.") : bisect_left(apis, f"{name}/")]]
        return {api: self.languages[api] for api in apis if api in self.languages and "._" not in api[len(name) :]}


def _views_with(scope: Scope, names: Collection[str]) -> list[View]:
    views = scope.views()
    if len(views) < 2:
        return views
    folders = ["\n".join({f"/{file.path.rpartition('/')[0]}/" for file in view.files}) for view in views]
    wanted: set[View] = set()
    for name in names:
        with suppress(ApimineError), deep_recursion():
            dotted = Query.parse(name).name
            pairs = zip(views, folders, strict=True)
            knowing = {
                v for v, paths in pairs if f"/{dotted.replace('.', '/')}/" in paths or v.workspace.lookup(dotted)
            }
            wanted |= knowing or set(views)
    return [view for view in views if view in wanted] or views
