"""Writes the Groums of a corpus's functions to a file for kernels.py and gpu.py.

python benchmarks/export_groums.py CORPUS groums.npz --count 2000
"""

import argparse
import random

from apimine.groum.builder import build
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope
from apimine.kernels import GraphBatch

FEWEST_CALLS = 2  # getters and setters are no usage of anything
PER_FILE = 10


def distinct_groums(corpus: str, count: int) -> list:
    view = Scope((corpus,)).views()[0]
    chance = random.Random(0)
    found = {}
    for file in chance.sample(view.files, len(view.files)):
        functions = [
            function
            for function in view.partition(file).workspace.analyse(file).functions
            if len(function.calls) >= FEWEST_CALLS
        ]
        for function in chance.sample(functions, min(len(functions), max(PER_FILE, count // 1000))):
            groum = build(function)
            found[tuple(node.label for node in groum.nodes), tuple(groum.edges()), None] = None
        if len(found) >= count:
            break
    return list(found)[:count]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("output")
    parser.add_argument("--count", type=int, default=2000)
    arguments = parser.parse_args()
    with deep_recursion():
        batch = GraphBatch.from_lists(distinct_groums(arguments.corpus, arguments.count))
    batch.save(arguments.output)
    print(f"{len(batch)} graphs, {batch.sizes.mean():.1f} nodes on average, at most {batch.sizes.max()}")
