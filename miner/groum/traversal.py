"""Walks over the expressions of the shared form."""

from collections.abc import Iterable, Sequence

from apimine.groum import form

_HOLDERS = (form.Closure, form.Inline)  # of statements


def has_block(closure: form.Closure) -> bool:
    """As opposed to a body that is one expression."""
    first = closure.body[0] if len(closure.body) == 1 else None
    return not (first and first.kind == "return" and first.expressions and first.expressions[0].start == first.start)


def inner_statements(expression: form.Expression) -> list[form.Statement]:
    """Those of a comprehension, a switch expression or a lambda without a block."""
    if isinstance(expression, form.Closure) and not has_block(expression):
        return expression.body
    found = [expression.statement] if isinstance(expression, form.Inline) else []
    for statement in found:
        found += [inner for clause in statement.clauses for inner in clause.body]
    return found


def parts(expression: form.Expression) -> Sequence[form.Expression]:
    """The expressions directly inside another, also those of its `inner_statements`."""
    if isinstance(expression, _HOLDERS):
        inner = [part for statement in inner_statements(expression) for part in form.own_expressions(statement)]
        return [*inner, *form.children(expression)]
    return form.children(expression)


def walk(expressions: Iterable[form.Expression]) -> list[form.Expression]:
    """The expressions and all their parts, each before its own parts."""
    found = list(expressions)
    for expression in found:
        found += parts(expression)
    return found


def targets(target: form.Expression) -> list[form.Read]:
    """The variables that an assignment to this target sets."""
    if isinstance(target, form.Operation) and target.operator in ("list", "spread"):
        return [read for part in target.operands for read in targets(part)]
    return [target] if isinstance(target, form.Read) else []
