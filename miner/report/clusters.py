"""Clustering accuracy as tables."""

from collections.abc import Sequence

from apimine.evaluation.clusters import Result
from apimine.evaluation.partitions import Scores, mean
from apimine.plural import counted
from apimine.report import table

_SCORES = ("Precision", "Recall", "F1", "ARI", "Coverage", "Repeats")


def render(results: Sequence[Result], format: str, width: int | None = None) -> str:
    means = {method: mean([result.scores[method] for result in results]) for method in results[0].scores}
    labelled = sum(len(result.labels.usage_of) for result in results)
    missed = sum(len(result.missed) for result in results)
    overall = table.Table(
        f"Mean of {counted(len(results), 'API')}",
        ("Method", *_SCORES),
        [(method, *_figures(scores)) for method, scores in means.items()],
        note=f"{counted(labelled, 'labelled use')}, {missed:,} missed. "
        "An uncommon or missed use counts as a cluster of its own.",
    )
    data = {
        "mean": {method: scores._asdict() for method, scores in means.items()},
        "apis": [
            {
                "api": labels.api,
                "file": labels.file,
                "labelled": len(labels.usage_of),
                "usages": len(set(labels.usage_of.values())),
                "missed": missed_ids,
                "methods": {method: {"patterns": patterns[method], **scores[method]._asdict()} for method in scores},
            }
            for labels, missed_ids, patterns, scores in results
        ],
    }
    return table.render([*(_by_api(results, method) for method in means), overall], data, format, width)


def _by_api(results: Sequence[Result], method: str) -> table.Table:
    apis = [result.labels.api for result in results]
    rows = [
        (
            labels.api if apis.count(labels.api) == 1 else f"{labels.api} ({labels.file})",
            *map(str, (len(labels.usage_of), len(missed), len(set(labels.usage_of.values())), patterns[method])),
            *_figures(scores[method]),
        )
        for labels, missed, patterns, scores in results
    ]
    return table.Table(f"Method: {method}", ("API", "Labelled", "Missed", "Usages", "Patterns", *_SCORES), rows)


def _figures(scores: Scores) -> list[str]:
    return [f"{value:z.3f}" for value in scores]
