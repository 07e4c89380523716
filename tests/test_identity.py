from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.evaluation.identification import Trial, equal_error_rate, identification_results
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.targets.calibration import Calibration
from gaitzoo.targets.conformal import Weighting
from gaitzoo.targets.outputs import Outputs
from gaitzoo.training.batching import PeopleBatches

BRIEF = {"trainer.draws": 640, "trainer.max_epochs": 2}


def study(demo):
    table = pd.read_csv(demo("study") / "manifest.csv")
    return table.assign(path=[demo("study") / path for path in table.path])[["path", "subject"]]


def test_the_scores_worked_by_hand():
    # Directions in degrees. Each person's first two walks enroll them, at 0, 40 and 90.
    walks = {"a": [-5, 5, 2], "b": [40, 40, 15], "c": [90, 90, 80]}
    rows = [Row(Path(), who, who, str(k)) for who in walks for k in range(3)]
    angles = np.radians(np.concatenate(list(walks.values())))
    trial = Trial.of(rows, np.c_[np.cos(angles), np.sin(angles)], [None] * 9)
    _, scores = identification_results([replace(trial, threshold=np.cos(np.radians(20)))])
    assert scores["rank1"] == {"all": pytest.approx(2 / 3)} and scores["rank5"] == 1
    assert [scores[key] for key in ("named_rightly", "named_wrongly", "strangers_accepted")] == (
        pytest.approx([2 / 3, 1 / 3, 1 / 3])
    )
    assert scores["named_at_5_percent"] == pytest.approx(2 / 3)  # nearer than b's 15 degrees to a


def test_the_equal_error_rate_of_two_normal_distributions():
    rng = np.random.default_rng(0)
    rate = equal_error_rate(rng.normal(2, 1, 20000), rng.normal(0, 1, 50000))
    assert rate == pytest.approx(0.1587, abs=0.005)


def test_a_batch_holds_four_samples_of_each_of_its_people():
    people = np.repeat([5, 2, 9, 7], [100, 3, 10, 20])
    batches = list(PeopleBatches(people, steps=200, size=12, seed=0))
    assert all(np.unique_counts(people[batch]).counts.tolist() == [4] * 3 for batch in batches)
    assert np.isin(people[np.concatenate(batches)], 2).mean() == pytest.approx(1 / 4, abs=0.03)


def test_size_alone_sees_no_pose_and_movement_alone_no_size():
    size, movement = (gaitzoo.create_model("gait-id", cues=c).eval() for c in ("size", "movement"))
    x = size.example()
    assert torch.allclose(size(x), size(x[..., [1, 2, 0]]), atol=1e-4)
    assert torch.allclose(movement(x), movement(1.3 * x), atol=1e-4)
    assert not torch.allclose(size(x), size(1.3 * x), atol=1e-4)


def test_it_is_tested_on_people_that_it_never_saw_and_its_bundle_names_nobody(demo):
    run = gaitzoo.train("identity", study(demo), set=BRIEF)
    metrics = run.metrics
    for fold in metrics["folds"]:
        assert set(fold["test_subjects"]).isdisjoint(fold["train_subjects"])
    assert metrics["calibrated"] and not metrics["leaky"] and metrics["n_test"] == 15
    assert metrics["rank1"]["all"] > 0.8 and metrics["eer"] < 0.15  # of 7 or 8 people
    assert run.load().classes == []
    assert gaitzoo.evaluate(run.folder, study(demo)).metrics["leaky"]

    gaitzoo.export(run.folder, "fast")
    found = []
    for name, model in {"one": run.folder, "other": "fast"}.items():
        gallery = gaitzoo.Gallery(name, model)
        gallery.enroll_all(study(demo)[::2])
        found.append(gallery.identify(study(demo).path[3]).candidates[0])
    assert found[0].name == found[1].name == "person2"
    assert found[0].similarity == pytest.approx(found[1].similarity, abs=1e-3)


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        (
            "identity_silhouettes",
            {"trainer.least_batches": 0, "model.augmented_copies": 0, "model.hidden": 16},
        ),
        ("mobilenet_xception_svm", {"target": "identity", "model.backbones": ["resnet18.a1_in1k"]}),
    ],
)
def test_silhouettes_learn_it_under_casia_bs_protocol(recipe, changes):
    small = {"data.source": "geis", "input.size": 32, "protocol.validation": 0}
    metrics = gaitzoo.train(recipe, protocol="gallery-probe", set=small | changes).metrics
    (fold,) = metrics["folds"]
    assert set(metrics["rank1"]) == {"nm", "bg", "cl"}
    assert set(fold["test_subjects"]).isdisjoint(fold["train_subjects"])


@pytest.mark.parametrize(
    ("recipe", "changes", "message"),
    [("identity", {"protocol": "loso"}, "several people"), ("gaf_skeleton", {}, "cannot learn")],
)
def test_what_cannot_learn_or_test_it_says_so(recipe, changes, message, demo):
    with pytest.raises(GaitzooError, match=message):
        gaitzoo.train(recipe, study(demo).assign(label="x"), set={"target": "identity"} | changes)


def test_two_models_embeddings_are_never_compared():
    def scored(rows):
        outputs = Outputs(np.zeros((2, 1)), np.zeros(2), np.eye(2))
        return RowOutputs(np.array(rows), outputs, np.ones((2, 2), int), np.zeros(2, int))

    joined = RowOutputs.joined(
        [RowOutputs.joined([scored([0, 1]), scored([2, 3])]), scored([4, 5])]
    )
    assert np.unique(joined.models, return_inverse=True)[1].tolist() == [0, 0, 1, 1, 2, 2]


def test_the_limit_lets_in_the_asked_share_of_strangers():
    rng = np.random.default_rng(0)
    sure = np.tile([9.0, 0], (2000, 1))
    met, new = (Outputs(sure, rng.uniform(0, 1, 2000), sure) for _ in range(2))
    wary = Calibration(limit=0.5).wary_of([met], Weighting(np.ones(2000), np.arange(2000)), 0.05)
    named = wary.strangeness(new.logits, new.distances) <= 1
    assert named.mean() == pytest.approx(0.05, abs=0.015)


def test_a_model_of_five_real_people_declines_the_others(real):
    table = pd.read_csv(real / "kinect-v1-people/manifest.csv")
    table["path"] = [real / "kinect-v1-people" / path for path in table.path]
    is_known = table.subject.isin(table.subject.unique()[-5:])
    changes = {"trainer.draws": 1280, "target": "classes", "protocol.folds": 3}
    model = gaitzoo.train("identity", table[is_known], set=changes).load()
    strangers = model.predict(list(table[~is_known].groupby("subject").path.first()[:40]))
    assert sum(each.label is not None for each in strangers) <= 6
    known = model.predict(list(table[is_known].path))
    assert np.mean([each.label for each in known] == table[is_known].label) > 0.6
