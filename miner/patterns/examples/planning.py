"""Decides what an example of a pattern shows: the call, then what its pattern shares, then whatever else fits."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.slicer import MAX_CALLS, Step, TracedSlice
from apimine.index.uses import Site
from apimine.languages import style_of
from apimine.patterns.description import api_target
from apimine.patterns.examples.outline import Outline, Place, plain_assignment
from apimine.patterns.examples.relevance import Relevance
from apimine.patterns.examples.rewriting import Rewriter, Subclass
from apimine.patterns.examples.selection import MOST_STATEMENTS, Selection, TooLargeError
from apimine.patterns.kinship import asked_class, inherited_call, library_of
from apimine.patterns.salience import CLEAN_UP

SHORT = 10  # lines, without imports
_MEDIUM = 17  # lines; the limit for what a pattern shares far from the call
_LONG = 30  # lines; even what a pattern shares is left out past this
_CLEAN_UP_LINES = 12  # that closing one object may add
_MOST_REPEATS = 3  # of the API's call
_MOST_EXTRAS = 10  # steps that are tried although most of the pattern lacks them
_FAIRLY_COMMON = 0.25
_CUSTOMARY = 3  # files; a call of another library that fewer share is their project's business
_MOST_EXPRESSIONS = 500
_MOST_MARKS = 200  # calls of one usage
_FARTHEST = 20_000  # bytes from the call
_TESTS = ("compared", "decides", "ends in")
_STRUCTURAL = ("drives", "inside", "catches", "near", "finally")  # the call's own steps that take statements to show


class Custom(NamedTuple):
    """What the usages of a pattern have in common."""

    shares: Mapping[Step, float]  # of the usages that have the step
    size: int
    files: int

    @property
    def shared(self) -> list[Step]:
        return [step for step in self.shares if self.is_shared(step)]

    def is_shared(self, step: Step) -> bool:
        return self.size > 1 and self.shares.get(step, 0) > 0.5


class Planner:
    def __init__(self, site: Site, traced: TracedSlice, outline: Outline, custom: Custom, asked: str) -> None:
        self.site = site
        self.traced = traced
        self.outline = outline
        self.custom = custom
        self.api = api_target(site)
        self.is_of_class = asked.rpartition(".")[2] not in (self.api.name, "new")
        self.library = library_of(self.api, site.language, asked)
        inherited = inherited_call(site)
        self.subclass = Subclass(site.function, inherited, asked_class(inherited.target, asked)) if inherited else None
        self.depths = dict(zip(traced.slice.steps, traced.slice.depths, strict=True))
        self.calls = _calls_to_show(site.calls)
        steps = [step for step in sorted(self.depths, key=self.depths.__getitem__) if takes_code(step)]
        self.shared = [step for step in steps if custom.is_shared(step) and not self._is_coincidence(step)]
        if len(site.calls) > 1 and len({node.label for node in self.calls}) == 1:
            self.calls = list(dict.fromkeys([self._best_prepared(), *self.calls]))[:_MOST_REPEATS]
        extras = [step for step in steps if not custom.is_shared(step) and self._is_worth_showing(step)]
        self.extras = sorted(extras, key=lambda step: -custom.shares.get(step, 0))[:_MOST_EXTRAS]
        needed = [
            *self.calls,
            *(node for step in self.shared for node in self._nodes(step)[:1] if self._may_stay(node)),
        ]
        self.relevance = self._relevance([*_sources(needed), *_library_constants(self.calls)])
        self.api_calls = [source for source in _sources(site.calls[:_MOST_MARKS]) if isinstance(source, form.Call)]
        keywords = {step.name for step in self.depths if step.relation == "keyword" and custom.is_shared(step)}
        self.rewriter = Rewriter(outline, self.relevance, self.api_calls, self.subclass, keywords)

    def excerpt(self) -> Selection:
        """Raises TooLargeError if even the call's own statement depends on too much."""
        inherited = [node for node in self.site.calls if self.subclass and node.source is self.subclass.call]
        selection = Selection(self.rewriter, self._places([self.calls[0], *inherited]))
        if _is_bulky(selection):
            raise TooLargeError
        are_different = len({node.label for node in self.calls}) > 1
        for node in self.calls[1:]:
            if self._text(node) != self._text(self.calls[0]):
                selection = self._grow(selection, [node], SHORT, more_flaws=2 * are_different)
        for step in self.shared:
            if step.relation == "first":
                selection = self._grow(selection, self._with_call(self._set_up(step)), SHORT, more_flaws=1)
            for node in self._nodes(step)[:_MOST_REPEATS]:
                if not self.shows(selection, step):
                    selection = self._grow(selection, self._with_call([node]), self._limit(step), self._leeway(step))
        for step in self.extras:
            if step.relation == "first":
                selection = self._grow(selection, self._with_call(self._set_up(step)), SHORT, more_flaws=1)
            elif not self.shows(selection, step):
                nodes = self._with_call(self._nodes(step)[:1])
                selection = self._grow(selection, nodes, SHORT, more_flaws=int(step.relation == "from"))
        for place in self._clean_up(selection):
            selection = self._add(selection, {place}, _length(selection) + _CLEAN_UP_LINES)
        return selection

    def call_alone(self) -> Selection:
        """The last resort: the call, taken out of its statement."""
        call = self.subclass.call if self.subclass else self.api_calls[0]
        is_void = call.type is None or call.type.name == "void" or (self.subclass and self.subclass.is_constructor)
        statement = form.Statement("expression" if is_void else "return", call.start, call.end, [call])
        outline = Outline([statement])
        rewriter = Rewriter(outline, self._relevance([call]), [call], self.subclass, ())
        return Selection(rewriter, [outline.places[statement]])

    def shows(self, selection: Selection, step: Step) -> bool:
        return self.shown_node(selection, selection.shown(), step) is not None

    def shown_node(self, selection: Selection, shown: Collection[form.Expression], step: Step) -> Node | None:
        for node in self.traced.nodes[step]:
            place = self.outline.places.get(node.statement)
            if node.kind == "data":
                is_shown = any(user.source in shown for _, user in node.outputs[:50])
            elif node.source is not None:
                is_shown = node.source in shown
            elif place is None or place not in selection.kept:
                is_shown = False
            elif step.relation == "catches" or node.label in ("CATCH", "FINALLY"):
                kind = "finally" if node.label == "FINALLY" else "catch"
                is_shown = any(
                    clause.kind == kind and selection.shows(place, clause) for clause in place.statement.clauses
                )
            else:
                is_shown = step.relation != "decides" or bool(self.rewriter.of(place).shown)
            if is_shown:
                return node
        return None

    def _relevance(self, needed: Sequence[form.Expression]) -> Relevance:
        members = [source for source in needed if isinstance(source, form.Call | form.Access)]
        guests = [source for source in members if source.target.origin != "platform" and source.target.owner]
        owners = {source.target.owner for source in guests if not source.receiver or source.target.origin != "project"}

        library = self.library  # a closure over `self` would make a cycle, which is slow to collect
        owners.update(source.target.api for source in guests if not source.receiver)

        def welcome(name: str, origin: form.Origin) -> bool:
            return origin == "platform" or name in owners or (origin != "unknown" and library.has(name))

        related = set(_sources(node for nodes in self.traced.nodes.values() for node in nodes))
        site = self.site
        style = style_of(site.language)
        return Relevance(site.code, site.function.mentions, style, welcome, library, set(members), related)

    def _best_prepared(self) -> Node:
        """Of the calls of one method, the one whose arguments go through most of the shared steps."""
        steps = [step for step in self.shared if step.subject == "argument" and not self.depths[step]]

        def count(call: Node) -> int:
            values = [value for role, value in call.inputs if role != "receiver"]
            around = {node for value in values for _, node in (*value.inputs, *value.outputs[:_MOST_MARKS])}
            return sum(not around.isdisjoint(self.traced.nodes[step]) for step in steps)

        return max(self.site.calls[:MAX_CALLS], key=count)

    def _is_coincidence(self, step: Step) -> bool:
        """A call that no data flow connects, or a test of an argument, counts only if several files agree."""
        is_loose = step.relation == "near" or (step.subject == "argument" and step.relation in _TESTS)
        return is_loose and self.custom.files < _CUSTOMARY

    def _text(self, node: Node) -> bytes:
        return self.site.code[node.statement.start : node.statement.end]

    def _limit(self, step: Step) -> int:
        """How long the example may grow to show a shared step. What few files share may be one author's habit."""
        is_incidental = self.depths[step] > 1 or step.relation in ("near", "with")
        if self.custom.files < _CUSTOMARY:
            return SHORT + 2 if is_incidental or step.relation == "asked" else _MEDIUM
        return _MEDIUM if is_incidental else _LONG

    def _leeway(self, step: Step) -> int | None:
        """How many placeholders a shared step is worth: none for a remote test, or a block that few files share."""
        is_remote_test = step.relation in _TESTS and step.subject != "result" and self.depths[step] > 1
        is_habit = step.relation == "inside" and step.name != "LOOP" and self.custom.files < _CUSTOMARY
        return 0 if is_remote_test or is_habit else None

    def _may_stay(self, node: Node) -> bool:
        if not isinstance(node.source, form.Call | form.Access):
            return False
        target = node.source.target
        receiver = node.source.receiver
        if not target.owner:
            return not (isinstance(receiver, form.Read) and receiver.variable.kind == "this")
        return target.origin == "platform" or self.library.has(target.owner) or self.custom.files >= _CUSTOMARY

    def _is_worth_showing(self, step: Step) -> bool:
        """What makes and prepares the call's objects, and what first becomes of its result; else what many have."""
        if step.relation in ("with", "near", "catches", "inside", "cast"):
            return False
        if self._is_aside(step):
            return False
        if step.relation == "ends in" and step.subject != "result" and step.name not in ("WITH", "TRY", "SYNCHRONIZED"):
            return False
        is_direct = step.relation in ("from", "first", "drives") or step.subject == "result"
        is_common = self.custom.size > 1 and self.custom.shares.get(step, 0) >= _FAIRLY_COMMON
        return (is_direct and self.depths[step] == 0) or (self.depths[step] < 2 and (is_common or step.name.isupper()))

    def _is_aside(self, step: Step) -> bool:
        """A test of an argument that the call does not stand in. In an override, such tests are the point."""
        if step.subject != "argument" or step.relation not in ("asked", "compared", "decides"):
            return False
        start = self.calls[0].span[0]
        is_around = any(node.statement.start <= start < node.statement.end for node in self.traced.nodes[step])
        return not is_around and not self.subclass

    def _nodes(self, step: Step) -> list[Node]:
        """Nearest to the call first."""
        call = self.calls[0]
        nodes = [node for node in dict.fromkeys(self.traced.nodes[step]) if node.kind != "data"]
        return sorted(nodes, key=lambda node: (node.statement is not call.statement, abs(node.index - call.index)))

    def _set_up(self, step: Step) -> list[Node]:
        """The nearest call of a step with its repeats in the same block. Some of them alone may leave too little."""
        nodes = self._nodes(step)
        places = [self.outline.places.get(node.statement) for node in nodes]
        blocks = [place and place.holder for place in places]
        return [node for node, block in zip(nodes, blocks, strict=True) if block is blocks[0]]

    def _with_call(self, nodes: Sequence[Node]) -> list[Node]:
        """A loop or branch comes with the first call of the API in it."""
        inner = [
            next((call for call in self.site.calls if node.statement.start <= call.span[0] < node.statement.end), node)
            for node in nodes
            if node.kind == "control"
        ]
        return [*nodes, *inner]

    def _places(self, nodes: Iterable[Node]) -> set[Place]:
        """Where the nodes stand, unless they go with the project logic around them."""
        found = set()
        for node in nodes:
            place = self.outline.places.get(node.statement)
            if place is None:
                continue
            rewrite = self.rewriter.of(place)
            if (node.source is None or node.source in rewrite.shown) and not rewrite.unpacks_nothing:
                found.add(place)
        return found

    def _grow(
        self, selection: Selection, nodes: Iterable[Node], limit: int, more_flaws: int | None = None
    ) -> Selection:
        larger = self._add(selection, self._places(nodes), limit)
        if larger is selection or more_flaws is None:
            return larger
        return larger if _flaws(larger) <= _flaws(selection) + more_flaws else selection

    def _add(self, selection: Selection, places: set[Place], limit: int) -> Selection:
        is_far = any(abs(place.start - self.api_calls[0].start) > _FARTHEST for place in places)
        if places <= selection.kept or is_far:
            return selection
        try:
            larger = Selection(self.rewriter, selection.wanted | places, min(limit, MOST_STATEMENTS))
        except TooLargeError:
            return selection
        return larger if _length(larger) <= limit and not _is_bulky(larger) else selection

    def _clean_up(self, selection: Selection) -> Iterator[Place]:
        """For each object that the example makes, the statement that closes it."""
        made = {
            assign.target.variable: place
            for place in selection.in_order()
            if (assign := plain_assignment(place.statement))
            and isinstance(assign.target, form.Read)
            and self.rewriter.of(place).calls
        }
        closers: dict[form.Variable, list[Place]] = {}
        for place, call in self.outline.expressions:
            if isinstance(call, form.Call) and call.target.name in CLEAN_UP and isinstance(call.receiver, form.Read):
                maker = made.get(call.receiver.variable)
                if maker and maker.start < place.start and call.target.name != "flush":
                    closers.setdefault(call.receiver.variable, []).append(place)
        for places in closers.values():
            last = max(
                places[:20],
                key=lambda place: (any(outer.is_in("finally") for outer in place.lineage()), -_depth(place)),
            )
            if selection.kept.isdisjoint(places) and self.rewriter.of(last).calls:
                yield last


