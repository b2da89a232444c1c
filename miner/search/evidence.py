"""Chooses the APIs that may answer a question, and measures each by every kind of evidence.

`ranking.py` weighs the measures. Each is a number near the range 0 to 1, and its name is its key in the fitted file.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from apimine.search import conversions
from apimine.search.catalogue import Catalogue, Entry
from apimine.search.fields import CONSTRUCTOR, FIELDS
from apimine.search.question import Question
from apimine.search.segments import KINDS, USERS
from apimine.search.tables import Floats, Integers, best
from apimine.search.vectors import Texts
from apimine.search.words import compounds, synonyms, terms, words

Measures: TypeAlias = Iterator[tuple[str, "Floats | Sequence[float]"]]

# What each field counts for when the candidates are chosen.
_FIELD_WEIGHTS = {"name": 3, "owner": 2, "package": 1.5, "summary": 2, "details": 1, "parameters": 0.5, "context": 1}
_OWNER_WEIGHTS = {"summary": 0.8, "details": 0.6}  # the same for the doc comment of its class or module
_SYNONYM = 0.5
_USER_WEIGHTS = (1, 0.3, 1, 2)  # what a file of each kind in `USERS` adds to popularity
_BY_WORDS, _BY_POPULAR_WORDS, _BY_CALLERS = 50, 250, 40  # candidates
_VOTERS = (30, 400)  # the callers that the words describe best, whose uses count as votes
_SAYS_YES_OR_NO = re.compile(r"(?i)(?:test|check|tell|determine|indicate|return)s? (?:whether|if|true)\b")


class Popularity:
    """The measures that do not depend on the question, for all APIs."""

    def __init__(self, catalogue: Catalogue) -> None:
        files = {name: catalogue.total(name) for name in USERS}
        weighted = np.sum([weight * files[name] for name, weight in zip(USERS, _USER_WEIGHTS, strict=True)], axis=0)
        logs = {
            **files,
            "files": weighted,
            "projects": catalogue.total("projects"),
            "callers": catalogue.caller_counts,
            "documentation size": catalogue.highest("documentation size") / 30,
            "owner's files": np.bincount(catalogue.owners, weighted)[catalogue.owners],
            "owner's outside files": np.bincount(catalogue.owners, files[USERS[0]])[catalogue.owners],
            "owner's members": np.bincount(catalogue.owners)[catalogue.owners],
            "owner's documentation size": catalogue.highest("documentation size")[catalogue.owner_numbers] / 30,
            "library's files": np.bincount(catalogue.libraries, weighted)[catalogue.libraries] / 100,
        }
        self.measures: dict[str, Floats] = {
            name: (np.log1p(count) / 5).astype(np.float32) for name, count in logs.items()
        }
        self.measures |= {
            f"is {kind}": (catalogue.kinds == at).astype(np.float32) for at, kind in enumerate(KINDS[1:3], 1)
        }
        self.measures["is used everywhere"] = np.maximum(self.measures["files"] - 1, 0, dtype=np.float32)
        self.measures["is used"] = np.minimum(self.measures["files"] / 0.4, 1, dtype=np.float32)
        self.measures["is platform"] = catalogue.is_platform.astype(np.float32)
        self.measures["is deprecated"] = np.minimum(catalogue.total("is_deprecated"), 1)


class Evidence:
    """Arrays over terms and APIs have a row for each term of the question."""

    def __init__(self, catalogue: Catalogue, popularity: Popularity, question: Question) -> None:
        self._catalogue, self._popularity, self._question = catalogue, popularity, question
        said = words(question.task)
        spellings = {term: [term] for term in question.terms}
        for pair, joined in zip(pairwise(said), compounds(question.task), strict=True):
            for term in spellings.keys() & terms(" ".join(pair)):
                spellings[term].append(joined)
        self._exact = {field: self._weights(field, list(spellings.values())) for field in FIELDS}
        alike = list(map(synonyms, question.terms))
        self._alike = {field: self._weights(field, alike) for field in ("name", "owner", "summary")}
        counts = sum((weight * self._exact[field] for field, weight in _FIELD_WEIGHTS.items()), np.float32(0))
        self._anywhere = np.asarray(counts) > 0
        holders = np.count_nonzero(self._anywhere, axis=1)
        is_known = (holders > 0) | self._alike["summary"].any(axis=1) | self._alike["name"].any(axis=1)
        self._rarity = (np.log1p(catalogue.size / (20 + holders)) * is_known).astype(np.float32)
        self._shares = self._rarity / max(self._rarity.sum(), np.float32(1e-9))
        counts = counts + _SYNONYM * sum(_FIELD_WEIGHTS[field] * found for field, found in self._alike.items())
        for field, weight in _OWNER_WEIGHTS.items():
            counts += weight * self._exact[field][:, catalogue.owner_numbers]
        self.words: Floats = self._shares @ (counts / (counts + 1))
        self.caller_fit = catalogue.callers.bm25(question.terms)

    def _weights(self, field: str, spellings: Sequence[Sequence[str]]) -> Floats:
        tables = self._catalogue.apis
        found = [tables.weights(*[f"{field} {term}" for term in each]) for each in spellings]
        return np.array(found, np.float32).reshape(len(found), tables.size)

    @cached_property
    def _library_holders(self) -> Integers:
        """For each term and library, the APIs that have the term."""
        return self._by_library(self._anywhere)

    @cached_property
    def _library_shares(self) -> Floats:
        holders = self._library_holders
        return np.asarray(self._shares @ (holders / (holders.sum(axis=1, keepdims=True) + 1)), np.float32)

    def _by_library(self, is_counted: NDArray[np.bool]) -> Integers:
        libraries = self._catalogue.libraries
        size = int(libraries.max(initial=-1)) + 1
        return np.reshape(
            [np.bincount(libraries[each], minlength=size) for each in is_counted], (len(is_counted), size)
        )

    @cached_property
    def _votes(self) -> dict[str, Floats]:
        catalogue, found = self._catalogue, {}
        voters = best(np.where(self.caller_fit > 0, self.caller_fit, -np.inf), max(_VOTERS))
        apis, positions = catalogue.used_by(voters)
        fits = self.caller_fit[voters][positions]
        weights = fits**2 / np.sqrt(np.bincount(positions)[positions])
        for count in _VOTERS:
            votes = np.bincount(apis, weights * (positions < count), catalogue.size).astype(np.float32)
            found[f"votes of {count} callers"] = np.log1p(votes)
            found[f"votes of {count} callers, for its callers"] = np.sqrt(votes / np.sqrt(catalogue.caller_counts + 5))
        found["best caller"] = np.zeros(catalogue.size, np.float32)
        np.maximum.at(found["best caller"], apis, fits)
        return found

    def candidates(self, is_allowed: Floats, count: int) -> Integers:
        """Those that fit best by their own words, by their words and popularity, and by their callers' votes."""
        # These weights only have to keep the right answer among the candidates. The fitted network orders them.
        known, votes = self._popularity.measures, self._votes[f"votes of {_VOTERS[-1]} callers, for its callers"]
        popular = self.words + 0.25 * np.minimum(known["files"], 0.7) + 0.1 * known["documentation size"] + 0.1 * votes
        popular += 0.06 * np.minimum(known["owner's files"], 1.2) + 0.04 * known["owner's documentation size"]
        popular += 0.3 * self._library_shares[self._catalogue.libraries]
        is_found = (is_allowed > 0) & ((self.words + votes > 0) | (not self._question.terms))
        lists = (self.words, _BY_WORDS), (popular, max(_BY_POPULAR_WORDS, count)), (votes + self.words, _BY_CALLERS)
        return np.unique(np.concatenate([best(np.where(is_found, by, -np.inf), most) for by, most in lists]))

    def measures(self, found: Integers, entries: Sequence[Entry]) -> dict[str, Floats]:
        tables, question = self._catalogue.apis, self._question
        measured = {
            **{name: values[found] for name, values in (self._popularity.measures | self._votes).items()},
            **dict(self._field_measures(found)),
            **dict(self._library_measures(found)),
            **dict(_text_measures(question, self._shares, entries)),
            **dict(self._namesake_measures(found, entries)),
            "words": self.words[found],
            "words, if much used": self.words[found] * np.minimum(self._popularity.measures["files"][found], 1),
            "words, of the best": self.words[found] / max(self.words.max(initial=0), np.float32(1e-9)),
            "direction": conversions.direction_fit(tables, question)[found],
            "signature": conversions.signature_fit(tables, question)[found],
        }
        return {name: np.asarray(values, np.float32) for name, values in measured.items()}

    def _field_measures(self, found: Integers) -> Measures:
        catalogue, shares = self._catalogue, self._shares
        matches = {field: weights[:, found] for field, weights in self._exact.items()}
        matches |= {
            f"synonym in {field}": weights[:, found] * (matches[field] == 0) for field, weights in self._alike.items()
        }
        for field in ("summary", "details", "context"):
            matches[f"owner's {field}"] = self._exact[field][:, catalogue.owner_numbers[found]]
        named = [np.bincount(catalogue.owners, each)[catalogue.owners[found]] for each in self._exact["name"]]
        matches["owner's members' names"] = np.minimum(np.reshape(named, matches["name"].shape), 1)
        for field, weights in matches.items():
            yield f"terms in {field}", shares @ weights
        # How much of the question is covered, as ever more distant fields count.
        covered = np.zeros(matches["name"].shape, bool)
        for step in (
            ("name",),
            ("owner", "package"),
            ("summary",),
            ("synonym in name", "synonym in owner", "synonym in summary"),
            ("details", "parameters"),
            ("context",),
            ("owner's summary", "owner's details", "owner's members' names"),
        ):
            covered |= np.any([matches[field] > 0 for field in step], axis=0)
            coverage = shares @ covered
            yield f"coverage up to {step[0]}", coverage
            yield f"coverage up to {step[0]}, below the best", coverage.max(initial=0) - coverage
            yield f"terms covered up to {step[0]}", covered.sum(axis=0) / max(len(shares), 1)
        yield "rarest missing term", (self._rarity[:, None] * ~covered).max(axis=0, initial=0) / 8
        for field in ("name", "owner", "summary", "context"):
            yield f"rarest term in {field}", (self._rarity[:, None] * matches[field]).max(axis=0, initial=0) / 4
        for field in ("name", "synonym in name", "summary", "owner"):
            yield f"first term in {field}", matches[field][:1].sum(axis=0)
            yield f"last term in {field}", matches[field][-1:].sum(axis=0)

    def _namesake_measures(self, found: Integers, entries: Sequence[Entry]) -> Measures:
        """`pyplot.savefig` has no text of its own, but `Figure.savefig` has; and many libraries agree on a name."""
        names = np.unique(
            [entry.api.removesuffix(CONSTRUCTOR).rpartition(".")[2] for entry in entries], return_inverse=True
        )[1]
        in_library = np.unique(names * self._catalogue.size + self._catalogue.libraries[found], return_inverse=True)[1]
        fits, files = self.words[found], self._popularity.measures["files"][found]
        weights = np.exp(12 * (fits - fits.max(initial=0)))
        owners = np.unique(self._catalogue.owners[found], return_inverse=True)[1]
        libraries = np.unique(self._catalogue.libraries[found], return_inverse=True)[1]
        for name, groups in {
            "name": names,
            "name in library": in_library,
            "owner": owners,
            "library": libraries,
        }.items():
            for measure, values in {"words": fits, "files": files}.items():
                highest = np.zeros(len(found), np.float32)
                np.maximum.at(highest, groups, values)
                yield f"{measure}, below the best of its {name}", highest[groups] - values
            yield f"support for its {name}", np.sqrt(np.bincount(groups, weights)[groups] / max(weights.sum(), 1e-9))

    def _library_measures(self, found: Integers) -> Measures:
        """Words such as "pandas" or "pdf" point to a library, even where an API's own text lacks them."""
        libraries = self._catalogue.libraries
        sizes, own = np.bincount(libraries), libraries[found]
        holders = self._library_holders
        totals = holders.sum(axis=1, keepdims=True) + 1
        yield "library's share of the terms", self._library_shares[own]
        yield "library's greatest share of a term", (holders / (totals + 20)).max(axis=0, initial=0)[own]
        likelihood = np.log((holders + 300 * totals / len(libraries)) / (sizes + 300)).sum(axis=0)[own]
        yield "library's likelihood", np.maximum(likelihood - likelihood.max(initial=-np.inf), -15) / 5
        named = self._by_library(self._exact["package"] + self._exact["owner"] > 0)
        is_named = np.asarray((named > 0.9 * sizes).any(axis=0), np.float32)
        yield "library is named", is_named[own]
        certainty = ((named > 0.9 * sizes) * holders / totals).max(initial=0)
        yield "another library is named", certainty * (1 - is_named[own])


