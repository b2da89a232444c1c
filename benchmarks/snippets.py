"""Scores every method, and CodeKernel's published clusters, on the snippets of the CodeKernel project pages.

    python benchmarks/snippets.py SNIPPET_FOLDER LABELS...

An API is left out if the usage model was fitted to one of that name, even though that was in other code.
"""

import argparse
import json
from pathlib import Path

from labelled import CORPORA, labels_of

from apimine.evaluation.clusters import evaluate
from apimine.evaluation.labels import read_labels
from apimine.evaluation.methods import METHODS
from apimine.evaluation.partitions import mean, score
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.patterns.request import Request


def published(folder, labels):
    rows = map(json.loads, (folder / f"{labels.api}.jsonl").read_bytes().splitlines())
    cluster_of = {row["id"]: row["codekernel_cluster"] for row in rows}
    return score(list(labels.usage_of.values()), [cluster_of[name] for name in labels.usage_of])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("snippets", type=Path)
    parser.add_argument("labels", nargs="+", type=Path)
    options = parser.parse_args()
    fitted = [api for corpus in CORPORA for api in labels_of(corpus, "fitting")]
    sets = [each for each in read_labels(options.labels, []) if not any(api.endswith(each.api) for api in fitted)]
    settings = Request("", include_unresolved=True)
    results = evaluate(sets, METHODS, settings, Scope((options.snippets,)), lambda: Executor(1), [])
    rows = {method: [result.scores[method] for result in results] for method in METHODS}
    rows["published"] = [published(options.snippets, labels) for labels in sets]
    print(f"{len(sets)} APIs:", *(labels.api for labels in sets))
    for name, scores in rows.items():
        print(f"{name:12}", *(f"{measure} {value:.2f}" for measure, value in mean(scores)._asdict().items()), sep="  ")


if __name__ == "__main__":
    main()
