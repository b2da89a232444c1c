import itertools
from itertools import combinations
from random import Random

import krippendorff
import numpy as np
import pytest
from scipy import stats
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from apimine.study import statistics
from apimine.study.agreement import agreement, mean_ari
from apimine.study.key import Item, Shown


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_alpha_equals_the_krippendorff_package(level):
    generator = np.random.default_rng(0)
    for _ in range(30):
        ratings = np.clip(generator.integers(1, 6, 12) + generator.integers(-1, 2, (4, 12)), 1, 5).astype(float)
        ratings[generator.random(ratings.shape) < 0.3] = np.nan
        units = [unit[~np.isnan(unit)].astype(int).tolist() for unit in ratings.T]
        assert statistics.alpha(units, level) == pytest.approx(krippendorff.alpha(ratings, level_of_measurement=level))


def test_too_little_data_gives_no_figure():
    assert statistics.alpha([[4, 4], [4, 4]], "ordinal") is statistics.alpha([[1], [5]], "ordinal") is None
    assert statistics.mean([[4, 5]], 1, 5) == statistics.mean([[4, 5], [5, 4]], 1, 5) == statistics.Estimate(4.5)
    assert statistics.share([[True, False]]) == statistics.Estimate(0.5)
    assert statistics.tests([[1, -1], [0]]) == statistics.Tests(0, 0, 2)


def test_repeating_an_answer_narrows_no_interval():
    once, often = ([[rating] * times for rating in (2, 3, 3, 4, 5)] for times in (1, 50))
    interval = stats.ttest_1samp([2, 3, 3, 4, 5], 0).confidence_interval()
    assert statistics.mean(once, 1, 5) == statistics.mean(often, 1, 5)
    assert (statistics.mean(often, 1, 5).low, statistics.mean(often, 1, 5).high) == pytest.approx(interval)
    assert statistics.share([[True] * 50] * 3 + [[False] * 50] * 2) == statistics.share([[True]] * 3 + [[False]] * 2)


@pytest.mark.parametrize("agreeing", [0, 3, 10])
def test_one_answer_each_gives_wilsons_interval(agreeing):
    level = 2 * stats.norm.cdf(stats.t.ppf(0.975, 9)) - 1
    found = statistics.share([[person < agreeing] for person in range(10)])
    assert (found.low, found.high) == pytest.approx(stats.binomtest(agreeing, 10).proportion_ci(level, "wilson"))


@pytest.mark.parametrize("truth", [0.5, 0.85])
def test_shares_are_covered_although_participants_differ(truth):
    generator = np.random.default_rng(1)
    leanings = generator.beta(3 * truth, 3 * (1 - truth), (400, 10, 1))
    found = [statistics.share(study.tolist()) for study in generator.random((400, 10, 12)) < leanings]
    assert 0.92 <= np.mean([each.low <= truth <= each.high for each in found]) <= 0.995


def test_wilcoxon_with_ties_equals_a_count_of_all_signs():
    scores = [0.5, -0.5, 1, 1, 1, -1.5, 2, 0]
    ranks = np.array([1.5, 1.5, 4, 4, 4, 6, 7])
    sums = [ranks @ signs for signs in itertools.product((0, 1), repeat=7)]
    found = statistics.tests([[score] for score in scores])
    assert (found.above, found.below, found.tied, found.wilcoxon_w) == (5, 2, 1, 7.5)
    assert found.wilcoxon_p == pytest.approx(2 * np.mean(np.array(sums) <= 7.5))
    assert found.sign_p == pytest.approx(2 * (1 + 7 + 21) / 128)
    assert found.rank_biserial == pytest.approx((20.5 - 7.5) / 28)


def sort(**people):
    item = Item("labelling", "A.b", "A.b", "java", [], [[Shown("", (), str(use)) for use in range(12)]])
    groups = {name: {use: group for use, group in enumerate(text) if group != " "} for name, text in people.items()}
    return agreement("item1", item, groups)


def test_the_consensus_follows_the_majority_whatever_the_names():
    found = sort(one="aabbb", two="bbaaa", three="aaab ")
    assert [use.label for use in found.uses] == ["a (2)", "a (2)", "a", "a", "a"]
    assert [use.dissenters for use in found.uses] == [[], [], ["three"], [], []]


def test_a_use_that_two_people_dispute_stands_alone():
    found = sort(one="aaabb", two="xxyyy")
    assert [use.id for use in found.uses if use.dissenters] == ["2"]
    assert len({use.label for use in found.uses}) == found.groups == 3


def test_one_labeller_gives_labels_but_no_agreement():
    found = sort(one="aab  ")
    assert ([use.label for use in found.uses], found.alpha, found.ari) == (["a", "a", "b"], None, None)
    assert sort(one="a").groups == 1


def partition(labels):
    return [list(labels).index(label) for label in labels]


def test_a_pair_that_nobody_judged_does_not_split_a_group():
    found = sort(one="aa   ", two=" xx  ", three="  11 ", four="   bc")
    assert partition([use.label for use in found.uses]) == [0, 0, 0, 0, 4]
    assert not any(use.dissenters for use in found.uses)
    assert sort(one="aa  ", two="  aa").groups == 2  # nothing says that these belong together


def test_people_who_agree_on_what_they_sorted_are_never_split_or_disputed():
    generator = np.random.default_rng(0)
    for _ in range(100):
        truth = generator.choice(list("abc"), 12)
        people = {f"P{at}": "".join(np.where(generator.random(12) < 0.6, " ", truth)) for at in range(4)}
        found = sort(**{name: text for name, text in people.items() if text.strip()})
        assert not any(use.dissenters for use in found.uses)
        assert len({(use.label, truth[int(use.id)]) for use in found.uses}) == found.groups


def test_without_skipped_uses_the_consensus_is_scipys_average_linkage():
    generator = np.random.default_rng(0)
    for _ in range(20):
        # So many people that ties, which either may break in its own way, hardly arise.
        leanings = generator.dirichlet([0.4] * 3, 8)
        choices = np.array([generator.choice(3, 41, p=leaning) for leaning in leanings])
        expected = fcluster(linkage(pdist(choices, "hamming"), "average"), 0.5 - 1e-9, "distance")
        found = sort(**{f"P{at}": "".join(map(str, row)) for at, row in enumerate(choices.T)})
        assert partition([use.label for use in found.uses]) == partition(expected)


@pytest.mark.parametrize("seed", range(10))
def test_the_mean_ari_equals_scikit_learns(seed):
    chance, uses = Random(seed), range(1 + seed)
    people = [{use: chance.choice("abc"[:size]) for use in uses if chance.random() < 0.8} for size in (1, 1, 2, 3, 3)]
    scores = [
        adjusted_rand_score([left[use] for use in both], [right[use] for use in both])
        for left, right in combinations(people, 2)
        if len(both := sorted(left.keys() & right.keys())) > 1
    ]
    assert mean_ari(people, uses) == (pytest.approx(sum(scores) / len(scores)) if scores else None)
