"""Decides which statements of a function bear on a call.

Every excerpt keeps the calls of the API, the steps that define the pattern, what prepares and releases the call's
object, and the locks around the call. Beyond that, a `Width` says how much context is worth its lines. The ranking
chooses among the widths.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import filterfalse
from typing import NamedTuple

from apimine.examples import declarations
from apimine.examples.dependence import MOST_STATEMENTS, missing
from apimine.examples.excerpt import Excerpt
from apimine.examples.outline import JUMPS, Block, Outline, Place, is_this
from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.traversal import walk
from apimine.groum.usages import closure_of, subject_of
from apimine.usage.attachments import Relation, attachments
from apimine.usage.slicer import MOST_CALLS, call_of, operator_of

LONGEST_WHOLE = 22  # lines of a function that is offered uncut
MOST_UNRELATED = 3  # of its statements may be project logic that does not bear on the call


class Width(NamedTuple):
    name: str
    reach: int  # steps back along the data flow in which the making of a value is shown
    lines: int  # that one such step, one later use of the result, or one body may add
    users: int  # later uses of the result
    keeps_queries: bool  # on the call's object, and tests of its arguments


WIDTHS = (Width("narrow", 1, 3, 1, False), Width("wide", 3, 6, 3, True))


def excerpts(outline: Outline, steps: Collection[Node]) -> dict[str, Excerpt]:
    """The distinct excerpts by name. `steps` are the nodes that the pattern's example must show."""
    if outline.occurrence.function.is_declaration:
        return declarations.excerpts(outline, steps)
    found = {width.name: _Cutter(outline, width).cut(steps) for width in WIDTHS}
    function = outline.occurrence.function
    if function.heading.kind in ("function", "constructor") and len(outline.place_of) <= LONGEST_WHOLE:
        places = [place for place in outline.place_of.values() if place.kind != "elsewhere"]
        whole = Excerpt.of(outline, [place for place in places if not outline.is_incidental(place)])
        unrelated = [place for place in whole.kept - found["wide"].kept if not outline.is_portable(place)]
        if whole.lines <= LONGEST_WHOLE and len(unrelated) <= MOST_UNRELATED:
            found["whole"] = whole
    names = {excerpt.kept: name for name, excerpt in found.items()}
    return {name: found[name] for name in names.values()}


def handling(outline: Outline) -> list[Place]:
    """The statements that prepare or release the call's objects.

    Such are `setString` before a query, `find` before `group`, `read(buffer)` before `flip`, and `unlock` after `lock`.
    """
    first = outline.occurrence.calls[0]
    if subject_of(first):
        return []
    anchor, found = outline.place_of[first.statement], []
    given = [value for role, value in first.inputs if role != "receiver"]
    for value in (*_objects(first), *given):
        is_own, is_fixed = value not in given, value.label in outline.style.immutable_types
        for role, user in () if is_fixed else value.outputs[:MOST_STATEMENTS]:
            place = outline.place_of[user.statement]
            if not isinstance(user.source, form.Call) or place.excludes(anchor):
                continue
            is_for_effect = place.kind == "expression" and not place.assigns
            is_before = user.index < first.index and bool(value.inputs or role == "receiver")
            is_clean_up = any(control.label == "FINALLY" for control, _ in user.controls())
            if is_own and role == "receiver":
                is_needed = is_for_effect or (is_before and place in anchor.ancestors)
            else:
                is_needed = is_for_effect and (is_clean_up or (is_before and bool(value.inputs)))
                is_needed |= user.index < first.index and _is_changed(outline, value, user.source, is_own)
            found += [place] * is_needed
    if call_of(first).receiver:
        places = [outline.place_of[user.statement] for user in _through_wrappers(_objects(first), first)]
        found += [place for place in places if not place.excludes(anchor)]
    # What a `finally` clause undoes with the same API, such as the working directory or a system property.
    again = outline.occurrence.groum.by_api[call_of(first).target.api][:MOST_STATEMENTS]
    undoing = [node for node in again if node.within and node.within.label == "FINALLY"]
    undone = [node for node in again if first in undoing and node.index < first.index][-1:]
    return found + [outline.place_of[node.statement] for node in (*undoing, *undone)]


