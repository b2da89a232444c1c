"""How Java examples are written."""

import re
from collections.abc import Collection, Iterator, Sequence

from apimine.groum.form import Call, Expression, Statement, Type
from apimine.languages.java.render import layout
from apimine.languages.java.render.spelling import Spelling
from apimine.languages.java.resolve.classes import JDK, JDK_TABLE, ClassInfo, ClassType
from apimine.languages.java.resolve.members import field_of
from apimine.languages.java.resolve.types import JavaType, Primitive
from apimine.languages.java.syntax.headers import PROTECTED, PUBLIC
from apimine.languages.style import Frame, Input, Source, Style, set_up_note

_ZEROS = {"boolean": "false", "char": "' '", "void": "null", "null": "null"}
_ALWAYS_CATCHABLE = frozenset({"java.lang.Exception", "java.lang.Throwable"})
_UNCHECKED = frozenset({"java.lang.RuntimeException", "java.lang.Error"})
_OF_OBJECT = frozenset({"toString", "hashCode", "equals", "clone"})  # these must keep their return types
_NEEDLESS_MODIFIERS = frozenset({"final", "default", "strictfp"})
_TYPE_VARIABLE = re.compile(r"[A-Z][A-Z\d]?")
# Parameters of these types are there to be written to or used up; those of the next only in methods that fill.
_HOLDER = re.compile(r"java\.\w+\.(?:\w+Position|\w*Buffer|StringBuilder|Appendable|\w*(?:putStream|Reader|Writer))")
_FILLED, _FILLS = re.compile(r"\w+\[\]|java\.util\.Collection|java\.sql\.\w+"), re.compile(r"read|drain|fill|next")
_FEW_PARAMETERS = 2  # up to so many stay although the example does not use them


