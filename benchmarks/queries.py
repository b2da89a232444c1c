"""Times the index, and random queries with and without it, against ast-grep and a bare parse.

python benchmarks/queries.py PROJECTS/java-libraries PROJECTS/python-libraries [--queries 60] [--seed 0]
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from speed import PARSE, Bench, ast_grep, compile_source, run

USES = range(20, 5001)
COMMON_NAME = 10  # so many APIs or more have a method of that name
INDEX_GOALS = {"java": 4, "python": 6}
SUFFIXES = {"java": "java", "python": "py"}
EDITS = {"java": b"\nclass AddedByBenchmark { }\n", "python": b"\ndef added_by_benchmark(): return 1\n"}


def draw(counts, language, number, chance):
    """Equally many methods with common names, constructors and classes, each with a pattern for ast-grep."""
    uses, classes = {row["api"]: row["uses"] for row in counts if "._" not in row["api"]}, Counter()
    for api, count in uses.items():
        if (owner := api.rpartition(".")[0]).rpartition(".")[2][:1].isupper():
            classes[owner] += count
    names = Counter(api.rpartition(".")[2] for api in uses)
    methods, constructors = [], []
    for api in sorted(api for api in uses if uses[api] in USES and api.rpartition(".")[0] in classes):
        *_, owner, name = api.split(".")
        if name == "new":
            constructors.append((api, f"{'new ' * (language == 'java')}{owner}($$$)"))
        elif names[name] >= COMMON_NAME and not name.startswith("_"):
            methods.append((api, f"$R.{name}($$$)"))
    whole = [(api, api.rpartition(".")[2]) for api in sorted(classes) if classes[api] in USES]
    return [query for kind in (methods, constructors, whole) for query in chance.sample(kind, number // 3)]


@contextmanager
def edited(path, addition):
    original = path.read_bytes()
    path.write_bytes(original + addition)
    try:
        yield
    finally:
        path.write_bytes(original)


def time_index(bench, corpus, language, chance):
    options = "-c", corpus, "--language", language
    parse = run([sys.executable, "-c", PARSE, corpus, language, SUFFIXES[language]])
    bench.show(f"{language}: tree-sitter alone, one core", parse)
    bench.clear()
    built, goal = bench.apimine("index", *options, watch_memory=True), INDEX_GOALS[language]
    ratio = built.wall / parse.wall
    bench.show(
        "index", built, bench.verdict(f"{ratio:.1f}x, goal {goal}x and 2 GB", ratio <= goal and built.megabytes < 2000)
    )
    with edited(chance.choice(sorted(corpus.rglob(f"*.{SUFFIXES[language]}"))), EDITS[language]):
        again = bench.apimine("index", *options)
    share = again.wall / built.wall
    bench.show("index, one declaration added", again, bench.verdict(f"{share:.1%}, goal 3%", share <= 0.03))
    bench.apimine("index", *options)
    print(f"  {sum(map(os.path.getsize, bench.home.rglob('*'))) / 1e6:.0f} MB of index")
    return json.loads(bench.apimine("apis", *options, "-f", "json").output)["apis"]


def time_queries(bench, corpus, language, queries, arguments):
    """For each query, how many times as fast as ast-grep it is with the index, and without."""
    indexed_home, ratios, theirs = bench.home, [], {}
    for number, (api, pattern) in enumerate(queries):
        kind = number * 3 // len(queries)
        if kind not in theirs or not arguments.quick:
            theirs[kind] = run(ast_grep(language, pattern, corpus), statuses=(0, 1)).wall
        options = api, "-c", corpus, "--language", language, "-f", "json"
        indexed, cold = bench.apimine(*options, statuses=(0, 1)), None
        if number % arguments.unindexed_every == 0:
            os.environ["APIMINE_HOME"] = str(bench.work / "cold")
            cold = bench.apimine(*options, statuses=(0, 1))
            shutil.rmtree(bench.work / "cold")
            os.environ["APIMINE_HOME"] = str(indexed_home)
            if cold.output != indexed.output:
                print(bench.verdict(f"the same answer for {api} with and without the index", False))
        ratios.append((theirs[kind] / indexed.wall, cold and theirs[kind] / cold.wall))
        uses = json.loads(indexed.output or "{}").get("uses", 0)
        times = (
            f"ast-grep {theirs[kind]:5.1f} s, indexed {indexed.wall:5.2f} s"
            + f", no index {cold.wall if cold else 0:5.1f} s" * bool(cold)
        )
        print(f"  {api[-70:]:<70} {uses:>5} uses  {times}", flush=True)
    return ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("java", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--queries", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="time ast-grep once for each kind of query and corpus")
    parser.add_argument(
        "--unindexed-every", type=int, default=1, metavar="N", help="ask each Nth query without an index"
    )
    arguments = parser.parse_args()
    compile_source()
    chance, ratios = random.Random(arguments.seed), []
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(None, Path(work), 1)
        for language in ("java", "python"):
            corpus = getattr(arguments, language).resolve()
            queries = draw(time_index(bench, corpus, language, chance), language, arguments.queries // 2, chance)
            ratios += time_queries(bench, corpus, language, queries, arguments)
    for what, column, median_goal, worst_goal in (("indexed", 0, 10, 3), ("no index", 1, 2, 1 / 1.5)):
        found = [each[column] for each in ratios if each[column]]
        median, worst = statistics.median(found), min(found)
        print(
            bench.verdict(
                f"{what}, {len(found)} queries: median {median:.1f}x, goal {median_goal}x", median >= median_goal
            )
        )
        print(bench.verdict(f"{what}: slowest {worst:.2f}x, goal {worst_goal:.2f}x", worst >= worst_goal))
    return bool(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
