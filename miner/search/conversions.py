"""Terms for what code takes and gives, and how well they fit a question.

`bytesToHex(byte[] data)` has `<byte` and `>hex` from its name, `<:bytes` and `>:text` from its types (a colon marks a
kind), and its whole signature, `bytes -> text`.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from apimine.search.direction import direction, kinds_in
from apimine.search.question import Question
from apimine.search.signatures import Signature, family
from apimine.search.tables import Floats, Tables, Weights

_PARTIAL = 0.5  # how well a signature fits that has the wanted kinds among others


def signature_term(signature: Signature) -> str:
    return str(Signature(tuple(sorted(signature.inputs)), tuple(sorted(signature.outputs))))


def signature_weights(signature: Signature) -> Weights:
    weights: Weights = {signature_term(signature): 1}
    for mark, side in (("<", signature.inputs), (">", signature.outputs)):
        weights |= {f"{mark}:{family(kind)}": 0.5 for kind in side}
        weights |= {f"{mark}:{kind}": 1 for kind in side}
    return weights


def direction_weights(phrases: Iterable[str]) -> Weights:
    weights: Weights = {}
    for phrase in phrases:
        for mark, side in zip("<>", direction(phrase), strict=True):
            weights |= {mark + term: 1 for term in side} | {f"{mark}:{kind}": 0.5 for kind in kinds_in(side)}
    return weights


def direction_fit(tables: Tables, question: Question) -> Floats:
    """For each row, from -1 for the opposite conversion to 1."""

    def flow(source: Sequence[str], target: Sequence[str]) -> Floats:
        taken, given = (
            np.sqrt(tables.total([mark + term for term in side]) / max(len(side), 1))
            for mark, side in (("<", source), (">", target))
        )
        return np.asarray((taken + given + 4 * taken * given) / 6, np.float32)

    source, target = ({*side, *[f":{kind}" for kind in kinds_in(side)]} for side in question.direction)
    # What both sides mention does not tell them apart.
    taken, given = sorted(source - target), sorted(target - source)
    forward, backward = flow(taken, given), flow(given, taken)
    return forward - backward * (1 - forward)


def signature_fit(tables: Tables, question: Question) -> Floats:
    """For each row, from 0 to 1."""
    wanted = question.signature or question.implied
    exact = tables.total([signature_term(wanted)] if wanted else [])
    if not question.signature:
        return exact
    kinds = [f"{mark}:{kind}" for mark, side in zip("<>", question.signature, strict=True) for kind in side]
    return np.asarray(np.maximum(exact, _PARTIAL * np.min([tables.total([kind]) for kind in kinds], axis=0)))
