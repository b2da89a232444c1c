"""The default method: graph kernels with fitted weights, spectral clustering, and fitted joins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from apimine import kernels
from apimine.index.uses import Usage
from apimine.kernels import spectral
from apimine.kernels.spectral import Matrix
from apimine.patterns import features, scores
from apimine.patterns.description import Described
from apimine.patterns.features import FEW, SAMPLE, SUBTREE, Sample, Weighted
from apimine.patterns.graphs import Forest, Indices
from apimine.patterns.joining import Evidence, joins
from apimine.patterns.members import Clusters, Member, Profile
from apimine.patterns.model import Choices, Model, shipped
from apimine.patterns.ways import by_way
from apimine.usage.facts import Fact, Topic, is_keyword

MOST = 0.5  # of a cluster's members have a step that counts as the cluster's


class _Grouping(NamedTuple):
    """All that comes back from the device: a few numbers for each usage."""

    labels: Indices
    centralities: Matrix
    typicality: Matrix
    likeness: Matrix  # the cosine to each cluster's mean
    embedding: spectral.Embedding


def cluster(
    usages: Sequence[Usage[Described]],
    count: int | None,
    device: str,
    kinds: Sequence[int] = features.ALL_KINDS,
    model: Model | None = None,
) -> Clusters:
    fitted = model or shipped()

    def of_one_way(some: Sequence[Usage[Described]], most: int) -> Clusters:
        return _cluster(some, most, count is not None, device, kinds, fitted)

    return by_way(usages, count or int(fitted.choices.clusters), of_one_way, keeps_all=count is not None)


def _cluster(
    usages: Sequence[Usage[Described]], count: int, is_exact: bool, device: str, kinds: Sequence[int], model: Model
) -> Clusters:
    """Unless the count `is_exact`, clusters may be joined and uses left out as uncommon."""
    slices, files, _ = places = _places(usages)
    whole, rows = Forest.of(slices), sample_rows(len(usages))
    sample = _sample(places, rows)
    purposes = model.lexicon.purposes_of(whole)
    weighted = Weighted.of(features.columns_of(sample, kinds), purposes[rows], model)
    evidence = Evidence.of(sample, weighted, weighted.vectors(weighted.present, purposes[rows], kernels.CPU))
    batch, ones = whole.pruned(weighted.columns.vocabulary).batch(), np.ones(len(usages), np.int64)

    def job(backend: kernels.Backend) -> _Grouping:
        vectors = weighted.features(batch, purposes, backend)
        embedding, labels = spectral_labels(vectors, files, model, count)
        if not is_exact:
            labels = joined(labels, list(joins(evidence, labels[rows], model.joining)), model.choices)
            labels = _documented_apart(labels, usages, count)
        unit = vectors.normalized()
        means = backend.to_host(unit.transposed_dot(np.eye(labels.max() + 1)[labels]))
        likeness = backend.to_host(unit.dot(means / (np.linalg.norm(means, axis=0) + 1e-12)))
        return _Grouping(labels, *scores.centralities(unit, labels, ones), likeness, embedding)

    def check(result: _Grouping) -> bool:
        def on_cpu(some: Indices) -> kernels.DenseFeatures:
            return weighted.features(batch.take(some), purposes[some], kernels.CPU)

        is_finite = bool(np.isfinite(result.centralities + result.typicality).all())
        return is_finite and spectral.is_sound(result.embedding, on_cpu, model.affinity)

    work = kernels.estimate_work(min(len(batch), spectral.LANDMARKS), features.MOST_COLUMNS * len(batch))
    found = kernels.run(job, check, device, work)
    is_documented = np.array([usage.is_documentation for usage in usages])
    labels = (
        found.labels if is_exact else without_uncommon(found.labels, found.typicality, model.choices, is_documented)
    )
    profiles = {label: _profile(evidence, labels[rows] == label) for label in set(labels.tolist())}
    positions = found.embedding.vectors * found.embedding.values.clip(0)
    figures = (found.centralities, scores.specificities(batch, labels, ones), positions, found.likeness)
    clusters: dict[int, list[Member]] = {}
    for usage, label, centrality, specificity, position, likeness in zip(
        usages, labels.tolist(), *(each.round(6).tolist() for each in figures), strict=True
    ):
        if label >= 0:
            member = Member(usage, centrality, specificity, position, profiles[label], likeness, label)
            clusters.setdefault(label, []).append(member)
    return sorted(clusters.values(), key=len, reverse=True)


def nearest(use: Described, patterns: Sequence[Sequence[Usage[Described]]]) -> int:
    """The position of the pattern whose mean has the highest cosine to a use that has no say in the weights."""
    model, usages = shipped(), [usage for members in patterns for usage in members]
    labels = np.repeat(np.arange(len(patterns)), list(map(len, patterns)))
    places, rows = _places(usages), sample_rows(len(usages))
    whole = Forest.of([*places.slices, use.slice])
    purposes = model.lexicon.purposes_of(whole)
    weighted = Weighted.of(features.columns_of(_sample(places, rows), features.ALL_KINDS), purposes[rows], model)
    unit = weighted.features(whole.pruned(weighted.columns.vocabulary).batch(), purposes, kernels.CPU).normalized()
    means = unit.transposed_dot(np.vstack([np.eye(len(patterns))[labels], np.zeros(len(patterns))]))
    return int(unit.dot(means / (np.linalg.norm(means, axis=0) + 1e-12))[-1].round(6).argmax())


def _sample(places: Sample, rows: Indices) -> Sample:
    numbers = (np.unique(ids[rows], return_inverse=True)[1] for ids in (places.files, places.projects))
    return Sample([places.slices[row] for row in rows], *numbers)


def sample_rows(count: int) -> Indices:
    """Evenly spaced. Usages come sorted by file, so every project gets its share."""
    return np.arange(min(count, SAMPLE)) * max(count, SAMPLE) // SAMPLE


def _places(usages: Sequence[Usage[Described]]) -> Sample:
    def numbered(keys: Sequence[object]) -> Indices:
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])

    files = [usage.copy_of or usage.file for usage in usages]
    projects = numbered([(file.corpus, file.project) for file in files])
    return Sample([usage.description.slice for usage in usages], numbered(files), projects)


def spectral_labels(
    vectors: kernels.DenseFeatures, files: Indices, model: Model, count: int
) -> tuple[spectral.Embedding, Indices]:
    weights = 1 / np.bincount(files)[files]  # each file has one vote, so that one author's habit makes no pattern
    embedding = spectral.embed(vectors, weights, count + 1, model.affinity)
    return embedding, spectral.partition(embedding, weights, count, diffusion=True)


def joined(labels: Indices, steps: Sequence[tuple[float, int, int]], choices: Choices) -> Indices:
    for probability, stays, goes in steps:
        if probability < choices.join_from:
            break
        labels = np.where(labels == goes, stays, labels)
    return labels


def _documented_apart(labels: Indices, usages: Sequence[Usage[Described]], most: int) -> Indices:
    """Among few usages, each way of calling that documentation shows is a cluster, however alike the code around."""
    if len(usages) > FEW:
        return labels
    labels = labels.copy()
    clusters: dict[tuple[int, frozenset[Fact]], int] = {}  # by the earlier label and the way of calling
    for row, usage in enumerate(usages):
        if usage.is_documentation:
            label = int(labels[row])
            way = frozenset(
                fact for fact in usage.description.facts if fact.topic is Topic.OVERLOAD or is_keyword(fact)
            )
            is_new = any(earlier == label for earlier, _ in clusters) and len(set(labels.tolist())) < most
            labels[row] = clusters.setdefault((label, way), int(labels.max()) + 1 if is_new else label)
    return labels


def without_uncommon(
    labels: Indices, typicality: Matrix, choices: Choices, is_documented: np.typing.NDArray[np.bool_] | bool = False
) -> Indices:
    """-1 for a usage that is far from its cluster, or whose cluster is small. Among few usages, none is small.

    A usage in documentation is no accident, so it counts as two.
    """
    is_few = len(labels) <= FEW
    is_typical = (typicality >= choices.typical_from) | is_few
    sizes = np.bincount(labels, is_typical * (1 + is_documented))
    least = 1 if is_few else min(max(2, choices.smallest_share * len(labels)), sizes.max())
    return np.where(is_typical & (sizes[labels] >= least), labels, -1)


def _profile(evidence: Evidence, is_member: np.typing.NDArray[np.bool_]) -> Profile | None:
    if not is_member.any():
        return None
    weighted, columns = evidence.weighted, evidence.weighted.columns
    slices = [each for each, inside in zip(evidence.sample.slices, is_member, strict=True) if inside]
    labels, holders = np.unique(Forest.of(slices).occurrences()[1], return_counts=True)
    is_shared = holders > MOST * len(slices)
    inside = weighted.present[is_member].mean(axis=0)
    outside = weighted.present[~is_member].sum(axis=0) / max((~is_member).sum(), 1)
    strength = (inside - outside) * weighted.weights
    telling: dict[tuple[int, int], float] = {}
    for column in np.flatnonzero((inside >= MOST) & (strength > 0) & (columns.kinds[weighted.chosen] != SUBTREE)):
        ends = int(columns.sources[weighted.chosen[column]]), int(columns.targets[weighted.chosen[column]])
        telling[ends] = max(telling.get(ends, 0), round(float(strength[column]), 6))
    return Profile(frozenset(labels[is_shared].tolist()), telling)
