"""The shared form: what every language lowers a function body to.

It is a small tree with names already resolved. `start` and `end` are byte offsets into the text that was analysed.
Parentheses leave no trace, and a span does not include the ones around it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple, Protocol, TypeAlias

from apimine.groum.passage import Passage

# platform: the JDK's public API or Python's standard library, even when that is the code being mined.
# library: another project's. project: the analysed file's own project's, or not public. unknown: not resolved.
Origin: TypeAlias = Literal["platform", "library", "project", "unknown"]
Span: TypeAlias = tuple[int, int]
UseKind: TypeAlias = Literal[
    # Calls: a plain one, a decorator, and the construction of an anonymous class.
    "call", "decorator", "anonymous",
    # Other uses of a member: a field, constant or property; a function that is not called; an override.
    "access", "value", "override",
    # Uses of a class itself. A class can also be a `value`.
    "annotation", "subtype", "lambda", "caught", "raised", "with",
]  # fmt: skip


class Type(Protocol):
    """A language's own type object; only that language looks further into it."""

    @property
    def name(self) -> str:
        """Qualified and without type arguments: `java.util.List`, `byte[]`, `builtins.str`."""

    @property
    def origin(self) -> Origin: ...


@dataclass(frozen=True, slots=True)
class Target:
    """What a use resolves to. Front ends share one instance among equal uses."""

    name: str  # `read`, `dumps`; `new` for a construction; the kind, as in `<subtype>`, for a use of a class itself
    owner: str = ""  # the receiver's static type, the class or the module; empty when unknown
    origin: Origin = "unknown"  # of the member
    declared_in: str = ""  # the type or module that declares the member
    supertypes: tuple[str, ...] = ()  # the owner's proper supertypes that have this member too
    parameters: tuple[str, ...] | None = None  # the overload's parameter types, erased and qualified; None if unknown
    parameter_names: tuple[str, ...] = ()  # where the declaration gives them
    throws: tuple[str, ...] = ()  # the simple names of the exceptions that it declares
    kind: UseKind = "call"
    is_abstract: bool = False  # of an override: a subtype cannot do without it
    is_remark: bool = False  # an annotation that only speaks to the compiler, as `@Override` does
    argument_types: tuple[str, ...] | None = None  # only if the overload is unknown; an unknown type is empty

    @property
    def api(self) -> str:
        if self.is_class:
            return self.owner
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def is_class(self) -> bool:
        """Whether the class itself is used, and no member of it."""
        return self.name[:1] == "<"

    @property
    def is_call(self) -> bool:
        return self.kind in ("call", "decorator", "anonymous")


@lru_cache(1 << 14)
def class_target(
    kind: UseKind, name: str, origin: Origin, declared: str = "", supertypes: tuple[str, ...] = ()
) -> Target:
    """For a use of a class itself. `declared` is its name where it is defined, if that differs."""
    return Target(f"<{kind}>", name, origin, declared or name, supertypes, kind=kind)


@lru_cache(1 << 14)
def used_as(kind: UseKind, target: Target) -> Target:
    return replace(target, kind=kind)


@dataclass(slots=True, eq=False)
class Variable:
    """One instance for each variable of a function; `x` and `this.x` are the same one."""

    name: str
    type: Type | None
    # field: of an enclosing class or of the module. free: declared nowhere in sight, as in snippets.
    kind: Literal["local", "parameter", "field", "this", "free"]
    # A field's only value, where this file gives one. Filled only by a detailed analysis.
    initial: "Expression | None" = None
    is_set_up_elsewhere: bool = False  # other code configures or fills the object that `initial` makes
    is_attribute: bool = False  # a field that must be written with its object, as `self.x` must
    member: Target | None = None  # a field as a member of its class. Filled only by a detailed analysis.


@dataclass(slots=True, eq=False)
class Expression:
    start: int
    end: int
    type: Type | None


@dataclass(slots=True, eq=False)
class Read(Expression):
    """A variable. The unwritten `this` of a call is a read of no width, just before the called name."""

    variable: Variable


@dataclass(slots=True, eq=False)
class Constant(Expression):
    kind: Literal["string", "number", "boolean", "null", "class"]
    text: str  # as written
    attached: "Sequence[Use]" = ()  # for a class that is passed on or raised