class _JavaStyle:
    gap = layout.GAP
    comment = "//"
    test_helpers = re.compile(rb"\b(?:assert[A-Z]\w*|fail|mock|thenReturn|andReturn)\(|\b(?:junit|mockito|hamcrest)\.")
    test_doubles = re.compile(rb"[Mm]ock|\b(?:when|given|verify|expect\w*|assertThrows|fail)\(|\(expected *=")
    is_compiled = True
    immutable_types = frozenset({"java.lang.String", "int", "long", "float", "double", "boolean", "char"})
    members_stand_alone = True
    breaks_switch = True
    tokens = staticmethod(layout.tokens)
    texts = staticmethod(layout.texts)
    formatted = staticmethod(layout.formatted)

    def is_incidental(self, statement: Statement, code: bytes) -> bool:
        return False

    def is_suspension(self, statement: Statement, code: bytes) -> bool:
        return False

    def changed_arguments(self, call: Call) -> Sequence[Expression]:
        is_filling = bool(_FILLS.match(call.target.name))
        pairs = zip(call.target.parameters or (), call.arguments, strict=False)
        changed = [each for type, each in pairs if _HOLDER.fullmatch(type) or (is_filling and _FILLED.fullmatch(type))]
        return changed if call.target.name != "new" else ()

    def standalone_start(self, statement: Statement, code: bytes) -> int:
        return statement.start

    def cut(self, statements: Sequence[str], replaced: bytes, is_bare: bool) -> str:
        lines = "\n".join(["", *statements, ""])
        return f"{{{lines}}}" if is_bare else lines

    def jump_placeholder(self, is_throw: bool, returns: Type | None) -> str:
        if is_throw:
            return f"throw new IllegalStateException({layout.HOLE});"
        return "return;" if returns and returns.name == "void" else f"return {self.placeholder(returns)};"

    def placeholder(self, type: Type | None) -> str:
        return f"{layout.HOLE} {_ZEROS.get(type.name, '0') if isinstance(type, Primitive) else 'null'}"

    def may_catch(self, caught: Type | None, calls: Sequence[Call]) -> bool:
        """javac refuses a handler for a checked exception that nothing in the `try` declares."""
        if not isinstance(caught, ClassType) or caught.name in _ALWAYS_CATCHABLE:
            return True
        if not _UNCHECKED.isdisjoint(caught.cls.ancestors) or any(not call.target.owner for call in calls):
            return True
        thrown = [cls for call in calls for cls in _thrown_by(call)]
        return any(cls.name in caught.cls.ancestors or caught.name in cls.ancestors for cls in thrown)

    def framed(self, frame: Frame, body: str, indent: str) -> str:
        source, spelling = frame.source, Spelling(frame.source.is_public, frame.source.local_names)
        function, kind = source.function, source.function.heading.kind
        if kind == "declaration":
            is_static = "static" in body.partition("(")[0].partition("{")[0].split()
            fields = [_field(each, source, spelling, is_static) for each in frame.fields]
            source.local_names.difference_update([*filter(_TYPE_VARIABLE.fullmatch, source.local_names)])
            source.imports |= spelling.imports
            return "\n".join([*fields, "", body])
        modifiers = [word for span in function.heading.lead if (word := source.quote(span)) not in _NEEDLESS_MODIFIERS]
        own_modifiers = body.partition("=")[0].split() if kind == "field" else modifiers
        is_static = "static" in own_modifiers or function.name == "<clinit>"
        lines = [_field(each, source, spelling, is_static) for each in frame.fields if not _is_inherited(each, frame)]
        added = [each for each in frame.parameters if each.variable not in function.parameters]
        is_method = kind in ("function", "constructor")
        passed = added if is_method and not _has_fixed_parameters(source) else []
        supplied = [
            f"{_declared(each, source, spelling)} = {self.placeholder(each.variable.type)};"
            for each in added[len(passed) :]
        ]
        if is_method:
            lines += ["", _signature(frame, modifiers, passed, spelling) + " {", *supplied, body, "}"]
        elif kind == "enum constant":
            lines = [f"enum {function.owner.rpartition('.')[2]} {{", f"{body};", self.gap, *lines, "}"]
        elif kind == "initialiser":
            lines += ["", "static " * is_static + "{", *supplied, body, "}"]
        else:
            lines += [*supplied, body]
        variables = sorted(filter(_TYPE_VARIABLE.fullmatch, source.local_names - {function.owner}))
        source.local_names.difference_update(variables)
        own = re.findall(r"[<,]\s*(\w+)", "".join(modifiers))
        variables = [name for name in variables if name not in own]
        if kind == "constructor" or (kind not in ("script", "enum constant") and (frame.base or variables)):
            source.local_names.discard(function.owner)
            lines += [self.gap] * bool(frame.base)  # such as the methods that a subclass must implement
            generic = f"<{', '.join(variables)}>" * bool(variables)
            lines = [f"class {function.owner.rpartition('.')[2]}{generic}{_parent(frame, spelling)} {{", *lines, "}"]
        source.imports |= spelling.imports
        return "\n".join(lines)

    def needs_space_above(self, code: str) -> bool:
        return False

    def import_block(self, lines: Collection[str]) -> list[str]:
        return sorted(lines, key=lambda line: line.removesuffix(";"))


def _parent(frame: Frame, spelling: Spelling) -> str:
    if not frame.base:
        return ""
    own = frame.this.type if frame.this else None
    nearest = spelling.nearest(own) if isinstance(own, ClassType) else None
    if nearest is None or nearest is own or frame.base not in nearest.cls.ancestors:
        known = JDK.qualified(frame.base)
        nearest = known.raw if known and known.is_known else None
    if nearest is None:
        spelling.imports.add(f"import {frame.base};")
        return f" extends {frame.base.rpartition('.')[2]}"
    return f" {'implements' if nearest.cls.is_interface else 'extends'} {spelling.of(nearest)}"


