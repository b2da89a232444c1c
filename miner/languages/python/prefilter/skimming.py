"""What the names in a file stand for, as far as its import statements tell. The rest of the file is not parsed."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from apimine.languages.base import File
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.values import Definition, Value
from apimine.languages.python.syntax.declarations import EMPTY, ModuleData, Names, declare_module
from apimine.languages.python.syntax.grammar import parse
from apimine.languages.python.syntax.terms import Term, kind_of

NAME = re.compile(rb"[\w\x80-\xff]+")
_IMPORT = re.compile(
    rb"import\b(?<!\wimport)(?:[ \t]|\\\n)*+(\((?:[^()#]++|#.*+){0,2000}+\)|(?:[^\n\\;#]++|\\\n){0,200}+)"
)
_FROM = re.compile(rb"from[\s\\]*+[\w\x80-\xff.]++[\s\\]*+\Z")
_ALIAS = re.compile(rb"(?m)\n[ \t]*+(?:\w++\.)?(\w++) *+= *+([\w.]++)[ \t]*+(?=#|$)")
_QUALIFIER = re.compile(rb"[\s\\]*+\.[\s\\]*+([\w\x80-\xff.]*+)")  # matched against reversed text
_LOADING = re.compile(rb"(?:importorskip|import_module|LazyLoader|lazy(?:_loader)?\.load)\((?:[^()]|\(\)){1,500}+\)")
_NEAR = 200  # bytes
_MOST_MEANINGS = 20  # of one name in one file


def occurrences(code: bytes, names: list[bytes]) -> list[re.Match[bytes]]:
    """Of whole names, which are escaped for `re`."""
    found = re.finditer(rb"(?:%b)(?![\w\x80-\xff])" % b"|".join(names), code) if names else ()
    return [use for use in found if not NAME.fullmatch(code, max(0, use.start() - 1), use.start())]


def qualifier(code: bytes, at: int) -> list[bytes]:
    """The dotted names before the one at this offset. The first is empty where they follow another expression."""
    found = _QUALIFIER.match(code[max(at - _NEAR, 0) : at][::-1])
    if found is None:
        return []
    dot = at - 1 - found[0].index(b".")
    ends_comment = b"\n" in code[dot:at] and b"#" in code[max(dot - _NEAR, 0) : dot].rpartition(b"\n")[2]
    return [] if ends_comment else found[1][::-1].split(b".")


class Skim:
    """Imports count wherever they stand, even in a docstring, so a name may have more meanings here than it has."""

    def __init__(self, inference: Inference, file: File, code: bytes) -> None:
        self._inference = inference
        self._code = code
        self._meanings: dict[bytes, list[Definition]] = {}
        self.statements: dict[bytes, list[re.Match[bytes]]] = {}  # by each word that follows their `import`
        for statement in _IMPORT.finditer(code):
            for word in set(NAME.findall(statement[0])) if statement[1][:1] != b"*" else [b"*"]:
                self.statements.setdefault(word, []).append(statement)
        self.module = inference.modules.blank(file)
        self.module.stars = [star for item in self.statements.get(b"*", ()) for star in self._parsed(item)[1]]

    def meanings(self, name: bytes) -> list[Definition]:
        if name not in self._meanings:
            bound = name.decode(errors="replace")
            starred = self._inference.star_source(self.module, bound)
            found = self._imported(name, lambda names: names.get(bound, [])) + ([starred[1]] if starred else [])
            self._meanings[name] = found[:_MOST_MEANINGS]
        return self._meanings[name]

    def readings(self, names: list[bytes]) -> Iterator[tuple[Definition, list[bytes]]]:
        """Each import that a dotted name may go through, and the steps after it. `self.json` may be `json`."""
        for position, name in enumerate(names if len(names) == 1 else names[:-1]):
            for head, *steps in ([name], *self._aliases.get(name, [])[:_MOST_MEANINGS]):
                yield from ((start, steps + names[position + 1 :]) for start in self.meanings(head))
            yield from ((module, names[position + 1 :] or names) for module in self._loaded)

    def value(self, start: Definition, steps: list[bytes]) -> Value:
        value = self._inference.value(start)
        for step in steps:
            value = self._inference.attribute(value, step.decode(errors="replace"))
        return value

    @cached_property
    def _loaded(self) -> list[Definition]:
        """The modules that calls such as `importorskip("numpy")` give. Any name in the file may hold one."""
        has_any = any(word in self._code for word in (b"importorskip", b"import_module", b"LazyLoader", b"lazy_loader"))
        calls = dict.fromkeys(_LOADING.findall(self._code) if has_any else ())
        bindings = [binding for call in calls for binding in _declared(b"_ = " + call)[0].get("_", ())]
        return [self._inference.imported(self.module, binding) for binding in bindings if kind_of(binding) == "import"]

    @cached_property
    def _aliases(self) -> dict[bytes, list[list[bytes]]]:
        aliases: dict[bytes, list[list[bytes]]] = {}
        for name, value in dict.fromkeys(_ALIAS.findall(self._code)):
            aliases.setdefault(name, []).append(value.split(b"."))
        return aliases

    def _imported(self, word: bytes, choose: Callable[[Names], list[Term]]) -> list[Definition]:
        """What some bindings of the statements with the word import."""
        bindings = [item for statement in self.statements.get(word, ()) for item in choose(self._parsed(statement)[0])]
        return [self._inference.imported(self.module, binding) for binding in dict.fromkeys(bindings)]

    def _parsed(self, statement: re.Match[bytes]) -> ModuleData:
        source = _FROM.search(self._code, max(statement.start() - _NEAR, 0), statement.start())
        return _declared((source[0] if source else b"") + statement[0])


@lru_cache(maxsize=1 << 12)
def _declared(statement: bytes) -> ModuleData:
    root = parse(statement)
    return EMPTY if root.has_error else declare_module(root)
