"""Lowers the declaration of a class or of a decorated function: what holds its decorators, bases and overrides."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from tree_sitter import Node

from apimine.groum.form import LONGEST_SHARED, Closure, Expression, Function, Span, Statement, Use
from apimine.languages.python.lower.frames import Frame
from apimine.languages.python.lower.statements import Statements, closure_for
from apimine.languages.python.resolve.values import Class, Scope
from apimine.languages.python.syntax import grammar
from apimine.languages.python.syntax.grammar import field, parts

_FEW_MEMBERS = 6  # a class with no more has the code of all, since an example may show it whole


class Shared(Protocol):
    """Gives the parts of the file that are lowered as functions of their own; None for one that is broken."""

    def function(self, definition: Node, scope: Scope) -> Function | None: ...

    def script(self, block: Node, scope: Scope) -> Function | None: ...

    def inner_class(self, definition: Node, scope: Scope) -> Function | None: ...


def outermost(definition: Node) -> Node:
    """The definition with its decorators."""
    parent = definition.parent
    return parent if parent and parent.type == "decorated_definition" else definition


def head(node: Node) -> Span:
    """The part of a definition or of a statement in a class body that can hold attached uses."""
    if node.type not in grammar.DEFINITIONS:
        return node.start_byte, node.start_byte + 1
    definition = grammar.undecorated(node)
    last = definition.child_by_field_name("superclasses") or field(definition, "name")
    return node.start_byte, last.end_byte


def of_function(lowering: Statements, shared: Shared, node: Node, scope: Scope) -> Statement | None:
    """None if nothing is attached to it."""
    uses = _attached(lowering, node, scope)
    return _function(lowering, shared, node, scope, uses) if uses else None


def of_class(
    lowering: Statements, shared: Shared, node: Node, cls: Class, wanted: Sequence[Node] | None, is_optional: bool
) -> Statement | None:
    """None if nothing is attached to the class or its members, and it `is_optional`.

    With `wanted` members, it has only those, and the class's own uses are left to another analysis.
    """
    definition = grammar.undecorated(node)
    block = field(definition, "body")
    closure = closure_for(node, cls.name, False)
    decorators = lowering.decorators(node)
    bases, evaluated = lowering.bases(definition, cls)
    closure.attached = [*decorators, *bases]
    if wanted is not None:
        del lowering.calls[:], lowering.other_uses[:]
    members = parts(block) if wanted is None else wanted
    with lowering.inside(Frame(cls, "class")):
        found = [_attached(lowering, member, cls) for member in members]
        if is_optional and not (lowering.calls or lowering.other_uses):
            return None
        has_statements = any(member.type not in grammar.DEFINITIONS for member in members)
        script = shared.script(block, cls) if has_statements else None
        lowering.mentions += script.mentions if script else ()
        statements = {statement.start: statement for statement in (script.body if script else ())}
        for member, uses in zip(members, found, strict=True):
            statement = Statement("elsewhere", member.start_byte, member.end_byte, [])
            if member.type not in grammar.DEFINITIONS:
                if (own := statements.get(member.start_byte)) and not own.clauses:
                    statement = replace(own, expressions=[*own.expressions, *uses])
                else:
                    statement.expressions += uses
            elif grammar.undecorated(member).type == "class_definition":
                if _is_short(member) and (inner := shared.inner_class(grammar.undecorated(member), cls)):
                    statement = inner.body[0]
                    lowering.mentions += inner.mentions
            elif uses or len(members) <= _FEW_MEMBERS or _name(lowering, member) == "__init__":
                statement = (
                    statement if member.has_error and not uses else _function(lowering, shared, member, cls, uses)
                )
            closure.body.append(statement)
    end = closure.body[-1].end if wanted is None and closure.body else node.end_byte
    return Statement("other", node.start_byte, end, [*evaluated, closure])


def _name(lowering: Statements, node: Node) -> str:
    name = grammar.undecorated(node).child_by_field_name("name")
    return lowering.text(name) if name else ""


def _attached(lowering: Statements, node: Node, scope: Scope) -> list[Use]:
    """Of a function or of a statement in a class body. A class has a declaration of its own."""
    may_override = type(scope) is Class and bool(scope.bases)
    if node.has_error and grammar.is_broken(node, with_bodies=False):
        return []
    if node.type not in grammar.DEFINITIONS:
        return lowering.overridden_attribute(scope, node) if may_override and type(scope) is Class else []
    definition = grammar.undecorated(node)
    if definition.type == "class_definition":
        return []
    overrides = lowering.override(scope, field(definition, "name")) if may_override and type(scope) is Class else []
    return [*lowering.decorators(node), *overrides]


def _is_short(node: Node) -> bool:
    """A docstring does not count."""
    body = field(grammar.undecorated(node), "body")
    first = body.named_child(0) if body.named_child_count else None
    is_documented = first and first.type == "expression_statement" and first.named_children[0].type == "string"
    return body.end_byte - (first.end_byte if first and is_documented else body.start_byte) <= LONGEST_SHARED


def _function(lowering: Statements, shared: Shared, node: Node, scope: Scope, uses: list[Use]) -> Statement:
    definition = grammar.undecorated(node)
    closure: Closure = closure_for(node, _name(lowering, node), type(scope) is Class)
    closure.attached = uses
    if _is_short(node) and (function := shared.function(definition, scope)) and function.body:
        closure.parameters, closure.body = function.parameters, function.body
        lowering.mentions += function.mentions
    else:
        block = field(definition, "body")
        closure.body = [Statement("elsewhere", (parts(block) or [block])[0].start_byte, block.end_byte, [])]
    evaluated: list[Expression] = []
    if lowering.is_detailed:  # an example needs the names in the signature; the uses there are the script's
        calls, others = len(lowering.calls), len(lowering.other_uses)
        evaluated = lowering.header(definition)
        del lowering.calls[calls:], lowering.other_uses[others:]
    return Statement("other", node.start_byte, closure.body[-1].end, [*evaluated, closure])