def _is_inherited(field: Input, frame: Frame) -> bool:
    """From the class that the example extends, where declaring it again would hide it."""
    base = JDK.qualified(frame.base) if frame.base and not field.value else None
    found = field_of(base, field.variable.name) if base and base.is_known else None
    return bool(found and found.flags & (PUBLIC | PROTECTED))


def _field(field: Input, source: Source, spelling: Spelling, is_static: bool) -> str:
    is_constant = field.variable.name.isupper()
    modifiers = "private" + " static" * (is_static or is_constant) + " final" * (is_constant and bool(field.value))
    value = f" = {source.quote(field.value)}" if field.value else ""
    if not value and (is_constant or field.variable.initial):
        value = f" = {STYLE.placeholder(field.variable.type)}"
    note = f"// {set_up_note(field)}\n" if set_up_note(field) else ""
    return f"{note}{modifiers} {_declared(field, source, spelling)}{value};"


def _declared(needed: Input, source: Source, spelling: Spelling) -> str:
    """The variable with its type; with a public supertype if the example only calls members of that."""
    type, name = needed.variable.type, needed.variable.name
    if not isinstance(type, JavaType):
        source.local_names.add(name)
        return f"{'var' if needed.value else 'Object'} {name}"
    if isinstance(type, ClassType) and not needed.needs_own_type:
        type = spelling.nearest(type)
    return f"{spelling.of(type)} {name}"


def _has_fixed_parameters(source: Source) -> bool:
    """An override is never called with other parameters, and none can follow a variable number of them."""
    heading = source.function.heading
    spans = [*heading.decorators, *(each.span for each in heading.parameters[-1:])]
    return any(re.search(rb"@Override|\.\.\.", source.code[start:end]) for start, end in spans)


def _signature(frame: Frame, modifiers: Sequence[str], added: Sequence[Input], spelling: Spelling) -> str:
    source, function = frame.source, frame.source.function
    heading, needed = function.heading, {each.variable.name: each for each in frame.parameters}
    is_as_written = not added and (frame.is_whole or len(heading.parameters) <= _FEW_PARAMETERS)
    parameters = []
    for each in heading.parameters:
        used = needed.get(each.name)
        if used and not used.needs_own_type and not source.is_portable(each.span):
            parameters.append(_declared(used, source, spelling))
        elif used or (is_as_written and source.is_portable(each.span)):
            parameters.append(source.quote(each.span))
    parameters += [_declared(each, source, spelling) for each in added]
    returns = ""
    if heading.returns:
        returns = source.quote(heading.returns) if frame.gives_value or function.name in _OF_OBJECT else "void"
    thrown = ", ".join(dict.fromkeys(_throws(frame, spelling)))
    head = " ".join(filter(None, [*modifiers, returns, function.name]))
    return f"{head}({', '.join(parameters)}){' throws ' * bool(thrown)}{thrown}"


def _throws(frame: Frame, spelling: Spelling) -> Iterator[str]:
    """The function's own exceptions, and those of calls whose handlers are cut."""
    source, function = frame.source, frame.source.function
    own = [span for span in function.heading.throws if source.is_portable(span)]
    declared = {each.name for each in function.mentions if any(start <= each.start < end for start, end in own)}
    yield from map(source.quote, own)
    for call, caught in frame.unguarded:
        for cls in _thrown_by(call):
            if declared.union(_UNCHECKED, (type.name for type in caught)).isdisjoint(cls.ancestors):
                declared.add(cls.name)
                yield spelling.of(cls.raw)


def _thrown_by(call: Call) -> Iterator[ClassInfo]:
    """A target has simple names only. Of several JDK classes with such a name, the one nearest to the API is meant."""
    for name in call.target.throws:
        options = [JDK.binary(binary) for binary, _ in JDK_TABLE.named(name)]
        options = [cls for cls in options if cls.flags & PUBLIC and "java.lang.Throwable" in cls.ancestors]
        if options:
            yield max(
                options, key=lambda cls: (call.target.owner.startswith(cls.package), cls.package.startswith("java."))
            )


STYLE: Style = _JavaStyle()