def _is_changed(outline: Outline, value: Node, call: form.Call, is_own: bool) -> bool:
    """Whether a call that takes the value is there to change it, whatever becomes of its result.

    An object that has just been made empty is taken to be filled, as there would else be nothing to ask of it.
    """
    if any(each.type and each.type.name == value.label for each in outline.style.changed_arguments(call)):
        return True
    made = value.source
    is_empty = isinstance(made, form.Call) and made.target.name == "new" and not made.arguments
    return is_own and is_empty and call.target.name != "new"


def _through_wrappers(objects: list[Node], call: Node) -> Iterator[Node]:
    """The constructors that wrap the objects before the call, and the calls on those wrappers until then.

    A stream is filled, and a digest fed, through such a wrapper.
    """
    for value in objects:
        for role, user in value.outputs[:MOST_STATEMENTS]:
            is_wrapping = role != "receiver" and isinstance(user.source, form.Call) and user.source.target.name == "new"
            if is_wrapping and user.index < call.index:
                wrappers = _aliases([result for _, result in user.outputs])
                uses = [each for wrapper in wrappers for each in wrapper.outputs[:MOST_STATEMENTS]]
                yield user
                yield from (each for role, each in uses if role == "receiver" and each.index < call.index)
                yield from _through_wrappers(wrappers, call)


def _objects(call: Node) -> list[Node]:
    """The receiver, unless it is `this`; for a call without one, its result."""
    if call_of(call).receiver is None:
        return _aliases([value for _, value in call.outputs])
    return [value for role, value in call.inputs if role == "receiver" and not is_this(value.source)]


def _aliases(values: list[Node]) -> list[Node]:
    """The values, and the same after a cast, `await` or `with … as`."""
    for value in values:
        passing = [user for _, user in value.outputs if operator_of(user) in ("cast", "await", "enter")]
        values += [result for user in passing for _, result in user.outputs if result not in values]
    return values


