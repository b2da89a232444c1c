"""How much each step of a slice says about the usage, and the weighted graphs that follow from it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from apimine.groum.slicer import SUBCLASS, Slice, Step

# Node labels, edges and node weights, as `GraphBatch.from_lists` takes them.
Graph = tuple[tuple[str, ...], tuple[tuple[int, int, str], ...], tuple[float, ...]]

CLEAN_UP = frozenset({"close", "disconnect", "dispose", "release", "shutdown", "shutdownNow", "unlock", "flush"})
SCARCE = 0.015  # a step that fewer of the usages have is left out

# Weights go by role, never by API.
_ROLES = {
    "call": {
        "named": 1, "takes": 1, "overload": 0.7, "keyword": 1, "drives": 1.2, "inside": 0.9, "catches": 0.65,
        "finally": 0.4, "near": 0.3, "repeated": 0.3, "chained": 0.3, "serves": 1.2, "overrides": 1,
    },
    "receiver": {
        "from": 0.8, "made with": 0.6, "made of": 0.4, "is": 0.3, "first": 1, "then": 0.6, "asked": 0.7, "with": 0.6,
        "passed to": 0.3, "decides": 0.3, "compared": 0.2,
    },
    "argument": {
        "from": 0.9, "made with": 0.6, "made of": 0.4, "is": 0.3, "literal": 0.5, "first": 0.5, "then": 0.4,
        "asked": 0.3, "passed to": 0.4, "with": 0.2, "decides": 0.2, "compared": 0.2,
    },
    "result": {
        "then": 1, "passed to": 1, "decides": 0.95, "compared": 0.7, "cast": 0.7, "guards": 0.6, "with": 0.4,
        "negated": 0.4, "reported": 0.3, "ends in": 0.15,
    },
}  # fmt: skip
_MINOR = 0.1  # of any other role
_FAMILY = 0.45  # the weight of `set…` against that of `setColor`
_CALL_WEIGHT = 0.25  # every graph has the call itself, which makes all plain usages alike
_CHANCE = 5  # so many usages may share a step by chance, which matters when there are few
# Factors by relation or subject for the usages of a class, which differ in the methods that they call. It counts less
# what becomes of the results, and a number of arguments may be that of any method.
_OF_CLASS = {"named": 1.5, "takes": 0.3, "result": 0.4}
_SIGNATURE = frozenset({"named", "takes", "overload", "keyword"})
_NAMING = frozenset({"from", "with", "passed to", "near", "then", "first", "asked"})
_BROAD_EXCEPTIONS = frozenset({"Exception", "Throwable", "BaseException", "RuntimeException", "IOException"})
_TYPED = re.compile(r"(?<=[a-z])(?:Int|Long|Short|Byte|Float|Double|Boolean|String|Object|Char)$")


@dataclass(frozen=True)
class Tuning:
    """The numbers that benchmarks/clusters.py tunes."""

    result: float = 1.5  # the weight of what follows from the result, against what leads to the call
    downstream: float = 0.85  # what is left of a weight at each further step after the call
    upstream: float = 0.7  # the same before it
    rare: float = 0.04  # a step that this share of the usages has counts half
    distinct: float = 0.17  # each eigenvalue from here up gives a cluster
    same: float = 0.6  # clusters that differ by less than this part of what they share are one


TUNING = Tuning()


@cache
def salience(step: Step, tuning: Tuning = TUNING) -> float:
    """The weight of a step right at the call, before its frequency is counted."""
    subject, relation, name = step
    weight = _ROLES[subject].get(relation, _MINOR) * (tuning.result if subject == "result" else 1)
    is_incidental = (
        name == "<concat>"
        or (relation == "inside" and name != "LOOP")
        or (relation == "catches" and name in _BROAD_EXCEPTIONS)
        or (relation == "made of" and name == "given")
    )
    if is_incidental:
        return weight * 0.25
    return weight * 0.65 if name in CLEAN_UP or (name.startswith("<") and name != "<each>") else weight


def is_essential(step: Step) -> bool:
    """Whether a step makes another way of calling, however few the usages: unlike where a value came from or went."""
    subject, relation, name = step
    if subject == "call":
        return relation in _SIGNATURE or relation == "drives" or name == SUBCLASS
    return (subject, relation) in (("receiver", "first"), ("result", "then")) or step[1:] == ("passed to", "<each>")


@cache
def _general(step: Step) -> tuple[Step, ...]:
    """The step as it is compared, `setInt` being `setString`; then its family, such as `set…` or `new …`, if any."""
    subject, relation, name = step
    if relation == "is" and name == "new":
        return (Step(subject, "from", "new …"),)
    if relation not in _NAMING:
        return (step,)
    member = name.rpartition(".")[2]
    if member == "format" and relation == "passed to":
        return (Step(subject, relation, "<concat>"),)
    own = Step(subject, relation, _TYPED.sub("Value", name))
    if verb := re.match(r"new |(?:\w+\.)*[a-z]+(?![\w]*\.)", name):
        return own, Step(subject, relation, f"{verb[0]}…")
    return (own, Step(subject, relation, "CONSTANT")) if member != name and member.isupper() else (own,)


def weighted_graphs(slices: Sequence[Slice], votes: Sequence[float], tuning: Tuning) -> list[Graph]:
    """A graph for each slice. Slices that differ only in scarce steps give equal graphs."""
    shares, total = _telling_steps(slices, votes), sum(votes)
    weights = {
        # What nearly every usage has tells them apart no better than what nearly none has.
        step: salience(step, tuning) * share / (share + tuning.rare + _CHANCE / total) * (1.02 - share) ** 0.7
        for step, share in shares.items()
    }
    weights.update({step: weight * _FAMILY for step, weight in weights.items() if _is_family(step)})
    if are_of_class(shares):
        for step in weights:
            weights[step] *= _OF_CLASS.get(step.relation if step.subject == "call" else step.subject, 1)

    @cache
    def nodes_of(step: Step, depth: int) -> list[tuple[str, float]]:
        decay = (tuning.downstream if step.subject == "result" else tuning.upstream) ** depth
        return [(_label(general), weights[general] * decay) for general in _general(step) if general in weights]

    return [_graph(each, nodes_of) for each in slices]


def are_of_class(steps: Iterable[Step]) -> bool:
    """Whether the usages that have these steps call several methods."""
    return len({step.name for step in steps if step.relation == "named"} - {"__init__"}) > 1


def _is_family(step: Step) -> bool:
    return step.name.endswith("…") or step.name == "CONSTANT"


@cache
def _label(step: Step) -> str:
    return " ".join(step)


def _telling_steps(slices: Sequence[Slice], votes: Sequence[float]) -> dict[Step, float]:
    """The steps that are neither scarce nor a repetition of another, each with its share of the usages."""
    support: dict[Step, float] = defaultdict(float)
    for each, vote in zip(slices, votes, strict=True):
        for kept in {general for step in each.steps[1:] for general in _general(step)}:
            support[kept] += vote
    total = sum(votes)
    repetitions: set[Step] = set()
    for own, *families in map(_general, {step for each in slices for step in each.steps[1:]}):
        repetitions.update(family for family in families if support[own] > 0.9 * support[family])
        if own.relation == "made with":
            maker = _general(Step(own.subject, "from", own.name.rpartition("/")[0]))[0]
            repetitions.update([own] * (support[own] > 0.9 * support.get(maker, 0)))
    overloads = [step for step in support if step.relation == "overload"]
    arities = [(name, len(types.split())) for name, types in (step.name[:-1].split("(", 1) for step in overloads)]
    # In snippets an overload would only set the resolved calls apart from the others.
    is_resolved = sum(support[step] for step in overloads) >= 0.8 * total
    repetitions.update(
        step for step, arity in zip(overloads, arities, strict=True) if not is_resolved or arities.count(arity) < 2
    )
    return {
        step: min(amount / total, 1)
        for step, amount in support.items()
        if step not in repetitions and amount >= SCARCE * total and (amount > 1 or step.relation in _SIGNATURE)
    }


def _graph(each: Slice, nodes_of: Callable[[Step, int], list[tuple[str, float]]]) -> Graph:
    call = _label(each.steps[0])
    weights, stands_as = {call: _CALL_WEIGHT}, [call]
    for nodes in map(nodes_of, each.steps[1:], each.depths[1:]):
        for label, weight in nodes:
            if weight > weights.get(label, -1):
                weights[label] = weight
        stands_as.append(nodes[0][0] if nodes else "")
    labels = sorted(weights)
    position = {label: index for index, label in enumerate(labels)}
    ends = [(stands_as[parent], stands_as[child]) for parent, child in each.edges]
    edges = {
        (position[source], position[target], "") for source, target in ends if source and target and source != target
    }
    return tuple(labels), tuple(sorted(edges)), tuple(map(weights.__getitem__, labels))
