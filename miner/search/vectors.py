"""Word vectors, in which `upload` lies near `multipart`. They relate a question to APIs that share no word with it.

`benchmarks/fit_search.py` learns them from the names and doc comments of many libraries.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain

import numpy as np

from apimine.search.tables import Floats


@cache
def _stored() -> tuple[dict[str, int], Floats]:
    """The row of each term, and the vectors. The first row is zero, and stands for any other term."""
    with files("apimine.search").joinpath("vectors.npz").open("rb") as file, np.load(file) as stored:
        rows = {term: row for row, term in enumerate(stored["terms"].tobytes().decode().split(), 1)}
        return rows, np.pad(stored["vectors"], ((1, 0), (0, 0))) * np.append(0, stored["scales"]).astype(np.float32)[
            :, None
        ]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), np.float32)


class Texts:
    """Several texts, each given by its terms."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        rows, vectors = _stored()
        numbers = [[0, *[rows.get(term, 0) for term in text]] for text in texts]
        self._starts = np.cumsum([0, *map(len, numbers)])[:-1]
        self._vectors = vectors[list(chain.from_iterable(numbers))]

    def cosines(self, asked: Sequence[str]) -> Floats:
        """Of each text with the asked terms, both as the sum of their vectors."""
        question = _unit(Texts([asked])._vectors.sum(axis=0, keepdims=True))[0]
        return np.asarray(_unit(np.add.reduceat(self._vectors, self._starts)) @ question)

    def nearest(self, asked: Sequence[str]) -> Floats:
        """For each asked term and each text, the cosine with the text's nearest term."""
        cosines = _unit(self._vectors) @ _unit(Texts([asked])._vectors[1:]).T
        return np.asarray(np.maximum.reduceat(cosines, self._starts).T)
