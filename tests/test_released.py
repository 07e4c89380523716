"""What release 0.1.0 saved opens whole. Each fixture is a tiny run that it trained.

steps.flac is simulated: the first 1.5 s of the demo's human1_antalgic1.wav, at 8 kHz.
"""

import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT

import gaitzoo
from gaitzoo.core.errors import GaitzooError
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.inference.bundle import read_config, read_tensors

SAVED = ROOT / "tests/fixtures/format-1"
EXPECTED = json.loads((SAVED / "expected.json").read_text())
RUNS = [name for name in EXPECTED if name not in ("export", "fused")]
NEWER = {"gait-id", "gait-measures"}  # than format 1


def recording(name):
    return SAVED / ("steps.flac" if "audio" in name else "walk.csv")


def test_every_released_model_has_a_fixture():
    built_in = [n for n in gaitzoo.list_models() if gaitzoo.MODELS.providers(n) == ["gaitzoo"]]
    assert {gaitzoo.load(SAVED / name).config.model for name in RUNS} == set(built_in) - NEWER


@pytest.mark.parametrize("name", [*RUNS, "export"])
def test_a_bundle_gives_the_probabilities_that_it_did(name):
    said = gaitzoo.load(SAVED / name).predict(recording(name))
    assert said.probabilities == pytest.approx(EXPECTED[name], abs=1e-3)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_keeps_its_scores_and_its_fold_and_still_fuses(name):
    run = Run(SAVED / name)
    fold = FoldOutputs(run).predictor(0).predict(recording(name))
    assert max(fold.probabilities, key=fold.probabilities.get) == max(
        EXPECTED[name], key=EXPECTED[name].get
    )
    twin = shutil.copytree(run.folder, "twin")
    fused = gaitzoo.fuse({"own": run, "twin": twin}, "mean")
    assert fused.metrics["accuracy"] == run.metrics["accuracy"]


def test_a_fused_model_keeps_its_sources_and_what_it_learnt():
    model = gaitzoo.load(SAVED / "fused")
    sources = model.predict(dict.fromkeys(("graph", "fields"), SAVED / "walk.csv")).sources
    assert sources["graph"].probabilities == pytest.approx(EXPECTED["st-gcn"], abs=1e-3)
    assert sources["fields"].probabilities == pytest.approx(
        EXPECTED["gaf-adaboost-skeleton"], abs=1e-3
    )
    config = json.loads((SAVED / "fused/model/config.json").read_text())
    first_bias, second_bias, slope, _, sharpness = config["parameters"]["settings"]["tuned"]
    assert model.strategy.tuned == [first_bias, second_bias, slope, sharpness]


def test_old_weights_can_be_trained_from():
    model = gaitzoo.create_model(SAVED / "gaf-adaboost-skeleton").eval()
    old = gaitzoo.load(SAVED / "gaf-adaboost-skeleton")
    samples = model.example()
    assert model(samples).detach() == pytest.approx(old.forward(samples.numpy()).logits, abs=1e-5)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_knows_its_own_old_bundle_when_it_writes_it_again(name):
    run = Run(Path(shutil.copytree(SAVED / name, "run")))
    config = read_config(run.folder / "model")
    tensors = read_tensors(run.folder / "model", config)
    with pytest.raises(GaitzooError, match="not this run's model"):
        run.write_model(config, tensors | {"prototypes": tensors["prototypes"] + 1})
    run.write_model(config, tensors)
    said = gaitzoo.load("run").predict(recording(name))
    assert said.probabilities == pytest.approx(EXPECTED[name], abs=1e-3)
