"""What stands with a use that is a declaration or a handler: its companions, its overrides, what its code calls.

The slice, the summary and the title of such a use are all made from this one list.
"""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.traversal import walk
from apimine.groum.usages import Occurrence, closure_of, subject_of
from apimine.languages import LANGUAGES
from apimine.usage.names import short_name

_MOST_MEMBERS = 30  # of a class
_MOST_NODES = 60  # of a body
_MOST_CALLS = 4  # that are named of a body


class Relation(StrEnum):
    """The value is how a title or a summary leads up to the name."""

    PASSED_TO = "passed to"
    AROUND = "around"
    OVERRIDING = "overriding"
    WITH = "with"
    SETTING = "setting"
    FIELDS_FROM = "with fields from"
    MEMBERS_MARKED = "with members marked"
    INNER_CLASS = "with an inner class"
    IN_CLASS_MARKED = "in a class marked"
    RAISING = "raising"
    CALLING = "calling"


class Attachment(NamedTuple):
    relation: Relation
    name: str
    node: Node
    is_local: bool = False  # the name is the mined project's own


def is_attached(use: form.Use) -> bool:
    """Whether the use is shown on a declaration or a block of code, and not as a step in a computation."""
    return use.target.kind in ("annotation", "decorator", "subtype", "anonymous", "override", "lambda", "caught")


def site_of(node: Node) -> str:
    """What an annotation or a decorator stands on: `class`, `method`, `parameter`."""
    closure = closure_of(node)
    on = node.source.on if isinstance(node.source, form.Attached) else ""
    return on or (closure.kind if closure else "")


def holder_of(node: Node) -> Node | None:
    """The control node of the closure that a use is attached to, or of the handler that it stands in."""
    if isinstance(node.source, form.Use) and node.source.target.kind == "caught":
        return node.within
    subject = subject_of(node)
    return subject.inputs[0][1] if subject and closure_of(node) else None


def attachments(occurrence: Occurrence, node: Node) -> list[Attachment]:
    use = node.source
    assert isinstance(use, form.Use)
    finder, closure, kind = _Finder(occurrence, use), closure_of(node), use.target.kind
    found: list[Attachment] = []
    if kind in ("lambda", "anonymous"):
        found += finder.takers([subject] if (subject := subject_of(node)) else [value for _, value in node.outputs])
    if kind == "anonymous":
        found += finder.of_members(walk(use.arguments))
    elif kind == "caught" and node.within:
        found += finder.guarded(node.within)
    elif closure and kind != "lambda":
        found += finder.marks(Relation.WITH, closure.attached)
        if closure.kind == "class":
            found += finder.of_members(
                walk(each for member in closure.body[:_MOST_MEMBERS] for each in member.expressions)
            )
        elif kind != "override" and node.within and isinstance(outer := node.within.source, form.Closure):
            marks = [each for each in outer.attached if outer.kind == "class" and each.target.kind != "subtype"]
            found += finder.marks(Relation.IN_CLASS_MARKED, marks)
    if kind in ("lambda", "override", "caught") and (holder := holder_of(node)):
        found += finder.of_code(holder)
    return list({each[:2]: each for each in reversed(found)}.values())[::-1]


def nodes_inside(occurrence: Occurrence, control: Node, most: int = _MOST_NODES) -> Iterator[Node]:
    inside = {control}
    for node in occurrence.groum.nodes[control.index + 1 : control.index + most]:
        if node.within not in inside:
            return
        inside.add(node)
        yield node