def _text_measures(question: Question, shares: Floats, entries: Sequence[Entry]) -> Measures:
    """Those that need the order of words, or the words that the question lacks."""
    said = words(question.task)
    asked, pairs = {*question.terms, *compounds(question.task)}, set(pairwise(terms(question.task)))
    meant, share_of = asked | question.meant, dict(zip(question.terms, shares.tolist(), strict=True))
    beginnings = {word[:end]: word for word in said for end in range(min(3, len(word)), len(word) + 1)}
    pieces = re.compile("|".join(sorted(map(re.escape, beginnings), key=len, reverse=True)) or "$^")
    first = {*question.terms[:1], *[other for term in question.terms[:1] for other in synonyms(term)]}
    found: dict[str, list[float]] = defaultdict(list)
    texts: dict[str, list[list[str]]] = defaultdict(list)
    for _, api, overloads in entries:
        owner, name = ["", *api.removesuffix(CONSTRUCTOR).split(".")][-2:]
        parts, own, letters = words(name), terms(name), "".join(words(name))
        summaries = [terms(summary) for summary in {overload[1]: None for overload in overloads}] or [[]]
        summary = max(summaries, key=lambda each: (len(asked.intersection(each)), bool(each)))
        # `savefig` is made of the beginnings of "save" and "figure".
        abbreviated = [piece for piece in pieces.findall(letters) if len(piece) > 2 or piece in parts]
        abbreviated_terms = terms(" ".join([beginnings[piece] for piece in abbreviated]))
        is_yes_or_no = parts[:1] in (["is"], ["has"], ["can"]) or any(
            _SAYS_YES_OR_NO.match(each[1]) for each in overloads
        )
        texts["name"].append(own)
        texts["summary"].append(summary)
        texts["all"].append(terms(api) + own + summary)
        for key, value in {
            "name is asked for": _share(own, asked),
            "name is meant": _share(own, meant),
            "name's other words": min(len(parts) - sum(term in meant for term in own), 5) / 3,
            "name's letters asked for": sum(map(len, abbreviated)) / max(len(letters), 1),
            "terms abbreviated in name": sum(share_of.get(term, 0) for term in dict.fromkeys(abbreviated_terms)),
            "name is spelt out": name.lower() in question.identifiers,
            "owner is spelt out": owner.lower() in question.identifiers,
            "owner is meant": max(_share(terms(owner), meant), owner.lower() in said),
            "summary is meant": _share(summary, meant),
            "summary's other words": np.log1p(sum(term not in meant for term in summary)) / 2,
            "phrases in name": len(pairs.intersection(pairwise(own))),
            "phrases in summary": len(pairs.intersection(pairwise(summary))),
            "name opens as the question": not first.isdisjoint(own[:1]),
            "summary opens as the question": not first.isdisjoint(summary[:1]),
            "unasked yes or no": is_yes_or_no and not question.is_yes_or_no,
            "asked yes or no": is_yes_or_no and question.is_yes_or_no,
            "unasked getter": parts[:1] == ["get"] and "get" not in meant,
            "unasked setter": parts[:1] == ["set"] and "set" not in meant,
            "has summary": bool(summary),
            "is declared": bool(overloads),
            "overloads": np.log1p(len(overloads)) / 2,
            "name's words": min(len(parts), 6) / 3,
            "owner's words": min(len(words(owner)), 6) / 3,
            "depth": min(api.removesuffix(CONSTRUCTOR).count("."), 8) / 4,
        }.items():
            found[key].append(float(value))
    yield from found.items()
    for part, listed in texts.items():
        vectors = Texts(listed)
        cosines, nearest = vectors.cosines(question.terms), vectors.nearest(question.terms)
        yield f"cosine with {part}", cosines
        yield f"cosine with {part}, below the best", cosines.max() - cosines
        yield f"near terms in {part}", shares @ np.clip(2 * nearest - 0.5, 0, 1)
        yield f"farthest term from {part}", nearest.min(axis=0, initial=1)


def _share(found: Sequence[str], wanted: set[str]) -> float:
    return sum(term in wanted for term in found) / max(len(found), 1)
