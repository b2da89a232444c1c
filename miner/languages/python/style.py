"""How Python examples are written."""

import keyword
import re
from collections.abc import Collection, Sequence

from apimine.groum.form import Call, Mention, Type
from apimine.languages.python import layout
from apimine.languages.python.targets import PythonType
from apimine.languages.style import INDENT, Declaration, Override, StandIn, Style, Wanted, Welcome

_HEAD = re.compile(r"(async\s+)?def\s+\w+[^(]*\(\s*(\w*)")
_STARRED = re.compile(r"[(,]\s*(\*\*?)_*(\w+)")


class _PythonStyle:
    gap = "..."
    block = ("", "")
    terminator = ""
    otherwise = "else:"
    throw = "raise RuntimeError(...)"
    leave = "return ..."
    returns_values = True
    breaks_switch = False
    reserved = frozenset(keyword.kwlist)
    class_words = frozenset({b"super"})
    tokens = staticmethod(layout.tokens)
    texts = staticmethod(layout.texts)
    lines = staticmethod(layout.lines)

    def declare(self, name: str, type: Wanted, value: str | None, welcome: Welcome) -> Declaration:
        if value is None and isinstance(type, PythonType):
            for general in type.generalisations():
                imports: set[str] = set()
                annotation = type.targets.spelling.annotation(general.instance, imports)
                if annotation and welcome(general.name, general.origin):
                    return Declaration(f"{name}: {annotation} = ...", tuple(sorted(imports)))
        if value and "\n" in value:
            value = f"({value})"  # its own parentheses are no part of a value's text
        return Declaration("" if value == "" else f"{name} = {value or '...'}", ())

    def subclass(self, override: Override, body: str, welcome: Welcome) -> Declaration:
        function = override.function
        head = override.code[function.start : function.body[0].start].decode()
        module, _, base = override.base.rpartition(".")
        stars = {name: star for star, name in _STARRED.findall(head)}
        names = sorted((name for name, _ in override.parameters), key=lambda name: stars.get(name, ""))
        found = _HEAD.search(head)
        own = [found[2]] if found and found[2] else []
        parameters = ", ".join([*own, *(stars.get(name, "") + name for name in names)])
        is_qualified = module not in ("", "builtins") and f"{module}." in body
        lines = [f"class My{base[:1].upper()}{base[1:]}({override.base if is_qualified else base}):"]
        lines += ["@classmethod"] * ("@classmethod" in head)
        lines.append(f"{'async ' if found and found[1] else ''}def {function.name}({parameters}):")
        line = f"import {module}" if is_qualified else f"from {module} import {base}"
        imports = () if module in ("", "builtins") else (line,)
        return Declaration(f"\n{INDENT}".join(lines) + f"\n{body}", imports)

    def import_block(self, lines: Collection[str]) -> list[str]:
        names: dict[str, list[str]] = {}
        for line in sorted(lines):
            module, _, name = line.partition(" import ")
            if name:
                names.setdefault(module, []).append(name)
        whole = sorted(line for line in lines if line.startswith("import "))
        return whole + [f"{module} import {', '.join(listed)}" for module, listed in names.items()]

    def placeholder(self, type: Type | None) -> str:
        return "..."

    def short_placeholder(self, type: Type | None, has_keyword: bool) -> str:
        return '"..."' if type and type.name == "builtins.str" else "..." * has_keyword

    def fits(self, type: Type | None, wanted: Wanted, welcome: Welcome) -> bool:
        return True

    def stand_in(self, type: Type | None, code: bytes, mention: Mention, welcome: Welcome) -> StandIn | None:
        return None

    def unchained(self, text: str) -> str:
        return text.removeprefix("el")

    def may_catch(self, caught: Type | None, calls: Sequence[Call]) -> bool:
        return True


STYLE: Style = _PythonStyle()
