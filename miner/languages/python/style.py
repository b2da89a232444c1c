"""How Python examples are written."""

import keyword
from collections.abc import Collection, Sequence

from apimine.groum.form import Call, Mention, Type
from apimine.languages.python import layout
from apimine.languages.python.targets import PythonType
from apimine.languages.style import Declaration, StandIn, Style, Wanted, Welcome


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
