"""Learns the word vectors of miner/search/vectors.npz for fit_search.py.

Two parts of one API's text, such as its name and its summary, should get nearer sums than parts of different APIs.
"""

from collections import Counter

import numpy as np
from scipy import sparse

PARTS = {"name": 0, "owner": 0, "summary": 1, "details": 2, "context": 3}
TERMS, FEWEST_USES, DIMENSIONS = 9000, 8, 96
STEPS, BATCH, RATE, SHARPNESS = 1600, 768, 0.05, 12


def matrices(tables):
    """The terms, how many doc comments hold each, and for each part a matrix of APIs by terms."""
    found, holders, start = [], Counter(), 0
    for table in tables:
        for term in table.terms():
            field, _, stem = term.partition(" ")
            if field in PARTS and stem.isalpha():
                rows, weights, _ = table.postings(term)
                found.append((PARTS[field], stem, rows + start, weights))
                holders[stem] += len(rows) * (field in ("summary", "details"))
        start += table.size
    terms = [term for term, count in holders.most_common(TERMS) if count >= FEWEST_USES]
    columns, parts = {term: column for column, term in enumerate(terms)}, []
    for part in sorted(set(PARTS.values())):
        _, stems, rows, weights = zip(*[each for each in found if each[0] == part and each[1] in columns], strict=True)
        places = np.concatenate(rows), np.repeat([columns[stem] for stem in stems], list(map(len, rows)))
        parts.append(sparse.csr_array((np.concatenate(weights), places), shape=(start, len(terms))))
    return terms, np.array([holders[term] for term in terms]), parts


def learn(holders, parts):
    """Contrastive learning with the batch's other APIs as negatives, by AdaGrad."""
    random = np.random.default_rng(0)
    rarity = np.log(parts[0].shape[0] / holders).astype(np.float32) / 6
    names, summaries, details, contexts = ((part @ sparse.diags_array(rarity)).tocsr() for part in parts)
    lengths = np.diff(details.indptr) + np.diff(contexts.indptr) / 2
    distinct = np.unique(summaries @ random.random(len(holders)), return_index=True)[1]
    distinct = distinct[np.diff(summaries.indptr)[distinct] >= 2]
    chances = np.sqrt(1 + lengths[distinct])
    vectors = 0.1 * random.standard_normal((len(holders), DIMENSIONS), np.float32)
    squares = np.full((len(holders), 1), 1e-8, np.float32)

    def some(matrix, count):
        """About so many random terms of each row."""
        sizes = np.diff(matrix.indptr)
        matrix.data *= random.random(matrix.nnz, np.float32) < np.repeat(count / np.maximum(sizes, 1), sizes)
        matrix.eliminate_zeros()
        return matrix

    for step, drawn in enumerate(random.choice(distinct, (STEPS, BATCH), p=chances / chances.sum())):
        rows = np.unique(drawn)
        if step % 2:
            sides = some(summaries[rows], 5), names[rows] + 0.5 * some(details[rows], 3)
        else:
            rows = rows[lengths[rows] > 4]
            sides = some(details[rows], 5) + some(contexts[rows], 2), names[rows] + some(summaries[rows], 6)
        norms = [np.linalg.norm(side @ vectors, axis=1, keepdims=True) + 1e-3 for side in sides]
        left, right = (side @ vectors / norm for side, norm in zip(sides, norms, strict=True))
        odds = np.exp(SHARPNESS * left @ right.T)
        errors = odds / odds.sum(axis=1, keepdims=True) - np.eye(len(rows), dtype=np.float32)
        gradient = sum(
            side.T @ ((pull - unit * (pull * unit).sum(axis=1, keepdims=True)) / np.maximum(norm, 0.1))
            for side, unit, norm, pull in zip(
                sides, (left, right), norms, (errors @ right, errors.T @ left), strict=True
            )
        )
        squares += (gradient**2).mean(axis=1, keepdims=True)
        vectors -= RATE * gradient / np.sqrt(squares)
    return vectors * rarity[:, None]


def save(path, terms, vectors):
    scales = np.abs(vectors).max(axis=1) / 31
    packed = np.rint(vectors / scales[:, None]).astype(np.int8)
    np.savez_compressed(path, terms=np.frombuffer(" ".join(terms).encode(), np.uint8), vectors=packed, scales=scales)
