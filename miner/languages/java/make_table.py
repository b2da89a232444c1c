"""Writes the two tables that ship with apimine: the JDK's API, and the names in widely used libraries.

    python -m apimine.languages.java.make_table JDK_HOME
    python -m apimine.languages.java.make_table --libraries FOLDER_OF_JARS

The JDK's signatures come from `lib/ct.sym`, which holds class files for every release that `javac --release` supports.
Exported packages, parameter names and how often each class is used come from `lib/src.zip`.
"""

import argparse
import json
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from apimine.corpora.base import CorpusError
from apimine.languages.java.resolve.classes import JDK, JDK_TABLE, Compiled
from apimine.languages.java.resolve.classfile import read_class
from apimine.languages.java.resolve.libraries import INDEX, TABLE, ClassPath
from apimine.languages.java.resolve.stars import NAMES
from apimine.languages.java.syntax.declarations import file_record
from apimine.languages.java.syntax.headers import (
    PROTECTED,
    PUBLIC,
    STATIC,
    ClassRecord,
    class_header,
    method_header,
    typed,
)
from apimine.languages.java.syntax.outline import declarations_tree

OLDEST_RELEASE = 17  # what later releases removed stays in the table, as code still uses it
_EXPORT = re.compile(rb"^\s*exports\s+([\w.]+)\s*;", re.MULTILINE)
_INTERNAL = re.compile(r"^com\.sun\.|^lombok\.(?!experimental|extern)|\.(?:internal|impl)\b|^$|[^\w.]")
_TOP_LEVEL = re.compile(r"(?:\w+/)+\w+")
_IMPORT = re.compile(rb"^import\s+([\w.]+)\s*;", re.MULTILINE)


def _overload(header: str) -> tuple[tuple[str, int], ...]:
    """What tells overloads apart, spelt alike for source and class files."""
    return tuple((re.split("[./]", p.name)[-1], p.dimensions) for p in method_header(header).parameters)


def _compiled(symbols: zipfile.ZipFile) -> dict[str, ClassRecord]:
    """By binary name, each class as of its last release, with the members that it had lost by then."""
    versions = []
    for entry in symbols.namelist():
        if entry.endswith(".sig") and not entry.endswith("-info.sig"):
            releases, _module, name = entry.removesuffix(".sig").split("/", 2)
            release = max(int(digit, 36) for digit in releases)
            if release >= OLDEST_RELEASE:
                versions.append((release, name, entry))
    classes: dict[str, ClassRecord] = {}
    for _, name, entry in sorted(versions, reverse=True):
        record = read_class(symbols.read(entry))
        _, fields, methods, _ = classes.setdefault(name, record)
        for field, written in record[1].items():
            fields.setdefault(field, written)
        for method, headers in record[2].items():
            kept = methods.setdefault(method, [])
            kept += [header for header in headers if _overload(header) not in map(_overload, kept)]
    return classes


def _complete(compiled: ClassRecord, source: ClassRecord) -> None:
    """Adds the names of parameters, and of the nested classes that are not public, which can hide inherited ones."""
    for method, headers in compiled[2].items():
        names = {_overload(header): method_header(header).names for header in source[2].get(method, ())}
        for position, header in enumerate(headers):
            if found := names.get(_overload(header)):
                headers[position] = _with_names(header, found)
    for name, nested in source[3].items():
        if name in compiled[3]:
            _complete(compiled[3][name], nested)
        elif not class_header(nested[0]).flags & (PUBLIC | PROTECTED):
            compiled[3][name] = ("private class _", {}, {}, {})


def _with_names(header: str, names: tuple[str, ...]) -> str:
    signature, separator, throws = header.partition(" throws ")
    head, _, parameters = signature.partition("(")
    remaining, depth, result = iter(names), 0, head + "("
    for character in parameters:
        depth += (character == "<") - (character == ">")
        result += f" {next(remaining)}{character}" if character in ",)" and not depth else character
    return result + separator + throws


def _public_names(name: str, record: ClassRecord) -> Iterator[str]:
    if class_header(record[0]).flags & (PUBLIC | PROTECTED):
        yield name
        for inner, nested in record[3].items():
            yield from _public_names(f"{name}.{inner}", nested)


