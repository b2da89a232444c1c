"""Plain statements about each use in a usage, which an answer counts for its summary."""

from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence
from apimine.redaction import is_safe_to_quote, masks
from apimine.usage.attachments import Relation, attachments, is_attached, site_of
from apimine.usage.names import double_quoted, overload_of, short_name, simple_name, with_article
from apimine.usage.roles import Role, Subject
from apimine.usage.slicer import COMPARISONS, TRANSPARENT, call_of, caught_types, operator_of
from apimine.usage.slices import Slice

ANY_VALUE = "…"

_LONGEST_LITERAL, _SHORTEST_SECRET = 40, 3
_MOST_USERS = 20
_GUARDED_STATEMENTS = 2  # a handler around more is taken to be for the call only if that declares the exception
_CONTROLS = {
    "LOOP": "tested in a loop", "IF": "tested in an if", "SWITCH": "tested in a switch", "RETURN": "returned",
    "THROW": "thrown", "ASSERT": "asserted", "YIELD": "yielded", "WITH": "used in a with block",
    "TRY": "used as a try resource", "SYNCHRONIZED": "locked",
}  # fmt: skip
_OPERATIONS = {
    "each": "iterated", "concat": "put in a string", "index": "indexed", "part": "unpacked", "store": "stored",
    "list": "put in a list", "dict": "put in a dictionary", "collect": "collected", "array": "sizes an array",
    "spread": "unpacked",
}  # fmt: skip
_WAYS = {
    "call": "called", "decorator": "as a decorator", "anonymous": "as an anonymous class", "access": "read",
    "value": "passed as a value", "override": "overridden", "annotation": "as an annotation",
    "subtype": "as a supertype", "lambda": "as a lambda", "caught": "caught", "raised": "thrown",
    "with": "as a context manager",
}  # fmt: skip
_DECLARED_WAYS = ("annotation", "decorator", "subtype", "override", "caught")  # nothing comes before or after these
_CONSTANTS = {"number": "a number", "string": "a string", "boolean": "a flag", "class": "a class"}


class Topic(StrEnum):
    OVERLOAD = "overload"
    ARGUMENT = "argument"
    EXCEPTION = "exception"
    RESULT = "result"
    BEFORE = "before"  # a call that precedes the API's
    AFTER = "after"
    MAKER = "maker"  # the expression that makes the receiver
    WAY = "way"  # the kind of use
    DECLARATION = "declaration"  # what an annotation stands on and with; what a subtype overrides


class Fact(NamedTuple):
    topic: Topic
    text: str


_fact = lru_cache(1 << 14)(Fact)  # one object for equal facts, which a pickle then sends once


def is_keyword(fact: Fact) -> bool:
    return fact.topic is Topic.ARGUMENT and fact.text.endswith("…")


def facts_of(occurrence: Occurrence, sliced: Slice) -> tuple[Fact, ...]:
    """A fact stands once for each call that it is true of.

    In the usage of a class, all calls on one object count for the arguments that made it, as they do for its pattern.
    """
    shared = set() if way_of(occurrence).kind in _DECLARED_WAYS else set(_companions(sliced))
    if len({node.label for node in occurrence.calls}) > 1:
        makers = [call for call in map(call_of, occurrence.calls) if call.receiver is None]
        shared.update(_fact(Topic.ARGUMENT, text) for call in makers for text in _arguments(call, occurrence) if text)
    facts: list[Fact] = []
    for node in occurrence.calls:
        call = call_of(node)
        found = {
            Topic.OVERLOAD: [overload_of(call.target)],
            Topic.ARGUMENT: _arguments(call, occurrence),
            Topic.EXCEPTION: _exceptions(node) if isinstance(call, form.Call) else (),
            Topic.WAY: [_way(node)],
            Topic.DECLARATION: _declaration(node, occurrence) if is_attached(call) else (),
            Topic.RESULT: _results(node, occurrence),
            Topic.MAKER: [_maker(value, occurrence, 2) for role, value in node.inputs[:1] if role == "receiver"],
        }
        facts += sorted(shared.union([_fact(topic, text) for topic, texts in found.items() for text in texts if text]))
    return tuple(facts)


