"""The state of lowering one function: its variables, the classes around it, and what it has found so far."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias, TypeVar, cast

from tree_sitter import Node

from apimine.groum.form import Call, Expression, Mention, Statement, Use, Variable
from apimine.languages.java.lower import mentions
from apimine.languages.java.resolve.classes import JDK, ClassInfo, ClassType, Scope
from apimine.languages.java.resolve.conversions import classes_of
from apimine.languages.java.resolve.files import FileScope
from apimine.languages.java.resolve.members import Field, Method
from apimine.languages.java.resolve.overloading import Argument, Choice
from apimine.languages.java.resolve.snippets import SnippetScope
from apimine.languages.java.resolve.types import JavaType
from apimine.languages.java.syntax import grammar as g

# The last argument is the type that the expression is expected to have.
ExpressionRule: TypeAlias = Callable[["Context", Node, JavaType | None], Expression]
StatementRule: TypeAlias = Callable[["Context", Node], Statement]
Choices: TypeAlias = dict[tuple[tuple[Method, ...], tuple[Argument, ...]], Choice]

_INFERRED = frozenset({b"val", b"lombok.val", b"lombok.var"})

Rule = TypeVar("Rule")


class Rules:
    """The function that lowers each kind of syntax node. Each module fills its own table; `analysis` joins them."""

    def __init__(self, *parts: "Rules") -> None:
        self.expressions: dict[int, ExpressionRule] = {}
        self.statements: dict[int, StatementRule] = {}
        for part in parts:
            self.expressions |= part.expressions
            self.statements |= part.statements

    def expression(self, kinds: str) -> Callable[[ExpressionRule], ExpressionRule]:
        return partial(_entered, self.expressions, kinds)

    def statement(self, kinds: str) -> Callable[[StatementRule], StatementRule]:
        return partial(_entered, self.statements, kinds)


def _entered(table: dict[int, Rule], kinds: str, rule: Rule) -> Rule:
    table.update(dict.fromkeys(g.kinds(kinds), rule))
    return rule


# The shared form keeps types behind a protocol; all that are stored in it here are Java's.
def type_of(value: Expression | Variable) -> JavaType | None:
    return cast("JavaType | None", value.type)


class Frame:
    """A class whose body the code is in, with the local variables declared inside that body."""

    __slots__ = ("cls", "locals", "outer", "this")

    def __init__(self, cls: ClassInfo, outer: "Frame | None") -> None:
        self.cls = cls
        self.outer = outer
        self.locals: dict[str, Variable] = {}
        self.this = Variable("this", cls.generic if cls.name else None, "this")


class Exit:
    """Where `return` or `yield` leads: the type expected there, and the values given so far."""

    __slots__ = ("expected", "values")

    def __init__(self, expected: JavaType | None) -> None:
        self.expected = expected
        self.values: list[Expression] = []


class Context:
    def __init__(
        self, rules: Rules, code: bytes, file: FileScope, cls: ClassInfo, choices: Choices, detailed: bool
    ) -> None:
        self.rules = rules
        self.code = code
        self.file = file
        self.snippet = file if isinstance(file, SnippetScope) else None
        self.choices = choices
        self.detailed = detailed
        self.calls: list[Call] = []
        self.other_uses: list[Use] = []
        self.mentions: list[Mention] = []
        self.fields: dict[tuple[ClassInfo, str], Variable] = {}
        self.free: dict[str, Variable] = {}
        self.returns = self.yields = Exit(None)
        self.scope: Scope = cls
        self.frame = _frame_of(cls)
        self.locals = self.frame.locals

    def text(self, node: Node) -> str:
        return self.code[node.start_byte : node.end_byte].decode()

    def expression(self, node: Node, expected: JavaType | None = None) -> Expression:
        rules = self.rules.expressions
        return (rules.get(node.kind_id) or rules[g.ERROR])(self, node, expected)

    def type(self, node: Node) -> JavaType:
        if self.detailed:
            self.mention(node)
        return self.scope.parse(self.code[node.start_byte : node.end_byte].decode())

    def declared_type(self, node: Node) -> JavaType | None:
        """The type in a declaration; None for `var`, and for Lombok's `val`."""
        written = self.code[node.start_byte : node.end_byte]
        type = None if written == b"var" else self.type(node)
        return None if type and written in _INFERRED and type.name.encode() in _INFERRED else type

    def mention(self, node: Node) -> None:
        """Notes the names in a type, or in modifiers, type parameters or a `throws` clause."""
        found, values = mentions.in_types(node, self.scope, self.code)
        self.mentions += found
        count = len(self.other_uses)
        for value in values:
            self.expression(value)
        del self.other_uses[count:]  # these values are lowered only for their names

    def mention_modifiers(self, node: Node) -> None:
        if self.detailed and (first := node.child(0)) is not None and first.kind_id == g.MODIFIERS:
            self.mention(first)

    def declare(self, holder: Node, type: JavaType | None, is_parameter: bool = False) -> Variable:
        """Declares the variable that a node with a name, and perhaps brackets after it, introduces."""
        if type is not None and (brackets := g.optional(holder, g.DIMENSIONS)) is not None:
            for _ in range(self.text(brackets).count("[")):
                type = type.array
        name = self.text(g.optional(holder, g.NAME) or holder)
        variable = self.locals[name] = Variable(name, type, "parameter" if is_parameter else "local")
        return variable

    def forget(self, count: int) -> None:
        """Ends the scope of all but the first `count` local variables."""
        while len(self.locals) > count:
            self.locals.popitem()

    def enter(self, frame: Frame) -> None:
        self.frame = frame
        self.locals = frame.locals

    def frame_named(self, name: str) -> Frame | None:
        frame: Frame | None = self.frame
        while frame and (frame.cls.name != name or frame.cls.is_anonymous):
            frame = frame.outer
        return frame

    def field_variable(self, field: Field) -> Variable:
        key = field.declaring, field.name
        if key not in self.fields:
            self.fields[key] = Variable(field.name, field.type, "field", member=field.target if self.detailed else None)
        return self.fields[key]

    def free_variable(self, name: str) -> Variable:
        if name not in self.free:
            self.free[name] = Variable(name, None, "free")
        return self.free[name]

    def receivers(self, type: JavaType | None) -> list[ClassType]:
        """The types in which to look for a member of a value."""
        found = classes_of(type)
        if found and found[0].cls.package == self.file.package and found[0].cls.root is JDK:
            found[0] = ClassType(self.file.twin(found[0].cls), found[0].arguments)
        return found


def _frame_of(cls: ClassInfo) -> Frame:
    return Frame(cls, _frame_of(cls.outer) if cls.outer else None)
