import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import QUICK, arguments, predictions, python, quick, relabelled

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.training.batching import ShuffledBatches
from gaitzoo.training.recipe import load_recipe
from gaitzoo.training.resolving import resolve


@pytest.mark.parametrize("name", gaitzoo.list_recipes())
def test_every_recipe_is_valid(name):
    assert resolve(load_recipe(name)).seed == 0


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("fp_gcn", {"data.name": "kinect"}),
        ("st_gcn", {"data.name": "kinect", "model.width": 8}),
        ("gaf_skeleton", {"data.name": "kinect"}),
        ("icbam_gist", {"data.name": "kinect", "input.size": 32}),
        ("sound_svm", {"input.size": 32}),
        ("identity", {"trainer.draws": 256}),
        ("small_study", {"trainer.draws": 96, "protocol.folds": 2}),
        ("mobilenet_xception_svm", {"input.size": 32, "protocol.per_view": True}),
        (
            "mobilenet_xception_svm",
            {"data.source": "videos", "input": "{kind: frames, size: 32, most: 2}"},
        ),
        (
            "mobilenet_xception_svm",
            {"input.size": 32, "protocol": "gallery-probe", "data.source": "geis"},
        ),
    ],
)
def test_recipes_run_on_simulated_data_and_say_so(cli, name, changes):
    brief = {"trainer.least_batches": 0, "trainer.max_epochs": 1, "protocol.validation": 0}
    status, out, err = cli("train", name, "--out", "run", *arguments(brief | changes))
    assert status == 0, err
    assert "simulated" in out
    assert "--data" in err
    assert gaitzoo.load("run").config.card.simulated


def test_a_small_data_set_is_repeated_to_make_enough_steps():
    run = quick(set={"trainer.least_batches": 30, "protocol.validation": 0})
    log = pd.read_csv(run.fold_folder(0) / "logs/version_0/metrics.csv")
    assert 2 * 30 <= log.step.max() + 1 < 2 * 40  # in two epochs
    twice = list(ShuffledBatches(10, 5, seed=0, passes=2))
    assert [sorted(np.concatenate(twice[k : k + 2])) for k in (0, 2)] == [list(range(10))] * 2


def test_a_run_folder_holds_what_the_design_names(skeleton_run):
    for name in (
        "recipe.yaml",
        "predictions.csv",
        "report.html",
        "model/config.json",
        "model/model.safetensors",
    ):
        assert (skeleton_run.folder / name).is_file()
    metrics = skeleton_run.metrics
    (fold,) = metrics["folds"]
    assert (metrics["protocol"], metrics["n_test"], metrics["simulated"]) == ("holdout", 48, True)
    assert metrics["accuracy"] == fold["accuracy"] > 0.8
    assert not set(fold["train_subjects"]) & set(fold["test_subjects"])
    assert min(metrics["flops"], metrics["parameters"]) > 0


@pytest.mark.parametrize("run", ["silhouette_run", "skeleton_run", "sound_run"])
def test_predict_gives_the_probabilities_of_the_run(run, request, cli):
    run = request.getfixturevalue(run)
    rows = predictions(run)[::5]
    status, out, _ = cli("predict", run.folder, *(row["path"] for row in rows), "--json")
    assert status == 0
    for row, said in zip(rows, map(json.loads, out.splitlines()), strict=True):
        assert said["input"] == row["path"]
        assert said["probabilities"] == pytest.approx(
            {c: float(row[f"p_{c}"]) for c in said["probabilities"]}, abs=1e-4
        )
        assert said.get("reason", "") == row["reason"]


def test_the_same_seed_gives_the_same_result_and_no_run_overwrites_another():
    first = quick()
    second, other = gaitzoo.train(first.folder / "recipe.yaml"), quick(set={"seed": 1})
    assert len({first.folder, second.folder, other.folder}) == 3
    assert predictions(first) == predictions(second) != predictions(other)
    with pytest.raises(GaitzooError, match="not empty"):
        quick(out=first.folder)
    with pytest.raises(GaitzooError, match="recipe differs"):
        quick(out=first.folder, resume=True, set={"seed": 5})


def test_after_several_folds_the_model_is_refitted_on_everyone():
    run = quick(protocol="loso")
    assert [len(fold["test_subjects"]) for fold in run.metrics["folds"]] == [1] * 6
    assert len(run.load().config.card.subjects) == 6


@pytest.mark.skipif(sys.platform == "darwin", reason="it has that accelerator")
def test_an_absent_accelerator_and_a_model_with_no_calibration_are_said(cli):
    assert (
        "cannot be used"
        in cli("train", "gait_tcn", *arguments(QUICK | {"trainer.accelerator": "mps"}))[2]
    )
    assert (
        "not calibrated"
        in cli("train", "gait_tcn", *arguments(QUICK | {"protocol.validation": 0}))[1]
    )


def test_a_loss_that_turns_nan_stops_the_run():
    with pytest.raises(GaitzooError, match="NaN"):
        quick(set={"optimizer.lr": 1e30, "trainer.max_epochs": 9})


