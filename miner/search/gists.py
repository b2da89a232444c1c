"""What a piece of code is said to do, and its signature."""

import math
from typing import NamedTuple

from apimine.index.recursion import deep_recursion
from apimine.index.snippet import analysed
from apimine.languages import front_end, kinds_of
from apimine.redaction import mask_prose
from apimine.search import signatures
from apimine.search.callers import own_name
from apimine.search.direction import direction
from apimine.search.signatures import Signature
from apimine.search.words import terms, words
from apimine.similarity.pieces import Piece

_LONGEST = 400  # characters of a description


class Gist(NamedTuple):
    name: str
    description: str
    signature: Signature
    lender: str = ""  # the function that the description is borrowed from

    @property
    def text(self) -> str:
        return f"{' '.join(words(self.name))}. {self.description}"


class Relation(NamedTuple):
    gists: tuple[Gist, Gist]
    description: float | None  # None unless both have words
    signature: float


def gist_of(piece: Piece) -> Gist:
    """Of the piece's longest function. Its inline comments stand in for a doc comment."""
    with deep_recursion():
        functions = analysed(piece.language, piece.code)
        if not functions:
            return Gist("", mask_prose(piece.summary), Signature((), ()))
        function = max(functions, key=lambda function: function.end - function.start)
        signature = signatures.infer(function, kinds_of(piece.language))
    summary, comments = front_end(piece.language).describe(piece.code, function.start, function.end)
    description = " ".join(mask_prose(piece.summary or summary or comments)[:_LONGEST].split())
    return Gist(own_name(function.name), description, signature)


def relate(left: Gist, right: Gist) -> Relation:
    return Relation((left, right), _cosine(left, right), signatures.similarity(left.signature, right.signature))


def _cosine(left: Gist, right: Gist) -> float | None:
    mine, theirs = _vector(left), _vector(right)
    if not mine or not theirs:
        return None
    product = sum(weight * theirs.get(term, 0) for term, weight in mine.items())
    return product / math.hypot(*mine.values()) / math.hypot(*theirs.values())


def _vector(gist: Gist) -> dict[str, float]:
    """A name counts for less than a description, as it may be arbitrary. Direction counts too."""
    vector: dict[str, float] = {}
    for text, weight in ((gist.name, 0.5), (gist.description, 1.0)):
        vector |= dict.fromkeys(terms(text), weight)
        vector |= {mark + term: weight / 2 for mark, side in zip("<>", direction(text), strict=True) for term in side}
    return vector
