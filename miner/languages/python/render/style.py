"""How Python examples are written."""

import os
import re
import subprocess
from collections.abc import Collection, Sequence
from functools import cache

from apimine.errors import ApimineError
from apimine.groum.form import Call, Expression, Function, Statement, Type, WrittenParameter
from apimine.languages.python.resolve.targets import PythonType
from apimine.languages.python.syntax.grammar import parse
from apimine.languages.style import Frame, Input, Source, Style, Text, Token, leaves, set_up_note

_STRINGS = frozenset({"string"})
_COMMENTS = frozenset({"comment", "line_continuation"})
_INCIDENTAL = re.compile(rb"""(?:import|from)\s|[rRuU]?["']""")
_PLAIN_DEFAULT = re.compile(rb"""None|True|False|-?[\d.]+|\(\)|"[^"\n]{0,30}"|'[^'\n]{0,30}'""")
_AWAITS = re.compile(r"\b(?:await|async +(?:for|with))\b")
_OF_METHODS = frozenset({"@staticmethod", "@classmethod", "@property"})  # which mean nothing outside a class
_ELSE_IF = re.compile(rb"elif\b")
_CHANGES_FIRST = re.compile(r".*\.(?:\w*into1?|shuffle)|heapq\.heap\w+|builtins\.next")
_LONGEST_PARAMETER = 45  # characters, with its annotation
_FEW_PARAMETERS = 3  # up to so many stay although the example does not use them


class _PythonStyle:
    gap = "..."
    comment = "#"
    test_helpers = re.compile(rb"\bassert[A-Z_]\w*\(|\b(?:pytest|tm|testing|mock|mocker|monkeypatch)\.\w")
    test_doubles = re.compile(rb"(?i)mock|\bpatch[.(]|monkeypatch|assert_?(?:raises|called)|\braises\(|\bxfail\b")
    is_compiled = False
    immutable_types = frozenset(f"builtins.{name}" for name in ("str", "bytes", "int", "float", "bool"))
    members_stand_alone = False
    breaks_switch = False

    def is_incidental(self, statement: Statement, code: bytes) -> bool:
        return statement.kind == "other" and _INCIDENTAL.match(code, statement.start) is not None

    def is_suspension(self, statement: Statement, code: bytes) -> bool:
        return code.startswith(b"yield", statement.start)

    def changed_arguments(self, call: Call) -> Sequence[Expression]:
        named = [each for keyword, each in zip(call.keywords, call.arguments, strict=False) if keyword == "out"]
        return named or call.arguments[: bool(_CHANGES_FIRST.fullmatch(call.target.api))]

    def standalone_start(self, statement: Statement, code: bytes) -> int:
        return statement.start + len("el") * bool(_ELSE_IF.match(code, statement.start))

    def cut(self, statements: Sequence[str], replaced: bytes, is_bare: bool) -> str:
        return "else: " * bool(_ELSE_IF.match(replaced)) + "; ".join(statements)

    def jump_placeholder(self, is_throw: bool, returns: Type | None) -> str:
        return "raise ..." if is_throw else "return ..."

    def placeholder(self, type: Type | None) -> str:
        return "..."

    def may_catch(self, caught: Type | None, calls: Sequence[Call]) -> bool:
        return True

    def framed(self, frame: Frame, body: str, indent: str) -> str:
        source, heading = frame.source, frame.source.function.heading
        body = indent + body
        constants, attributes, initialiser = _fields(frame)
        if heading.kind != "function":
            constants += [f"{_annotated(each, source)} = ..." for each in frame.parameters]
            if heading.kind == "class":
                return "\n".join([*constants, *_decorators(source), f"{source.quote(heading.lead[0])}:", body])
            return "\n".join([*constants, _unindented(body) if indent else body])
        lines = [*_decorators(source), _signature(frame, body)]
        if _is_hook(source.function):
            added = [each for each in frame.parameters if each.variable not in source.function.parameters]
            body = "".join(f"{indent}{_annotated(each, source)} = ...\n" for each in added) + body
        # Outside its class, a method would hide an imported function of the same name.
        hides_import = any(line.endswith(f"import {source.function.name}") for line in source.imports)
        if not (frame.base or attributes or initialiser or hides_import):
            return "\n".join([*constants, *(line for line in lines if line not in _OF_METHODS), body])
        step = indent[0]
        inner = [*attributes, *(["def __init__(self):"] if initialiser else [])]
        initialiser += [self.gap] * bool(initialiser)  # the rest of `__init__` may go on to set these objects up
        inner = [*(step + line for line in inner), *(2 * step + line for line in initialiser)]
        name = source.function.owner.rpartition(".")[2]
        opening = f"class {name}({_imported(frame.base, source)}):" if frame.base else f"class {name}:"
        return "\n".join([*constants, opening, *inner, *(step + line for line in lines), body])

    def formatted(self, code: str) -> str | None:
        # `--isolated` ignores ruff's configuration files, but not its environment variables.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
        options = ["--isolated", "--no-cache", "--config", "format.skip-magic-trailing-comma=true"]
        try:
            command = [_ruff(), "format", *options, "-"]
            done = subprocess.run(command, input=code.encode(), env=environment, capture_output=True, check=False)
        except (ImportError, OSError) as error:
            reason = str(error).partition("\n")[0].rstrip(":")
            raise ApimineError(f"cannot run ruff, which formats Python examples; reinstall it ({reason})") from error
        return None if done.returncode else done.stdout.decode().replace("\r\n", "\n").strip("\n")

    def needs_space_above(self, code: str) -> bool:
        return code.startswith(("def ", "async def ", "class ", "@"))

    def import_block(self, lines: Collection[str]) -> list[str]:
        names: dict[str, list[str]] = {}
        for line in sorted(lines):
            module, _, name = line.partition(" import ")
            if name:
                names.setdefault(module, []).append(name)
        whole = sorted(line for line in lines if line.startswith("import "))
        return whole + [f"{module} import {', '.join(listed)}" for module, listed in names.items()]

    def tokens(self, code: bytes) -> list[Token]:
        return list(leaves(parse(code), _STRINGS, _COMMENTS))

    def texts(self, code: bytes) -> list[Text]:
        return [Text(start, end, kind == "comment") for start, end, kind, _ in self.tokens(code) if kind != "code"]


