"""The stated rates, against simulated models whose true rates are known."""

from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from helpers import quick

import gaitzoo
from gaitzoo.data.dataset import Row
from gaitzoo.evaluation.weighting import weighting_of
from gaitzoo.reports.wording import card_lines
from gaitzoo.targets.calibration import (
    Calibration,
    Declining,
    HeldOut,
    fit_floor,
    fit_limit,
    fit_temperature,
)
from gaitzoo.targets.conformal import Weighting


def evenly(count):
    return Weighting(np.ones(count), np.arange(count))


def simulated(rng, count, classes=3):
    """A model whose logits are the true log odds, with distances spread evenly from 0 to 1."""
    logits = rng.normal(0, 3, (count, classes))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    return HeldOut(logits, labels, rng.random(count), evenly(count))


def held_out(*groups):
    """Two classes, from groups of (top probability, how many, how many wrong)."""
    top = np.concatenate([[probability] * count for probability, count, _ in groups])
    labels = np.concatenate([np.arange(count) < wrong for _, count, wrong in groups]).astype(int)
    logits = np.log(np.stack([top, 1 - top], 1))
    return HeldOut(logits, labels, np.zeros(len(top)), evenly(len(top)))


def rows_of(lab, people, walks, views=1, label="a"):
    return [
        Row(Path(f"{view}.csv"), label, f"{lab}{person}", f"walk{walk}", lab=lab)
        for person in range(people)
        for walk in range(walks)
        for view in range(views)
    ]


def test_a_known_temperature_is_recovered():
    held = simulated(np.random.default_rng(0), 5000, 4)
    assert fit_temperature(replace(held, logits=3 * held.logits)) == pytest.approx(3, rel=0.08)


def test_a_small_flawless_validation_set_does_not_claim_certainty():
    labels = np.array([0, 1] * 4)
    held = HeldOut(np.eye(2)[labels], labels, np.zeros(8), evenly(8))
    calibration = Calibration.fit(held, Declining())
    assert calibration.probabilities(np.eye(2))[0, 0] == pytest.approx(9 / 10, abs=0.01)


@pytest.mark.parametrize(
    ("count", "error_rate", "unfamiliar_rate"), [(199, 0.02, 0.05), (24, 2 / 25, 0.05)]
)
def test_new_recordings_keep_to_the_stated_rates_on_average(count, error_rate, unfamiliar_rate):
    rng = np.random.default_rng(0)
    errors, limits = [], []
    for _ in range(120):
        fitted = Calibration.fit(
            simulated(rng, count), Declining(error_rate=0.02, unfamiliar_rate=0.05)
        )
        assert fitted.error_rate == pytest.approx(error_rate)
        assert fitted.unfamiliar_rate == pytest.approx(unfamiliar_rate)
        new = simulated(rng, 2000)
        is_wrong = new.logits.argmax(1) != new.labels
        errors.append((is_wrong & (fitted.strangeness(new.logits, new.distances) <= 1)).mean())
        limits.append(fitted.limit)
    # Within the simulation's own noise of the rate, and not kept by declining everything.
    assert 0.015 < np.mean(errors) < error_rate * 1.1
    assert 1 - np.mean(limits) == pytest.approx(unfamiliar_rate, abs=0.015)


@pytest.mark.parametrize(
    ("count", "limit", "rate"), [(99, 97, 0.03), (200, 195, 0.03), (19, 19, 0.05)]
)
def test_the_limit_is_the_conformal_quantile(count, limit, rate):
    """That is the distance of rank ceil(0.97 * (n + 1)), or the farthest if there is none."""
    held = replace(held_out((0.9, count, 0)), distances=np.arange(count, 0, -1.0))
    assert fit_limit(held, 0.03) == pytest.approx((limit, rate))


