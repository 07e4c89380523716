"""Labels that would become classes by mistake, and classes that only a mirror tells apart."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import person, predictions, quick, relabelled

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.data.names import check_labels
from gaitzoo.demo.walker import walk
from gaitzoo.training.sidedness import sides_by_name


def check(labels, each=1, identity=False):
    rows = [Row(Path("a"), label, f"{label}-{n}", "") for label in labels for n in range(each)]
    check_labels(rows, identity)


@pytest.mark.parametrize("slip", ["stiff leg.", "Stiff_leg", "stiff  leg?", "stiffleg"])
def test_one_label_typed_in_two_ways_is_named(slip):
    with pytest.raises(GaitzooError, match="'stiff leg' and '.tiff.*differ only"):
        check(["stiff leg", "normal", slip])


@pytest.mark.parametrize(
    "labels",
    [
        ["31.1", "27.4", "22.0", "25.9"],
        ["31,1", "27,4", "22,3", "n/a"],
        ["1.21 m/s", "0.83 m/s", "1.02 m/s"],
        ["67", "45", "71", "58"],
    ],
)
def test_measurements_are_refused(labels):
    with pytest.raises(GaitzooError, match="look like measurements"):
        check(labels)


def test_grades_signs_conditions_and_numbered_people_are_classes():
    check(["0", "1", "1+", "1.5", "2", "2.5", "4"])
    check(["PD+", "PD-", "<65", ">65", "1-2", "12", "normal", "abnormal"])
    check(["0.8", "1.1", "1.4"], each=5)
    check([str(number) for number in range(1, 61)], each=5)
    check(["101", "205", "340"], identity=True)


@pytest.mark.parametrize(
    "pair",
    ["L_hemi R_hemi", "hemiL hemiR", "Lt-knee Rt-knee", "leftleg rightleg", "LeftLeg RightLeg"],
)
def test_labels_that_name_sides(pair):
    assert sides_by_name(["lock", "rock", *pair.split()]) == [tuple(pair.split())]


def save_walk(path, skeleton, clock=True):
    columns = [f"{joint}_{axis}" for joint in skeleton.joints for axis in "xyz"]
    table = skeleton.positions.reshape(len(skeleton.times), -1)
    if clock:
        columns, table = ["time", *columns], np.c_[skeleton.times, table]
    np.savetxt(path, table, "%.4f", ",", header=",".join(columns), comments="")


def limping(gait):
    """Two classes of five people that differ only in the affected side."""
    lines = ["path,label,subject"]
    for seed, (label, side) in enumerate([("A", "left"), ("B", "right")] * 5):
        taken = walk(replace(person(seed), affected=side), gait, seed=seed, cycles=3.2).skeleton
        save_walk(f"{seed}.csv", taken)
        lines.append(f"{seed}.csv,{label},p{seed}")
    Path("limps.csv").write_text("\n".join(lines))
    return "limps.csv"


@pytest.mark.parametrize(
    ("recipe", "gait"), [("gait_tcn", "steppage"), ("gaf_skeleton", "hemiplegic")]
)
def test_classes_that_only_a_mirror_tells_apart_stop_the_run(recipe, gait):
    with pytest.raises(GaitzooError, match=r"mirror images.*mirror: \{A: B\}.*mirror: false"):
        gaitzoo.train(recipe, limping(gait))


def test_the_mend_lets_the_run_go_on():
    run = quick(data=limping("antalgic"), set={"mirror": {"A": "B"}, "protocol.validation": 0})
    assert run.load().config.mirrored_classes == [1, 0]


def test_evaluate_names_labels_that_it_cannot_match(skeleton_run, demo):
    data = relabelled(demo, {"normal": "normal.", "steppage": "steppage", "lurch": "waddle"})
    metrics = gaitzoo.evaluate(skeleton_run.folder, data).metrics
    assert (metrics["n_test"], metrics["classes"]) == (12, skeleton_run.metrics["classes"])
    assert sum(metrics["unmatched_labels"]["waddle"].values()) == 6
    assert all(name in " ".join(metrics["cautions"]) for name in ("'waddle'", "'normal.'"))


def test_evaluate_declines_as_predict_does_where_the_frame_rate_is_a_guess(skeleton_run):
    lines = ["path,label,subject"]
    for gait in ("normal", "antalgic", "lurch", "steppage", "trendelenburg"):
        for fps in (25, 30, 50):
            taken = walk(person(20), gait, cycles=4, fps=fps).skeleton
            save_walk(f"{gait}{fps}.csv", taken, clock=False)
            lines.append(f"{gait}{fps}.csv,{gait},stranger")
    Path("clockless.csv").write_text("\n".join(lines))
    rows = predictions(gaitzoo.evaluate(skeleton_run.folder, "clockless.csv"))
    said = skeleton_run.load().predict([row["path"] for row in rows])
    assert [bool(row["reason"]) for row in rows] == [bool(each.reason) for each in said]
    assert any("--fps" in row["reason"] for row in rows)
