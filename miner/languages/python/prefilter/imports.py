"""What a name is imported as, from a file's text alone. Imports inside functions and doctests count too."""

import re

_IMPORT = re.compile(rb"(?m)(?:^|[;>:])[ \t]*+(?:from +([\w.]+) +)?import +(\((?:#.*+|[^()#]){0,5000}+\)|[^\n#;]+)")
_ITEM = re.compile(rb"\s*([\w.]+)(?:\s+as\s+(\w+))?\s*")


def imported_as(code: bytes, name: str) -> set[str]:
    """`numpy` for `np` after `import numpy as np`, and `os.path` for `path` after `from os import path`."""
    word, found = name.encode(), set()
    for module, items in _IMPORT.findall(code):
        if word not in items or module.startswith(b"."):
            continue
        for item in filter(None, map(_ITEM.fullmatch, re.sub(rb"#.*|[()]", b"", items).split(b","))):
            if (item[2] or item[1].partition(b".")[0]) == word:
                imported = item[1] if item[2] else word
                found.add((module + b"." + imported if module else imported).decode())
    return found
