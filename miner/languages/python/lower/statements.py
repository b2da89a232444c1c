"""Lowers statements to the shared form."""

from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from apimine.groum.form import (
    Assign,
    Call,
    Clause,
    Closure,
    ClosureKind,
    Expression,
    Read,
    Statement,
    StatementKind,
    Use,
    Variable,
    used_as,
)
from apimine.languages.python.lower.expressions import Expressions
from apimine.languages.python.lower.flow import Outcome
from apimine.languages.python.lower.frames import Frame
from apimine.languages.python.resolve.values import Class, Overloads, Routine, Scope, Value, join
from apimine.languages.python.syntax import grammar
from apimine.languages.python.syntax.declarations import declare_class, declare_function, imports
from apimine.languages.python.syntax.grammar import field, parts, unwrap

_SIMPLE: dict[str, StatementKind] = {
    "return_statement": "return", "raise_statement": "throw", "break_statement": "break",
    "continue_statement": "continue", "assert_statement": "assert", "pass_statement": "other",
    "future_import_statement": "other",
}  # fmt: skip
_EXITS = ("return", "throw", "break", "continue")


def _statement(kind: StatementKind, node: Node, expressions: list[Expression], *clauses: Clause) -> Statement:
    end = clauses[-1].end if clauses else node.end_byte
    return Statement(kind, node.start_byte, end, expressions, clauses)


def _live(branches: list[tuple[Outcome, Clause | None]]) -> list[Outcome]:
    """The outcomes of the branches that reach the end of their statement."""
    return [outcome for outcome, clause in branches if not (clause and clause.body and clause.body[-1].kind in _EXITS)]


