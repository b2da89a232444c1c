"""Prefilter for a class: the names of the classes, methods and fields that can give code an object of it.

A file that holds none of them cannot use the class. For `java.io.Reader` they include the subclass `FileReader`, and
the method `newBufferedReader`, which returns a subclass.
"""

import re
from collections.abc import Iterable, Iterator

from apimine.languages.base import Providers
from apimine.languages.java.resolve.classes import JDK, JDK_TABLE, ClassInfo, ClassType
from apimine.languages.java.resolve.members import function_of
from apimine.languages.java.syntax import headers
from apimine.languages.java.syntax.headers import PRIVATE, MethodHeader, TypeParameters, Written

_WORD = re.compile(r"[\w$]+")
_RECORD = re.compile(r"\brecord\s")
_WRITTEN_OUT = "Object String Class Enum Record Boolean Character Byte Short Integer Long Float Double"
# Literals, boxing and implicit supertypes give these without any name.
_UNNAMED = frozenset(f"java.lang.{name}" for name in (*_WRITTEN_OUT.split(), "annotation.Annotation"))


def with_nested(classes: Iterable[ClassInfo]) -> list[ClassInfo]:
    found = list(classes)
    for cls in found:  # the list grows meanwhile
        found += filter(None, map(cls.own_class, cls.record[3]))
    return found


def jdk_classes_naming(names: Iterable[str]) -> list[ClassInfo]:
    """With their nested classes."""
    tops = {top for name in names if (cls := JDK.qualified(name)).is_known for top in JDK_TABLE.naming(_binary(cls))}
    return with_nested(filter(None, (JDK.top_level(*top) for top in sorted(tops))))


def _binary(cls: ClassInfo) -> str:
    return cls.package.replace(".", "/") + "/" + cls.name[len(cls.package) + 1 :]


class ProviderFinder:
    """Takes one step: from the known classes with one of the `fresh` simple names to what is declared with them."""

    def __init__(self, apis: frozenset[str], known: Providers, fresh: frozenset[str]) -> None:
        self._classes, self._endings = known.classes, tuple(f".{api}" for api in apis)
        self.names = fresh & {name.rpartition(".")[2] for name in known.classes | apis}

    def among(self, classes: Iterable[ClassInfo]) -> Providers:
        words, carriers = set(), set()
        for cls in classes:
            if cls.name in self._classes:  # whoever has one of these holds a provider already
                continue
            if self._gives_without_a_name(cls):
                words.add(cls.simple_name)
                carriers.add(cls.name)
            else:
                words.update(self._members(cls))
        return Providers(
            frozenset(words - {""}), frozenset(carriers), not _UNNAMED.isdisjoint(carriers | self._classes)
        )

    def _gives_without_a_name(self, cls: ClassInfo) -> bool:
        """As a subclass does, an `Iterable` of the class, or an interface whose lambdas are given one."""
        if self._has_name(cls.record[0]):
            header = headers.class_header(cls.record[0])
            if any(self._mentions(cls, written) for written in (*header.supertypes, *_bounds(header.type_parameters))):
                return True
        # A record pattern binds the components, and `super(…)` can take a lambda, without naming any member.
        for constructor in map(headers.method_header, filter(self._has_name, cls.record[2].get("new", ()))):
            given = constructor.parameters if _RECORD.search(cls.record[0]) else self._given(cls, constructor)
            if any(self._mentions(cls, each) for each in given):
                return True
        if not cls.is_interface or not any(self._has_name(text) for texts in cls.record[2].values() for text in texts):
            return False
        function = function_of(cls)
        parameters = headers.method_header(function.written).parameters if function else ()
        return any(self._mentions(cls, written) for written in parameters)

    def _members(self, cls: ClassInfo) -> Iterator[str]:
        for name, text in cls.record[1].items():
            flags, written = headers.typed(text) if self._has_name(text) else (PRIVATE, None)
            if written and not flags & PRIVATE and self._mentions(cls, written):
                yield name
        for name, texts in cls.record[2].items():
            for header in map(headers.method_header, filter(self._has_name, texts)):
                if not header.flags & PRIVATE and any(self._mentions(cls, each) for each in self._given(cls, header)):
                    yield name

    def _given(self, cls: ClassInfo, header: MethodHeader) -> list[Written]:
        """The types that a method gives its caller: its result, and the parameters of the lambdas that it takes."""
        given = [*filter(None, [header.returns]), *_bounds(header.type_parameters)]
        given += [argument for parameter in header.parameters for argument in parameter.arguments]
        return given + [parameter for parameter in header.parameters if self._takes_lambda(cls, parameter)]

    def _has_name(self, header: str) -> bool:
        if len(self.names) == 1:
            return next(iter(self.names)) in header
        return not self.names.isdisjoint(_WORD.findall(header))

    def _mentions(self, cls: ClassInfo, written: Written) -> bool:
        return bool(self._carrier(cls, written)) or any(self._mentions(cls, each) for each in written.arguments)

    def _takes_lambda(self, cls: ClassInfo, parameter: Written) -> bool:
        carrier = self._carrier(cls, parameter)
        return bool(carrier and function_of(carrier))

    def _carrier(self, scope: ClassInfo, written: Written) -> ClassInfo | None:
        if written.name.rpartition("/")[2].rpartition(".")[2] not in self.names:
            return None
        found = scope.named(written.name)
        is_known = found.name in self._classes or f".{found.name}".endswith(self._endings)
        return found.cls if is_known and isinstance(found, ClassType) else None


def _bounds(parameters: TypeParameters) -> list[Written]:
    return [bound for _, bounds in parameters for bound in bounds]
