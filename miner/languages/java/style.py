"""How Java examples are written."""

import re
from collections.abc import Collection, Sequence

from apimine.groum.form import Call, Mention, Type
from apimine.languages.java import layout
from apimine.languages.java.classes import JDK, JDK_TABLE, OBJECT
from apimine.languages.java.headers import PROTECTED, PUBLIC
from apimine.languages.java.members import overloads_of
from apimine.languages.java.spelling import Spelling
from apimine.languages.java.types import PRIMITIVES, ClassType, JavaType, Primitive
from apimine.languages.style import Declaration, Override, StandIn, Style, Wanted, Welcome

_ZEROS = {"boolean": "false", "char": "' '", "void": "null", "null": "null"}
_ALWAYS_CATCHABLE = frozenset({"java.lang.Exception", "java.lang.Throwable"})
_UNCHECKED = frozenset({"java.lang.RuntimeException", "java.lang.Error"})
_TYPE_ARGUMENTS = re.compile(rb"<[\w\s.,?<>\[\]]*>")
_PROTECTED = re.compile(rb"\bprotected\b")
_THROWS = re.compile(rb"\)\s*throws\s[\w\s.,]*")
_KEYWORDS = """abstract assert boolean break byte case catch char class const continue default do double else enum
extends false final finally float for goto if implements import instanceof int interface long native new null package
private protected public return short static strictfp super switch synchronized this throw throws transient true try
void volatile while"""


class _JavaStyle:
    gap = layout.GAP
    block = ("{", "}")
    throw = f"throw new IllegalStateException({layout.HOLE});"
    leave = f"return {layout.HOLE};"
    terminator = ";"
    otherwise = "else"
    returns_values = False
    breaks_switch = True
    class_words = frozenset({b"super", b"this"})
    reserved = frozenset(_KEYWORDS.split())
    tokens = staticmethod(layout.tokens)
    texts = staticmethod(layout.texts)
    lines = staticmethod(layout.lines)

    def declare(self, name: str, type: Wanted, value: str | None, welcome: Welcome) -> Declaration:
        spelling = Spelling(welcome)
        written = _spelt(type, spelling) or ("var" if value else "Object")
        if value is None:
            value = self.placeholder(_named(type) if isinstance(type, str) else type)
        return Declaration(f"{written} {name}{' = ' * bool(value)}{value};", tuple(sorted(spelling.imports - {""})))

    def subclass(self, override: Override, body: str, welcome: Welcome) -> Declaration:
        function, call, spelling = override.function, override.call, Spelling(welcome)
        parent = call.receiver.type if call.receiver else call.type
        nearest = spelling.nearest(parent) if isinstance(parent, ClassType) else None
        if nearest is None or nearest.cls.is_interface or override.base not in nearest.cls.ancestors:
            parent = _named(override.base)
        base = _spelt(parent or override.base, spelling)
        lead = name = "My" + base.partition("<")[0].rpartition(".")[2]
        if "new" not in (call.target.name, function.name):
            returns = function.returns if function.returns and function.returns.name != "void" else None
            is_protected = _PROTECTED.search(override.code, function.start, function.body[0].start)
            lead = _needed_constructor(name, parent, spelling) + "@Override " * (function.name == call.target.name)
            lead += f"{'protected' if is_protected else 'public'} {_spelt(returns, spelling) or 'void'} {function.name}"
            body += f"return {self.placeholder(returns)};" if returns and override.ends_open else ""
        parameters = ", ".join(f"{_spelt(type, spelling) or 'Object'} {each}" for each, type in override.parameters)
        thrown = [mention for mention in _thrown(override) if welcome(mention.name, mention.origin)]
        spelling.imports.update(mention.import_line for mention in thrown)
        throws = " throws " * bool(thrown) + ", ".join(override.code[each.start : each.end].decode() for each in thrown)
        text = f"class {name} extends {base} {{ {lead}({parameters}){throws} {{\n{body}\n}} }}"
        return Declaration(text, tuple(sorted(spelling.imports - {""})))

    def import_block(self, lines: Collection[str]) -> list[str]:
        return sorted(lines, key=lambda line: line.removesuffix(";"))

    def placeholder(self, type: Type | None) -> str:
        return f"{layout.HOLE} {_ZEROS.get(type.name, '0') if isinstance(type, Primitive) else 'null'}"

    def short_placeholder(self, type: Type | None, has_keyword: bool) -> str:
        return '"..."' if type and type.name == "java.lang.String" else ""

    def fits(self, type: Type | None, wanted: Wanted, welcome: Welcome) -> bool:
        name = wanted if isinstance(wanted, str) else wanted.name if wanted else OBJECT.name
        if name == OBJECT.name or not isinstance(type, JavaType):
            return name == OBJECT.name
        known = type.erased
        if not isinstance(known, ClassType) or (nearest := Spelling(welcome).nearest(known)) is known:
            return True
        return name in nearest.cls.ancestors

    def stand_in(self, type: Type | None, code: bytes, mention: Mention, welcome: Welcome) -> StandIn | None:
        spelling = Spelling(welcome)
        text = spelling.of(type.erased if isinstance(type, JavaType) else None)
        return StandIn(text, _type_end(code, mention.end), tuple(sorted(spelling.imports - {""})))

    def unchained(self, text: str) -> str:
        return text

    def may_catch(self, caught: Type | None, calls: Sequence[Call]) -> bool:
        """javac refuses a handler for a checked exception that nothing in the `try` declares."""
        if not isinstance(caught, ClassType) or caught.name in _ALWAYS_CATCHABLE:
            return True
        if not _UNCHECKED.isdisjoint(caught.cls.ancestors) or any(not call.target.owner for call in calls):
            return True
        broader = {name.rpartition(".")[2] for name in caught.cls.ancestors}
        return any(
            thrown in broader or any(caught.name in JDK.binary(name).ancestors for name, _ in JDK_TABLE.named(thrown))
            for call in calls
            for thrown in call.target.throws
        )


