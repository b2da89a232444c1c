"""Python call resolution against jedi.

    python benchmarks/resolution_python.py SITE_PACKAGES PACKAGE... [--calls 1000] [--seed 0] [--errors]

Calls are listed by `ast` and drawn at random until jedi's `goto` has led enough of them to exactly one function or
class. An answer is right if it names the same declaration. Speed is CPU time a call over every call of some whole
files, each tool in a fresh state, so that both spread their parsing and loading over the same calls.
"""

import argparse
import ast
import random
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

import jedi

from apimine.languages.base import Environment, File
from apimine.languages.python import LANGUAGE

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


class FolderSources:
    def __init__(self, root):
        self.root = root
        paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.suffix in (".py", ".pyi"))
        self.files = [File(0, path, path.partition("/")[0], False) for path in paths]

    def text(self, file):
        return (self.root / file.path).read_bytes().replace(b"\r\n", b"\n")

    def declarations(self, file):
        return LANGUAGE.declarations(file, self.text(file))


def called_names(code):
    """The line and byte column of each called name."""
    try:
        callees = [node.func for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    except SyntaxError:
        return []
    names = [(node, getattr(node, "attr", None) or getattr(node, "id", None)) for node in callees]
    return sorted((node.end_lineno, node.end_col_offset - len(name.encode())) for node, name in names if name)


class Jedi:
    def __init__(self, sources):
        self.sources = sources
        path = [str(sources.root), str(STANDARD_LIBRARY), str(STANDARD_LIBRARY / "lib-dynload")]
        self.project = jedi.Project(sources.root, sys_path=path, smart_sys_path=False)

    def script(self, file):
        return jedi.Script(self.sources.text(file).decode(), path=self.sources.root / file.path, project=self.project)

    def definition(self, script, written, line, column):
        """The qualified name of the one function or class that jedi finds, if it does."""
        try:
            found = script.goto(line, len(written[:column].decode()), follow_imports=True)
            names = {(name.type, qualified(name)) for name in found}
        except Exception:  # jedi fails on some code; that is no answer
            return None
        kind, name = names.pop() if len(names) == 1 else (None, None)
        return name if kind in ("function", "class") else None


def qualified(name):
    steps = []
    while name is not None and name.type != "module":
        steps.insert(0, name.name)
        name = name.parent()
    return ".".join([name.module_name, *steps])


def agrees(target, expected):
    """jedi has its own copy of typeshed, where a class may be in `io` that ours has in `_io`."""
    spellings = [target.declared_in, target.owner]
    if target.name != "new" or expected.endswith(".new"):
        spellings = [f"{target.declared_in}.{target.name}", target.api]
    return expected.lstrip("_") in [spelling.lstrip("_") for spelling in spellings]


def new_workspace(sources):
    return LANGUAGE.workspace(sources, Environment(python_path=(sources.root, STANDARD_LIBRARY)))


def sample(sources, places, count):
    """The first `count` places that jedi resolves, with its answers."""
    oracle, found = Jedi(sources), []
    for file, line, column in places:
        written = sources.text(file).split(b"\n")[line - 1]
        if expected := oracle.definition(oracle.script(file), written, line, column):
            found.append((file, line, column, expected))
            if len(found) == count:
                break
    return found


def score(sources, answers, show_errors):
    workspace, counts = new_workspace(sources), Counter()

    @cache
    def targets(file):
        return {
            call.at: call.target
            for function in workspace.analyse(file).functions
            for call in function.calls
            if call.target.is_call
        }

    for file, line, column, expected in answers:
        lines = sources.text(file).split(b"\n")
        target = targets(file).get(sum(len(earlier) + 1 for earlier in lines[: line - 1]) + column)
        verdict = (
            "missed" if not target or target.origin == "unknown" else "right" if agrees(target, expected) else "wrong"
        )
        counts[verdict] += 1
        if show_errors and verdict != "right":
            given = f"{target.api} in {target.declared_in}" if verdict == "wrong" else ""
            print(verdict, f"{file.path}:{line}", expected, given, "|", lines[line - 1].strip().decode()[:90])
    precision, recall = counts["right"] / (counts["right"] + counts["wrong"]), counts["right"] / len(answers)
    print(f"{len(answers)} calls: precision {precision:.3f}, recall {recall:.3f}, {dict(sorted(counts.items()))}")


def compare_speed(sources, calls, count, shuffler):
    files, total = [], 0
    for file in shuffler.sample(list(calls), len(calls)):
        if total < count and 0 < len(calls[file]) <= count // 10:
            files.append(file)
            total += len(calls[file])
    start = time.process_time()
    workspace = new_workspace(sources)
    for file in files:
        workspace.analyse(file)
    middle = time.process_time()
    oracle = Jedi(sources)
    for file in files:
        script, lines = oracle.script(file), sources.text(file).split(b"\n")
        for line, column in calls[file]:
            oracle.definition(script, lines[line - 1], line, column)
    ours, theirs = (middle - start) / total, (time.process_time() - middle) / total
    times = f"{ours * 1e3:.3f} ms a call, jedi {theirs * 1e3:.1f} ms"
    print(f"{total} calls in {len(files)} files: {times}, {theirs / ours:.0f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site_packages", type=Path)
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--errors", action="store_true", help="list the wrong and the missed calls")
    options = parser.parse_args()
    sys.setrecursionlimit(30_000)
    sources, shuffler = FolderSources(options.site_packages.resolve()), random.Random(options.seed)
    files = [file for file in sources.files if file.project in options.packages and file.path.endswith(".py")]
    calls = {file: called_names(sources.text(file)) for file in files}
    places = [(file, *place) for file in files for place in calls[file]]
    shuffler.shuffle(places)
    with tempfile.TemporaryDirectory() as folder:
        jedi.settings.cache_directory = folder
        compare_speed(sources, calls, 2 * options.calls, shuffler)
        score(sources, sample(sources, places, options.calls), options.errors)


if __name__ == "__main__":
    main()