def make_table(symbols: zipfile.ZipFile, sources: zipfile.ZipFile, output: Path) -> None:
    exported: set[str] = set()
    uses: Counter[str] = Counter()
    source_files = {}
    for entry in sorted(sources.namelist()):
        code = sources.read(entry)
        source_files[entry.partition("/")[2].removesuffix(".java")] = entry
        uses.update(name.decode() for name in _IMPORT.findall(code))
        if entry.endswith("/module-info.java"):
            exported.update(name.decode() for name in _EXPORT.findall(code))

    classes = _compiled(symbols)
    for name, record in sorted(classes.items()):
        outer, _, inner = name.rpartition("$")
        if outer in classes:
            classes[outer][3][inner] = record

    for name, record in classes.items():
        if "$" not in name:  # within its own package a class needs no import
            used = set(_TOP_LEVEL.findall(json.dumps(record))) - {name}
            folder = name.rpartition("/")[0]
            uses.update(other.replace("/", ".") for other in used if other.rpartition("/")[0] == folder)

    entries: dict[str, list[str]] = defaultdict(list)
    for name, record in sorted(classes.items()):
        folder, _, simple = name.rpartition("/")
        package = folder.replace("/", ".")
        if "$" in simple:
            continue
        if package not in exported:  # it is here as the supertype of a class that is
            record = (record[0].removeprefix("public "), *record[1:])
        elif name in source_files:
            code = sources.read(source_files[name])
            if source := file_record(declarations_tree(code), code)[2].get(simple):
                _complete(record, source)
        entries[package].append(f"{simple}\t{json.dumps(record, separators=(',', ':'), sort_keys=True)}\n")
        for public in _public_names(name, record):
            entries[INDEX].append(f"{re.split('[./]', public)[-1]}\t{public}\t{uses[public.replace('/', '.')]}\n")

    _write(entries, output)


def make_names(jars: Path, output: Path) -> None:
    """The table that `resolve/stars.py` reads, less the packages that are internal or the JDK's."""
    classpath = ClassPath([jars])
    compiled = Compiled(classpath, "library", JDK)
    entries: dict[str, list[str]] = defaultdict(list)
    for package, name in classpath.classes:
        is_wanted = package not in JDK_TABLE.packages and not _INTERNAL.search(package)
        if is_wanted and (cls := compiled.top_level(package, name)) and cls.is_api:
            own = _static_names(cls.record)
            inherited = {member for type in cls.lineage[1:] for member in _static_names(type.cls.record)} - own
            entries[package].append(f"{name}\t{' '.join(sorted(own))}\t{' '.join(sorted(inherited))}\n")
    _write(entries, output)


def _static_names(record: ClassRecord) -> set[str]:
    _, fields, methods, nested = record
    names = {name for name, written in fields.items() if typed(written)[0] & STATIC}
    names |= {name for name, headers in methods.items() if any(method_header(each).flags & STATIC for each in headers)}
    return names | {name for name, inner in nested.items() if class_header(inner[0]).flags & PUBLIC}


def _write(entries: dict[str, list[str]], output: Path) -> None:
    with zipfile.ZipFile(output, "w") as table:
        for name, lines in sorted(entries.items()):
            info = zipfile.ZipInfo(name)  # dated 1980, so that the same input gives the same bytes
            info.create_system = 0
            table.writestr(info, "".join(sorted(lines)), zipfile.ZIP_DEFLATED, 9)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the table of the JDK's API, or of the names in libraries.")
    parser.add_argument("folder", type=Path, help="the home folder of a recent JDK with its sources")
    parser.add_argument("--libraries", action="store_true", help="the folder holds the jars of libraries")
    parser.add_argument("-o", "--output", type=Path)
    options = parser.parse_args()
    try:
        if options.libraries:
            make_names(options.folder, options.output or NAMES)
            return
        with (
            zipfile.ZipFile(options.folder / "lib/ct.sym") as symbols,
            zipfile.ZipFile(options.folder / "lib/src.zip") as src,
        ):
            make_table(symbols, src, options.output or TABLE)
    except (OSError, zipfile.BadZipFile, CorpusError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