def _spelt(type: Wanted, spelling: Spelling) -> str:
    """Empty if the type is unknown."""
    known = _named(type) if isinstance(type, str) else type
    if isinstance(known, JavaType):
        return spelling.of(known)
    if not isinstance(type, str):
        return ""
    spelling.imports.add(f"import {type};" * ("." in type))
    return type.rpartition(".")[2]


def _needed_constructor(name: str, parent: Type | None, spelling: Spelling) -> str:
    """A subclass must call one of its parent's constructors, unless one takes nothing."""
    if not isinstance(parent, ClassType):
        return ""
    constructors = overloads_of(spelling.nearest(parent).cls, "new").methods
    usable = [method for method in constructors if method.flags & (PUBLIC | PROTECTED)]
    shortest = min(usable, key=lambda method: method.arity, default=None)
    if shortest is None or not shortest.arity:
        return ""
    names = shortest.target.parameter_names or [f"value{number + 1}" for number in range(shortest.arity)]
    parameters = ", ".join(f"{spelling.of(type)} {each}" for type, each in zip(shortest.erasures, names, strict=True))
    return f"{name}({parameters}) {{ super({', '.join(names)}); }} "


def _thrown(override: Override) -> list[Mention]:
    function = override.function
    clause = _THROWS.search(override.code, function.start, function.body[0].start)
    return [mention for mention in function.mentions if clause and clause.start() < mention.start < clause.end()]


def _type_end(code: bytes, name_end: int) -> int:
    """Past the type arguments that follow a name, if any do."""
    arguments = _TYPE_ARGUMENTS.match(code, name_end)
    depth = 0
    for offset in range(name_end, arguments.end() if arguments else name_end):
        depth += (code[offset] == ord("<")) - (code[offset] == ord(">"))
        if not depth:
            return offset + 1
    return name_end


def _named(name: str) -> JavaType | None:
    if name in PRIMITIVES:
        return PRIMITIVES[name]
    found = JDK.qualified(name) if "." in name else None
    return found.raw if found and found.is_known else None


STYLE: Style = _JavaStyle()
