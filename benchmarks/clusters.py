"""Scores the patterns of the default view against the set-aside labels.

    python benchmarks/clusters.py PROJECTS [--method default]

The scores are those of `apimine eval clusters`. This finds the uses of all APIs in one pass, which is much faster.
"""

import argparse
from pathlib import Path

from labelled import CORPORA, found_in, labels_of, scope_of

from apimine.evaluation.baselines import BASELINES
from apimine.evaluation.partitions import mean, score
from apimine.index.executor import Executor
from apimine.patterns.description import Describer
from apimine.patterns.mining import DEFAULT, explain
from apimine.patterns.request import Request

METHODS = {"default": DEFAULT, **BASELINES}


def scores_in(projects, corpus, method):
    labels = labels_of(corpus, "set-aside")
    for found in found_in(scope_of(projects, corpus), labels, Describer(method.represent)):
        patterns = explain(found, Request(found.api), method, Executor(1)).patterns if found.usages else ()
        number_of = {
            f"{use.source}:{use.line}:{use.column}": number
            for number, pattern in enumerate(patterns)
            for use in pattern.members
        }
        truth = labels[found.api]
        yield score(list(truth.values()), list(map(number_of.get, truth)))


def report(name, scores):
    figures = ", ".join(f"{measure} {value:.3f}" for measure, value in mean(scores)._asdict().items())
    print(f"{name}, {len(scores)} APIs: {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", type=Path)
    parser.add_argument("--method", choices=METHODS, default="default")
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    options = parser.parse_args()
    everywhere = []
    for corpus in options.corpora:
        scores = list(scores_in(options.projects, corpus, METHODS[options.method]))
        report(corpus, scores)
        everywhere += scores
    report("all", everywhere)


if __name__ == "__main__":
    main()
