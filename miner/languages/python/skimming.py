"""What the names in a file stand for, as far as its import statements tell. The rest of the file is not parsed."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from apimine.languages.base import File
from apimine.languages.python.declarations import EMPTY, ModuleData, declare_module
from apimine.languages.python.inference import Inference
from apimine.languages.python.syntax import parse
from apimine.languages.python.values import Class, Definition, Value

NAME = re.compile(rb"[\w\x80-\xff]+")
_IMPORT = re.compile(rb"import\b(?<!\wimport)(?:[ \t]|\\\n)*+(\((?:[^()#]++|#.*+)*+\)|(?:[^\n\\;#]++|\\\n){0,200}+)")
_FROM = re.compile(rb"from[\s\\]*+[\w\x80-\xff.]++[\s\\]*+\Z")
_ALIAS = re.compile(rb"(?m)\n[ \t]*+(?:\w++\.)?(\w++) *+= *+([\w.]++)[ \t]*+(?=#|$)")
_QUALIFIER = re.compile(rb"[\s\\]*+\.[\s\\]*+([\w\x80-\xff.]*+)")  # matched against reversed text
_NEAR = 200  # bytes


def occurrences(code: bytes, names: list[bytes]) -> list[re.Match[bytes]]:
    """Of whole names, which are escaped for `re`."""
    found = re.finditer(rb"(?:%b)(?![\w\x80-\xff])" % b"|".join(names), code) if names else ()
    return [use for use in found if not NAME.fullmatch(code, max(0, use.start() - 1), use.start())]


def qualifier(code: bytes, at: int) -> list[bytes]:
    """The dotted names before the one at this offset. The first is empty where they follow another expression."""
    found = _QUALIFIER.match(code[max(at - _NEAR, 0) : at][::-1])
    return found[1][::-1].split(b".") if found else []


class Skim:
    """Imports count wherever they stand, even in a docstring, so a name may have more meanings here than it has."""

    def __init__(self, inference: Inference, file: File, code: bytes) -> None:
        self._inference = inference
        self._code = code
        self._imports: dict[bytes, list[tuple[str, Definition]]] = {}
        self.statements: dict[bytes, list[re.Match[bytes]]] = {}  # by each word that follows their `import`
        for statement in _IMPORT.finditer(code):
            for word in set(NAME.findall(statement[0])) if statement[1][:1] != b"*" else [b"*"]:
                self.statements.setdefault(word, []).append(statement)
        self.module = inference.modules.blank(file)
        self.module.stars = [star for item in self.statements.get(b"*", ()) for star in self._parsed(item)[1]]

    def meanings(self, name: bytes) -> list[Definition]:
        return [found for bound, found in self._imports_with(name) if bound.encode() == name]

    def readings(self, names: list[bytes]) -> Iterator[tuple[Definition, list[bytes]]]:
        """Each import that a dotted name may go through, and the steps after it. `self.json` may be `json`."""
        for position, name in enumerate(names if len(names) == 1 else names[:-1]):
            for head, *steps in ([name], *self._aliases.get(name, ())):
                yield from ((start, steps + names[position + 1 :]) for start in self.meanings(head))

    def value(self, start: Definition, steps: list[bytes]) -> Value:
        value = self._inference.value(start)
        for step in steps:
            value = self._inference.attribute(value, step.decode(errors="replace"))
        return value

    def names_class(self, word: bytes, cls: Class) -> bool:
        """False if the word is surely something else wherever it stands."""
        uses = occurrences(self._code, [re.escape(word)])
        needs_no_import = cls.module.is_standard and not self.statements
        if not uses or needs_no_import or cls.module.name in ("builtins", self.module.name):
            return bool(uses)
        values = [self._inference.value(found) for _, found in self._imports_with(word)]
        for names in sorted({tuple(qualifier(self._code, use.start())) for use in uses}):
            values += [self.value(*reading) for reading in self.readings([*names, word])]
        return any(type(value) is Class and self._extends(value, cls) for value in values)

    @cached_property
    def _aliases(self) -> dict[bytes, list[list[bytes]]]:
        aliases: dict[bytes, list[list[bytes]]] = {}
        for name, value in dict.fromkeys(_ALIAS.findall(self._code)):
            aliases.setdefault(name, []).append(value.split(b"."))
        return aliases

    def _extends(self, value: Class, cls: Class) -> bool:
        return any(ancestor.qualified == cls.qualified for ancestor in self._inference.hierarchy(value).ancestors)

    def _imports_with(self, word: bytes) -> list[tuple[str, Definition]]:
        """The imports that bind the word, or bind another name to it."""
        if word not in self._imports:
            name = word.decode(errors="replace")
            self._imports[word] = [
                (bound, self._inference.imported(self.module, binding))
                for statement in self.statements.get(word, ())
                for bound, bindings in self._parsed(statement)[0].items()
                for binding in bindings
                if name in (bound, binding[3])
            ]
            if starred := self._inference.star_source(self.module, name):
                self._imports[word].append((name, starred[1]))
        return self._imports[word]

    def _parsed(self, statement: re.Match[bytes]) -> ModuleData:
        source = _FROM.search(self._code, max(statement.start() - _NEAR, 0), statement.start())
        return _declared((source[0] if source else b"") + statement[0])


@lru_cache(maxsize=1 << 12)
def _declared(statement: bytes) -> ModuleData:
    root = parse(statement)
    return EMPTY if root.has_error else declare_module(root)
