"""The accuracy of similarity methods as tables."""

from collections.abc import Sequence

from apimine.evaluation.clones import Result
from apimine.plural import counted
from apimine.report import table

_COLUMNS = {
    "precision": "Precision", "recall": "Recall", "f1": "F1", "macro_f1": "Macro F1", "roc_auc": "ROC AUC",
    "map_at_r": "MAP@R", "mrr": "MRR",
}  # fmt: skip


def render(results: Sequence[Result], format: str, width: int | None = None) -> str:
    data = [
        {
            "name": task.name,
            "setting": task.setting,
            "pairs": {"train": len(task.train.left), "dev": len(task.dev.left), "test": len(task.test.left)},
            "clones": int(task.test.is_clone.sum()),
            "search": task.search and {"candidates": len(task.search.candidates), "groups": groups},
            "methods": {
                method: {name: value and round(value, 4) for name, value in figures._asdict().items()}
                for method, figures in methods.items()
            },
        }
        for task, groups, methods in results
    ]
    return table.render([*map(_table, results)], {"tasks": data}, format, width)


def _table(result: Result) -> table.Table:
    task, groups, methods = result
    rows = [
        (method, *("-" if (value := getattr(figures, name)) is None else f"{value:.3f}" for name in _COLUMNS))
        for method, figures in methods.items()
    ]
    note = f"{counted(len(task.test.left), 'test pair')}, {counted(int(task.test.is_clone.sum()), 'clone')}"
    if task.search:
        note += f"; searched {counted(len(task.search.candidates), 'snippet')} in {counted(groups, 'held-out group')}"
    return table.Table(task.name, ("Method", *_COLUMNS.values()), rows, note=f"{note}.")