def _depth(place: Place) -> int:
    return sum(1 for _ in place.lineage())


def takes_code(step: Step) -> bool:
    """Whether a step is a call or a control structure, rather than a detail of another step."""
    if step.subject == "call":
        return step.relation in _STRUCTURAL
    return step.relation not in ("is", "literal", "made of", "made with", "reported")


def _sources(nodes: Iterable[Node]) -> list[form.Expression]:
    return [node.source for node in nodes if node.source is not None]


def _library_constants(calls: Iterable[Node]) -> list[form.Expression]:
    """Those among the calls' arguments, such as a status code. A placeholder would only hide them."""
    values = _sources(value for call in calls for _, value in call.inputs)
    return [
        value
        for value in values
        if isinstance(value, form.Access) and value.receiver is None and value.target.origin == "library"
    ]


def _calls_to_show(calls: Sequence[Node]) -> list[Node]:
    """Of a class's object, each method once; of one method, the first few calls."""
    by_name: dict[str, list[Node]] = {}
    for node in calls:
        by_name.setdefault(node.label, []).append(node)
    most = _MOST_REPEATS if len(by_name) == 1 else 1
    return [node for nodes in list(by_name.values())[:SHORT] for node in nodes[:most]]


def _length(selection: Selection) -> int:
    """About how many lines the example will have."""
    rewrites = [selection.rewriter.of(place) for place in selection.kept]
    free = {read.variable for rewrite in rewrites for read in rewrite.reads} - selection.outline.parameters.keys()
    free -= {read.variable for rewrite in rewrites for read in rewrite.writes}
    free.update(hole for rewrite in rewrites for hole in rewrite.holes)
    arms = sum(selection.shows(place, clause) for place in selection.kept for clause in place.statement.clauses)
    return len(free) + len(selection.kept) + 2 * arms + sum(len(rewrite.lifted) for rewrite in rewrites)


def _is_bulky(selection: Selection) -> bool:
    rewrites = [selection.rewriter.of(place) for place in selection.kept]
    return sum(len(rewrite.shown) + len(rewrite.edits) for rewrite in rewrites) > _MOST_EXPRESSIONS


def _flaws(selection: Selection) -> int:
    """What stands for project logic. It counts double in a statement that is only there to hold others."""
    flaws = 2 * len(selection.supplied)
    for place in selection.kept:
        rewrite = selection.rewriter.of(place)
        is_wrapper = place not in selection.wanted and any(place.holds(other.start) for other in selection.wanted)
        stand_ins = len(rewrite.holes) + len(rewrite.omitted) + len(rewrite.lifted)
        flaws += 3 * rewrite.leftovers + stand_ins * (2 if is_wrapper else 1)
    return flaws
