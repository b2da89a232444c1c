"""Search accuracy as tables."""

from apimine.evaluation.search import CUTOFFS, Scored
from apimine.report import table


def render(scored: Scored, format: str, width: int | None = None) -> str:
    headings = ("Method", *[f"Top {cutoff}" for cutoff in CUTOFFS], "MRR")
    tables = [
        table.Table(
            f"Level: {level}",
            headings,
            [
                (name, *[f"{value:.3f}" for value in (*success.values(), mrr)])
                for name, (success, mrr) in scores.items()
            ],
        )
        for level, scores in scored.levels.items()
    ]
    note = f"Queries scored: {scored.queries:,}. Left out, as the corpora lack their answers: {scored.left_out:,}."
    levels = {
        level: {name: score._asdict() for name, score in scores.items()} for level, scores in scored.levels.items()
    }
    data = {"queries": scored.queries, "left_out": scored.left_out, "levels": levels}
    return table.render([*tables[:-1], tables[-1]._replace(note=note)], data, format, width)
