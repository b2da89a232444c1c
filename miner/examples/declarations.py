"""Decides what is shown of a declaration: which members of its class, and how much of their code.

A body is shown from its first statement on, so what is shown never needs a value that is cut.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from apimine.examples.excerpt import Excerpt
from apimine.examples.outline import Block, Outline, Place
from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.usages import closure_of
from apimine.usage.attachments import Relation, attachments
from apimine.usage.slicer import call_of


class _Size(NamedTuple):
    name: str
    lines: int  # of the example, beyond which no further member is added
    body: int  # lines of one body
    methods: int  # that are added to those that must be shown


_SIZES = (_Size("narrow", 10, 6, 2), _Size("wide", 24, 18, 6))
_MOST_REQUIRED = 6
_LONGEST_WHOLE = 22  # lines of a class that is offered with all its members


def excerpts(outline: Outline, steps: Collection[Node]) -> dict[str, Excerpt]:
    """The distinct excerpts by name. `steps` are the nodes that the pattern's example must show."""
    found = {size.name: _Chooser(outline, size).choose(steps) for size in _SIZES}
    places = [each for place in outline.body.places for each in _shown(outline, place)]
    whole = Excerpt.of(outline, places)
    if whole.lines <= _LONGEST_WHOLE and _is_about_class(outline):
        found["whole"] = whole
    names = {excerpt.kept: name for name, excerpt in found.items()}
    return {name: found[name] for name in names.values()}


def opening(outline: Outline, block: Block, lines: int) -> list[Place]:
    """The first statements of a block that fit in so many lines, with all that is inside them."""
    found: list[Place] = []
    for place in block.places:
        inside = _shown(outline, place)
        lines -= sum(map(outline.lines, inside))
        if lines < 0 or place.kind == "elsewhere":
            break
        found += inside
    return found


def _shown(outline: Outline, place: Place) -> list[Place]:
    return [each for each in place.subtree() if each.kind != "elsewhere" and not outline.is_incidental(each)]


def _is_about_class(outline: Outline) -> bool:
    closure = closure_of(outline.occurrence.calls[0])
    return bool(closure and closure.kind == "class")


