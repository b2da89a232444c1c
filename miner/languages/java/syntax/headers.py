"""Parses the text of types and of class, method and field headers. Names stay unresolved; any text gives a result."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

# The header; each field's modifiers and type; the headers of the methods of each name (`new` for constructors);
# the nested classes. Class files are read into the same form, with names spelt `java/util/Map.Entry`.
ClassRecord: TypeAlias = tuple[str, dict[str, str], dict[str, list[str]], dict[str, "ClassRecord"]]

# The same bits as in class files, where those have one.
PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL, INTERFACE, ABSTRACT, DEFAULT = 1, 2, 4, 8, 0x10, 0x200, 0x400, 0x10000
MODIFIERS = {
    "public": PUBLIC, "private": PRIVATE, "protected": PROTECTED, "static": STATIC, "final": FINAL,
    "abstract": ABSTRACT, "default": DEFAULT,
    "native": 0, "synchronized": 0, "transient": 0, "volatile": 0, "strictfp": 0, "sealed": 0, "non-sealed": 0,
}  # fmt: skip

_TOKEN = re.compile(r"non-sealed|\.\.\.|[\w$/]+|\S")
_LITERAL_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*?\*/|//[^\n]*''', re.S
)
_CACHED = 1 << 15


class Written(NamedTuple):
    """A type. A wildcard is named `?`, `extends` or `super`, and has its bound as its argument."""

    name: str
    arguments: tuple["Written", ...] = ()
    dimensions: int = 0


TypeParameters = tuple[tuple[str, tuple[Written, ...]], ...]  # each name with its bounds


class ClassHeader(NamedTuple):
    flags: int
    type_parameters: TypeParameters
    supertypes: tuple[Written, ...]  # the superclass first
    extends: bool


class MethodHeader(NamedTuple):
    flags: int
    type_parameters: TypeParameters
    returns: Written | None  # None for a constructor
    parameters: tuple[Written, ...]
    names: tuple[str, ...]  # empty if a class file left them out
    is_variadic: bool
    throws: tuple[str, ...]  # simple names


def _without_annotations(tokens: list[str]) -> list[str]:
    kept = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        if token != "@" or tokens[position : position + 1] == ["interface"]:
            kept.append(token)
            continue
        position += 1
        while tokens[position : position + 1] == ["."]:
            position += 2
        depth = 0
        while position < len(tokens) and (depth or tokens[position] == "("):
            depth += (tokens[position] == "(") - (tokens[position] == ")")
            position += 1
    return kept


class _Reader:
    def __init__(self, text: str) -> None:
        if "@" in text or "/*" in text or "//" in text:
            tokens = _without_annotations(_TOKEN.findall(_LITERAL_OR_COMMENT.sub(" ", text)))
        else:
            tokens = _TOKEN.findall(text)
        self.rest = ["", *reversed(tokens)]  # a stack, whose bottom marks the end

    def take(self) -> str:
        return self.rest.pop() if self.rest[-1] else ""

    def skip(self, token: str) -> bool:
        if self.rest[-1] != token:
            return False
        self.rest.pop()
        return True

    def modifiers(self) -> int:
        flags = 0
        while self.rest[-1] in MODIFIERS:
            flags |= MODIFIERS[self.rest.pop()]
        return flags

    def dimensions(self) -> int:
        count = 0
        while self.skip("["):
            count += self.skip("]")
        return count

    def type(self) -> Written:
        name = self.take()
        if name == "?":
            return Written(self.take(), (self.type(),)) if self.rest[-1] in ("extends", "super") else Written("?")
        while True:
            arguments: tuple[Written, ...] = ()
            if self.skip("<") and not self.skip(">"):
                arguments = self.types(",")
                self.skip(">")
            if not self.skip("."):
                return Written(name, arguments, self.dimensions())
            name += "." + self.take()

    def types(self, separator: str) -> tuple[Written, ...]:
        found = [self.type()]
        while self.skip(separator):
            found.append(self.type())
        return tuple(found)

    def type_parameters(self) -> TypeParameters:
        if not self.skip("<"):
            return ()
        found: list[tuple[str, tuple[Written, ...]]] = []
        while not found or self.skip(","):
            found.append((self.take(), self.types("&") if self.skip("extends") else ()))
        self.skip(">")
        return tuple(found)

    def parameters(self) -> tuple[tuple[Written, ...], tuple[str, ...], bool]:
        types, names = [], []
        is_variadic = False
        more = self.skip("(") and self.rest[-1] != ")"
        while more:
            self.modifiers()
            written = self.type()
            is_variadic = self.skip("...")
            name = "" if self.rest[-1] in (",", ")") else self.take()
            while self.skip("."):
                name = self.take()
            if name != "this":
                extra = self.dimensions() + is_variadic
                types.append(written._replace(dimensions=written.dimensions + extra) if extra else written)
                names.append(name)
            more = self.skip(",")
        self.skip(")")
        return tuple(types), tuple(names) if all(names) else (), is_variadic


@lru_cache(_CACHED)
def typed(text: str) -> tuple[int, Written]:
    """A type, after any modifiers."""
    reader = _Reader(text)
    return reader.modifiers(), reader.type()


def type_parameters(text: str) -> TypeParameters:
    return _Reader(text).type_parameters()


@lru_cache(_CACHED)
def method_header(text: str) -> MethodHeader:
    reader = _Reader(text)
    flags = reader.modifiers()
    variables = reader.type_parameters()
    returns: Written | None = reader.type()  # or a constructor's name
    if reader.rest[-1] == "(":
        returns = None
    else:
        reader.take()
    parameters, names, is_variadic = reader.parameters()
    if returns and (extra := reader.dimensions()):
        returns = returns._replace(dimensions=returns.dimensions + extra)
    thrown = reader.types(",") if reader.skip("throws") else ()
    throws = tuple([written.name.rpartition("/")[2].rpartition(".")[2] for written in thrown])
    return MethodHeader(flags, variables, returns, parameters, names, is_variadic, throws)


@lru_cache(_CACHED)
def class_header(text: str) -> ClassHeader:
    reader = _Reader(text)
    flags = reader.modifiers()
    supertypes = [Written("java/lang/annotation/Annotation")] if reader.skip("@") else []
    keyword, name = reader.take(), reader.take()
    variables = reader.type_parameters()
    if keyword == "interface":
        flags |= INTERFACE
    elif keyword == "enum":
        flags |= FINAL
        supertypes.append(Written("java/lang/Enum", (Written(name),)))
    elif keyword == "record":
        flags |= FINAL
        supertypes.append(Written("java/lang/Record"))
        reader.parameters()
    extends = reader.rest[-1] == "extends"
    while reader.skip("extends") or reader.skip("implements"):
        supertypes += reader.types(",")
    return ClassHeader(flags, variables, tuple(supertypes), extends)