class Statements(Expressions):
    # In a script, the body of a definition is a function of its own, and one "elsewhere" statement stands for it.
    # Its decorators and base classes are left to its declaration.
    is_script = False

    def block(self, node: Node) -> list[Statement]:
        return [self.statement(child) for child in parts(node)]

    def statement(self, node: Node) -> Statement:
        return _LOWERINGS.get(node.type, Statements._simple)(self, node)

    def header(self, definition: Node) -> list[Expression]:
        """What a `def` line evaluates: default values, and calls in annotations."""
        found: list[Expression] = []
        for parameter in grammar.parameters(definition.child_by_field_name("parameters")):
            found += self.annotation(parameter.annotation)
            if parameter.default:
                found.append(self.expression(parameter.default))
        return found + self.annotation(definition.child_by_field_name("return_type"))

    def decorators(self, node: Node) -> list[Use]:
        """A bare decorator is a call without arguments."""
        found: list[Use] = []
        for written in grammar.decorators(node):
            call = self.expression(written) if unwrap(written).type == "call" else self.call(written, written, [])
            assert type(call) is Call
            call.target = used_as("decorator", call.target)
            found.append(call)
        return found

    def bases(self, definition: Node, cls: Class) -> tuple[list[Use], list[Expression]]:
        """The uses of the base classes, the last with options such as `total=`; and what else the line evaluates."""
        uses: list[Use] = []
        others: list[Expression] = []
        options: dict[str, Expression] = {}
        listed = definition.child_by_field_name("superclasses")
        for written in parts(listed) if listed else ():
            is_keyword, is_generic = written.type == "keyword_argument", written.type == "subscript"
            lowered = self.expression(field(written, "value") if is_keyword or is_generic else written)
            if is_keyword:
                self.attach_class(lowered, "value")
            if is_keyword and uses and (keyword := self.text(field(written, "name"))) not in options:
                options[keyword] = lowered
            elif use := None if is_keyword else self.class_use(written, "subtype", lowered, cls):
                uses.append(use)
            else:
                others.append(lowered)
            for argument in written.children_by_field_name("subscript"):
                others += self.annotation(argument)
        if options:
            uses[-1].keywords, uses[-1].arguments = list(options), list(options.values())
        return uses, others

    def overridden_attribute(self, cls: Class, statement: Node) -> list[Use]:
        """For an assignment in a class body, such as `list_display = ()`."""
        first = parts(statement)[0] if statement.type == "expression_statement" else statement
        name = field(first, "left") if first.type == "assignment" else None
        is_plain = name and name.type == "identifier" and not self.text(name).startswith("__")
        return [*self.override(cls, name)] if name and is_plain else []

    def parameters(self, routine: Routine) -> list[Variable]:
        found = []
        for parameter in routine.signature.parameters:
            value = self.inference.parameter(routine, parameter)
            found.append(self.parameter(parameter.name, value))
            if parameter.annotation is not None:
                self.declared[found[-1]] = value
        return found

    def _clause(self, kind: Any, node: Node, header: list[Expression]) -> Clause:
        block = next(child for child in node.named_children if child.type == "block")
        body = self.block(block)
        return Clause(kind, node.start_byte, body[-1].end if body else block.end_byte, header, body)

    def _simple(self, node: Node) -> Statement:
        kind = _SIMPLE.get(node.type, "expression")
        inner = [] if kind == "other" else parts(node)
        expressions = [self.expression(part) for part in inner]
        if kind == "throw" and expressions:
            self.attach_class(expressions[0], "raised")
        elif kind == "assert":
            self.flow.update(self.narrowing(expressions[0], True))
        elif node.type == "delete_statement":
            expressions = [self.operation(node, "other", expressions)]
        elif kind == "expression" and len(inner) == 1 and inner[0].type in ("string", "ellipsis"):
            kind = kind if getattr(expressions[0], "operands", None) else "other"
        return _statement(kind, node, [] if kind == "other" else expressions)

    def _import(self, node: Node) -> Statement:
        for name, binding in imports(node):
            earlier = [] if self.frame.variables.pop(name, None) else self.frame.names.get(name, [])
            if self.frame.kind != "script":
                self.frame.names[name] = [*earlier, binding]
        return _statement("other", node, [])

    def _global(self, node: Node) -> Statement:
        for name in map(self.text, parts(node)):
            found = self.resolve(name)[0] if node.type == "nonlocal_statement" else self.global_variable(name)
            if isinstance(found, Variable):
                self.frame.variables[name] = found
        return _statement("other", node, [])

    def _type_alias(self, node: Node) -> Statement:
        calls = self.annotation(field(node, "right"))
        return _statement("expression" if calls else "other", node, calls)

    def _if(self, node: Node) -> Statement:
        arms = [node, *node.children_by_field_name("alternative")]
        return self._arms(arms, 0)

    def _arms(self, arms: list[Node], position: int) -> Statement:
        node = arms[position]
        test = self.expression(field(node, "condition"))
        holds, fails = self.narrowing(test, True), self.narrowing(test, False)
        with self.flow.branch(holds) as taken:
            clauses = [self._clause("then", node, [])]
        with self.flow.branch(fails) as passed:
            if position + 1 < len(arms) and arms[position + 1].type == "elif_clause":
                inner = self._arms(arms, position + 1)
                clauses.append(Clause("else", inner.start, inner.end, [], [inner]))
            elif position + 1 < len(arms):
                clauses.append(self._clause("else", arms[position + 1], []))
        self.flow.merge(_live([(taken, clauses[0]), (passed, clauses[1] if len(clauses) > 1 else None)]))
        return _statement("if", node, [test], *clauses)

    def _loop(self, node: Node) -> Statement:
        head = self.each(node) if node.type == "for_statement" else self.expression(field(node, "condition"))
        with self.flow.branch(self.narrowing(head, True)) as outcome:
            clauses = [self._clause("body", node, [head])]
        self.flow.merge([outcome], may_skip=True)
        if otherwise := node.child_by_field_name("alternative"):
            with self.flow.branch() as outcome:
                clauses.append(self._clause("else", otherwise, []))
            self.flow.merge([outcome], may_skip=True)
        return _statement("loop", node, [], *clauses)

    def _try(self, node: Node) -> Statement:
        clauses = [self._clause("body", node, [])]
        handlers: list[tuple[Outcome, Clause | None]] = []
        for part in parts(node)[1:]:
            if part.type == "except_clause":
                with self.flow.branch() as outcome:
                    clauses.append(self._clause("catch", part, [self._caught(part)]))
                handlers.append((outcome, clauses[-1]))
            else:
                clauses.append(self._clause("else" if part.type == "else_clause" else "finally", part, []))
        self.flow.merge(_live(handlers), may_skip=True)
        return _statement("try", node, [], *clauses)

    def _caught(self, handler: Node) -> Expression:
        written = [part for part in parts(handler) if part.type != "block"]
        if not written:
            return self.operation(handler.children[0], "caught", [])
        classes, target = grammar.split_alias(written[0])
        operands: list[Expression] = []
        values = []
        for part in parts(classes) if classes.type == "tuple" else [classes]:
            lowered = self.expression(part)
            values.append(self.inference.instances(self.values.get(lowered)))
            operands.append(self.class_use(part, "caught", lowered) or lowered)
        caught = self.operation(classes, "caught", operands, join(values))
        caught.type = caught.type or self.targets.type(values[0] if values else None)
        return self.assign(written[0], target, caught) if target else caught

    def _with(self, node: Node) -> Statement:
        items: list[Expression] = []
        for item in parts(parts(node)[0]):
            source, target = grammar.split_alias(parts(item)[0])
            manager = self.expression(source)
            uses = self.entered(source, manager)
            if target:
                value = self.inference.entered(self.values.get(manager), grammar.is_async(node))
                manager = self.assign(item, target, self.operation(source, "enter", [manager], value))
            items += [manager, *uses]
        return _statement("with", node, items, self._clause("body", node, []))

    def _match(self, node: Node) -> Statement:
        subjects = [self.expression(subject) for subject in node.children_by_field_name("subject")]
        subject = subjects[0].variable if len(subjects) == 1 and type(subjects[0]) is Read else None
        branches: list[tuple[Outcome, Clause | None]] = []
        clauses = []
        for case in parts(field(node, "body")):
            header: list[Expression] = []
            with self.flow.branch() as outcome:
                for part in parts(case):
                    if part.type == "if_clause":
                        header.append(self.expression(parts(part)[0]))
                    elif part.type != "block" and (value := self._pattern(part, subjects[0], header)) and subject:
                        outcome.narrowed = {subject: value}
                        self.flow.set(subject, value)
                clauses.append(self._clause("case", case, header))
            branches.append((outcome, clauses[-1]))
        self.flow.merge(_live(branches), may_skip=True)
        return _statement("switch", node, subjects, *clauses)

    def _pattern(self, node: Node, subject: Expression, header: list[Expression]) -> Value:
        """Adds a pattern's constants and captures to a header. Returns the instance that a class pattern matches."""
        kind, inner = node.type, parts(node)
        if kind == "dotted_name" and len(inner) > 1:
            header.append(self.dotted(inner))
        elif kind in ("dotted_name", "splat_pattern"):
            header += [self._capture(name, subject, None) for name in inner]
        elif kind == "as_pattern":
            value = self._pattern(inner[0], subject, header)
            header.append(self._capture(inner[-1], subject, value))
            return value
        elif kind == "class_pattern":
            header.append(self.dotted(parts(inner[0])))
            value = self.inference.instances(self.values.get(header[-1]))
            for part in inner[1:]:
                self._pattern(part, subject, header)
            return value
        elif kind.endswith("_pattern"):
            values = [self._pattern(part, subject, header) for part in inner[kind == "keyword_pattern" :]]
            return values[0] if kind == "case_pattern" and values else None
        else:
            header.append(self.expression(node))
        return None

    def _capture(self, name: Node, subject: Expression, value: Value) -> Expression:
        whole: list[Expression] = []
        if type(subject) is Read:
            whole.append(Read(name.start_byte, name.start_byte, subject.type, subject.variable))
        return self.assign(name, name, self.operation(name, "part", whole, value))

    def _definition(self, node: Node) -> Statement:
        definition = grammar.undecorated(node)
        name, body = field(definition, "name"), field(definition, "body")
        holder = self.frame.parent if self.frame.kind == "class" and type(self.frame.parent) is Class else None
        closure = closure_for(node, self.text(name), holder is not None)
        evaluated = self.header(definition)
        if self.is_script:
            self.frame.variables.pop(closure.name, None)
            closure.body.append(_statement("elsewhere", body, []))
            return _statement("expression", node, [self._with_header(node, evaluated, closure)])
        closure.attached = self.decorators(node)
        scope: Scope
        if definition.type == "class_definition":
            scope = Class(closure.name, data := declare_class(definition), self.frame)
            bases, evaluated = self.bases(definition, scope)
            closure.attached = [*closure.attached, *bases]
            variable = self.bind(closure.name)
            self.frame.names[closure.name] = [data]
            self.flow.set(variable, scope)
        else:
            closure.attached = [*closure.attached, *(self.override(holder, name) if holder else ())]
            scope = Routine(closure.name, declare_function(node, in_class=bool(holder)), holder or self.frame)
            self.flow.set(variable := self.bind(closure.name), Overloads((scope,)))
        with self.inside(Frame(scope, "class" if type(scope) is Class else "function")), self.flow.branch():
            closure.parameters = self.parameters(scope) if type(scope) is Routine else []
            closure.body = self.block(body)
            if type(scope) is Class:
                for statement, written in zip(closure.body, parts(body), strict=True):
                    statement.expressions += self.overridden_attribute(scope, written)
        value = self._with_header(node, evaluated, closure)
        assignment = Assign(node.start_byte, node.end_byte, None, self.read(name, variable), value)
        return _statement("expression", node, [assignment])

    def _with_header(self, node: Node, evaluated: list[Expression], closure: Closure) -> Expression:
        return self.operation(node, "other", [*evaluated, closure]) if evaluated else closure


def closure_for(node: Node, name: str, is_in_class: bool) -> Closure:
    """For a `def` or `class`, with no code yet."""
    definition = grammar.undecorated(node)
    kind: ClosureKind = "function" if not is_in_class else "constructor" if name == "__init__" else "method"
    kind = "class" if definition.type == "class_definition" else kind
    return Closure(definition.start_byte, node.end_byte, None, [], [], name, kind)


_LOWERINGS: dict[str, Callable[[Statements, Node], Statement]] = {
    "if_statement": Statements._if,
    "try_statement": Statements._try,
    "with_statement": Statements._with,
    "match_statement": Statements._match,
    "type_alias_statement": Statements._type_alias,
    **dict.fromkeys(("for_statement", "while_statement"), Statements._loop),
    **dict.fromkeys(("import_statement", "import_from_statement"), Statements._import),
    **dict.fromkeys(("global_statement", "nonlocal_statement"), Statements._global),
    **dict.fromkeys(grammar.DEFINITIONS, Statements._definition),
}