@dataclass(slots=True, eq=False)
class Use(Expression):
    """A place where an API is used: a `Call`, an `Access` or an `Attached` use."""

    target: Target
    at: int  # where the name starts
    receiver: Expression | None  # None for functions, static members and constructions
    arguments: Sequence[Expression] = ()
    keywords: Sequence[str] = ()  # empty, or one for each argument: its keyword, or "" if positional
    is_reference: bool = False
    # The type that each argument must have; empty unless the analysis is detailed and the overload known.
    expected: Sequence[Type | None] = ()
    passes_on: Expression | None = None  # the argument that is its value, if it is there only for a type checker
    is_on_base: bool = False  # made on the own object's base class, as `super(x)` and `Thread.__init__(self)` are


@dataclass(slots=True, eq=False)
class Call(Use):
    """A call, a construction, a decorator, or a method reference (which has no arguments)."""


@dataclass(slots=True, eq=False)
class Access(Use):
    """A field of another object, or a constant or function of a class or module: `point.x`, `System.in`, `os.sep`."""


@dataclass(slots=True, eq=False)
class Attached(Use):
    """A use that computes nothing, but says something of other code.

    It is an annotation, a supertype, an override, a lambda's interface, the class in a handler, or the class of the
    object in a `with` statement. An annotation's elements are its keyword arguments.
    """

    # What it stands on, where a closure's kind does not say: `parameter`, `variable`; `subclass`, `implementation`.
    on: str = ""


MEMBER_USES = (Call, Access)  # for `isinstance`, where making the union each time would show in a profile


@dataclass(slots=True, eq=False)
class Operation(Expression):
    """Anything else that makes a value from values.

    The operator is one of:
    - arithmetic and comparison as Java spells them (`+`, `-`, `<`, `==`; Python's `is` too), `in`, `and`, `or`, `not`;
    - `concat` (string concatenation or interpolation, flattened), `index`, `instanceof`, `cast`, `await`, `spread`;
    - `array` (operands: sizes), `list` (any literal array, list, tuple or set), `dict` (keys and values in turn);
    - `each` (an element of the operand), `enter` (what `with` binds), `caught` (the exception of a handler; its span
      covers the types as written, and its operands are their uses), `part` (what a pattern binds from the operand);
    - `other`.
    """

    operator: str
    operands: list[Expression]


@dataclass(slots=True, eq=False)
class Assign(Expression):
    """`x += y` and `x++` are lowered to `x = x + y`; a `list` operation as the target unpacks.

    The span of a declaration starts at its name; `type` is the target's.
    """

    target: Expression
    value: Expression | None  # None: a declaration without a value
    declares: bool = False


@dataclass(slots=True, eq=False)
class Conditional(Expression):
    test: Expression
    then: Expression
    otherwise: Expression


ClosureKind: TypeAlias = Literal[
    "lambda", "function", "method", "constructor", "initialiser", "field", "enum constant", "class"
]


@dataclass(slots=True, eq=False)
class Closure(Expression):
    """Something declared, whose code runs later: a lambda, a function, a class, or a member of a class.

    An expression body is one `return` statement with the span of that expression. An anonymous class is a construction
    of its supertype whose last arguments are its closures.
    """

    parameters: list[Variable]
    body: list["Statement"]
    name: str = ""  # empty for a lambda
    kind: ClosureKind = "lambda"
    attached: Sequence[Use] = ()  # its annotations or decorators, its supertypes, and what it overrides or implements
    returns: Type | None = None


@dataclass(slots=True, eq=False)
class Inline(Expression):
    """A statement used as a value, which its `yield` statements give: a switch expression or a comprehension."""

    statement: "Statement"


@dataclass(slots=True, eq=False)
class Clause:
    """One arm of a compound statement. Its span runs from its keyword (for the first, the statement's) to its end."""

    kind: Literal["then", "else", "case", "body", "catch", "finally"]
    start: int
    end: int
    # Evaluated on entry, each time: a loop's condition or `x = each(xs)`, a case's labels, `e = caught`.
    header: list[Expression]
    body: list["Statement"]
    # Evaluated after the body: the updates of a `for`; the condition of a `do`, which has no header.
    footer: Sequence[Expression] = ()
    # True when the body is one statement without braces in a language that has them.
    is_bare: bool = False


