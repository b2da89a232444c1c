"""The fitted model: a floor on its accuracy, and its parts against plain Python."""

import json
import random
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from robustness.fuzzing import in_process

from apimine import kernels
from apimine.corpora.defaults import sample
from apimine.groum.graph import Node
from apimine.patterns import features
from apimine.patterns.graphs import Forest
from apimine.patterns.model import shipped
from apimine.usage.roles import Role, Subject
from apimine.usage.slices import NO_PARENT, Slice


def test_accuracy_on_the_labelled_sample():
    """The labels are model-labelled, and no fitting has seen them."""
    arguments = (
        "eval",
        "clusters",
        Path(__file__).with_name("labels"),
        "--corpus",
        sample().location,
        "-j",
        1,
        "-f",
        "json",
    )
    output = json.loads(in_process(*arguments, "--method", "default", "--method", "codekernel"))
    ours, theirs = output["mean"]["default"], output["mean"]["codekernel"]
    assert [api["missed"] for api in output["apis"]] == [[]] * 16
    assert ours["ari"] > max(0.55, theirs["ari"] + 0.1)
    assert ours["coverage"] > 0.72
    assert ours["repeats"] < 0.15


def test_the_model_was_fitted_for_todays_roles():
    assert len(shipped().network.embeddings) == features.CATEGORIES


def random_slices(seed, count):
    chance, slices = random.Random(seed), []
    for _ in range(count):
        sliced = Slice()
        for _ in range(chance.randint(1, 12)):
            parent = chance.choice([NO_PARENT, *range(len(sliced.steps))])
            sliced.add(parent, Subject.RESULT, Role.PASSED_TO, str(chance.randrange(6)), Node)
        slices.append(sliced)
    return slices


@pytest.mark.parametrize("seed", range(5))
def test_a_path_column_says_which_slices_have_one_step_below_another(seed):
    slices = random_slices(seed, 30)
    places = np.zeros(len(slices), int)
    columns = features.columns_of(features.Sample([each.packed() for each in slices], places, places))
    distances = []
    for sliced in slices:
        tree = nx.DiGraph((parent, child) for child, parent in enumerate(sliced.parents) if parent != NO_PARENT)
        lengths = [(a, b, d) for a, found in nx.shortest_path_length(tree) for b, d in found.items() if d]
        distances.append({(sliced.labels[a], sliced.labels[b], d) for a, b, d in lengths})
    assert (columns.kinds == features.PATH).sum() > 10
    for kind, source, target, present in zip(
        columns.kinds, columns.sources, columns.targets, columns.present.T, strict=True
    ):
        if kind == features.STEP:
            assert present.tolist() == [target in sliced.labels for sliced in slices]
        elif kind == features.PATH:  # the bridge lets lengths differ by one
            options = [
                [bool({(source, target, d), (source, target, d - 1)} & each) for each in distances]
                for d in range(1, 12)
            ]
            assert present.tolist() in options


@pytest.mark.parametrize("seed", range(3))
def test_usages_outside_the_sample_get_the_vectors_that_they_would_have_in_it(seed):
    packed, model = [each.packed() for each in random_slices(seed, 40)], shipped()
    places, forest = np.arange(len(packed)) // 3, Forest.of(packed)
    purposes = model.lexicon.purposes_of(forest)
    weighted = features.Weighted.of(features.columns_of(features.Sample(packed, places, places)), purposes, model)
    some = Forest.of(packed[5:9]).pruned(weighted.columns.vocabulary).batch()
    expected = weighted.vectors(weighted.present, purposes, kernels.CPU)[5:9]
    assert weighted.features(some, purposes[5:9], kernels.CPU).matrix == pytest.approx(expected)
