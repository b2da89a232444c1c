"""The names in the function being lowered: its variables, and mentions of everything else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal, NamedTuple

from tree_sitter import Node

from apimine.groum.form import (
    Call,
    Closure,
    Expression,
    Inline,
    Mention,
    Operation,
    Read,
    Statement,
    Target,
    Use,
    Variable,
    children,
    own_expressions,
)
from apimine.languages.python.lower.flow import Flow
from apimine.languages.python.lower.importing import Import, tidy_import
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.names import absolute
from apimine.languages.python.resolve.targets import Targets
from apimine.languages.python.resolve.values import Class, Definition, Instance, Module, Scope, Symbol, Value, present
from apimine.languages.python.syntax.terms import Term, kind_of

_STATIC = ("def", "class", "import")
Narrowing = dict[Variable, Value]


def variables_in(expression: Expression) -> Iterator[Variable]:
    """Those that an expression reads. A lambda or comprehension gives those of its own code too."""
    pending: list[Expression | Statement] = [expression]
    while pending:
        match pending.pop():
            case Read(variable=variable):
                yield variable
            case Closure(body=body):
                pending += body
            case Inline(statement=statement):
                pending.append(statement)
            case Statement() as statement:
                pending += own_expressions(statement)
                pending += [inner for clause in statement.clauses for inner in clause.body]
            case Expression() as other:
                pending += children(other)


class Context(NamedTuple):
    """The file being analysed."""

    code: bytes
    module: Module
    inference: Inference
    targets: Targets
    is_detailed: bool


class Frame(Scope):
    """A function, class body or comprehension. `names` has its imports and classes, and None for a variable."""

    def __init__(self, parent: Scope, kind: Literal["function", "script", "class", "comprehension"]) -> None:
        super().__init__("", {}, parent)
        self.qualified = parent.qualified
        self.kind = kind
        self.variables: dict[str, Variable] = {}


class Frames:
    def __init__(self, context: Context, frame: Frame) -> None:
        self.code, self.module, self.inference, self.targets, self.is_detailed = self.context = context
        self.frame = frame
        self.flow = Flow()
        self.calls: list[Call] = []
        self.other_uses: list[Use] = []
        self.classes: dict[Expression, Target] = {}  # what the names of classes stand for
        self.mentions: list[Mention] = []
        self.values: dict[Expression, Value] = {}
        self.fields: dict[str, Variable] = {}  # the module's by name, and those of self as `.name`
        self.declared: dict[Variable, Value] = {}  # by an annotation
        self._free: dict[str, Variable] = {}

    def text(self, node: Node) -> str:
        return self.code[node.start_byte : node.end_byte].decode(errors="replace")

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        yield
        self.frame = outer

    def resolve(self, name: str) -> tuple[Variable | Definition, Scope]:
        """What a name means here, and the scope that says so."""
        scope: Scope | None = self.frame
        sees_class = True
        while scope is not None and scope is not self.module:
            if type(scope) is Frame:
                if sees_class or scope.kind != "class":
                    if name in scope.variables:
                        return scope.variables[name], scope
                    if name in scope.names and (found := self.inference.definition(scope, name)):
                        return found, scope
                sees_class = sees_class and scope.kind != "function"
            elif kind_of(scope.names.get(name, [None])[0]) in (_STATIC if sees_class else ()):
                return Symbol(scope, name), scope
            scope = scope.parent
        found = self.inference.global_name(self.module, name)
        if found is None:
            return self._free.setdefault(name, Variable(name, None, "free")), self.frame
        if self.frame.kind == "script" and self.is_global_variable(found) and name in self.inference.builtins.names:
            found = Symbol(self.inference.builtins, name)  # the script has not assigned it yet
        return found, self.module

    def is_global_variable(self, definition: Definition) -> bool:
        if type(definition) is not Symbol or definition.scope is not self.module:
            return False
        return not any(kind_of(binding) in _STATIC for binding in self.module.names[definition.name])

    def bind(self, name: str, frame: Frame | None = None) -> Variable:
        """The variable that an assignment to a name sets."""
        frame = frame or self.frame
        variable = frame.variables.get(name)
        if variable is None:
            # A loop or a closure may have read it earlier in the text.
            variable = self._free.pop(name, None) or (self.fields.pop(name, None) if frame.kind == "script" else None)
            variable = frame.variables[name] = variable or Variable(name, None, "local")
            variable.kind = "local"
            if frame.kind != "script":
                frame.names[name] = [None]
        return variable

    def field(self, key: str, compute: Callable[[], Value]) -> Variable:
        variable = self.fields.get(key)
        if variable is None:
            value = compute()
            variable = self.fields[key] = Variable(key.lstrip("."), self.targets.type(value), "field")
            variable.is_attribute = key.startswith(".")
            self.flow.values[variable] = self.declared[variable] = value
        return variable

    def global_variable(self, name: str) -> Variable:
        return self.field(name, lambda: self.inference.value(Symbol(self.module, name)))

    def store(self, variable: Variable, value: Value) -> None:
        self.flow.set(variable, value)
        variable.type = variable.type or self.targets.type(value)

    def read(self, node: Node, variable: Variable) -> Expression:
        value = self.flow.values.get(variable)
        return self.holding(Read(node.start_byte, node.end_byte, None, variable), value)

    def holding(self, expression: Expression, value: Value) -> Expression:
        if value is not None:
            self.values[expression] = value
            expression.type = self.targets.type(value)
        return expression

    def narrowing(self, test: Expression, holds: bool) -> Narrowing:
        """What `isinstance` tests say of variables where a condition is true, or false."""
        if type(test) is Operation and test.operator == "not":
            return self.narrowing(test.operands[0], not holds)
        found: Narrowing = {}
        if type(test) is Operation and test.operator == ("and" if holds else "or"):
            for operand in test.operands:
                found |= self.narrowing(operand, holds)
        elif holds and type(test) is Call and test.target.api == "builtins.isinstance" and len(test.arguments) == 2:
            subject, classes = test.arguments
            if type(subject) is Read:
                known, tested = present(self.values.get(subject)), self.inference.instances(self.values.get(classes))
                if not (
                    type(known) is Instance and type(tested) is Instance and self.inference.view(known, tested.cls)
                ):
                    found[subject.variable] = tested
        return found

    def mention(self, node: Node, definition: Definition, scope: Scope) -> Definition:
        """Notes a name that is no variable, and returns what it stands for without this file's alias."""
        if type(definition) is Symbol and definition.scope is scope:
            definition = self.inference.renamed(definition) or definition
        if self.is_detailed:
            name = self.targets.spelling.of(definition)
            origin = self.targets.defined(definition, is_call=False).origin
            line, plain = self._import_for(node, definition, scope)
            origin = "library" if origin == "unknown" else origin
            respelt = "" if plain == self.text(node) else plain
            self.mentions.append(Mention(node.start_byte, node.end_byte, name, origin, line, respelt))
        return definition

    def _import_for(self, node: Node, definition: Definition, scope: Scope) -> Import:
        name = self.text(node)
        imports = [binding for binding in scope.names.get(name, ()) if kind_of(binding) == "import"]
        if imports and not (type(definition) is Symbol and definition == (scope, name)):
            best = max(imports, key=lambda binding: self._fit(binding, node, definition))
            source, member = absolute(self.module, best), best[3]
        elif type(scope) is Class or type(scope) is Frame:
            return Import("", name)
        elif name in scope.names:
            source, member = self.targets.spelling.home(Symbol(scope, name)), name
            if not source.replace(".", "_").isidentifier():
                return Import("", name)
        elif starred := self.inference.star_source(self.module, name):
            source, member = absolute(self.module, starred[0]), name
        else:
            return Import(f"import {name}" if type(definition) is Module else "", name)
        public = self.targets.spelling.of(definition)
        return tidy_import(source, member, name, public, self.module.name, partial(self._is_free, definition))

    def _fit(self, binding: Term, node: Node, definition: Definition) -> tuple[bool, int]:
        """Of `import os` and `import os.path`, the longest that the text goes on with fits best."""
        is_written = self.code.startswith(binding[2].encode(), node.start_byte) and not binding[3]
        return self.inference.imported(self.module, binding) == definition, len(binding[2]) if is_written else 0

    def _is_free(self, definition: Definition, name: str) -> bool:
        """Whether an example could give the definition this name without hiding something else."""
        found = self.resolve(name)[0]
        imports = [*_imports_of(self.frame, name), *(self.inference.memo.get(_imports_of, self.module, name) or ())]
        namesakes = {self.inference.imported(self.module, binding) for binding in imports}
        return namesakes <= {definition} and (found.kind == "free" if type(found) is Variable else found == definition)


def _imports_of(scope: Scope, name: str) -> list[Term]:
    """The scope's imports of things whose own name this is, whatever it calls them."""
    imports = [binding for bindings in scope.names.values() for binding in bindings if kind_of(binding) == "import"]
    return [binding for binding in imports if (binding[3] or binding[2].rpartition(".")[2]) == name]
