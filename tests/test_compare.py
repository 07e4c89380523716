import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, predictions
from sklearn.metrics import balanced_accuracy_score

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.reports import comparison_tables
from gaitzoo.training.experiment import Experiment
from gaitzoo.training.resolving import resolved_recipe

THREE_FOLDS = {"protocol.folds": 3}
FOREST = {"extends": "measures", "model": {"head": "forest", "trees": 10}}
TCN = {"extends": "small_study", "trainer": {"draws": 240, "max_epochs": 2}}


def study(demo):
    table = pd.read_csv(demo("study") / "manifest.csv")
    return table.assign(path=[demo("study") / path for path in table.path])


def people_tested(run):
    return [fold["test_subjects"] for fold in run.metrics["folds"]]


@pytest.fixture(scope="module")
def compared(demo, tmp_path_factory):
    recipes = {"linear": "measures", "forest": FOREST | {"protocol": {"name": "loso"}}}
    changes = THREE_FOLDS | {"data.label": "grade"}
    out = tmp_path_factory.mktemp("compared")
    return gaitzoo.compare(recipes, demo("study"), seeds=2, out=out, set=changes), recipes, changes


def test_recipes_share_the_first_ones_folds_and_the_table_is_their_mean(compared):
    comparison, _, _ = compared
    runs = comparison.runs
    assert len({str(people_tested(run)) for own in runs.values() for run in own}) == 1
    assert predictions(runs["forest"][0]) != predictions(runs["forest"][1])

    def balanced(run):
        lines = pd.DataFrame(predictions(run))
        return balanced_accuracy_score(lines.label, lines.predicted)

    means = {name: np.mean(list(map(balanced, own))) for name, own in runs.items()}
    table = pd.read_csv(comparison.folder / "table.csv", index_col="name")
    assert table.balanced_accuracy.to_dict() == pytest.approx(
        means | {"Always the commonest class": 0.25, "Guessing": 0.25}
    )
    assert table.accuracy["Always the commonest class"] == pytest.approx(6 / 15)
    assert table.difference["forest"] == pytest.approx(means["forest"] - means["linear"])
    assert table.balanced_accuracy_low["linear"] < means["linear"]
    assert table.simulated.all()
    assert comparison.table.p.tolist() == pytest.approx(table.p.tolist(), nan_ok=True)
    for name in ("table.md", "table.tex", "report.html"):
        text = (comparison.folder / name).read_text().replace("\\%", "%")
        assert f"{means['forest']:.1%}" in text and "simulated" in text


def test_it_resumes_without_training_and_keeps_a_table_that_was_edited(compared, demo, monkeypatch):
    comparison, recipes, changes = compared
    shutil.copytree(comparison.folder, "again")
    Path("again/forest/seed-1/metrics.json").unlink()
    Path("again/table.md").unlink()
    monkeypatch.delattr(Experiment, "train")
    again = gaitzoo.compare(recipes, demo("study"), seeds=2, out="again", set=changes)
    assert Path("again/table.md").read_text() == (comparison.folder / "table.md").read_text()
    with pytest.raises(GaitzooError, match="recipe differs"):
        gaitzoo.compare(recipes, demo("study"), out="again", set=changes | {"model.penalty": 1})
    (again.folder / "table.tex").write_text("my own words")
    with pytest.raises(GaitzooError, match="table.tex is not as gaitzoo wrote it"):
        gaitzoo.compare(recipes, demo("study"), out="again", set=changes)
    assert (again.folder / "table.tex").read_text() == "my own words"


def test_text_stays_text_in_every_format(compared):
    results = compared[0].results
    results["lines"][0]["name"] = "=a|b_c & <i>"
    results["cautions"] = ["one\n\\input{x} <b>"]
    files = comparison_tables.files_of(results)
    assert r"| =a\|b_c \& \<i\> |" in files["table.md"]
    assert "'=a|b_c" in files["table.csv"] and "<i>" not in files["report.html"]
    assert r"b\_c \&" in files["table.tex"] and "% one \\input" in files["table.tex"]


@pytest.mark.parametrize(
    ("recipes", "options", "message"),
    [
        (["measures", {"extends": "measures", "data": {"label": "grade"}}], {}, "same labels"),
        ({"../up": "measures"}, {}, "a name of its own"),
        (["measures", "gait_tcn"], {"set": {"model.head": "forest"}}, "For gait_tcn"),
        (["measures"], {"seeds": 0}, "from 1 to"),
        (["measures"], {"out": "."}, "not empty"),
    ],
)
def test_what_cannot_be_compared_is_refused_before_training(recipes, options, message, demo):
    Path("mine.txt").touch()
    with pytest.raises(GaitzooError, match=message):
        gaitzoo.compare(recipes, demo("study"), **options)
    assert [path.name for path in Path().iterdir()] == ["mine.txt"]


def test_a_recording_that_one_recipe_cannot_use_is_left_out_of_all(demo):
    table = study(demo)
    pd.read_csv(table.path[0]).head(10).to_csv("moment.csv", index=False)
    pd.read_csv(table.path[2]).drop(columns="time").to_csv("no-clock.csv", index=False)
    table.loc[[0, 2], "path"] = ["moment.csv", "no-clock.csv"]
    comparison = gaitzoo.compare({"speed": "speed_alone", "tcn": TCN}, table, set=THREE_FOLDS)
    assert [own[0].metrics["n_test"] for own in comparison.runs.values()] == [29, 29]
    assert "left out of all: 1 for tcn." in comparison.results["cautions"][-1]
    said = {Path(line["path"]).name: line for line in predictions(comparison.runs["speed"][0])}
    assert said["no-clock.csv"]["reason"].startswith("nothing to measure: the file has no clock")


