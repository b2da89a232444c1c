"""Lowers statements."""

from collections.abc import Iterable
from typing import Literal

from tree_sitter import Node

from apimine.groum.form import Assign, Clause, Expression, Inline, Operation, Read, Statement, StatementKind
from apimine.languages.java.lower import attached
from apimine.languages.java.lower.context import Context, Exit, Rules, type_of
from apimine.languages.java.lower.expressions import merged_type, pattern
from apimine.languages.java.lower.names import access
from apimine.languages.java.resolve.classes import ClassType
from apimine.languages.java.resolve.conversions import common_type, element_type
from apimine.languages.java.resolve.members import field_of
from apimine.languages.java.resolve.types import NULL, JavaType
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import optional, required
from apimine.languages.java.syntax.headers import STATIC

RULES = Rules()

_ArmKind = Literal["then", "else", "case", "body", "catch", "finally"]

_CATCH = g.kind("catch_clause")
_CATCH_TYPE = g.kind("catch_type")
_FINALLY = g.kind("finally_clause")
_GUARD = g.kind("guard")
_PATTERN = g.kind("pattern")
_SWITCH_LABEL = g.kind("switch_label")
_SWITCH_RULE = g.kind("switch_rule")
_EXPRESSION_STATEMENT = g.kind("expression_statement")
_CALLS = g.kinds("method_invocation object_creation_expression method_reference explicit_constructor_invocation")
_KEYWORDS: dict[int, StatementKind] = {
    _EXPRESSION_STATEMENT: "expression",
    g.kind("throw_statement"): "throw",
    g.kind("assert_statement"): "assert",
}


def statements(cx: Context, block: Node) -> list[Statement]:
    scope, count = cx.scope, len(cx.locals)
    lowered = sequence(cx, block.named_children)
    cx.scope = scope
    cx.forget(count)
    return lowered


def sequence(cx: Context, nodes: Iterable[Node]) -> list[Statement]:
    lowered = []
    for node in nodes:
        lower = cx.rules.statements.get(node.kind_id)
        if cx.snippet and node.has_error:
            lowered += _salvage(cx, node)
        elif lower is not None:
            lowered.append(lower(cx, node))
    return lowered


def _salvage(cx: Context, node: Node) -> list[Statement]:
    """A damaged statement, then the calls in it that the parser had to skip; or what parsed of unparsed text."""
    count = len(cx.calls)
    lower = cx.rules.statements.get(node.kind_id)
    lowered = [lower(cx, node)] if lower else []
    seen = {call.end for call in cx.calls[count:]}
    pending = node.named_children[::-1]
    while pending:
        part = pending.pop()
        if lower is None and part.kind_id in cx.rules.statements and part.parent == node:
            lowered += sequence(cx, [part])
        elif part.kind_id in _CALLS and part.end_byte not in seen and part.kind_id not in cx.rules.statements:
            value = cx.expression(part)
            lowered.append(Statement("expression", value.start, value.end, [value]))
        else:
            pending += part.named_children[::-1]
    return lowered


def _arm(cx: Context, kind: _ArmKind, start: int, body: Node, header: list[Expression]) -> Clause:
    if body.kind_id == g.BLOCK:
        return Clause(kind, start, body.end_byte, header, statements(cx, body))
    return Clause(kind, start, body.end_byte, header, sequence(cx, [body]), is_bare=True)


@RULES.statement("expression_statement throw_statement assert_statement")
def _simple(cx: Context, node: Node) -> Statement:
    values = [cx.expression(part) for part in node.named_children if not part.is_extra]
    return Statement(_KEYWORDS[node.kind_id], node.start_byte, node.end_byte, values)


@RULES.statement("explicit_constructor_invocation")
def _delegation(cx: Context, node: Node) -> Statement:
    return Statement("expression", node.start_byte, node.end_byte, [cx.expression(node)])


def _leave(cx: Context, node: Node, kind: StatementKind, exit: Exit) -> Statement:
    values = [cx.expression(part, exit.expected) for part in g.parts(node)]
    exit.values += values
    return Statement(kind, node.start_byte, node.end_byte, values)


@RULES.statement("return_statement")
def _return(cx: Context, node: Node) -> Statement:
    return _leave(cx, node, "return", cx.returns)


@RULES.statement("yield_statement")
def _yield(cx: Context, node: Node) -> Statement:
    return _leave(cx, node, "yield", cx.yields)


@RULES.statement("break_statement continue_statement")
def _jump(cx: Context, node: Node) -> Statement:
    label = "".join([cx.text(part) for part in g.parts(node)])
    kind: StatementKind = "break" if node.type == "break_statement" else "continue"
    return Statement(kind, node.start_byte, node.end_byte, [], label=label)