@pytest.mark.parametrize(
    ("groups", "floor", "rate"),
    [
        ([(0.99, 1899, 10), (0.85, 100, 9)], 0.8, 0.01),  # 19 + 1 in 1,999 + 1
        ([(0.99, 1899, 10), (0.85, 100, 10)], 0.85, 0.01),  # one too many
        ([(0.999, 1000, 5), (0.98, 1000, 200)], 0.98, 0.01),
        ([(0.99, 24, 1)], 0.8, 2 / 25),  # one unlucky walk
        ([(0.99, 20, 1), (0.9, 4, 1)], 0.9, 2 / 25),
    ],
)
def test_the_floor_is_the_least_that_keeps_the_rate(groups, floor, rate):
    fitted, holds = fit_floor(held_out(*groups), 1.0, 1.0, 0.01)
    assert (fitted, holds) == pytest.approx((floor, rate), abs=2e-4)
    assert fitted > floor or floor == 0.8


def test_errors_that_the_limit_declines_do_not_raise_the_floor():
    held = held_out((0.99, 1000, 20))
    assert fit_floor(replace(held, distances=2.0 * held.labels), 1.0, 1.0, 0.01) == (0.8, 0.01)


def test_errors_that_no_floor_can_stop_show_in_the_rate():
    held = held_out((0.9, 99, 49))
    floor, rate = fit_floor(replace(held, logits=1000 * held.logits), 1.0, 1.0, 0.01)
    assert floor < 1
    assert rate == pytest.approx(0.5)


def test_another_domain_never_needs_less_proof():
    held = simulated(np.random.default_rng(0), 3000)
    fitted = Calibration.fit(held, Declining(error_rate=0.001))
    assert fitted.shifted_floor == fitted.floor > 0.95


def test_a_large_lab_does_not_drown_a_small_one():
    rows = rows_of("large", 10, 200) + rows_of("small", 20, 1)
    held = held_out((0.99, 2000, 0), (0.99, 16, 0), (0.9, 4, 4))
    held = replace(held, distances=np.r_[np.full(2000, 0.1), np.full(20, 0.4)])
    by_lab = replace(held, weighting=weighting_of(rows))
    assert (fit_limit(held, 0.03)[0], fit_limit(by_lab, 0.03)[0]) == (0.1, 0.4)
    assert fit_floor(held, 1.0, 1.0, 0.05)[0] == 0.8
    assert fit_floor(by_lab, 1.0, 1.0, 0.05)[0] == pytest.approx(0.9, abs=2e-4)


def test_more_views_of_the_same_walks_are_no_more_evidence():
    once = simulated(np.random.default_rng(1), 30)
    outputs = (np.repeat(each, 6, 0) for each in (once.logits, once.labels, once.distances))
    six_views = HeldOut(*outputs, weighting_of(rows_of("lab", 10, 3, views=6)))
    fits = [astuple(Calibration.fit(held, Declining())) for held in (once, six_views)]
    assert fits[1] == pytest.approx(fits[0])


def test_renaming_and_reordering_the_classes_changes_nothing():
    held = simulated(np.random.default_rng(0), 300)

    def fitted(names, order):
        rows = [
            Row(Path("walk.csv"), names[label], f"person{k % 7}", f"walk{k}", lab=f"lab{k % 2}")
            for k, label in enumerate(held.labels)
        ]
        labels = np.argsort(order)[held.labels]
        outputs = HeldOut(held.logits[:, order], labels, held.distances, weighting_of(rows))
        return astuple(Calibration.fit(outputs, Declining()))

    first = fitted(["normal", "limp", "lurch"], [0, 1, 2])
    assert fitted(["z", "healthy", "a"], [2, 0, 1]) == pytest.approx(first)


def test_a_recipe_sets_the_rates_and_the_card_shows_them(demo):
    config = quick(set={"declining": {"error_rate": 0.3, "unfamiliar_rate": 0.25}}).load().config
    assert (config.calibration.error_rate, config.calibration.unfamiliar_rate) == (0.3, 0.25)
    assert "at most 30.00% of recordings get a wrong" in dict(card_lines(config))["Declining"]


def test_save_refuses_rates_that_it_cannot_keep():
    model = gaitzoo.create_model("gait-tcn", 2)
    with pytest.raises(gaitzoo.GaitzooError, match="error_rate is set on held-out"):
        gaitzoo.save(model, "bundle", ["a", "b"], error_rate=0.05)
