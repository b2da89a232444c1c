"""Aliases of a module's function, as in `from json import dumps as to_json`."""

import re
from collections.abc import Collection

from apimine.languages.python.resolve.values import Module, Overloads, Symbol, Value


def new_names(code: bytes, names: Collection[bytes]) -> list[bytes]:
    """What `name as other` and `other = module.name` call things of these names, which are escaped for `re`."""
    found: list[bytes] = []
    # The name leads the pattern, since only then does `re` search for it at full speed.
    for use in re.finditer(
        rb"(?m)(?:%b)(?:[\s\\]++as[\s\\]++([\w\x80-\xff]+)|[ \t]*+(?:#|$))" % b"|".join(names), code
    ):
        before = code[max(use.start() - 200, 0) : use.start()].rpartition(b"\n")[2]
        if not use[1]:
            found += re.findall(rb"^[ \t]*+([\w\x80-\xff]++) *+= *+(?:\w++\.)*+$", before)
        elif not re.fullmatch(rb"\w", before[-1:]):
            found.append(use[1])
    return found


def function_of(value: Value) -> Symbol | None:
    """Where a value is defined, if it is a function of a module."""
    if type(value) is Overloads and value.routines and type(home := value.routines[0].parent) is Module:
        return Symbol(home, value.routines[0].name)
    return None
