"""Snippets: parses code that may lack its class or method, and guesses the JDK classes that it does not import."""

import math
import re
from collections import Counter, defaultdict
from functools import cached_property, lru_cache

from tree_sitter import Node, Tree

from apimine.languages.base import File
from apimine.languages.java.resolve.classes import JDK, JDK_TABLE, OBJECT, ClassInfo, unknown_class
from apimine.languages.java.resolve.files import FileScope, Project
from apimine.languages.java.resolve.members import field_of, overloads_of
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.declarations import FileRecord
from apimine.languages.java.syntax.repair import repaired

_CAPITALISED = re.compile(rb"\b[A-Z]\w+")
_CONSTRUCTOR_CALL = re.compile(rb"\b(?:super|this)(?=\s*\()")
_WIDELY_USED = 30  # a nested class is written by its simple name only if this many of the JDK's files use it
# Being part of Java SE, or having another class of its package in the code, counts as being used 2³ times as often.
_PACKAGE_WEIGHT = 3
FIELD = -1  # in place of a number of arguments


def parse_snippet(code: bytes) -> Node:
    """The root of the best parse, with offsets into `code`."""
    tree = g.PARSER.parse(code)
    if tree.root_node.has_error and repaired(code) != code:
        code = repaired(code)
        tree = g.PARSER.parse(code)
    if tree.root_node.has_error:
        # A constructor, or a call of one, parses only in a class.
        wrapped = [_wrapped(b"class _{", code, b"\n}"), _wrapped(b"class _{_(){", code, b"\n}}")]
        # Where such a call is out of place, it parses as that of a method.
        renamed = g.PARSER.parse(_CONSTRUCTOR_CALL.sub(lambda keyword: keyword[0].upper(), code))
        tree = min([tree, *filter(None, wrapped), renamed], key=lambda tree: _damage(tree.root_node))
    return tree.root_node


def _wrapped(before: bytes, code: bytes, after: bytes) -> Tree | None:
    tree = g.PARSER.parse(before + code + after)
    end = len(before) + len(code)
    body = tree.root_node.named_descendant_for_byte_range(len(before) - 1, len(before))
    if body is None or body.is_error or body.end_byte < end:  # a stray brace has closed the wrapper
        return None
    # Telling the tree that the wrapper was deleted moves its nodes back, and leaves the wrapper's with no width.
    for start, stop in (end, end + len(after)), (0, len(before)):
        tree.edit(start, stop, start, (0, 0), (0, 0), (0, 0))
    return tree


def _damage(root: Node) -> int:
    total = 0
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error:
            total += 1 + node.child_count
        total += node.is_missing
        pending += [child for child in node.children if child.has_error]
    return total


@lru_cache(1 << 12)
def _jdk_classes(name: str) -> list[tuple[ClassInfo, int]]:
    rows = JDK_TABLE.named(name)
    return [(JDK.binary(full), uses) for full, uses in rows if "." not in full or uses >= _WIDELY_USED]


class SnippetScope(FileScope):
    """Notes what the code does with each class that it had to guess, so that `revised` can guess better."""

    def __init__(
        self, project: Project, file: File, record: FileRecord, code: bytes, settled: dict[str, ClassInfo]
    ) -> None:
        super().__init__(project, file)
        self.record = record
        self.source_root = None
        self._code = code
        self._settled = settled
        self.guessed: dict[str, ClassInfo] = {}
        self._used: dict[str, set[tuple[str, int]]] = defaultdict(set)
        self._given: dict[str, set[str]] = defaultdict(set)

    def _implicit(self, name: str) -> ClassInfo | None:
        if name in self._settled:
            self.guessed[name] = self._settled[name]
        elif found := super()._implicit(name):
            self.guessed[name] = found
        return self.guessed.get(name)

    def _last_resort(self, name: str) -> ClassInfo | None:
        if ranked := self._ranked(name):
            self.guessed[name] = ranked[0]
        return self.guessed.get(name)

    @cached_property
    def _packages(self) -> Counter[str]:
        names = (_jdk_classes(word.decode()) for word in set(_CAPITALISED.findall(self._code)))
        return Counter(found[0][0].package for found in names if len(found) == 1)

    def _ranked(self, name: str) -> list[ClassInfo]:
        found = _jdk_classes(name)
        if len(found) < 2:
            return [cls for cls, _ in found]
        is_generic = re.search(rb"\b%s<" % re.escape(name.encode()), self._code) is not None

        def evidence(row: tuple[ClassInfo, int]) -> tuple[bool, float]:
            cls, uses = row
            neighbours = min(self._packages[cls.package], 2)
            is_standard = not cls.package.startswith(("jdk.", "com.sun.", "sun."))
            weight = math.log2(1 + uses) + _PACKAGE_WEIGHT * (neighbours + is_standard)
            return is_generic and bool(cls.variables), weight

        return [cls for cls, _ in sorted(found, key=evidence, reverse=True)]

    def note_use(self, cls: ClassInfo, member: str, arguments: int) -> None:
        if cls is OBJECT.cls or (member != "new" and member in OBJECT.cls.record[2]):
            return  # every class has these
        if self.guessed.get(cls.simple_name) is cls:
            self._used[cls.simple_name].add((member, arguments))

    def note_value(self, declared: ClassInfo, value: ClassInfo) -> None:
        """`Date date = rows.getDate(1)` says which Date is meant."""
        if self.guessed.get(declared.simple_name) is declared and value not in self.guessed.values():
            self._given[declared.simple_name].update(value.ancestors)

    def revised(self) -> dict[str, ClassInfo]:
        """A better class for each guess that lacks the members used on it."""
        changes = {}
        for name, guess in self.guessed.items():
            if name not in self._settled and (name in self._used or name in self._given):
                best = self._best(name, guess)
                if best is not guess:
                    changes[name] = best
        return changes

    def _best(self, name: str, guess: ClassInfo) -> ClassInfo:
        used = self._used[name]
        scores = {
            cls: (sum(_has(cls, *use) for use in used), cls.name in self._given[name])
            for cls in [guess, *self._ranked(name)]
        }
        best = max(scores, key=scores.__getitem__)
        return best if 2 * scores[best][0] > len(used) or not used else unknown_class(name, "unknown")


def _has(cls: ClassInfo, member: str, arguments: int) -> bool:
    if arguments == FIELD:
        return bool(field_of(cls, member) or cls.member_class(member))
    return bool(overloads_of(cls, member).taking(arguments))