class _Cutter:
    def __init__(self, outline: Outline, width: Width) -> None:
        self.outline, self.width = outline, width
        self.calls = outline.occurrence.calls[: 1 if _is_store(outline.occurrence.calls[0]) else MOST_CALLS]
        self.anchor = outline.place_of[self.calls[0].statement]
        self.excerpt = Excerpt.of(outline, [outline.place_of[node.statement] for node in self.calls])

    def cut(self, steps: Collection[Node]) -> Excerpt:
        outline = self.outline
        later = outline.occurrence.calls[1:] if _is_store(self.calls[0]) else ()  # a field is shown being set once
        self.keep(
            filterfalse(
                self.is_another_example, [outline.place_of[node.statement] for node in steps if node not in later]
            )
        )
        self.keep(filterfalse(self.is_another_example, handling(outline)))
        for node in self.calls:
            self.keep(self.lesson(node))
        self.keep(block.owner for block in self.anchor.block.lineage if block.owner and _sets_context(block))
        loop = self.anchor.block.owner
        if loop and loop.kind in ("loop", "do") and len(self.anchor.block.places) == 1:
            self.offer([loop], self.width.lines)  # it is there for the call alone
        self.follow_result()
        if self.width.keeps_queries:
            self.keep_queries()
        self.keep_bodies()
        self.follow_inputs()
        self.complete()
        self.fill_gaps()
        self.complete()
        return self.excerpt

    def is_another_example(self, place: Place) -> bool:
        """Documentation shows one call after another, and looks at values in between."""
        occurrence = self.outline.occurrence
        if occurrence.function.passage is None or place.block is not self.anchor.block:
            return False
        again = [self.outline.place_of[node.statement] for node in occurrence.groum.by_api[self.calls[0].label]]
        return place in again or self.outline.is_look(place)

    def keep(self, places: Iterable[Place]) -> None:
        self.excerpt = self.excerpt.with_(place for place in places if place.kind != "elsewhere")

    def offer(self, places: Iterable[Place], lines: int, new_inputs: int = 2, must_be_portable: bool = True) -> bool:
        """Keeps the statements if they add so little, with those around them and those that they depend on."""
        before, after = self.excerpt, self.excerpt.with_(places)
        if after.kept == before.kept or after.lines - before.lines > lines:
            return after.kept == before.kept
        owed = set(missing(after)).difference(after.kept)
        if owed and after.with_(owed.difference(missing(before))).lines - before.lines > lines + self.width.lines:
            return False
        if must_be_portable and not all(map(self.outline.is_portable, after.kept - before.kept)):
            return False
        if len(after.inputs.keys() - before.inputs.keys()) > new_inputs:
            return False
        self.excerpt = after
        return True

    def lesson(self, node: Node) -> Iterator[Place]:
        """The code that a use declares or guards. It is shown even with the project's own names."""
        outline, use, closure = self.outline, call_of(node), closure_of(node)
        kind, place = use.target.kind, self.outline.place_of[node.statement]
        if _is_store(node):
            yield from self.next_taker(node)
        if kind == "caught":
            blocks = [
                block for block in place.blocks if block.holder and block.holder.start <= use.at < block.holder.end
            ]
            yield from self.guarded(node, place.first_clause)
        elif kind == "with":
            blocks = [place.first_clause]
        else:
            held = use.arguments if kind == "anonymous" else [closure]
            blocks = [block for block in place.blocks if block.holder in held and kind != "annotation"]
        for block in blocks:
            yield from declarations.opening(outline, block, 2 * self.width.lines)

    def next_taker(self, store: Node) -> Iterator[Place]:
        """What follows the setting of a field, up to the call that takes the object; none of it if that is far."""
        links = [link for value in _objects(store) for link in value.outputs if link[1].index > store.index]
        for count, (role, user) in enumerate(links[: 2 * self.width.lines], 1):
            if role != "receiver" and isinstance(user.source, form.Call):
                yield from (self.outline.place_of[each.statement] for _, each in links[:count])
                return

    def guarded(self, handler: Node, body: Block) -> list[Place]:
        """The statements that declare the caught exception; where none does, any may raise it."""
        outline, name = self.outline, call_of(handler).target.owner.rpartition(".")[2]
        found = [each.node for each in attachments(outline.occurrence, handler) if each.relation is Relation.AROUND]
        throwers = [outline.place_of[each.statement] for each in found if name in call_of(each).target.throws]
        everything = [each for place in body.places for each in place.subtree()]
        is_short = sum(map(outline.lines, everything)) <= self.width.lines
        return throwers if throwers and not is_short else everything[:MOST_STATEMENTS]

    def follow_result(self) -> None:
        """Shows what becomes of the result, and for a wide excerpt what becomes of that."""
        values = _aliases([value for call in self.calls for _, value in call.outputs])
        values += [subject for call in self.calls if (subject := subject_of(call))]
        shown = 0
        for value in values:
            for _, user in value.outputs[:MOST_STATEMENTS]:
                place = self.outline.place_of[user.statement]
                if shown == self.width.users:
                    return
                is_new = place not in self.excerpt.kept
                if self.offer([place], self.width.lines) and len(values) < MOST_STATEMENTS:
                    shown += is_new
                    values += [result for _, result in user.outputs if result not in values and user.kind != "control"]

    def keep_queries(self) -> None:
        """Conditions that guard the call by testing one of its values, and the loop that supplies one."""
        given = set(self.given())
        for ancestor in self.anchor.ancestors[:2]:
            if ancestor.kind in ("if", "loop", "do") and not given.union(self.anchor.assigns).isdisjoint(
                ancestor.reads
            ):
                self.offer([ancestor], self.width.lines)
        for block in self.anchor.block.lineage[-2:]:
            for place in block.places:
                is_guard = place.kind == "if" and place.end <= self.anchor.start and len(place.blocks) == 1
                if is_guard and given and given.issuperset(place.reads) and _last_kind(place.blocks[0]) in JUMPS:
                    self.offer([place], self.width.lines)

    def keep_bodies(self) -> None:
        """Shows what a kept callback, branch, loop or handler does, as far as it is short and portable."""
        for block in self.excerpt.blocks[1:]:
            is_callback = block.kind == "closure" and block.owner is self.anchor
            if is_callback or self.excerpt.kept.isdisjoint(block.places):
                room = self.excerpt.lines + self.width.lines * (1 + is_callback)
                for place in block.places[:MOST_STATEMENTS]:
                    if not self.outline.is_incidental(place):
                        self.offer(place.subtree(), room - self.excerpt.lines)
                # The project's own names may read better than an empty callback. The ranking decides.
                if is_callback and self.width.keeps_queries and self.excerpt.kept.isdisjoint(block.places):
                    body = [
                        each
                        for place in block.places
                        if not self.outline.is_incidental(place)
                        for each in place.subtree()
                    ]
                    self.offer(body, self.width.lines, must_be_portable=False)

    def given(self) -> Iterator[form.Variable]:
        """The variables in the calls' receivers and arguments."""
        expressions = walk(map(call_of, self.calls))
        if not any(isinstance(call.source, form.Call) or call_of(call).receiver for call in self.calls):
            # A constant or a lambda means something only to the call that takes it.
            calls = [each for each in self.anchor.expressions if isinstance(each, form.Call)]
            expressions = walk(each for each in calls if each.start <= call_of(self.calls[0]).at < each.end)
        return (each.variable for each in expressions if isinstance(each, form.Read) and not is_this(each))

    def follow_inputs(self) -> None:
        """Shows how the call's values are made; of other values, those that need nothing further."""
        variables = list(dict.fromkeys(self.given()))
        receiver = call_of(self.calls[0]).receiver
        for depth in range(self.width.reach):
            before = self.excerpt.kept
            for variable in variables:
                is_receiver = isinstance(receiver, form.Read) and receiver.variable is variable
                # A wide excerpt shows where the receiver comes from even through the project's own names.
                is_vital = is_receiver and self.width.keeps_queries and self.has_public_maker()
                if makers := self.makers(variable):
                    lines = self.width.lines * (1 + is_receiver) - depth
                    self.offer(makers, lines, 3 - depth, must_be_portable=not is_vital)
            variables = [each for place in self.excerpt.in_order if place not in before for each in place.reads]
        for variable in list(self.excerpt.inputs):
            if makers := self.makers(variable):
                self.offer(makers, self.width.lines // 2 + 1, 0)

    def has_public_maker(self) -> bool:
        makers = [maker.source for value in _objects(self.calls[0]) for _, maker in value.inputs]
        return any(isinstance(each, form.Call) and self.outline.library.knows_member(each.target) for each in makers)

    def makers(self, variable: form.Variable) -> list[Place]:
        """The statements that give an input the value that the excerpt first reads; none if it comes from outside."""
        outline = self.outline
        readers = [place for place in outline.readers[variable] if place in self.excerpt.kept]
        if variable not in self.excerpt.inputs or not readers:
            return []
        first = min(readers, key=lambda place: place.start)
        earlier = [place for place in outline.writers[variable] if place.start <= first.start]
        certain = [place for place in earlier if place.block in first.block.lineage and not place.is_update(variable)]
        if not certain or (first not in certain and any(_is_handler_of(place, variable) for place in certain)):
            return []
        since = certain[-1].start
        declarations = [place for place in earlier if place.assigns[variable]]
        changes = [place for place in (*earlier, *outline.changers[variable]) if since <= place.start <= first.start]
        return [*declarations, *(place for place in changes if not place.excludes(first))]

    def complete(self) -> None:
        """Adds what the kept statements cannot do without, until nothing is missing."""
        while True:
            before = self.excerpt.kept
            self.keep(missing(self.excerpt))
            for block in self.excerpt.blocks[1:]:
                if _last_kind(block) in JUMPS:
                    self.offer(block.places[-1:], 2, 1, must_be_portable=self.outline.style.is_compiled)
            if self.excerpt.kept == before:
                return

    def fill_gaps(self) -> None:
        """A mark saves nothing over a line or two of plain code."""
        is_function = self.outline.occurrence.function.heading.kind in ("function", "constructor")
        for block in self.excerpt.blocks[0 if is_function and not self.excerpt.top.owner else 1 :]:
            for run in self.excerpt.cuts(block):
                if len(run) <= self.width.lines:
                    places = [
                        each for place in run if not self.outline.is_incidental(place) for each in place.subtree()
                    ]
                    readers = [self.outline.readers[variable] for place in places for variable in place.assigns]
                    if all(self.excerpt.kept.union(places).intersection(each) or not each for each in readers):
                        self.offer(places, self.width.lines // 2, 0)


def _is_store(use: Node) -> bool:
    return operator_of(use) == "store"


def _sets_context(block: Block) -> bool:
    """A callback, a lock, or a `with` block that is there for its effect."""
    place = block.owner
    assert place
    return block.kind == "closure" or place.kind == "synchronized" or (place.kind == "with" and not place.assigns)


def _is_handler_of(place: Place, variable: form.Variable) -> bool:
    """Whether the variable is a caught exception or a closure's parameter, which no statement makes."""
    return any(
        (isinstance(each, form.Closure) and variable in each.parameters)
        or (
            isinstance(each, form.Assign)
            and isinstance(each.value, form.Operation)
            and each.value.operator == "caught"
            and isinstance(each.target, form.Read)
            and each.target.variable is variable
        )
        for each in place.expressions
    )


def _last_kind(block: Block) -> str:
    return block.places[-1].kind if block.places else ""
