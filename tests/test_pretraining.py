"""Impaired copies, the heads that only train, even draws, and rows without labels."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import quick, skeleton

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.inference.bundle import read_config, read_tensors
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.batch import Batch
from gaitzoo.models.impairments import impaired, with_leg_motion
from gaitzoo.models.pretraining import Pretraining, PretrainingSettings

INPUT = SkeletonWindows(blanks=True)
ALL_PARTS = {"impaired_share": 0.3, "own_labels": 1, "reconstruction": 1}


def windows(count=1):
    return torch.tensor(INPUT.samples(skeleton()).values[:1]).float().repeat(count, 1, 1, 1)


def bone(x, start, end):
    return (x[:, :, INPUT.joints.index(end)] - x[:, :, INPUT.joints.index(start)]).numpy()


def leg_angles(x, side):
    """The thigh's angle and the knee's bend, from the side."""
    thigh, shin = bone(x, f"{side}_hip", f"{side}_knee"), bone(x, f"{side}_knee", f"{side}_ankle")
    thigh, shin = (np.arctan2(each[..., 0], -each[..., 1]) for each in (thigh, shin))
    return np.stack([thigh, thigh - shin])


def test_one_legs_ranges_shrink_by_the_factors_and_no_bone_changes_length():
    before = windows()
    hips, knees = torch.tensor([[[0.5, 1]]]), torch.tensor([[[0.25, 1]]])
    after = with_leg_motion(before, INPUT.joints, hips, knees, torch.zeros(1, 1, 1))
    ranges = [np.ptp(leg_angles(x, "left"), axis=-1).ravel() for x in (after, before)]
    assert ranges[0] / ranges[1] == pytest.approx([0.5, 0.25], abs=1e-3)
    assert leg_angles(after, "right") == pytest.approx(leg_angles(before, "right"), abs=1e-5)
    for ends in [("hip", "knee"), ("knee", "ankle"), ("ankle", "foot")]:
        lengths = [
            np.linalg.norm(bone(x, *(f"left_{e}" for e in ends)), axis=-1) for x in (after, before)
        ]
        assert lengths[0] == pytest.approx(lengths[1], abs=1e-5)


def test_every_impaired_copy_moves_less_or_crouches_and_keeps_its_blanks():
    torch.manual_seed(0)
    before = windows(200)
    before[:, :, INPUT.joints.index("left_foot")] = 0
    after = impaired(before, INPUT)
    assert not after[:, :, INPUT.joints.index("left_foot")].any()
    kept = [
        np.ptp(leg_angles(after, s), axis=-1) / np.ptp(leg_angles(before, s), axis=-1)
        for s in ("left", "right")
    ]
    straightest = [leg_angles(x, "left")[1].min(-1) for x in (after, before)]
    crouches = straightest[0] - straightest[1] > 0.4
    assert ((np.min(kept, axis=(0, 1)) < 0.92) | crouches).all()
    assert crouches.mean() == pytest.approx(0.2, abs=0.08)


def test_only_ill_windows_are_replaced_and_by_the_share_asked_for():
    torch.manual_seed(0)
    rows = [Row(Path("a"), "well", "ann", ""), Row(Path("b"), "ill", "bo", "")]
    settings = PretrainingSettings(impaired_share=0.25)
    pretraining = Pretraining(settings, INPUT, rows, ["well", "ill"], ["well"], features=4)
    labels = torch.arange(800) % 2
    x = windows(800) + 10 * labels[:, None, None, None]
    batch = pretraining.with_impaired(Batch(x, labels, labels, rows=labels))
    changed = (batch.x != x).flatten(1).any(1)
    assert not changed[labels == 0].any()
    assert changed[labels == 1].float().mean() == pytest.approx(0.25, abs=0.06)
    assert batch.x[changed].max() < 2  # made from the healthy ones
    assert (batch.labels == labels).all()


@pytest.mark.parametrize("part", ALL_PARTS)
def test_each_part_changes_the_weights_and_adds_nothing_to_the_bundle(part):
    def weights(changes):
        folder = (
            quick(set={"healthy": "normal", "protocol.validation": 0, **changes}).folder / "model"
        )
        return read_tensors(folder, read_config(folder))

    plain, pretrained = weights({}), weights({f"pretraining.{part}": ALL_PARTS[part]})
    assert plain.keys() == pretrained.keys()
    first_layer = "net.1.layers.0.0.weight"
    assert not np.allclose(plain[first_layer], pretrained[first_layer], atol=1e-4)


@pytest.mark.parametrize(
    ("recipe", "cause"), [("gait_tcn", "name its healthy"), ("gaf_skeleton", "skeleton windows")]
)
def test_pretraining_says_what_it_needs(recipe, cause):
    with pytest.raises(GaitzooError, match=cause):
        gaitzoo.train(recipe, set={"data.name": "kinect", "pretraining": ALL_PARTS})


def manifest(demo, label_of, lab_of=lambda subject: ""):
    paths = sorted(demo("kinect").glob("*/*/*.csv"))
    lines = [
        f"{p},{label_of(*p.parts[-3:-1])},{p.parts[-2]},{lab_of(p.parts[-2])}\n" for p in paths
    ]
    Path("walks.csv").write_text("path,label,subject,lab\n" + "".join(lines))
    return "walks.csv"


def test_draws_are_even_across_classes_however_uneven_the_data(demo):
    walks = manifest(demo, lambda gait, _: "well" if gait == "normal" else "ill")
    data = gaitzoo.create_datamodule("manifest", walks, model=gaitzoo.create_model("gait-tcn", 2))

    def share_of_well():
        labels = Counter(
            label for batch in data.train_dataloader() for label in batch.labels.tolist()
        )
        return labels[data.classes.index("well")] / labels.total(), labels.total()

    assert share_of_well()[0] < 0.3
    data.draws = 2000
    assert share_of_well() == pytest.approx((0.5, 2000), abs=0.04)


def test_a_sample_without_a_label_takes_a_sure_answer_or_is_dropped():
    model = gaitzoo.create_model("gait-tcn.gist").train()
    walks = [model.input.samples(skeleton(gait)).values[0] for gait in ("steppage", "normal")]
    x = torch.tensor(np.stack([*walks, walks[0]])).float()
    batch = Batch(x, torch.tensor([-1, -1, 5]), torch.arange(3))
    classes = gaitzoo.load("gait-tcn.gist").classes
    guessed = model._with_guessed_labels(batch)
    assert guessed.labels.tolist() == [classes.index("steppage"), classes.index("normal"), 5]
    assert all(layer.training for layer in model.modules())

    untrained = gaitzoo.create_model("gait-tcn", input=model.input)
    assert untrained._with_guessed_labels(batch).indices.tolist() == [2]


@pytest.mark.parametrize(
    ("name", "is_served"), [("gait-tcn", True), ("gaf-adaboost-skeleton", False)]
)
def test_rows_without_labels_are_served_only_to_a_model_that_can_use_them(demo, name, is_served):
    walks = manifest(demo, lambda gait, _: gait if gait in ("normal", "steppage") else "")
    model = gaitzoo.create_model(name, 2)
    data = gaitzoo.create_datamodule("manifest", walks, model=model, unlabelled=True)
    labels = {label for batch in data.train_dataloader() for label in batch.labels.tolist()}
    assert labels == ({-1, 0, 1} if is_served else {0, 1})


def test_a_run_with_rows_without_labels_scores_only_the_others(demo):
    walks = manifest(demo, lambda gait, _: gait if gait in ("normal", "steppage") else "")
    changes = {"data.name": "manifest", "data.unlabelled": True, "trainer.draws": 640}
    run = quick(data=walks, set=changes | {"model.width": 16, "trainer.batch_size": 32})
    assert run.metrics["classes"] == ["normal", "steppage"]
    assert run.metrics["accuracy"] == 1
