"""The fitted linear rankings. A score is the log-odds that a reader grades the outcome as good."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

WEIGHTS = Path(__file__).with_name("ranking.json")

Ranking = Literal["use", "draft", "typical", "pattern", "title", "title words"]


@cache
def weights_of(ranking: Ranking) -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text(encoding="utf-8"))[ranking]
    return weights


def score(ranking: Ranking, traits: Mapping[str, float]) -> float:
    return linear(weights_of(ranking), traits)


def linear(weights: Mapping[str, float], traits: Mapping[str, float]) -> float:
    return weights["bias"] + sum([weights.get(name, 0) * value for name, value in traits.items()])
