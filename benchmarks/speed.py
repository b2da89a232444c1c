"""Times whole apimine processes against ast-grep and a peer pipeline, on the JDK's source.

python benchmarks/speed.py $JAVA_HOME/lib/src.zip [--only queries peer scale]
"""

import argparse
import compileall
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import apimine.corpora
import apimine.kernels
from apimine.index.executor import cores

PARTS = ("queries", "peer", "scale")
RARE, COMMON = "BufferedReader.readLine", "StringBuilder.append"
PARSE = """
import pathlib, sys, tree_sitter
folder, language, suffix = (*sys.argv[1:], "java", "java")[:3]
parser = tree_sitter.Parser(tree_sitter.Language(__import__(f"tree_sitter_{language}").language()))
for path in pathlib.Path(folder).rglob(f"*.{suffix}"):
    parser.parse(path.read_bytes())
"""


class Run(NamedTuple):
    wall: float
    cpu: float  # user and system, over all processes
    megabytes: float  # the peak of their resident memory together; 0 if not watched
    output: bytes


def run(command, watch_memory=False, statuses=(0,)):
    peak, done = 0, threading.Event()

    def watch():
        nonlocal peak
        while not done.wait(0.1):
            with suppress(psutil.Error):
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))

    if watch_memory:
        threading.Thread(target=watch, daemon=True).start()
    before, start = os.times(), time.perf_counter()
    finished = subprocess.run(list(map(str, command)), capture_output=True)
    wall, after = time.perf_counter() - start, os.times()
    done.set()
    if finished.returncode not in statuses:
        sys.exit(f"{command} failed:\n{finished.stderr.decode()}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(wall, cpu, peak / 1e6, finished.stdout)


def ast_grep(language, pattern, folder):
    program = shutil.which("ast-grep", path=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
    return [program or sys.exit("pip install ast-grep-cli"), "run", "-l", language, "-p", pattern, folder]


def compile_source():
    """As pip does on installing."""
    for package in (apimine, apimine.corpora, apimine.kernels):
        compileall.compile_dir(package.__path__[0], quiet=1)


class Bench:
    def __init__(self, archive, work, repeats):
        self.archive, self.work, self.repeats = archive, work, repeats
        self.folder, self.home = work / "jdk", work / "home"
        self.indexes = {}
        self.missed = 0
        os.environ["APIMINE_HOME"] = str(self.home)

    def apimine(self, *arguments, **options):
        return run([sys.executable, "-m", "apimine", *arguments], **options)

    def median(self, measure, prepare=lambda: None):
        runs = [(prepare(), measure())[1] for _ in range(self.repeats)]
        return Run(*(statistics.median(each[column] for each in runs) for column in range(3)), runs[0].output)

    def clear(self):
        shutil.rmtree(self.home, ignore_errors=True)

    def index_only(self, corpus):
        """Leaves the index of the corpus in the cache, and no answer. Returns the run that built it."""
        self.clear()
        if corpus in self.indexes:
            shutil.copytree(self.indexes[corpus][1], self.home)
        else:
            built = self.apimine("index", "-c", corpus, watch_memory=True)
            self.indexes[corpus] = (
                built,
                shutil.copytree(self.home, tempfile.mkdtemp(dir=self.work), dirs_exist_ok=True),
            )
        return self.indexes[corpus][0]

    def ast_grep(self, pattern):
        found = self.median(lambda: run(ast_grep("java", pattern, self.folder)))
        self.show(f"ast-grep {pattern}", found)
        return found

    def show(self, what, found, verdict=""):
        memory = f"{found.megabytes:,.0f} MB" if found.megabytes else ""
        print(f"{what:<50} {found.wall:7.2f} s {found.cpu:7.2f} s {memory:>9}  {verdict}", flush=True)

    def verdict(self, text, is_met):
        self.missed += not is_met
        return f"{text}: {'met' if is_met else 'MISSED'}"

    def faster(self, what, ours, theirs, goal):
        ratio = theirs.wall / ours.wall
        self.show(what, ours, self.verdict(f"{ratio:.1f}x faster, goal {goal}x", ratio >= goal))

    def queries(self):
        rare, common = self.ast_grep("$R.readLine()"), self.ast_grep("$R.append($$$)")
        for kind, corpus in (("zip", self.archive), ("folder", self.folder)):

            def ask(api=RARE, corpus=corpus):
                return self.apimine(api, "-c", corpus)

            def only_index(corpus=corpus):
                self.index_only(corpus)

            cold, again, indexed = self.median(ask, self.clear), self.median(ask), self.median(ask, only_index)
            if not cold.output == again.output == indexed.output:
                sys.exit("the answers differ")
            self.faster(f"{RARE}, {kind}, no index", cold, rare, 2)
            self.faster(f"{RARE}, {kind}, indexed", indexed, rare, 5)
            self.faster(f"{RARE}, {kind}, asked again", again, rare, 15)
            self.faster(f"{COMMON}, {kind}, indexed", self.median(lambda: ask(COMMON), only_index), common, 1)

    def peer(self):
        candidates, word = self.work / "candidates", RARE.rpartition(".")[2].encode()
        for path in self.folder.rglob("*.java"):
            if word in path.read_bytes():
                copy = candidates / path.relative_to(self.folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
        script = Path(__file__).with_name("peer_pipeline.py")
        theirs = self.median(lambda: run([sys.executable, script, RARE, candidates]))
        self.show(f"peer pipeline, {len(list(candidates.rglob('*.java')))} candidate files", theirs)
        self.faster(
            "apimine, the same files", self.median(lambda: self.apimine(RARE, "-c", candidates), self.clear), theirs, 10
        )

    def scale(self):
        runs = []
        for uses in (10_000, 100_000):
            corpus = self.work / f"uses-{uses}"
            distinct = write_uses(corpus, uses)
            self.clear()
            found = self.apimine("java.util.ArrayList.add", "-c", corpus, "-f", "json", watch_memory=True)
            runs.append(found)
            ratio = found.wall / runs[0].wall
            text = self.verdict(f"{ratio:.1f}x the time, goal 15x and 2,000 MB", ratio < 15 and found.megabytes < 2000)
            what = f"{json.loads(found.output)['uses']:,} uses, {distinct / uses:.0%} distinct"
            self.show(what, found, text if len(runs) > 1 else "")


def write_uses(folder, uses):
    """Methods that each call ArrayList.add once, among random other steps. Returns how many differ in those steps."""
    chance = random.Random(0)
    makers = ["new ArrayList<>()", "new ArrayList<>(n)", "new ArrayList<>(given)", "given"]
    changes = ["trim()", "strip()", "intern()", "toLowerCase()", "toUpperCase()", "substring(n)", "repeat(n)"]
    changes += ["concat(text)", "indent(n)", "stripLeading()", "stripTrailing()", "replace('a', 'b')"]
    steps = ["clear()", "trimToSize()", "ensureCapacity(n)", "remove(n)", "addAll(given)", "sort(null)", "size()"]
    steps += ["removeAll(given)", "retainAll(given)", "set(n, text)", "isEmpty()", "contains(text)", "indexOf(text)"]
    steps += ["get(n)", "iterator()", "stream()", "toArray()", "subList(0, n)", "hashCode()", "lastIndexOf(text)"]
    frames = ["{}", "for (int i = 0; i < n; i++) {{ {} }}", "synchronized (list) {{ {} }}"]
    frames += ["try {{ {} }} catch (IllegalStateException e) {{ return; }}"]
    bodies = [
        [
            f"ArrayList<String> list = {chance.choice(makers)};",
            f"list.{chance.choice(steps)};",
            chance.choice(frames).format(f"list.add(text.{chance.choice(changes)});"),
            *(f"list.{step};" for step in sorted(chance.sample(steps, 2))),
        ]
        for _ in range(uses)
    ]
    folder.mkdir()
    for start in range(0, uses, 20):
        methods = [
            "\n".join([f"  void use{number}(ArrayList<String> given, String text, int n) {{", *bodies[number], "  }"])
            for number in range(start, start + 20)
        ]
        text = "\n".join(["import java.util.ArrayList;", f"class Uses{start} {{", *methods, "}"])
        (folder / f"Uses{start}.java").write_text(text)
    return len(set(map(tuple, bodies)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("archive", type=Path, help="the JDK's src.zip")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", type=int, default=3, help="of the short runs, whose median counts")
    arguments = parser.parse_args()
    compile_source()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(arguments.archive.resolve(), Path(work), arguments.repeats)
        if set(arguments.only) != {"scale"}:
            with zipfile.ZipFile(arguments.archive) as archive:
                archive.extractall(bench.folder)
        print(f"{cores()} cores".ljust(50), "     wall       CPU    memory")
        for part in arguments.only:
            getattr(bench, part)()
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