@pytest.mark.parametrize(("samples", "sizes"), [(33, [17, 16]), (5, [5]), (64, [32, 32])])
def test_no_batch_is_left_with_one_sample(samples, sizes):
    batches = list(ShuffledBatches(samples, 32, 0))
    assert list(map(len, batches)) == sizes
    assert sorted(np.concatenate(batches)) == list(range(samples))


def test_a_dataframe_stands_for_a_manifest(demo):
    pandas = pytest.importorskip("pandas")
    manifest = pandas.read_csv(relabelled(demo, {"lurch": "ill", "normal": "well"}))
    run = quick(data=manifest)
    assert run.metrics["classes"] == ["ill", "well"]
    assert len(run.read_split().rows) == len(manifest)
    assert not (run.folder / ".lock").exists()


def test_wandb_with_no_key_never_prompts(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    done = python(
        "-m",
        "gaitzoo",
        "train",
        "gait_tcn",
        *arguments(QUICK | {"trainer.logger": "wandb", "protocol.validation": 0}),
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stderr
    assert list(tmp_path.rglob("offline-run-*"))


def test_labels_that_name_a_side_must_say_so(demo):
    data = relabelled(demo, {"lurch": "left_load", "steppage": "right_load", "normal": "none"})
    with pytest.raises(GaitzooError, match=r"mirror: \{left_load: right_load\}"):
        quick(data=data)
    run = quick(data=data, set={"mirror": {"left_load": "right_load"}})
    assert run.load().config.mirrored_classes == [2, 1, 0]


def test_labels_stay_text_in_the_report_and_the_table(demo):
    run = quick(data=relabelled(demo, {"lurch": "=1+1", "normal": "<b>$x^$</b>"}))
    assert {row["label"] for row in predictions(run)} == {"'=1+1", "<b>$x^$</b>"}
    page = (run.folder / "report.html").read_text()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "http" not in page.replace("http-equiv", "").split("data:image")[0]


def test_fine_tuning_from_named_weights_on_other_classes(demo):
    data = relabelled(demo, {"lurch": "odd", "normal": "plain"})
    changes = {"weights": "gait-tcn.gist", "optimizer.lr": 1e-9, "trainer.max_epochs": 1}
    changes |= {"trainer.least_batches": 0, "protocol.validation": 0}
    tuned, start = (
        gaitzoo.train("gait_tcn", data, set=changes).load(),
        gaitzoo.load("gait-tcn.gist"),
    )
    assert tuned.classes == ["odd", "plain"]
    first_layers = [next(each.network.parameters()).detach().cpu() for each in (tuned, start)]
    assert np.allclose(*first_layers, atol=1e-5)


def test_evaluate_matches_classes_by_name_and_counts_what_it_left_out(skeleton_run, demo, cli):
    shutil.copytree(demo("kinect") / "steppage", "data/Steppage")
    shutil.copytree(demo("kinect") / "normal", "data/normal")
    Path("data/normal/person1/broken.csv").write_text("?")
    status, out, _ = cli("evaluate", skeleton_run.folder, "--data", "data", "--out", "scored")
    metrics = json.loads(Path("scored/metrics.json").read_text())
    assert (status, metrics["n_test"], metrics["n_skipped"], metrics["leaky"]) == (0, 12, 1, False)
    assert metrics["accuracy"] > 0.8
    assert "left out as unusable: 1" in out
    assert gaitzoo.evaluate(skeleton_run.folder, demo("gist")).metrics["leaky"]


def test_gallery_and_probe_from_any_models_embeddings(silhouette_run, demo):
    metrics = gaitzoo.evaluate(
        silhouette_run.folder, demo("casia-b"), protocol="gallery-probe"
    ).metrics
    assert set(metrics["rank1"]) == {"nm", "bg", "cl"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("trainer: {max_epoch: 3}", "Did you mean 'max_epochs'"),
        ("model: {widht: 3}", "Did you mean 'width'"),
        ("model: fp-gnc", "Did you mean 'fp-gcn'"),
        ("data: {sensor: [1]}", "Did you mean 'sensors'"),
        ("seed: 1\nseed: 2", "given twice"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
    ],
)
def test_a_faulty_recipe_gets_one_short_message(cli, text, cause):
    Path("mine.yaml").write_text("extends: gait_tcn\n" + text)
    status, out, err = cli("train", "mine.yaml")
    assert (status, out) == (1, "")
    assert cause in err
    assert not Path("runs").exists()


def test_a_bare_name_keeps_the_rest_of_its_section():
    recipe = load_recipe("gait_tcn", {"protocol": "loso", "optimizer": "sgd"})
    assert (recipe.protocol.out_of_fold, recipe.optimizer.lr) == (True, 4e-3)


def test_a_recipe_saved_on_windows(tmp_path):
    text = yaml.safe_dump({"Model": "gait-tcn", "data": {"name": "gist", "root": "my\\walks"}})
    (tmp_path / "mine.yaml").write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    assert load_recipe(tmp_path / "mine.yaml").data.root == tmp_path / "my/walks"