@RULES.statement("labeled_statement")
def _labelled(cx: Context, node: Node) -> Statement:
    label, *rest = g.parts(node)
    inner = sequence(cx, rest)
    if len(inner) == 1 and not inner[0].label and inner[0].kind not in ("break", "continue"):
        statement = inner[0]
    else:
        statement = Statement("block", 0, node.end_byte, [], [Clause("body", label.end_byte, node.end_byte, [], inner)])
        statement.clauses[0].is_bare = True
    statement.start, statement.label = node.start_byte, cx.text(label)
    return statement


@RULES.statement("block")
def _block(cx: Context, node: Node) -> Statement:
    return Statement("block", node.start_byte, node.end_byte, [], [_arm(cx, "body", node.start_byte, node, [])])


def _declaration(cx: Context, holder: Node, type: JavaType | None) -> Assign:
    """A variable, from the node that has its name and perhaps its value."""
    name, written = required(holder, g.NAME), optional(holder, g.VALUE)
    variable = cx.declare(holder, type)
    value = written and cx.expression(written, type_of(variable))
    if value is not None:
        if type is None:
            variable.type = value.type
        elif cx.snippet and isinstance(type, ClassType) and isinstance(value.type, ClassType):
            cx.snippet.note_value(type.cls, value.type.cls)
    target = Read(name.start_byte, name.end_byte, variable.type, variable)
    return Assign(target.start, holder.end_byte, variable.type, target, value, True)


@RULES.statement("local_variable_declaration field_declaration")
def _variables(cx: Context, node: Node) -> Statement:
    cx.mention_modifiers(node)
    type = cx.declared_type(required(node, g.TYPE))
    declared: list[Expression] = [_declaration(cx, holder, type) for holder in node.children_by_field_id(g.DECLARATOR)]
    declared += attached.annotations(cx, node, "variable")
    return Statement("expression", node.start_byte, node.end_byte, declared)


def _end_patterns(cx: Context, condition: Node, count: int) -> None:
    """Pattern variables outlive their statement only after a negation, as in `if (!(x instanceof A a)) return;`."""
    if len(cx.locals) > count and b"!(" not in cx.code[condition.start_byte : condition.end_byte].replace(b" ", b""):
        cx.forget(count)


@RULES.statement("if_statement")
def _if(cx: Context, node: Node) -> Statement:
    start, count, condition = node.start_byte, len(cx.locals), required(node, g.CONDITION)
    test = cx.expression(condition)
    clauses = [_arm(cx, "then", start, required(node, g.CONSEQUENCE), [])]
    _end_patterns(cx, condition, count)
    if (alternative := optional(node, g.ALTERNATIVE)) is not None:
        keyword = next(child for child in node.children if child.type == "else")
        clauses.append(_arm(cx, "else", keyword.start_byte, alternative, []))
    return Statement("if", start, node.end_byte, [test], clauses)


@RULES.statement("while_statement")
def _while(cx: Context, node: Node) -> Statement:
    count, condition = len(cx.locals), required(node, g.CONDITION)
    clause = _arm(cx, "body", node.start_byte, required(node, g.BODY), [cx.expression(condition)])
    _end_patterns(cx, condition, count)
    return Statement("loop", node.start_byte, node.end_byte, [], [clause])


@RULES.statement("do_statement")
def _do(cx: Context, node: Node) -> Statement:
    clause = _arm(cx, "body", node.start_byte, required(node, g.BODY), [])
    clause.footer = [cx.expression(required(node, g.CONDITION))]
    return Statement("do", node.start_byte, node.end_byte, [], [clause])


@RULES.statement("for_statement")
def _for(cx: Context, node: Node) -> Statement:
    count = len(cx.locals)
    first: list[Expression] = []
    for part in node.children_by_field_id(g.INIT):
        first += _variables(cx, part).expressions if part.kind_id == g.LOCAL_VARIABLE else [cx.expression(part)]
    condition = optional(node, g.CONDITION)
    clause = _arm(cx, "body", node.start_byte, required(node, g.BODY), [cx.expression(condition)] if condition else [])
    clause.footer = [cx.expression(part) for part in node.children_by_field_id(g.UPDATE)]
    cx.forget(count)
    return Statement("loop", node.start_byte, node.end_byte, first, [clause])


@RULES.statement("enhanced_for_statement")
def _for_each(cx: Context, node: Node) -> Statement:
    count, name = len(cx.locals), required(node, g.NAME)
    if cx.detailed and (first := g.parts(node)[0]).kind_id == g.MODIFIERS:
        cx.mention(first)
    values = cx.expression(required(node, g.VALUE))
    variable = cx.declare(node, cx.declared_type(required(node, g.TYPE)) or element_type(type_of(values)))
    target = Read(name.start_byte, name.end_byte, variable.type, variable)
    each = Operation(values.start, values.end, variable.type, "each", [values])
    header = Assign(target.start, required(node, g.VALUE).end_byte, variable.type, target, each, True)
    clause = _arm(cx, "body", node.start_byte, required(node, g.BODY), [header])
    cx.forget(count)
    return Statement("loop", node.start_byte, node.end_byte, [], [clause])


