"""A file's declarations one by one, so that the index can tell which an edit changed."""

import re
from collections.abc import Iterator

from apimine.languages.base import Definition
from apimine.languages.java.syntax.declarations import FileRecord

_WORD = re.compile(r"[\w$]+")
_DECLARED_NAME = re.compile(r"(?<=[\w>\].])\s++[a-z][\w$]*+\s*+(?=[,()])")  # of a parameter or method


def definitions(record: FileRecord) -> Iterator[Definition]:
    package, imports, classes = record
    by_name: dict[str, list[str]] = {}
    for line in imports:
        by_name.setdefault("*" if line.startswith("module ") else line.rpartition(".")[2], []).append(line)

    def definition(path: str, text: str) -> Definition:
        mentions = frozenset(_WORD.findall(_DECLARED_NAME.sub(" ", text)))
        return Definition(path, repr((text, [by_name[name] for name in sorted(mentions & by_name.keys())])), mentions)

    stars = by_name.get("*", [])
    yield from (Definition(name, repr(lines), frozenset(), "hint") for name, lines in by_name.items() if name != "*")
    if any(not line.startswith("java.") for line in stars):
        yield Definition("*", "", frozenset(), "guess")
    pending = [(name, cls) for name, cls in classes.items() if name]
    for path, (header, fields, methods, nested) in pending:  # the list grows meanwhile
        own = definition(path, header)
        mentions = own.mentions.union(line.split(".")[-2] for line in stars if "." in line)
        yield Definition(path, repr((own.content, package, stars)), mentions, "plain" if "." in path else "entry")
        yield from (definition(f"{path}.{name}", text) for name, text in fields.items())
        for name, texts in methods.items():
            # Constructors are called by the class's name, and a lambda does not name the method of its interface.
            is_unnamed = name == "new" or "interface" in header
            yield definition(path if is_unnamed else f"{path}.{name}", ";".join(texts))
        pending += [(f"{path}.{name}", cls) for name, cls in nested.items()]
