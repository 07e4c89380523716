"""What a run keeps, and what `--resume` does with it."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, predictions, quick

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.training.experiment import Experiment

SETTINGS = {"healthy": ["normal"], "domains": {"poses": ["2D"]}}


@pytest.fixture(scope="module")
def small_run(tmp_path_factory, own_cache):
    """Holdout on 36 recordings, begun with --resume in a folder that holds the user's recipe."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "recipe.yaml").write_text("# mine\nextends: gait_tcn\n")
    return quick(folder / "recipe.yaml", out=folder, resume=True, set=SETTINGS)


def test_a_small_data_set_is_calibrated_by_inner_folds_and_saved_whole(small_run):
    (fold,), config = small_run.metrics["folds"], small_run.load().config
    assert fold["validation_subjects"] == fold["train_subjects"]
    assert small_run.metrics["calibrated"]
    assert set(config.card.subjects) == {*fold["train_subjects"], *fold["test_subjects"]}
    assert (config.healthy, config.domains.tested) == (["normal"], {"poses": ["2D"]})


def test_a_folds_answers_are_what_its_model_predicts(small_run):
    predictor = FoldOutputs(small_run).predictor(0)
    for row in predictions(small_run):
        said = predictor.predict(row["path"])
        assert (said.reason or "") == row["reason"]
        assert said.probabilities["normal"] == pytest.approx(float(row["p_normal"]), abs=1e-4)


def test_resume_remakes_results_without_training_and_spares_the_users_files(small_run, monkeypatch):
    shutil.copytree(small_run.folder, "run")
    mine = [Path("run/my-last.ckpt"), Path("run/model/notes.txt"), Path("run/recipe.yaml")]
    for path in mine[:2]:
        path.write_text("# mine\n")
    Path("run/metrics.json").unlink()
    monkeypatch.delattr(Experiment, "train")
    again = quick(out="run", resume=True, set=SETTINGS)
    assert predictions(again) == predictions(small_run)
    assert again.load().config == small_run.load().config
    assert all(path.read_text().startswith("# mine") for path in mine)

    Path("run/metrics.json").unlink()
    Path("run/model/model.safetensors").write_text("# mine\n")
    with pytest.raises(GaitzooError, match="not this run's model"):
        quick(out="run", resume=True, set=SETTINGS)


def test_an_unknown_healthy_label_is_refused():
    with pytest.raises(GaitzooError, match="Unknown healthy label.*Did you mean 'normal'"):
        quick(set={"healthy": ["nromal"]})


def test_a_run_of_format_1_resumes(small_run):
    shutil.copytree(ROOT / "tests/fixtures/format-1/gait-tcn", "run")
    before = json.loads(Path("run/metrics.json").read_text())
    Path("run/metrics.json").unlink()
    # The simulator's files differ from one machine to another in their last digits.
    split = json.loads(Path("run/split.json").read_text())
    split["digests"]["data"] = small_run.read_split().data_digest
    Path("run/split.json").write_text(json.dumps(split))
    after = gaitzoo.train("run/recipe.yaml", out="run", resume=True).metrics
    assert after["accuracy"] == before["accuracy"]
    assert not after["calibrated"]  # on six recordings