@RULES.statement("synchronized_statement")
def _synchronized(cx: Context, node: Node) -> Statement:
    lock = cx.expression(g.parts(node)[0])
    clause = _arm(cx, "body", node.start_byte, required(node, g.BODY), [])
    return Statement("synchronized", node.start_byte, node.end_byte, [lock], [clause])


@RULES.statement("try_statement try_with_resources_statement")
def _try(cx: Context, node: Node) -> Statement:
    count = len(cx.locals)
    resources: list[Expression] = []
    specification = optional(node, g.RESOURCES)
    for resource in g.parts(specification) if specification else ():
        cx.mention_modifiers(resource)
        if (written := optional(resource, g.TYPE)) is not None:
            resources.append(_declaration(cx, resource, cx.declared_type(written)))
        else:
            resources.append(cx.expression(g.parts(resource)[0]))
    clauses = [_arm(cx, "body", node.start_byte, required(node, g.BODY), [])]
    cx.forget(count)
    for part in g.parts(node):
        if part.kind_id == _CATCH:
            clauses.append(_arm(cx, "catch", part.start_byte, required(part, g.BODY), [_caught(cx, g.parts(part)[0])]))
            cx.forget(count)
        elif part.kind_id == _FINALLY:
            clauses.append(_arm(cx, "finally", part.start_byte, g.parts(part)[-1], []))
    return Statement("try", node.start_byte, node.end_byte, resources, clauses)


def _caught(cx: Context, parameter: Node) -> Assign:
    cx.mention_modifiers(parameter)
    alternatives = next(part for part in g.parts(parameter) if part.kind_id == _CATCH_TYPE)
    first, *others = [cx.type(written) for written in g.parts(alternatives)]
    type: JavaType | None = first
    for other in others:
        type = type and common_type(type, other)
    name = required(parameter, g.NAME)
    target = Read(name.start_byte, name.end_byte, type, cx.declare(parameter, type))
    uses = [use for written in g.parts(alternatives) for use in attached.class_use(cx, "caught", written)]
    caught = Operation(alternatives.start_byte, alternatives.end_byte, type, "caught", [*uses])
    return Assign(target.start, target.end, type, target, caught, True)


@RULES.expression("switch_expression")
def _switch_value(cx: Context, node: Node, expected: JavaType | None) -> Expression:
    outer = cx.yields
    exit = cx.yields = Exit(expected)
    statement = _switch(cx, node, gives_value=True)
    cx.yields = outer
    type = merged_type(exit.values)
    return Inline(node.start_byte, node.end_byte, None if type is NULL else type, statement)


def _switch(cx: Context, node: Node, gives_value: bool = False) -> Statement:
    subject = cx.expression(required(node, g.CONDITION))
    scope, count = cx.scope, len(cx.locals)
    clauses = []
    for case in g.parts(required(node, g.BODY)):
        before, parts = len(cx.locals), g.parts(case)
        labels = [part for label in parts if label.kind_id == _SWITCH_LABEL for part in g.parts(label)]
        header = [_label(cx, label, subject) for label in labels if cx.text(label) != "default"]
        if case.kind_id != _SWITCH_RULE:
            clauses.append(Clause("case", case.start_byte, case.end_byte, header, sequence(cx, parts)))
            continue
        if gives_value and parts[-1].kind_id == _EXPRESSION_STATEMENT:
            body = [_leave(cx, parts[-1], "yield", cx.yields)]
            clauses.append(Clause("case", case.start_byte, case.end_byte, header, body, is_bare=True))
        else:
            clauses.append(_arm(cx, "case", case.start_byte, parts[-1], header))
        cx.forget(before)
    cx.scope = scope
    cx.forget(count)
    return Statement("switch", node.start_byte, node.end_byte, [subject], clauses)


RULES.statement("switch_expression")(_switch)


def _label(cx: Context, node: Node, subject: Expression) -> Expression:
    start, end, type = node.start_byte, node.end_byte, subject.type
    if node.kind_id == _PATTERN:
        same: list[Expression] = [Read(start, start, type, subject.variable)] if isinstance(subject, Read) else []
        return pattern(cx, g.parts(node)[0], same)
    if node.type == "method_invocation":  # how the grammar reads the record patterns `Shape.Dot()` and `Shape.Dot(_)`
        record = cx.scope.parse(cx.code[start : required(node, g.ARGUMENTS).start_byte].decode())
        return Operation(start, end, record, "list", [])
    if node.kind_id == _GUARD:
        return cx.expression(g.parts(node)[0])
    if node.kind_id == g.IDENTIFIER and isinstance(type, ClassType) and "java.lang.Enum" in type.cls.ancestors:
        constant = field_of(type.cls, cx.text(node))
        if constant and constant.flags & STATIC:
            return access(cx, node, type, constant)
    return cx.expression(node)
