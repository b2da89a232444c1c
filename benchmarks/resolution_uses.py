"""Scores the uses that are not calls: annotations, supertypes and constants.

    python benchmarks/resolution_uses.py java SOURCE_DIR... [--errors]
    python benchmarks/resolution_uses.py python SITE_PACKAGES PACKAGE... [--uses 300] [--seed 0] [--errors]

Java: every one that javac finds (`UseOracle.java`). A use is right if it names the same class at the same line, and
wrong if it names another or stands where javac has none.

Python: decorators, base classes and upper-case constants of other modules, listed by `ast` and drawn at random until
jedi's `goto` has led enough of each kind to one definition. A use is right if it names that definition.
"""

import argparse
import ast
import random
import re
import subprocess
import sys
import tempfile
from bisect import bisect_right
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import jedi
import resolution_java
import resolution_python

from apimine.languages.base import Environment
from apimine.languages.java import LANGUAGE

KINDS = {
    "annotation": "annotation",
    "decorator": "annotation",
    "subtype": "supertype",
    "anonymous": "supertype",
    "access": "constant",
}
UNSCORED = "-"


def by_javac(source):
    command = ["java", str(Path(__file__).with_name("UseOracle.java")), str(source), "-encoding", "UTF-8"]
    found = defaultdict(set)
    for row in subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.splitlines():
        kind, path, line, name, owner = row.split("\t")
        found[kind, path, int(line), name].add(owner)
    return found


def by_apimine(source):
    sources, found = resolution_java.Folder(source), defaultdict(set)
    workspace = LANGUAGE.workspace(sources, Environment())
    for file in (file for file in sources.files if not file.path.endswith("-info.java")):
        starts = [0, *(match.end() for match in re.finditer(b"\n", sources.text(file)))]
        for use in (use for function in workspace.analyse(file).functions for use in function.calls):
            target, kind = use.target, KINDS.get(use.target.kind)
            if kind == "constant" and use.receiver is None:
                found[kind, file.path, bisect_right(starts, use.at), target.name].add(
                    target.declared_in or target.owner
                )
            elif kind in ("annotation", "supertype"):
                found[kind, file.path, bisect_right(starts, use.at), target.owner.rpartition(".")[2]].add(target.owner)
    return found


def java_verdicts(options):
    for source in options.sources:
        truth, ours = by_javac(source.resolve()), by_apimine(source.resolve())
        for place in sorted(truth.keys() | ours.keys()):
            expected, given = truth.get(place, set()), ours.get(place, set())
            if UNSCORED not in expected:
                verdict = "right" if given == expected else "missed" if given < expected else "wrong"
                yield place[0], verdict, bool(expected), f"{place[1:]}: javac {expected}, apimine {given}"


def python_places(code):
    """The kind, line and byte column of each name that may be such a use."""
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return
    kinds, types = {}, set()
    for node in ast.walk(tree):
        for decorator in getattr(node, "decorator_list", ()):
            kinds[decorator.func if isinstance(decorator, ast.Call) else decorator] = "annotation"
        for base in getattr(node, "bases", ()):
            kinds[base.value if isinstance(base, ast.Subscript) else base] = "supertype"
        for annotation in filter(None, [getattr(node, "annotation", None), getattr(node, "returns", None)]):
            types.update(ast.walk(annotation))
        types.update([node.func] if isinstance(node, ast.Call) else ())
        name = getattr(node, "attr", None) or getattr(node, "id", "")
        is_own = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("self", "cls")
        is_constant = name.isupper() and len(name) > 2 and name[0] != "_" and not is_own and node not in types
        if name and (kind := kinds.get(node) or "constant" * is_constant):
            yield kind, node.end_lineno, node.end_col_offset - len(name.encode())


def by_jedi(oracle, file, kind, line, column):
    script, written = oracle.script(file), oracle.sources.text(file).split(b"\n")[line - 1]
    if kind != "constant":
        return oracle.definition(script, written, line, column)
    try:
        found = script.goto(line, len(written[:column].decode()), follow_imports=True)
        is_foreign = all(name.type == "statement" and name.module_path != script.path for name in found)
        names = {resolution_python.qualified(name) for name in found if is_foreign}
    except Exception:  # jedi fails on some code; that is no answer
        return None
    return names.pop() if len(names) == 1 else None


def python_verdicts(options):
    sources = resolution_python.FolderSources(options.site_packages.resolve())
    workspace, oracle = resolution_python.new_workspace(sources), resolution_python.Jedi(sources)
    files = [file for file in sources.files if file.project in options.packages and file.path.endswith(".py")]
    places = [(file, *place) for file in files for place in python_places(sources.text(file))]
    random.Random(options.seed).shuffle(places)

    @cache
    def targets(file):
        uses = (use for function in workspace.analyse(file).functions for use in function.calls)
        return {(KINDS.get(use.target.kind), use.at): use.target for use in uses}

    counts = Counter()
    for file, kind, line, column in places:
        if counts[kind] < options.uses and (expected := by_jedi(oracle, file, kind, line, column)):
            counts[kind] += 1
            offset = sum(len(earlier) + 1 for earlier in sources.text(file).split(b"\n")[: line - 1]) + column
            target = targets(file).get((kind, offset))
            verdict = (
                "missed"
                if not target or target.origin == "unknown"
                else "right"
                if agrees(target, expected)
                else "wrong"
            )
            yield kind, verdict, True, f"{file.path}:{line}: jedi {expected}, apimine {target and target.api}"


def agrees(target, expected):
    if target.is_class:
        return expected.lstrip("_") in (target.owner.lstrip("_"), target.declared_in.lstrip("_"))
    return resolution_python.agrees(target, expected)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    languages = parser.add_subparsers(required=True)
    java, python = map(languages.add_parser, ("java", "python"))
    java.add_argument("sources", type=Path, nargs="+")
    python.add_argument("site_packages", type=Path)
    python.add_argument("packages", nargs="+")
    python.add_argument("--uses", type=int, default=300, help="of each kind")
    python.add_argument("--seed", type=int, default=0)
    for language, verdicts in ((java, java_verdicts), (python, python_verdicts)):
        language.add_argument("--errors", action="store_true", help="list the wrong and the missed uses")
        language.set_defaults(verdicts=verdicts)
    options = parser.parse_args()
    sys.setrecursionlimit(30_000)
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        jedi.settings.cache_directory = folder
        for kind, verdict, is_expected, description in options.verdicts(options):
            counts[kind].update([verdict, *["expected"] * is_expected])
            if options.errors and verdict != "right":
                print(kind, verdict, description)
    for kind, count in sorted(counts.items()):
        precision, recall = count["right"] / (count["right"] + count["wrong"]), count["right"] / count["expected"]
        print(f"{count['expected']:,} {kind}s: precision {precision:.4f}, recall {recall:.4f}")


if __name__ == "__main__":
    main()
