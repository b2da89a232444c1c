"""Naming conventions that Java and Python share, such as that a class's name starts with a capital."""

import re
from functools import lru_cache

PAGE_SUFFIXES = (".md", ".markdown", ".rst")  # of documentation, which can hold code in any language

_FIRST_CLASS = re.compile(r"(?:^|\.)(?=_*[A-Z])")
_SETTERS = rb"set\w|add|put|register|configure|enable|disable|apply|update|append|mount"
_SETS_UP = rb"(?:\.(?:%b)\w*\(|(?:\.\w+|\[.*?\]) *=[^=])" % _SETTERS


@lru_cache(1 << 14)
def package_and_classes(name: str) -> tuple[str, str]:
    """`java.util` and `Map.Entry`. The second is empty for a module, or for a class that is spelt like one."""
    package, *classes = _FIRST_CLASS.split(name, 1)
    return package, "".join(classes)


def is_class_name(name: str) -> bool:
    return _FIRST_CLASS.match(name) is not None


def is_internal(module: str) -> bool:
    """Whether a module or class lies in a private part of its package, as `pip._vendor.rich` does."""
    return "._" in module


def is_constant(name: str) -> bool:
    return name.isupper()


def is_set_up_outside(name: str, code: bytes, span: tuple[int, int]) -> bool:
    """Whether a statement outside the span calls a setter or the like on the variable, or assigns to a part of it."""
    statement = re.compile(rb"(?m)(?:^|[{;])[ \t]*+(?:this\.|self\.)?%b%b" % (re.escape(name.encode()), _SETS_UP))
    return any(not span[0] <= found.end() <= span[1] for found in statement.finditer(code))