class _Chooser:
    def __init__(self, outline: Outline, size: _Size) -> None:
        self.outline, self.size = outline, size
        self.node, self.use = outline.occurrence.calls[0], outline.calls[0]
        self.anchor = outline.place_of[self.node.statement]
        self.excerpt = Excerpt.of(outline, [self.anchor])
        top = outline.body.places[0]
        self.members = next((block for block in top.blocks if block.holds_members), outline.body)

    def choose(self, steps: Collection[Node]) -> Excerpt:
        is_class = self.anchor is self.members.owner
        if not is_class:
            self.keep(self.whole_member(self.anchor))
            if self.members.owner and self.needs_class():
                self.keep([self.members.owner])
        if self.members.owner in self.excerpt.kept:
            for member in self.required() if is_class else ():
                self.offer(member, is_needed=True)
            wanted = [self.member_around(node) for node in steps]
            related = [member for member in dict.fromkeys([*wanted, *self.related()]) if member]
            related = [each for each in related if each not in self.excerpt.kept]
            surplus = [each for each in related if _kind(each) != "field"][self.size.methods :]
            for member in (each for each in related if each not in surplus):
                self.offer(member, is_needed=is_class and self.excerpt.kept.isdisjoint(self.members.places))
            self.complete()
        return self.excerpt

    def keep(self, places: Iterable[Place]) -> None:
        self.excerpt = self.excerpt.with_(places)

    def offer(self, member: Place, is_needed: bool = False) -> None:
        """A member comes whole or not at all. One that is needed comes with its start, or only with its signature."""
        if member.kind == "elsewhere":
            return
        places = self.whole_member(member)
        is_whole = len(places) == len(_shown(self.outline, member)) and all(
            each.kind != "elsewhere" for each in member.subtree()
        )
        if is_whole and self.excerpt.with_(places).lines <= self.size.lines + is_needed * self.size.body:
            self.keep(places)
        elif is_needed:
            self.keep(places if self.excerpt.kept.isdisjoint(self.members.places) else [member])

    def required(self) -> list[Place]:
        """The overrides of abstract methods, without which the class would be no example of its supertype."""
        found = [
            each.node
            for each in attachments(self.outline.occurrence, self.node)
            if each.relation is Relation.OVERRIDING
        ]
        members = [self.member_around(node) for node in found if call_of(node).target.is_abstract]
        return [member for member in members[:_MOST_REQUIRED] if member]

    def whole_member(self, member: Place) -> list[Place]:
        """With as much of its code as fits. Under an annotation, half a body or the project's logic is only noise."""
        outline, found = self.outline, [member]
        for block in member.blocks:
            code = opening(outline, block, self.size.body)
            if self.use.target.kind in ("annotation", "decorator") and _kind(member) != "field":
                is_cut = any(place not in code and not outline.is_incidental(place) for place in block.places)
                most = 1 if self.size is _SIZES[0] else _SIZES[self.use.target.kind == "decorator"].body
                is_logic = len(code) > most and not all(map(outline.is_portable, code))
                code = [] if is_cut or is_logic else code
            found += code
        return found

    def needs_class(self) -> bool:
        """A member can stand alone where the language allows it, if it owes nothing to its class."""
        closure = _declared(self.anchor)
        if (
            not self.outline.style.members_stand_alone
            or not closure
            or closure.kind in ("constructor", "enum constant")
        ):
            return True
        found = attachments(self.outline.occurrence, self.node)
        is_bound = any(each.relation is Relation.IN_CLASS_MARKED and not each.is_local for each in found)
        owner = self.outline.occurrence.function.owner
        is_bound |= any(each.name == owner for each in self.outline.mentions((self.anchor.start, self.anchor.end)))
        return is_bound or any(use.target.kind == "override" for use in closure.attached) or self.size is not _SIZES[0]

    def member_around(self, node: Node) -> Place | None:
        place = self.outline.place_of.get(node.statement)
        return next((each for each in (place, *place.ancestors) if each.block is self.members), None) if place else None

    def related(self) -> Iterator[Place | None]:
        """The other members that are worth showing, the most telling first."""
        outline = self.outline
        members = [
            place for place in self.members.places if place.kind != "elsewhere" and not outline.is_incidental(place)
        ]
        if self.anchor is not self.members.owner:
            # Annotated fields and parameters come in rows; a second method would only repeat the first.
            alike = outline.occurrence.groum.by_api[self.use.target.api]
            closure = _declared(self.anchor)
            yield from map(self.member_around, alike[:2] if closure and closure.kind == "field" else ())
            return
        found = [each for each in attachments(outline.occurrence, self.node) if not each.is_local]
        found.sort(key=lambda each: list(Relation).index(each.relation))
        overrides = [self.member_around(each.node) for each in found if each.relation is Relation.OVERRIDING]
        yield from overrides
        yield from (
            place
            for place in members
            if any(isinstance(each, form.Use) and each.is_on_base and each.arguments for each in _code(place))
            and _kind(place) == "constructor"
        )
        yield from (self.member_around(each.node) for each in found)
        if not overrides:
            yield from (place for place in members if _kind(place) not in ("method", "constructor", "initialiser"))
            yield from members

    def complete(self) -> None:
        """Adds the fields that the shown code names, and the constructor that sets them if there is room."""
        members = [place for place in self.members.places if place.kind != "elsewhere"]
        constants = [place for place in members if _kind(place) == "enum constant"]
        self.keep(each for place in (*constants[:1], *constants[-1:]) for each in self.whole_member(place))
        needed = self.named_fields()
        if not any(_kind(place) == "constructor" for place in members if place in self.excerpt.kept):
            setters = [place for place in members if _kind(place) == "constructor" and needed & _assigned(place)]
            for place in setters[:1]:
                self.offer(place)
        while fields := [
            place for place in members if place not in self.excerpt.kept and self.named_fields() & _field_names(place)
        ]:
            self.keep(each for place in fields for each in self.whole_member(place))
        if self.excerpt.kept.isdisjoint(self.members.places) and len(self.members.places) == 1:
            self.keep(place for place in members if self.outline.lines(place) <= 2)  # such as a docstring

    def named_fields(self) -> set[str]:
        variables = [each for place in self.excerpt.kept for each in (*place.reads, *place.assigns)]
        of_class = {variable for place in self.members.places if not _declared(place) for variable in place.assigns}
        return {each.name for each in variables if each.kind == "field" or each in of_class}


def _declared(member: Place) -> form.Closure | None:
    return next((each for each in member.statement.expressions if isinstance(each, form.Closure)), None)


def _kind(member: Place) -> str:
    closure = _declared(member)
    return closure.kind if closure else "field" if member.assigns else ""


def _code(member: Place) -> Iterator[form.Expression]:
    return (expression for place in member.subtree() for expression in place.expressions)


def _assigned(member: Place) -> set[str]:
    return {variable.name for place in member.subtree() for variable in place.assigns if variable.kind == "field"}


def _field_names(member: Place) -> set[str]:
    if _kind(member) != "field":
        return set()
    closure = _declared(member)
    return {variable.name for variable in member.assigns} | ({closure.name} if closure else set())


def declared_names(excerpt: Excerpt) -> set[str]:
    """The members that a declaration's excerpt shows."""
    members = [place for place in excerpt.kept if place.block.holds_members or not place.block.owner]
    closures = filter(None, map(_declared, members))
    return {closure.name for closure in closures}.union(*map(_field_names, members))


def declared_kinds(excerpt: Excerpt) -> set[str]:
    """The kinds of member that an excerpt shows: `field`, `method`."""
    return {_kind(place) for place in excerpt.kept if place.block.holds_members}
