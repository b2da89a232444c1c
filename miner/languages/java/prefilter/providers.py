"""The words through which a file can come by an object of a class that it does not name."""

import re
from collections.abc import Callable, Iterator, Mapping

from apimine.languages.base import File, Holding
from apimine.languages.java.resolve.classes import JDK, JDK_TABLE
from apimine.languages.java.syntax import headers
from apimine.languages.java.syntax.headers import PRIVATE, ClassRecord, Written

_WORD = re.compile(r"[\w$]+")


def leads_to(owner: str, holding: Holding, classes_in: Callable[[File], Mapping[str, ClassRecord]]) -> set[str]:
    """The subclasses at any depth, and the members that give the class or one of those."""
    simple = owner.rpartition(".")[2]
    words, classes = _leads_in_jdk(owner)
    classes.add(simple)
    records: dict[File, list[tuple[str, ClassRecord]]] = {}
    fresh, searched = {simple}, set[str]()
    while fresh:
        for file in holding(frozenset(fresh)):
            if file not in records:
                records[file] = [nested for top in classes_in(file).items() for nested in with_nested(*top)]
        declared = [pair for found in records.values() for pair in found]
        classes |= {path.rpartition(".")[2] for path, record in declared if _extends(record, classes)}
        searched |= fresh
        fresh = classes - searched
    words.update(member for _, record in declared for member in _members_giving(record, classes))
    return (words | classes) - {simple, ""}


def _leads_in_jdk(owner: str) -> tuple[set[str], set[str]]:
    """The members, and the simple names of the public subclasses."""
    members = {"class"} if owner == "java.lang.Class" else set()  # the literal `A.class`
    classes: set[str] = set()
    pending, seen = [JDK.qualified(owner)], {owner}
    while pending:
        cls = pending.pop()
        if cls.is_api:
            classes.add(cls.simple_name)
        spelt = cls.package.replace(".", "/") + "/" + cls.name[len(cls.package) + 1 :]
        for package, top, record in JDK_TABLE.containing(spelt) if cls.is_known else ():
            for path, inner in with_nested(f"{package}.{top}", record):
                members.update(_members_giving(inner, {spelt}))
                if _extends(inner, {spelt}) and path not in seen:
                    seen.add(path)
                    pending.append(JDK.qualified(path))
    return members, classes


def with_nested(name: str, record: ClassRecord) -> Iterator[tuple[str, ClassRecord]]:
    pending = [(name, record)]
    while pending:
        name, record = pending.pop()
        yield name, record
        pending += [(f"{name}.{inner}", nested) for inner, nested in record[3].items()]


def _may_name(header: str, names: set[str]) -> bool:
    return next(iter(names)) in header if len(names) == 1 else not names.isdisjoint(_WORD.findall(header))


def _names(written: Written | None, names: set[str]) -> bool:
    if written is None:
        return False
    is_named = written.name in names or written.name.rpartition(".")[2] in names
    return is_named or any(_names(argument, names) for argument in written.arguments)


def _extends(record: ClassRecord, names: set[str]) -> bool:
    supertypes = headers.class_header(record[0]).supertypes if _may_name(record[0], names) else ()
    return any(_names(Written(written.name), names) for written in supertypes)


def _members_giving(record: ClassRecord, names: set[str]) -> Iterator[str]:
    """The fields and methods that give other files a value of those classes, if only as a lambda's parameter."""
    for field, text in record[1].items():
        flags, written = headers.typed(text) if _may_name(text, names) else (PRIVATE, None)
        if not flags & PRIVATE and _names(written, names):
            yield field
    for method, texts in record[2].items():
        for header in (headers.method_header(text) for text in texts if method != "new" and _may_name(text, names)):
            handed = [argument for parameter in header.parameters for argument in parameter.arguments]
            if not header.flags & PRIVATE and any(_names(written, names) for written in (header.returns, *handed)):
                yield method
