"""Ranks the APIs, or the functions, of one language."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from apimine.search.matching import Match, best
from apimine.search.question import Question
from apimine.search.segments import ApiRow, FunctionRow, Segment
from apimine.search.tables import Floats, Integers
from apimine.search.words import terms, words

# How close in meaning each of some texts is to a query, as cosines.
Meaning: TypeAlias = Callable[[str, Sequence[str]], Floats]

_WEIGHTS = {
    "words": 1.3, "topics": 0.1, "owner named": 0.15, "member named": 0.3, "direction": 0.3, "signature": 0.1,
    "callers": 0.1, "typical callers": 0.2,
    "uses": 0.03, "corpora": 0.05, "owner's uses": 0.04, "platform": 0.4, "deprecated": -0.15,
}  # fmt: skip
_MEANING = 0.7  # the weight of a model's cosine
_ASKED_SIGNATURE = 2  # the weight of a signature that is given, and not just implied
_COMPANIONS = 0.1  # of the cosine with each of the best APIs
_UNASKED = 0.05  # what an API loses for each word of its name that the question lacks
_UNASKED_TEST = 0.2  # what an API that only says yes or no loses when the task is to do something
_CROWDING = 0.1  # what an API loses for the logarithm of the better ones in its class
_CANDIDATES = 200
_VOTERS = 300  # the best-described functions, whose calls count
_SEEDS = 5  # the best APIs, whose companions count
_MOST_CALLERS = 2000  # of one API in one corpus, in which its companions are counted
_CLOSE, _AGAIN = 0.15, 4  # the least cosine and the fewest shared callers of a usual companion
_OWN_USE = 0.3  # what a use inside an API's own project counts for
_TEST_NAME = re.compile(r"(?:is|can|has)[A-Z_]")
_TEST_SUMMARY = re.compile(r"(?i)(?:test|check|tell|determine|indicate|return)s? (?:whether|if|true)\b")


class Ranked(NamedTuple):
    number: int
    score: float


class Caller(NamedTuple):
    corpus: int
    row: FunctionRow
    offset: int  # of the call
    fit: float


class Ranker:
    """An API has one number here, however many segments know it."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self._records = np.concatenate([segment.apis for segment in segments])
        self._starts = np.cumsum([0, *[len(segment.apis) for segment in segments]])
        keys, self._numbers = np.unique(self._records["key"], return_inverse=True)
        self.size = len(keys)
        self._functions = np.cumsum([0, *[len(segment.functions) for segment in segments]])
        self._owners = np.zeros(self.size, np.intp)
        self._owners[self._numbers] = np.unique(self._records["owner"], return_inverse=True)[1]
        self._callers = self._total(self._records["callers"])
        self.companions = lru_cache(32)(self._companions)

    def _total(self, values: "Floats | Integers") -> Floats:
        return np.bincount(self._numbers, values, self.size).astype(np.float32)

    def _highest(self, values: Floats) -> Floats:
        merged = np.full(self.size, -np.inf, np.float32)
        np.maximum.at(merged, self._numbers, values)
        return merged

    def uses(self, number: int) -> int:
        """The functions that call it."""
        return int(self._callers[number])

    @cached_property
    def priors(self) -> dict[str, Floats]:
        files = self._records["files"] + np.float32(_OWN_USE) * self._records["own_files"]
        uses = self._total(files)
        corpora = max(1, sum(len(segment.calls) > 0 for segment in self.segments))
        return {
            # Past a point, more uses only mean that an API turns up everywhere.
            "uses": np.minimum(np.log1p(uses), 4.5),
            "corpora": np.minimum(self._total(np.log1p(files)) / corpora, 3),
            "owner's uses": np.log1p(np.bincount(self._owners, uses))[self._owners].astype(np.float32),
            "platform": np.minimum(self._total(self._records["is_platform"]), 1),
            "deprecated": np.minimum(self._total(self._records["is_deprecated"]), 1),
        }

    def signals(self, question: Question, functions: Floats) -> dict[str, Floats]:
        match = Match([segment.api_table for segment in self.segments], question)
        voters = best(np.where(functions > 0, functions, -np.inf), _VOTERS)
        votes = self._called(voters, functions[voters] ** 2, dilute=True)
        return {
            "words": np.sqrt(self._highest(match.words)),
            "topics": self._highest(match.topics),
            "owner named": self._highest(match.owners),
            "member named": self._highest(match.members),
            "direction": self._highest(match.direction),
            "signature": self._highest(match.signature),
            "callers": np.log1p(votes * (200 / _VOTERS)),
            "typical callers": np.sqrt(votes / np.sqrt(self._callers + 5)),
            **self.priors,
            # A library that the question names is as welcome as the platform.
            "platform": np.maximum(self.priors["platform"], self._highest(match.libraries)),
        }

    def described(self, question: Question) -> Floats:
        """How well the words fit each function, from 0 to 1."""
        return Match([segment.function_table for segment in self.segments], question).words

    def apis(self, question: Question, functions: Floats, count: int, meaning: Meaning | None) -> list[Ranked]:
        signals = self.signals(question, functions)
        scores = np.zeros(self.size, np.float32)
        for name, signal in signals.items():
            scores += _WEIGHTS[name] * signal
        if question.terms:
            scores[signals["words"] + signals["callers"] + signals["member named"] == 0] = -np.inf
        if question.signature:
            scores += np.where(signals["signature"] > 0, _ASKED_SIGNATURE * signals["signature"], -np.inf)
        found = best(scores, max(_CANDIDATES, count))
        scores = scores[found]
        if question.terms:
            rows = self.api_rows(found.tolist())
            scores += _COMPANIONS * sum(self.companions(seed)[found] for seed in found[:_SEEDS].tolist())
            scores -= _UNASKED * np.array([_unasked(row.api, question) for row in rows], np.float32)
            if not question.is_yes_or_no:
                scores -= _UNASKED_TEST * np.array(list(map(_is_test, rows)), np.float32)
            if meaning:
                scores += _MEANING * meaning(question.task, list(map(_api_text, rows)))
        seen: Counter[int] = Counter()
        for position in best(scores, len(found)):
            scores[position] -= _CROWDING * np.log1p(seen[self._owners[found[position]]])
            seen[self._owners[found[position]]] += 1
        return [Ranked(int(found[position]), float(scores[position])) for position in best(scores, count)]

    def functions(
        self, question: Question, count: int, meaning: Meaning | None, text: Callable[[int], str]
    ) -> list[Ranked]:
        """`text` gives what the model should read of a function."""
        match = Match([segment.function_table for segment in self.segments], question)
        scores = match.words + 0.2 * match.topics + 0.5 * match.direction + 0.1 * match.signature
        if question.terms and not meaning:
            scores[match.words == 0] = -np.inf
        if question.signature:
            scores += np.where(match.signature > 0, _ASKED_SIGNATURE * match.signature, -np.inf)
        scores -= 0.1 * np.concatenate([segment.functions["is_test"] for segment in self.segments])
        found = best(scores, max(_CANDIDATES, count))
        scores = scores[found]
        if meaning and question.terms:
            scores += 2 * _MEANING * meaning(question.task, list(map(text, found.tolist())))
        return [Ranked(int(found[position]), float(scores[position])) for position in best(scores, count)]

    def _called(self, functions: Integers, weights: Floats, *, dilute: bool) -> Floats:
        """For each API, the weights of the functions that call it; diluted, by how much else they call."""
        total = np.zeros(self.size, np.float32)
        for at, segment in enumerate(self.segments):
            is_here = (self._functions[at] <= functions) & (functions < self._functions[at + 1])
            local = functions[is_here] - self._functions[at]
            degrees = segment.degrees[local]
            shares = weights[is_here] / np.sqrt(np.maximum(degrees, 1)) if dilute else weights[is_here]
            called = self._numbers[self._starts[at] + segment.calls["api"][segment.calls_of(local)]]
            np.add.at(total, called, np.repeat(shares, degrees).astype(np.float32))
        return total

    def _places(self, number: int) -> list[tuple[int, int]]:
        """The segments that know an API, each with its row there."""
        positions = self._order[self._bounds[number] : self._bounds[number + 1]]
        segments = np.searchsorted(self._starts, positions, side="right") - 1
        return list(zip(segments.tolist(), (positions - self._starts[segments]).tolist(), strict=True))

    @cached_property
    def _order(self) -> Integers:
        return np.argsort(self._numbers, kind="stable")

    @cached_property
    def _bounds(self) -> Integers:
        return np.append(0, np.bincount(self._numbers).cumsum())

    def _calls(self, number: int) -> tuple[Integers, Integers]:
        """The functions that call an API, and the offsets of those calls."""
        functions, offsets = [], []
        for at, row in self._places(number):
            segment = self.segments[at]
            calls = np.flatnonzero(segment.calls["api"] == row)
            functions.append(self._functions[at] + segment.callers_of(calls))
            offsets.append(segment.calls["offset"][calls])
        return np.concatenate(functions), np.concatenate(offsets)

    def _companions(self, number: int) -> Floats:
        """The cosine between the sets of functions that call this API and each other one."""
        callers = self._calls(number)[0]
        step = 1 + len(callers) // _MOST_CALLERS
        together = self._called(callers[::step], np.full(len(callers[::step]), step, np.float32), dilute=False)
        together[number] = 0
        return np.asarray(together / np.sqrt((self._callers + 3) * (len(callers) + 3)))

    def usual_companions(self, number: int, count: int) -> list[int]:
        """Those that are seen with it again and again. The platform's APIs keep to each other."""
        cosines, platform = self.companions(number), self.priors["platform"]
        together = cosines * np.sqrt((self._callers + 3) * (self._callers[number] + 3))
        is_usual = (cosines >= _CLOSE) & (together >= _AGAIN - 0.5) & (platform >= platform[number])
        return list(best(np.where(is_usual, cosines, -np.inf), count).tolist())

    def best_callers(self, number: int, functions: Floats, count: int) -> list[Caller]:
        """Those that the question describes best; of equals, short ones outside tests."""
        callers, offsets = self._calls(number)
        measures = self._measures[callers]
        scores = functions[callers] - 0.1 * np.log(np.maximum(measures["size"], 400)) - 0.2 * measures["is_test"]
        return [
            Caller(*self.function(int(callers[at])), int(offsets[at]), float(scores[at])) for at in best(scores, count)
        ]

    @cached_property
    def _measures(self) -> "np.ndarray[tuple[int], np.dtype[np.void]]":
        return np.concatenate([segment.functions for segment in self.segments])

    def function(self, number: int) -> tuple[int, FunctionRow]:
        """With the number of its corpus."""
        at = int(np.searchsorted(self._functions, number, side="right")) - 1
        segment = self.segments[at]
        assert segment.corpus is not None
        return segment.corpus, FunctionRow(*segment.function_table.rows([number - int(self._functions[at])])[0])

    def api_rows(self, numbers: Sequence[int]) -> list[ApiRow]:
        """What all segments know of each API."""
        places = [self._places(number) for number in numbers]
        rows: dict[tuple[int, int], ApiRow] = {}
        for at, segment in enumerate(self.segments):
            wanted = [place for found in places for place in found if place[0] == at]
            rows.update(zip(wanted, map(ApiRow._make, segment.api_table.rows([row for _, row in wanted])), strict=True))
        return [self._joined({place: rows[place] for place in found}) for found in places]

    def _joined(self, rows: Mapping[tuple[int, int], ApiRow]) -> ApiRow:
        documented = max(rows.values(), key=lambda row: (any(found[1] for found in row.overloads), len(row.overloads)))
        called = rows[max(rows, key=lambda place: self.segments[place[0]].apis["callers"][place[1]])].called
        # Users know a method that is declared deep inside a library by the class that they call it on.
        is_deeper = called and documented.api.count(".") > called.count(".") + 1
        return ApiRow(called if is_deeper else documented.api, called, documented.overloads)


def _unasked(api: str, question: Question) -> int:
    name = api.rpartition(".")[2]
    return min(len(words(name)) - sum(term in question.meant for term in terms(name)), 4)


def _is_test(row: ApiRow) -> bool:
    is_said = any(_TEST_SUMMARY.match(summary) for _, summary, *_ in row.overloads)
    return is_said or bool(_TEST_NAME.match(row.api.rpartition(".")[2]))


def _api_text(row: ApiRow) -> str:
    *_, owner, name = row.api.split(".")
    return f"{owner} {' '.join(words(name))}: {next(filter(None, [found[1] for found in row.overloads]), '')}"