class Way(NamedTuple):
    """How a usage counts when an answer is divided among the ways of using its API."""

    kind: form.UseKind
    # The ways that it is part of, if the API is used in them. What a subclass calls on itself is part of the subclass,
    # and `super.read()` of the override that holds it.
    part_of: tuple[form.UseKind, ...] = ()
    is_own_type: bool = False  # the object's class is the mined project's
    owner: str = ""  # that class; or the supertype as a subtype writes it, which may lie below the API
    form: frozenset[str] = frozenset()  # of an annotation: what it stands on and with, and the elements that it sets


def way_of(occurrence: Occurrence) -> Way:
    """Making a lock and then writing `with lock:` counts as the latter. An object's fields count with its calls."""
    uses = [call_of(node) for node in occurrence.calls]
    first, kinds = uses[0], [use.target.kind for use in uses]
    is_on_object = isinstance(first, form.Access) and first.receiver is not None
    kind = "with" if "with" in kinds else "call" if is_on_object else kinds[0]
    if kind == "annotation":
        node = occurrence.calls[0]
        found = attachments(occurrence, node)
        marks = [
            each.name for each in found if each.relation is Relation.WITH and each.name[0] == "@" and not each.is_local
        ]
        return Way(kind, form=frozenset([site_of(node), *marks, *(f"{each}=" for each in first.keywords)]))
    if kind in ("subtype", "anonymous"):
        return Way(kind, owner=first.target.owner)
    receiver = first.receiver
    is_inherited = first.is_on_base or (isinstance(receiver, form.Read) and receiver.variable.kind == "this")
    is_own_type = bool(receiver and receiver.type and receiver.type.origin == "project")
    wholes: tuple[form.UseKind, ...] = ("subtype", "anonymous")
    if occurrence.function.name == first.target.name:
        wholes += ("override",)
    return Way(kind, wholes if is_inherited else (), is_own_type, first.target.owner)


def _way(node: Node) -> str:
    target = call_of(node).target
    if node.label == "<store>":
        return "assigned"
    if target.kind == "call" and target.name == "new":
        is_thrown = any(user.label == "THROW" for _, value in node.outputs for _, user in value.outputs[:1])
        return _WAYS["raised"] if is_thrown else "constructed"
    return _WAYS[target.kind]


def _declaration(node: Node, occurrence: Occurrence) -> Iterator[str]:
    if call_of(node).target.kind in ("annotation", "decorator") and (site := site_of(node)):
        yield f"on {with_article(site)}"
    for relation, name, _, is_local in attachments(occurrence, node):
        if not is_local and relation is not Relation.CALLING:
            yield f"{relation} {name}"


def _companions(sliced: Slice) -> Iterator[Fact]:
    for position, (subject, role, name, is_local) in enumerate(sliced.steps):
        if is_local or subject is Subject.SURROUNDINGS or not isinstance(sliced.nodes[position].source, form.Call):
            continue
        if role is Role.CALLED_BEFORE or (role is Role.MADE_BY and subject is not Subject.RESULT):
            yield _fact(Topic.BEFORE, name)
        elif role is Role.CALLED_AFTER or (role is Role.PASSED_TO and subject is Subject.RESULT):
            yield _fact(Topic.AFTER, name)


def _arguments(call: form.Use, occurrence: Occurrence) -> Iterator[str]:
    """Literals and named constants. A keyword counts by itself, and again with such a value."""
    for position, argument in enumerate(call.arguments):
        keyword = f"{call.keywords[position]}=" if call.keywords and call.keywords[position] else ""
        if keyword:
            yield keyword + ANY_VALUE
        if value := _quotable(argument, occurrence):
            yield keyword + value


