import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import pytorch_lightning as pl
import torch
from helpers import predictions
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import cohen_kappa_score, mean_absolute_error
from sklearn.svm import SVR

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import Protocol
from gaitzoo.data.scores import in_bands, numbers_of
from gaitzoo.nets import heads
from gaitzoo.targets.calibration import Declining, HeldOut
from gaitzoo.targets.choosing import TargetSettings
from gaitzoo.targets.conformal import Weighting
from gaitzoo.targets.score import Score

GRADE = {"target": "score", "data.label": "grade"}
BRIEF = {"trainer.draws": 480, "trainer.max_epochs": 3, "protocol.folds": 3}


def study(demo):
    table = pd.read_csv(demo("study") / "manifest.csv")
    return table.assign(path=[demo("study") / path for path in table.path])


def rows_of(labels):
    return [Row(Path(f"{k}.csv"), label, f"p{k}", "") for k, label in enumerate(labels)]


@pytest.fixture(scope="module")
def graded(demo, tmp_path_factory):
    changes = GRADE | BRIEF | {"healthy": 0}
    return gaitzoo.train(
        "small_study", demo("study"), out=tmp_path_factory.mktemp("g"), set=changes
    )


def test_a_grade_is_learnt_and_scored_as_scikit_learn_scores_it(graded):
    lines, metrics = pd.DataFrame(predictions(graded)), graded.metrics
    true, given = lines.label.astype(float), lines.predicted.astype(float)
    assert metrics["mae"] == pytest.approx(mean_absolute_error(true, given))
    assert metrics["baseline"] == pytest.approx(1.04)  # six people of 0, and three of 1, 2 and 3
    assert metrics["mae"] < metrics["baseline"] / 2
    assert metrics["kappa"] == pytest.approx(
        cohen_kappa_score(true, given.round(), weights="quadratic")
    )
    inside = true.between(lines.low.astype(float), lines.high.astype(float))
    assert metrics["coverage"] == pytest.approx(inside.mean())
    of_answered = given[lines.reason == ""].groupby(lines.subject).mean()
    of_people = of_answered.combine_first(given.groupby(lines.subject).mean())
    errors = of_people - true.groupby(lines.subject).mean()
    assert metrics["by_person"]["mae"] == pytest.approx(errors.abs().mean())
    answered_ill = (lines.reason == "") & (given >= 0.5)
    assert metrics["well_called_ill"] == pytest.approx(answered_ill[true == 0].mean())
    page = (graded.folder / "report.html").read_text()
    assert "Bland-Altman" in page and "Training curves" in page and "By person" in page


def test_predict_gives_a_value_and_an_interval_and_so_does_the_export(graded, demo, cli):
    walk = demo("study") / "person9/walk1.csv"  # of grade 3
    Path("empty.csv").touch()
    status, out, _ = cli(
        "predict",
        graded.folder,
        walk,
        "empty.csv",
        "--json",
        "--out",
        "t.csv",
        "--report",
        "r.html",
    )
    said, unread = map(json.loads, out.splitlines())
    assert status == 1 and not {"label", "probabilities"} & {*said, *unread}
    assert 1 < said["interval"][0] < said["value"] <= said["interval"][1] <= 3
    assert said["grade"] == str(round(said["value"]))
    assert (unread["value"], unread["interval"]) == (None, None)
    with Path("t.csv").open() as file:
        assert float(next(csv.DictReader(file))["value"]) == said["value"]
    assert cli("predict", graded.folder, walk, "--out", "t.csv")[0] == 0  # its own table

    gaitzoo.export(graded.folder, "fast")
    exported = gaitzoo.load("fast").predict(walk)
    assert [exported.value, *exported.interval] == pytest.approx(
        [said["value"], *said["interval"]], abs=1e-3
    )


def test_a_score_declines_an_unlike_gait_and_then_gives_no_value(graded, demo):
    said = graded.load().predict(sorted(demo("kinect").glob("steppage/*/*.csv")))
    assert all(each.reason.startswith("unfamiliar") for each in said)
    assert all(each.value is each.interval is None for each in said)


def test_evaluate_scores_a_score_and_fuse_refuses_one(graded, demo):
    evaluated = gaitzoo.evaluate(graded.folder, demo("study"))
    assert evaluated.metrics["leaky"] and evaluated.metrics["mae"] < 0.4
    with pytest.raises(GaitzooError, match="a score gives no classes"):
        gaitzoo.fuse([graded, evaluated], "mean")


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("measures", {}),
        ("measures", {"model.head": "forest", "model.trees": 20}),
        ("gait_tcn", {"model.width": 16, "trainer.least_batches": 10, "model.variation": 0}),
        ("gaf_skeleton", {"model.hidden": 16, "model.members": 2, "trainer.least_batches": 4}),
        (
            "mobilenet_xception_svm",
            {"model.backbones": ["mobilenetv2_100.ra_in1k"], "input.size": 64},
        ),
    ],
    ids=str,
)
def test_each_way_of_learning_learns_a_number_on_any_scale(recipe, changes, demo):
    table = study(demo).assign(label=lambda table: -5000 + 700.5 * table.grade)
    split = {"target": "score", "protocol.test": 0.4, "protocol.validation": 0}
    run = gaitzoo.train(recipe, table, protocol="holdout", set=split | changes)
    assert run.metrics["mae"] < 0.7 * run.metrics["baseline"] and "kappa" not in run.metrics
    if recipe == "measures":
        walk = table.path.iloc[-1]
        gaitzoo.export(run.folder, "fast")
        exported = gaitzoo.load("fast").predict(walk).value
        assert exported == pytest.approx(run.load().predict(walk).value, rel=1e-5)