@cache
def _ruff() -> str:
    from ruff.__main__ import find_ruff_bin

    return str(find_ruff_bin())


def _unindented(statements: str) -> str:
    """Takes the first line's indentation off every line that does not start inside a string."""
    indent = statements[: len(statements) - len(statements.lstrip(" \t"))]
    block = f"if 1:\n{statements}".encode()
    strings = [(start, end) for start, end, is_comment in STYLE.texts(block) if not is_comment]
    inside = {at + 1 for start, end in strings for at in range(start, end) if block[at] == ord("\n")}

    def kept(found: re.Match[bytes]) -> bytes:
        return found[0] * (found.start() in inside)

    return re.sub(f"(?m)^{indent}".encode(), kept, block).decode().partition("\n")[2]


def _decorators(source: Source) -> list[str]:
    return [f"@{source.quote(span)}" for span in source.function.heading.decorators if source.is_portable(span)]


def _fields(frame: Frame) -> tuple[list[str], list[str], list[str]]:
    """The lines that set module constants, class attributes, and attributes of `self`."""
    source = frame.source
    constants: list[str] = []
    attributes: list[str] = []
    initialiser: list[str] = []
    for each in frame.fields:
        name = each.variable.name
        value = f"({source.quote(each.value)})" if each.value else "..."
        if not each.variable.is_attribute:
            constants += [f"# {set_up_note(each)}"] if set_up_note(each) else []
            constants.append(f"{name if each.value else _annotated(each, source)} = {value}")
        elif each.value:
            line = source.code[source.code.rfind(b"\n", 0, each.value[0]) + 1 : each.value[0]]
            if b"." + name.encode() in line:
                initialiser.append(f"self.{name} = {value}")
            else:
                attributes.append(f"{name} = {value}")
    return constants, attributes, initialiser


def _is_hook(function: Function) -> bool:
    """Python itself calls it, so its parameters must stay as they are."""
    return function.name.startswith("__") and function.name not in ("__init__", "__new__", "__call__")


def _signature(frame: Frame, body: str) -> str:
    source, function = frame.source, frame.source.function
    heading, needed = function.heading, {each.variable.name: each for each in frame.parameters}
    own = list(heading.parameters[: len(heading.parameters) - len(function.parameters)])
    written = heading.parameters[len(own) :]
    if not _is_hook(function) and (not frame.is_whole or len(written) > _FEW_PARAMETERS):
        written = [each for each in written if each.name.lstrip("*") in needed]
    texts: list[str] = []
    may_default = True
    for each in reversed(written):
        text = _parameter(each, needed.pop(each.name.lstrip("*"), None), source)
        if not each.name.startswith("*"):
            may_default &= bool(each.default and _PLAIN_DEFAULT.fullmatch(source.code, *each.default))
            text += f"={source.quote(each.default)}" if may_default and each.default else ""
        texts.insert(0, text)
    added = [_annotated(each, source) for each in needed.values() if not _is_hook(function)]
    listed = ", ".join([*(each.name for each in own), *added, *texts])
    returns = heading.returns
    result = f" -> {source.quote(returns)}" if returns and frame.is_whole and _is_plain(returns, source) else ""
    is_async = source.code.startswith(b"async", function.start) or (_AWAITS.search(body) and "async def" not in body)
    return f"{'async ' * bool(is_async)}def {function.name}({listed}){result}:"


def _parameter(written: WrittenParameter, needed: Input | None, source: Source) -> str:
    name = written.name.lstrip("*")
    if written.span[1] - written.span[0] > len(name.encode()) and _is_plain(written.span, source):
        return written.name.removesuffix(name) + source.quote(written.span)
    return _annotated(needed, source) if needed and name == written.name else written.name


def _is_plain(annotation: tuple[int, int], source: Source) -> bool:
    start, end = annotation
    is_quoted = re.search(rb"""["']""", source.code[start:end])
    return end - start <= _LONGEST_PARAMETER and not is_quoted and source.is_portable(annotation)


def _annotated(needed: Input, source: Source) -> str:
    """A variable's name; with its type if it is the call's receiver, which a reader must know how to get."""
    name, type = needed.variable.name, needed.variable.type
    for general in type.generalisations() if needed.is_receiver and isinstance(type, PythonType) else ():
        imports: set[str] = set()
        annotation = general.targets.spelling.annotation(general.instance, imports)
        if annotation and source.is_public(general.name, general.origin):
            source.imports |= imports
            return f"{name}: {annotation}"
    return name


def _imported(cls: str, source: Source) -> str:
    module, _, name = cls.rpartition(".")
    if f"import {module}" in source.imports:
        return cls
    source.imports.add(f"from {module} import {name}" if module not in ("", "builtins") else "")
    return name


STYLE: Style = _PythonStyle()