StatementKind: TypeAlias = Literal[
    "expression", "return", "throw", "break", "continue", "assert", "yield", "other",
    "elsewhere",  # stands for a body that is lowered as a function of its own
    "block", "if", "switch", "loop", "do", "try", "synchronized", "with",
]  # fmt: skip


@dataclass(slots=True, eq=False)
class Statement:
    """`else if` and `elif` are an `else` clause that holds one `if` statement; for `elif` both start at the keyword."""

    kind: StatementKind
    start: int  # at its label, if it has one
    end: int
    # Evaluated once, first: the statement's own value, a condition, a switch's subject, a `for`'s initialisers,
    # the resources of a `try`, the items of a `with`.
    expressions: list[Expression]
    clauses: Sequence[Clause] = ()
    label: str = ""  # its own label, or the one that `break` or `continue` names


@dataclass(slots=True, eq=False)
class Mention:
    """A name in the text that is not a variable: a type, a module, an imported function or constant."""

    start: int
    end: int
    name: str  # qualified, where known
    origin: Origin
    import_line: str  # what makes this spelling work in another file; empty if nothing is needed or nothing can
    respelt: str = ""  # the plain name that `import_line` gives, where the text has an author's own alias


class WrittenParameter(NamedTuple):
    name: str  # with its stars, in Python
    span: Span  # with its type, but without its default value
    default: Span | None = None


class Heading(NamedTuple):
    """Where the parts of a function's declaration stand, so that an example can write some of them again."""

    kind: Literal[
        "function", "constructor", "initialiser", "field", "enum constant", "script", "class", "declaration"
    ] = "script"
    decorators: Sequence[Span] = ()  # or annotations
    lead: Sequence[Span] = ()  # modifiers and type parameters, or `async def`; for a class body, the `class` line
    returns: Span | None = None
    parameters: Sequence[WrittenParameter] = ()
    throws: Sequence[Span] = ()


@dataclass(slots=True, eq=False)
class Function:
    """A method, constructor, initialiser, field value, script or snippet. Nested code is part of it.

    A declaration is a function too. It holds the uses that are attached to one class and its members, or to one
    decorated function. Its body is that class or function as a closure, which shares the statements of the members'
    own functions; a member that is long or beside the point is an `elsewhere` statement.
    """

    name: str
    owner: str  # the qualified class or module that holds it; empty for a snippet
    start: int
    end: int
    parameters: list[Variable]
    body: list[Statement]
    calls: list[Use]  # every use in it, of any kind, once
    returns: Type | None = None
    mentions: list[Mention] = field(default_factory=list)  # filled only by a detailed analysis
    heading: Heading = Heading()  # the same  # noqa: RUF009  (it is immutable)
    is_declaration: bool = False
    passage: Passage | None = None  # set for code in documentation; all offsets then point into the passage

    def code(self, of_file: bytes) -> bytes:
        """The text that its offsets point into."""
        return self.passage.code if self.passage else of_file

    def in_file(self, offset: int) -> int:
        return self.passage.in_file(offset) if self.passage else offset


LONGEST_SHARED = 1500  # bytes of a member's code that a declaration still holds


def children(expression: Expression) -> Sequence[Expression]:
    """The expressions directly inside another, in order of evaluation. Nested statements are not included."""
    # Class patterns would read better, but take several times as long.
    if isinstance(expression, Use):
        return expression.arguments if expression.receiver is None else [expression.receiver, *expression.arguments]
    if isinstance(expression, Operation):
        return expression.operands
    if isinstance(expression, Assign):
        return (expression.target,) if expression.value is None else (expression.value, expression.target)
    if isinstance(expression, (Constant, Closure)):
        return expression.attached
    return (expression.test, expression.then, expression.otherwise) if isinstance(expression, Conditional) else ()


def own_expressions(statement: Statement) -> Iterator[Expression]:
    """The outermost expressions of a statement, without those in its bodies."""
    yield from statement.expressions
    for clause in statement.clauses:
        yield from clause.header
        yield from clause.footer