def _quotable(value: form.Expression | None, occurrence: Occurrence) -> str:
    if isinstance(value, form.Access) and value.receiver is None and value.target.origin != "project":
        return short_name(value, occurrence.language)
    if not isinstance(value, form.Constant) or len(value.text) > _LONGEST_LITERAL or "\n" in value.text:
        return ""
    # Following a literal through its file is slow, and most are separators, too short to be a secret.
    may_be_secret = value.kind in ("string", "number") and len(value.text.strip("\"'")) >= _SHORTEST_SECRET
    if may_be_secret and (not is_safe_to_quote(value.text) or masks(occurrence, value.start, value.end)):
        return ""
    return double_quoted(value)


def _exceptions(node: Node) -> Iterator[str]:
    declared = call_of(node).target.throws
    for level, (control, arm) in enumerate(node.controls()):
        if control.label == "CLOSURE":
            return
        if control.label == "TRY" and arm == "body":
            body, *clauses = control.statement.clauses
            is_for_call = not level and len(body.body) <= _GUARDED_STATEMENTS
            caught = [name for clause in clauses if clause.kind == "catch" for name in caught_types(clause)]
            yield from (name for name in caught if name in declared or (is_for_call and not declared))


def _results(node: Node, occurrence: Occurrence) -> Iterator[str]:
    values = [value for _, value in node.outputs]
    for value in values:
        for role, user in (*value.outputs[:_MOST_USERS], *value.carried):
            operator, source = operator_of(user), user.source
            if user.kind == "control":
                yield _CONTROLS.get(user.label, "")
            elif operator in TRANSPARENT or operator == "not":
                values += [result for _, result in user.outputs if len(values) < _MOST_USERS]
                yield f"cast to {simple_name(user.outputs[0][1].label)}" if operator == "cast" else ""
            elif operator in COMPARISONS:
                constants = [each.source for _, each in user.inputs if isinstance(each.source, form.Constant)]
                yield f"compared with {_described(constants[0]) if constants else 'another value'}"
            elif operator:
                yield _OPERATIONS.get(operator, "used in arithmetic")
            elif isinstance(source, form.Access):
                yield f"reading .{source.target.name}"
            elif isinstance(source, form.Call) and source.target.name == "__call__":
                yield "called"
            elif isinstance(source, form.Call) and (source.target.origin != "project" or role == "receiver"):
                relation = "followed by" if role == "receiver" else "passed to"
                yield f"{relation} {short_name(source, occurrence.language)}"


def _described(constant: form.Constant) -> str:
    is_character = constant.type and constant.type.name == "char"
    return "a character" if is_character else _CONSTANTS.get(constant.kind, constant.text)


def _maker(value: Node, occurrence: Occurrence, depth: int) -> str:
    """`MessageDigest.getInstance("MD5")`, `Pattern.matcher(…)`; empty unless a call of a library makes the value."""
    maker = value.inputs[0][1] if value.inputs else None
    if maker and operator_of(maker) in TRANSPARENT and maker.inputs:
        return _maker(maker.inputs[0][1], occurrence, depth)
    call = maker.source if maker else None
    if not (maker and depth and isinstance(call, form.Call) and call.target.owner):
        return ""
    if call.target.origin == "project" and call_of(occurrence.calls[0]).target.origin != "project":
        return ""
    name = short_name(call, occurrence.language)
    if call.receiver:
        return f"{simple_name(call.target.owner)}.{name}({ANY_VALUE * bool(call.arguments)})"
    if len(maker.inputs) != 1 or any(call.keywords):
        return f"{name}({ANY_VALUE * bool(call.arguments)})"
    only = maker.inputs[0][1]
    wrapped = isinstance(only.source, form.Call) and only.source.target.name == call.target.name == "new"
    inside = _maker(only, occurrence, depth - 1) if wrapped else _quotable(only.source, occurrence)
    return f"{name}({inside or ANY_VALUE})"