def test_with_labels_shuffled_by_subject_nothing_beats_chance_or_differs(real):
    table = pd.read_csv(real / "koa-pd-nm/openpose.csv")
    table["path"] = [real / "koa-pd-nm" / path for path in table.path]
    labels = table.groupby("subject").label.first()
    labels[:] = np.random.default_rng(0).permutation(labels.to_numpy())
    recipes = {"tcn": TCN, "measures": "measures"}
    shuffled = gaitzoo.compare(
        recipes, table.assign(label=table.subject.map(labels)), set=THREE_FOLDS
    )
    scores = shuffled.table.loc[list(recipes)]
    assert (scores.balanced_accuracy_low < 1 / 3).all() and (scores.balanced_accuracy < 0.45).all()
    assert (shuffled.table.p.dropna() > 0.05).all()
    assert not any("Confound" in caution for caution in shuffled.results["cautions"])

    true = gaitzoo.compare(["measures"], table, set=THREE_FOLDS)
    assert true.table.p["Guessing"] < 0.001
    assert any("the frame rate alone predicts" in caution for caution in true.results["cautions"])


def test_the_protocols_seed_sets_the_split_apart_from_the_weights(demo):
    def split(changes):
        return Experiment(resolved_recipe("measures", {"data.root": demo("study")} | changes)).folds

    assert split({"seed": 1, "protocol.seed": 0}) == split({"seed": 0}) != split({"seed": 1})


def test_a_skeleton_recipe_becomes_2d_for_2d_poses(demo):
    flat = pd.read_csv(study(demo).path[0])
    flat.drop(columns=flat.filter(regex="_z$").columns).to_csv("flat.csv", index=False)

    def dimensions(*paths):
        pd.DataFrame({"path": paths, "label": "a", "subject": "b"}).to_csv("m.csv", index=False)
        return resolved_recipe("gait_tcn", {"data.root": "m.csv"}).input["dimensions"]

    assert dimensions("absent.csv", "flat.csv") == 2
    assert dimensions("flat.csv", study(demo).path[1]) == 3


def test_lists_are_told_from_settings_that_are_lists():
    changes = {"optimizer.lr": [0.1, 0.2], "input.joints": ["pelvis", "left_knee", "right_knee"]}
    assert resolved_recipe("gait_tcn", changes).choices == {"optimizer.lr": [0.1, 0.2]}
    nested = {"input.measures": [["cadence"], ["stance"]], "input.sided": []}
    recipe = resolved_recipe("measures", nested)
    assert list(recipe.choices) == ["input.measures"]
    assert resolved_recipe(recipe.model_dump(), {"input.measures": ["swing"]}).choices == {}
    for faulty, message in [
        ({"optimizer.lr": [0.1, -1]}, "greater than 0"),
        ({"seed": [1, 2]}, "seed"),
        ({"model.width": list(range(1, 99))}, "98 settings"),
    ]:
        with pytest.raises(GaitzooError, match=message):
            resolved_recipe("gait_tcn", faulty)


def test_a_list_is_chosen_from_on_each_training_side_and_never_on_the_test(demo, monkeypatch):
    seen, train = [], Experiment.train

    def spy(self, fold, folder, title):
        seen.append((folder, {self.rows[i].subject for i in fold.training_side}))
        return train(self, fold, folder, title)

    monkeypatch.setattr(Experiment, "train", spy)
    useless, telling = ["step_width_in_legs"], ["trunk_lean", "arm_swing"]
    changes = {"input.measures": [useless, telling], "input.sided": [], "protocol.folds": 2}
    run = gaitzoo.train("measures", demo("study"), set=changes)
    assert run.metrics["chosen"] == {
        name: {"input.measures": telling} for name in ("1", "2", "the saved model")
    }
    assert run.load().input.measures == tuple(telling)
    for number, tested in enumerate(people_tested(run)):
        own = [people for folder, people in seen if folder.is_relative_to(run.fold_folder(number))]
        assert len(own) == 2 * 3 + 1 and all(people.isdisjoint(tested) for people in own)
    line = predictions(run)[0]
    said = FoldOutputs(run).predictor(0).predict(line["path"])
    assert said.probabilities["patient"] == pytest.approx(float(line["p_patient"]), abs=1e-5)

    (run.folder / "metrics.json").unlink()
    monkeypatch.delattr(Experiment, "train")
    assert gaitzoo.train(run.folder / "recipe.yaml", out=run.folder, resume=True).metrics["chosen"]


def test_the_tutorial_takes_a_manifest_to_the_table(demo, cli):
    shutil.copytree(demo("study"), "demo/study")
    page = (ROOT / "docs/tutorials/small-study.md").read_text().replace("\\\n", "")
    brief = ["--set", "trainer.draws=0", "--set", "trainer.max_epochs=4", "--set=protocol.folds=3"]
    for command in re.findall(r"^gaitzoo ((?!demo).*)$", page, re.MULTILINE):
        trains = command.startswith(("train", "compare"))
        status, out, error = cli(*shlex.split(command), *(brief if trains else []))
        assert status == 0, error
    assert json.loads(out)["value"] > 2  # of a person of grade 3
    (program,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(program, {})
    assert "| small_study | " in Path("groups/table.md").read_text()
