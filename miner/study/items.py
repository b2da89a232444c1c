"""The items of a study, made from answers and from other tools' examples."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from apimine.errors import NoUsesError
from apimine.evaluation.methods import answer
from apimine.examples.model import Listing
from apimine.index.display import display_name
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.patterns.answer import Answer, Example, Location
from apimine.patterns.request import Request
from apimine.study.blinding import around_call, blinded
from apimine.study.design import shuffled
from apimine.study.functions import functions
from apimine.study.key import Item, Settings, Shown, Task
from apimine.study.rivals import Rival

_FEWEST_TO_SORT = 3


@dataclass
class ItemMaker:
    """Makes the items for one API. Raises `NoUsesError` if it has too few uses or examples for a task."""

    request: Request
    settings: Settings
    rivals: Mapping[str, Rival]
    scope: Scope
    start_executor: Callable[[], Executor]

    def items(self) -> list[Item]:
        makers = {
            "labelling": self._labelling,
            "comparison": self._comparison,
            "usefulness": self._usefulness,
            "representativeness": self._representativeness,
        }
        return [item for task in self.settings.tasks for item in makers[task]()]

    @cached_property
    def answers(self) -> dict[str, Answer]:
        methods = [name for name in (self.settings.method, *self.settings.against) if name not in self.rivals]
        found = {name: answer(replace(self.request, method=name), self.scope, self.start_executor) for name in methods}
        if any(each.sample for each in found.values()):
            raise NoUsesError(f"Only the bundled sample uses {self.request.api}, and it is not real code")
        return found

    @property
    def ours(self) -> Answer:
        return self.answers[self.settings.method]

    @cached_property
    def _functions(self) -> dict[Location, Callable[[], Listing]]:
        with closing(self.start_executor()) as executor:
            return functions(self.request, self.scope, executor)

    def _item(self, task: Task, conditions: list[str], panels: list[list[Shown]], pattern: int = 0) -> Item:
        api, language = self.ours.api, self.ours.language
        title = display_name(api, language, self.scope)
        return Item(task, self.request.api, api, language, conditions, panels, pattern, title)

    def _usefulness(self) -> Iterator[Item]:
        for condition in (self.settings.method, *self.settings.against):
            yield self._item("usefulness", [condition], [self._examples(condition)])

    def _comparison(self) -> Iterator[Item]:
        for rival in self.settings.against:
            conditions = [self.settings.method, rival]
            sides = list(map(self._examples, conditions))
            count = min(map(len, sides))  # or the longer side would give itself away
            yield self._item("comparison", conditions, [side[:count] for side in sides])

    def _representativeness(self) -> Iterator[Item]:
        for method, found in self.answers.items():
            items = []
            for rank, pattern in enumerate(found.patterns[: self.settings.examples], 1):
                others = [member for member in pattern.members if member != pattern.example.location]
                if members := list(islice(self._uses(others, method, rank), self.settings.members)):
                    items.append(
                        self._item("representativeness", [method], [[self._example(pattern.example)], members], rank)
                    )
            if not items:
                raise NoUsesError(f"No pattern of {self.request.api} has a second use to show beside its example")
            yield from items

    def _labelling(self) -> Iterator[Item]:
        everywhere = [*self.ours.uncommon, *(member for pattern in self.ours.patterns for member in pattern.members)]
        uses = list(islice(self._uses(everywhere, "labelling"), self.settings.snippets))
        if len(uses) < _FEWEST_TO_SORT:
            raise NoUsesError(f"{self.request.api} has too few uses to sort")
        yield self._item("labelling", [], [uses])

    def _examples(self, condition: str) -> list[Shown]:
        if condition in self.rivals:
            files = self.rivals[condition].examples(self.ours.api)
            found = [Shown(*blinded(code, self.ours.api, self.ours.language), name) for name, code in files.items()]
        else:
            found = [self._example(pattern.example) for pattern in self.answers[condition].patterns]
        if shown := [example for example in found if example.code][: self.settings.examples]:
            return shown
        raise NoUsesError(f"{condition} has no example of {self.request.api}")

    def _example(self, example: Example) -> Shown:
        return self._shown(blinded(example.code, self.ours.api, self.ours.language, example.marked), example.location)

    def _uses(self, locations: Iterable[Location], *purpose: object) -> Iterator[Shown]:
        """In random order."""
        known = sorted(self._functions.keys() & locations)
        for location in shuffled(known, self.settings.seed, self.ours.api, *purpose):
            yield self._shown(around_call(self._functions[location](), self.ours.language), location)

    def _shown(self, listing: Listing, location: Location) -> Shown:
        corpora = self.scope.corpora
        origin = next(corpus for corpus in corpora if corpus.name == location.corpus).provenance(location.source)
        prefix = f"{location.corpus}/" if len(corpora) > 1 else ""
        source = f"{prefix}{location.source}:{location.line}:{location.column}"
        return Shown(*listing, source, location.corpus, origin.licence)