def test_grades_in_words_keep_their_order_and_unlabelled_rows_are_passed_over(demo):
    words = ["None", "mild", "moderate", "severe"]
    table = study(demo).assign(label=lambda table: [words[k].upper() for k in table.grade])
    table.loc[0, "label"] = None
    changes = {"target": {"name": "score", "grades": words}, "data.unlabelled": True}
    run = gaitzoo.train("measures", table, protocol="loso", set=changes)
    assert run.metrics["n_test"] == 29 and run.metrics["kappa"] > 0.8
    assert run.load().predict(table.path[16]).grade == "severe"


@pytest.mark.filterwarnings("ignore")
def test_a_score_trains_under_the_users_own_trainer(demo):
    data = gaitzoo.create_datamodule("manifest", demo("study"), target="score", label="grade")
    model = gaitzoo.create_model("gait-tcn.multilab", target="score")
    trainer = pl.Trainer(max_epochs=12, enable_progress_bar=False)
    torch.manual_seed(0)
    trainer.fit(model, data)
    assert trainer.test(model, data, verbose=False)[0]["test_mae"] < 0.7
    again = type(model).load_from_checkpoint(trainer.checkpoint_callback.best_model_path)
    said = gaitzoo.load(gaitzoo.save(again, "mine", data=data)).predict(study(demo).path[16])
    assert said.interval[0] <= said.value <= 3 and said.value > 2
    with pytest.raises(GaitzooError, match="same target"):
        data.prepared_for(gaitzoo.create_model("gait-tcn"))


@pytest.mark.parametrize("coverage", [0.8, 0.9])
def test_intervals_cover_new_people_at_the_asked_rate(coverage):
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        errors = rng.standard_t(3, 29)
        weighting = Weighting(np.ones(29), np.arange(29))
        held = HeldOut(errors[:, None], np.zeros(29), np.ones(29), weighting)
        calibration = Score().calibrate(held, Declining(coverage=coverage), enough=True)
        covered.append(np.mean(np.abs(rng.standard_t(3, 200)) <= calibration.margin))
    assert np.mean(covered) == pytest.approx(coverage, abs=0.012)


def test_scores_are_read_as_people_write_them():
    labels = ["1,5", " 2.50", "\N{MINUS SIGN}3", "1e2", "+.5", ""]
    assert numbers_of(labels, []) == pytest.approx([1.5, 2.5, -3, 100, 0.5, np.nan], nan_ok=True)
    settings = TargetSettings(name="score")
    assert settings.labels(rows_of(["3", "0", "1.0"]), Protocol()) == ["0", "1", "2", "3"]
    assert settings.labels(rows_of(["3", "0.7"]), Protocol()) == []
    assert settings.labels(rows_of(["3", "24"]), Protocol()) == []


@pytest.mark.parametrize(
    ("labels", "grades", "message"),
    [
        (["1", "2+"], None, "'2\\+' .* is not a number"),
        (["1", "inf"], None, "is not a number"),
        (["mild", "severe"], None, "target.grades"),
        (["mild", "grave"], ["mild", "severe"], "'grave' .* is none of the grades"),
        (["1", "2"], ["2", "1"], "from the lowest"),
        (["1,234", "987"], None, "decimals or thousands"),
        (["2", "2.0"], None, "two different scores"),
    ],
)
def test_labels_that_are_no_score_are_refused(labels, grades, message):
    with pytest.raises(GaitzooError, match=message):
        TargetSettings(name="score", grades=grades).check(rows_of(labels), Protocol())


def test_a_score_of_one_side_is_not_mirrored(demo):
    table = study(demo).rename(columns={"grade": "left_knee_pain"})
    with pytest.raises(GaitzooError, match="names a side.*mirror: false"):
        gaitzoo.train("measures", table, set=GRADE | {"data.label": "left_knee_pain"})


def test_every_fold_tests_low_and_high_scores():
    rows = rows_of([str(k) for k in range(20)])
    protocol = Protocol(name="kfold")
    for fold in protocol.split(in_bands(rows, np.arange(20.0), protocol.most_bands), seed=3):
        assert sorted(index // 5 for index in fold.test) == [0, 1, 2, 3]


def test_the_heads_estimate_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 80, 5)).astype(np.float32)
    y = 40 + 9 * x[:, 0] - 4 * x[:, 1] ** 2

    def ours(head, labels=y):
        head.fit(x, labels)
        return head(torch.tensor(new)).numpy()

    assert ours(heads.Linear(5, 1, 3))[:, 0] == pytest.approx(Ridge(3).fit(x, y).predict(new), 1e-4)
    svr = SVR(C=10).fit(x, (y - y.mean()) / y.std())
    expected = y.mean() + y.std() * svr.predict(new)
    assert ours(heads.SVM(1, "rbf", 10))[:, 0] == pytest.approx(expected, abs=0.01)
    forest, copied = RandomForestRegressor(10, random_state=0).fit(x, y), heads.Forest(1, 10)
    copied.copy(forest)
    assert copied(torch.tensor(new))[:, 0].numpy() == pytest.approx(forest.predict(new), abs=1e-3)
    for labels in ((y > 38).astype(int), np.digitize(y, [32, 42])):
        logits = torch.tensor(ours(heads.Linear(5, labels.max() + 1, 2), labels))
        theirs = LogisticRegression(alpha=2).fit(x, labels).predict_proba(new)
        assert logits.softmax(1).numpy() == pytest.approx(theirs, abs=1e-4)
