from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import person, skeleton, without

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.demo.cohorts import write_table
from gaitzoo.demo.walker import walk
from gaitzoo.inputs import WalkMeasures
from gaitzoo.nets.heads import Standardiser
from gaitzoo.recordings.joints import opposites


def test_the_input_holds_what_measure_gives():
    input, measured = WalkMeasures(), gaitzoo.measure(skeleton("stiff_legged")).measures
    sides = (measured.left - measured.right)[list(input.sided)]
    expected = np.r_[measured.value[list(input.measures)], sides, sides.abs()].astype(float)
    (values,) = input.samples(skeleton("stiff_legged")).values
    assert values == pytest.approx(expected, rel=1e-5, nan_ok=True)


def test_its_mirror_is_the_measures_of_the_mirrored_walk():
    input, limp = (
        WalkMeasures(measures=("cadence",), sided=("knee_range",)),
        skeleton("stiff_legged"),
    )
    positions = limp.positions[:, opposites(limp.joints)] * [1, 1, -1]
    values = input.samples(limp).values
    assert abs(values[0, 1]) > 20
    mirrored = input.samples(replace(limp, positions=positions)).values
    assert input.mirror(values) == pytest.approx(mirrored, rel=0.02)


def test_an_unknown_measure_has_no_say_and_a_rare_one_is_not_used():
    standardiser = Standardiser(3)
    standardiser.fit(np.array([[1, 5, np.nan], [3, 5, np.nan], [np.nan, 5, 1], [2, 5, np.nan]]))
    given = torch.tensor([[3, 9, 7], [np.nan, 5, 1], [100, 5, 1]]).float()
    assert standardiser(given).numpy() == pytest.approx(
        np.array([[1.5**0.5, 0, 0], [0, 0, 0], [4, 0, 0]])
    )


def test_a_misspelt_measure_is_named():
    with pytest.raises(GaitzooError, match="Did you mean 'cadence'"):
        gaitzoo.create_model("gait-measures", input={"measures": ["cadense"]})


@pytest.fixture(scope="module")
def slow_or_quick(tmp_path_factory, own_cache):
    """People who differ by chance, and by their cadence alone on purpose."""
    folder, rng, lines = tmp_path_factory.mktemp("paces"), np.random.default_rng(0), []
    for number in range(24):
        label, cycle = ("slow", 1.4) if number % 2 else ("quick", 1.0)
        walker = replace(person(number), cycle=cycle + rng.normal(0, 0.03))
        write_table(folder / f"{number}.csv", walk(walker, cycles=3.2, seed=number), rng)
        lines.append((folder / f"{number}.csv", label, f"p{number}"))
    return pd.DataFrame(lines, columns=["path", "label", "subject"])


@pytest.mark.parametrize("head", ["linear", "forest"])
def test_the_report_names_the_measure_that_was_made_to_differ(head, slow_or_quick):
    changes = {"model.head": head, "model.trees": 30, "protocol.folds": 3}
    run = gaitzoo.train("measures", slow_or_quick, set=changes)
    assert run.metrics["accuracy"] == 1
    strongest = {each["measure"]: each["higher"] for each in run.metrics["influences"][:2]}
    assert strongest == {"Cadence (steps/min)": "quick", "Speed (leg lengths/s)": "quick"}
    assert "Cadence (steps/min)" in (run.folder / "report.html").read_text()


def test_a_walk_with_no_clock_is_declined_and_one_with_no_arms_is_noted(slow_or_quick):
    model = gaitzoo.train("measures", slow_or_quick, set={"protocol.folds": 3}).load()
    armless = model.predict(without(gaitzoo.read(slow_or_quick.path[0]), "elbow", "wrist"))
    assert armless.label == "quick" and any("arm_swing" in note for note in armless.notes)
    pd.read_csv(slow_or_quick.path[0]).drop(columns="time").to_csv("no-clock.csv", index=False)
    declined = model.predict("no-clock.csv")
    assert declined.label is None and declined.probabilities

    gaitzoo.write_report("both.html", model, [armless, declined])
    summary, answered, unanswered = Path("both.html").read_text().split("<h2")
    assert "<td>Declined</td>" in summary and "<td>quick (" in summary
    assert "<meter" in answered and "<img" in answered
    assert "<meter" not in unanswered and "<img" not in unanswered