class _Finder:
    def __init__(self, occurrence: Occurrence, use: form.Use) -> None:
        self.occurrence, self.use = occurrence, use

    def named(self, relation: Relation, use: form.Use) -> Attachment:
        target, own = use.target, self.use.target
        is_plain = target.kind == "override" or (target.kind == "decorator" and target.name != "new")
        name = target.name if is_plain else short_name(use, self.occurrence.language)
        # To the reader of a library's own code, the rest of that library is as public as the API.
        is_local = target.origin == "project" and (own.origin != "project" or relation is Relation.CALLING)
        sign = "@" * (target.kind in ("annotation", "decorator"))
        return Attachment(relation, sign + name, self.occurrence.groum.calls[use], is_local)

    def marks(self, relation: Relation, uses: Sequence[form.Use]) -> list[Attachment]:
        """Annotations, decorators and supertypes, but for the API itself and those that are only for the compiler."""
        others = [each for each in uses if each.target.kind != "override" and each.target.api != self.use.target.api]
        return [self.named(relation, each) for each in others if not each.target.is_remark]

    def takers(self, values: Sequence[Node]) -> list[Attachment]:
        users = [user.source for value in values for role, user in value.outputs[:1] if role != "receiver"]
        return [self.named(Relation.PASSED_TO, user) for user in users if isinstance(user, form.Call)]

    def of_members(self, expressions: Sequence[form.Expression]) -> Iterator[Attachment]:
        closures = [each for each in expressions if isinstance(each, form.Closure) and each.name]
        on_members = [use for closure in closures for use in closure.attached]
        overrides = [use for use in on_members if use.target.kind == "override" and self.is_of_api(use.target)]
        overrides.sort(
            key=lambda use: set(self.use.target.supertypes).isdisjoint((use.target.owner, *use.target.supertypes))
        )
        yield from (self.named(Relation.OVERRIDING, use) for use in overrides)
        for use in expressions:
            if isinstance(use, form.Attached) and use.target.kind == "override" and use not in on_members:
                yield self.named(Relation.SETTING, use)
        yield from self.marks(Relation.MEMBERS_MARKED, [use for use in on_members if use.target.kind != "subtype"])
        if self.use.target.kind == "anonymous":
            return
        for value in (each.value for each in expressions if isinstance(each, form.Assign) and not overrides):
            if isinstance(value, form.Call) and value.target.origin == self.use.target.origin:
                yield self.named(Relation.FIELDS_FROM, value)
        inner = [each for each in closures if each.kind == "class"]
        if inner and (holder := holder_of(own := self.occurrence.groum.calls[self.use])):
            for node in self.occurrence.groum.nodes[holder.index : own.index]:
                if node.kind == "control" and isinstance(node.source, form.Closure) and node.source in inner:
                    yield Attachment(Relation.INNER_CLASS, node.source.name, node)

    def is_of_api(self, member: form.Target) -> bool:
        """Whether an overridden member is one of the class that is used, and not of another supertype."""
        return self.use.target.owner in (member.owner, *member.supertypes)

    def guarded(self, handler: Node) -> list[Attachment]:
        """The calls in the `try` block that declare the exception; else its only call, if nothing else may raise."""
        body = handler.statement.clauses[0]
        nodes = nodes_inside(self.occurrence, handler.within) if handler.within else ()
        sources = [
            each.source for each in nodes if each.kind == "action" and each.source and each.source.end <= body.end
        ]
        calls, name = (
            [each for each in sources if isinstance(each, form.Call)],
            self.use.target.owner.rpartition(".")[2],
        )
        is_indexed = any(isinstance(each, form.Operation) and each.operator == "index" for each in sources)
        throwers = [call for call in calls if name in call.target.throws] or calls * (
            len(calls) == 1 and not is_indexed
        )
        return [self.named(Relation.AROUND, call) for call in throwers[:_MOST_CALLS]]

    def of_code(self, control: Node) -> Iterator[Attachment]:
        calls = [node for node in nodes_inside(self.occurrence, control) if isinstance(node.source, form.Call)]
        for node in calls[:_MOST_CALLS]:
            assert isinstance(node.source, form.Call)
            is_thrown = any(user.label == "THROW" for _, value in node.outputs for _, user in value.outputs)
            found = self.named(Relation.RAISING if is_thrown else Relation.CALLING, node.source)
            is_built_in = node.source.target.owner == LANGUAGES[self.occurrence.language].prelude
            if not (node.source.is_on_base or is_built_in or node.source.target.name == "new"):
                yield found
            elif is_thrown:
                yield found._replace(name=node.source.target.owner.rpartition(".")[2] or found.name)
