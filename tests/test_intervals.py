import itertools

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score

from gaitzoo.evaluation.paired import holm, paired_p
from gaitzoo.targets.class_statistics import balanced_accuracy
from gaitzoo.targets.estimate_scores import kappa, spearman
from gaitzoo.targets.intervals import Statistic, share_of, wilson


@pytest.mark.parametrize(("right", "cases"), [(8, 8), (0, 5), (17, 20)])
def test_wilsons_interval_is_scipys(right, cases):
    theirs = stats.binomtest(right, cases).proportion_ci(method="wilson")
    assert wilson(right / cases, cases, stats.norm.ppf(0.975)) == pytest.approx(tuple(theirs))


def test_eight_right_walks_of_four_people_are_only_four_cases():
    low, high = share_of(np.ones(8, bool)).interval(list("aabbccdd"))
    assert (low, high) == pytest.approx((4 / (4 + 1.96**2), 1), abs=1e-4)
    assert share_of(np.ones(4, bool)).interval(list("aabb")) is None


def test_a_means_interval_is_students_over_the_people():
    errors = np.array([3.0, 5, 4, 8, 6, 7])
    mean = Statistic(lambda kept: errors.repeat(2)[kept].mean(), np.ones(12, bool), 0, np.inf)
    expected = stats.ttest_1samp(errors, 0).confidence_interval()
    assert mean.interval(np.repeat(list("abcdef"), 2)) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("people", "walks"), [(8, 2), (12, 10), (40, 3)])
def test_intervals_hold_the_true_share_though_a_persons_walks_are_alike(people, walks):
    rng, subjects, held = np.random.default_rng(0), np.repeat(range(people), walks), 0
    for _ in range(200):
        right = rng.random(people * walks) < rng.beta(2, 0.5, people).repeat(walks)  # mean 0.8
        low, high = share_of(right).interval(subjects)
        held += low <= 0.8 <= high
    assert 180 <= held <= 199


def test_the_scores_are_scikit_learns_and_scipys():
    rng = np.random.default_rng(1)
    true = rng.integers(4, size=60)
    given = (true + rng.integers(-1, 2, 60)).clip(0, 3)
    assert kappa(true, given) == pytest.approx(cohen_kappa_score(true, given, weights="quadratic"))
    assert spearman(true, given) == pytest.approx(stats.spearmanr(true, given).statistic)
    ours = balanced_accuracy(true, true == given).value
    assert ours == pytest.approx(balanced_accuracy_score(true, given))


def test_the_paired_test_exchanges_whole_people():
    of_people = np.array([0.3, 0.1, -0.2, 0.4, 0.25, 0.0])
    totals = [abs(of_people @ signs) for signs in itertools.product([1, -1], repeat=6)]
    by_hand = np.mean(np.array(totals) >= abs(of_people.sum()) - 1e-9)
    many_walks = (of_people / 50).repeat(50)
    assert paired_p(many_walks, np.repeat(list("abcdef"), 50)) == pytest.approx(by_hand)
    assert paired_p(np.zeros(6), list("abcdef")) == 1


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
