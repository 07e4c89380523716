"""The models under a user's own Trainer."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from helpers import ROOT, skeleton
from torch.utils.data import DataLoader, TensorDataset

import gaitzoo
from gaitzoo.models.optimizing import RepeatedOneCycle

pytestmark = pytest.mark.filterwarnings("ignore")

QUIET = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
GAITS = ["normal", "steppage"]
PICTURES = {"size": 32}
MODELS = {
    "gait-tcn": {"width": 16},
    "gaf-adaboost-skeleton": {"members": 2, "hidden": 8, "layers": 1, "row_step": 11},
    "icbam-facn": {"input": PICTURES, "stage": 2, "hidden": 16, "average_mirror": True},
    "mobilenet-xception-svm": {"input": PICTURES, "backbones": ["resnet18.a1_in1k"]},
}


def walks(model, seeds):
    """The first sample of each simulated walk, with its class."""
    samples = [model.input.samples(skeleton(g, s)).values[0] for s in seeds for g in GAITS]
    return TensorDataset(torch.tensor(np.stack(samples)), torch.arange(len(samples)) % 2)


def test_a_name_with_a_tag_starts_from_those_weights():
    shipped = gaitzoo.load("gait-tcn.gist").network.cpu()
    same, other = (gaitzoo.create_model("gait-tcn.gist", n).eval() for n in (None, 3))
    samples = same.example()
    assert torch.allclose(same(samples), shipped(samples))
    assert torch.allclose(other.outputs(samples)[1], shipped.outputs(samples)[1])
    assert other(samples).shape == (2, 3)
    with pytest.raises(gaitzoo.GaitzooError, match="Did you mean 'gait-tcn.gist'"):
        gaitzoo.create_model("gait-tcn.gits")


@pytest.mark.parametrize("name", MODELS)
def test_a_plain_loader_trains_a_model_that_a_checkpoint_and_a_bundle_bring_back(name):
    torch.manual_seed(0)
    model = gaitzoo.create_model(name, 2, optimizer={"lr": 5e-3}, **MODELS[name])
    train, held_out = walks(model, range(8)), walks(model, range(8, 12))
    epochs = 1 if "svm" in name else 12
    trainer = pl.Trainer(max_epochs=epochs, devices=1, enable_checkpointing=False, **QUIET)
    # 16 samples in fives: the last batch has one.
    trainer.fit(model, DataLoader(train, 5, shuffle=True), DataLoader(held_out, 4))
    assert trainer.callback_metrics["val_accuracy"] >= 7 / 8

    samples, labels = held_out.tensors
    with torch.no_grad():
        logits = model.eval()(samples)
    loss = torch.nn.functional.cross_entropy(logits, labels).item()
    assert trainer.callback_metrics["val_loss"].item() == pytest.approx(loss, abs=1e-3)
    for loader in DataLoader(held_out, 8), DataLoader(samples, 8):
        assert torch.allclose(trainer.predict(model, loader)[0], logits, atol=1e-4)

    trainer.save_checkpoint("model.ckpt")
    again = type(model).load_from_checkpoint("model.ckpt", weights_only=True).eval()
    assert torch.allclose(again(samples), logits, atol=1e-4)
    bundle = gaitzoo.load(gaitzoo.save(again, "bundle", classes=GAITS))
    assert bundle.forward(samples.numpy()).logits == pytest.approx(logits.numpy(), abs=1e-3)


@pytest.mark.parametrize("name", ["gait-tcn", "icbam-facn"])
def test_predict_step_agrees_with_forward_under_the_datamodule(name):
    data = gaitzoo.create_datamodule("kinect")
    model = gaitzoo.create_model(name, data.num_classes, **MODELS[name]).eval()
    stepped = torch.cat(pl.Trainer(devices=1, **QUIET).predict(model, data))
    samples = data.prepared.samples.values[data.prepared.samples_of(data.fold.test)]
    assert torch.allclose(stepped, model(torch.tensor(samples)), atol=2e-3)


def test_early_stopping_watches_the_validation_loss():
    model = gaitzoo.create_model("gait-tcn", 2, width=4)
    loader = DataLoader(walks(model, range(2)), 4)
    stop = pl.callbacks.EarlyStopping("val_loss", min_delta=100, patience=2)
    trainer = pl.Trainer(max_epochs=50, devices=1, callbacks=[stop], **QUIET)
    trainer.fit(model, loader, loader)
    assert trainer.current_epoch == 3


def test_a_checkpoint_never_runs_code():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("sprung"),)

    torch.save({"state_dict": Trap()}, "trap.ckpt")
    with pytest.raises(Exception, match="[Ww]eights.only"):
        gaitzoo.Classifier.load_from_checkpoint("trap.ckpt", weights_only=False)
    assert not Path("sprung").exists()


def test_saving_with_the_datamodule_calibrates_and_keeps_what_the_parent_saw(demo):
    torch.manual_seed(0)
    data = gaitzoo.create_datamodule("gist")
    model = gaitzoo.create_model("gait-tcn.gist", data.num_classes)
    pl.Trainer(max_epochs=2, devices=1, enable_checkpointing=False, **QUIET).fit(model, data)
    config = gaitzoo.load(gaitzoo.save(model, "bundle", data=data, error_rate=0.4)).config
    assert (config.classes, config.healthy) == (data.classes, ["normal"])
    assert config.calibration.fitted
    assert config.calibration.error_rate == 0.4
    assert config.domains.trained["poses"] == ["3D"]
    assert (len(config.card.subjects), len(config.card.other_subjects)) == (8, 10)
    assert "no licence" in config.card.terms
    assert model.training
    with pytest.raises(gaitzoo.GaitzooError, match="not empty"):
        gaitzoo.save(model, "bundle", data=data)
    with pytest.raises(gaitzoo.GaitzooError, match="in order"):
        gaitzoo.save(model, "other", data.classes[::-1], data=data)
    with pytest.raises(gaitzoo.GaitzooError, match="has 6 classes"):
        gaitzoo.save(model, "other", ["a", "b"])


def test_the_learning_rate_rises_for_an_eighth_falls_and_starts_again():
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)])
    schedule, rates = RepeatedOneCycle(optimizer, 1.0, 31), []
    for _ in range(62):
        rates.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        schedule.step()
    cycle = [k / 4 for k in range(1, 5)] + [k / 28 for k in range(27, 0, -1)]
    assert rates == pytest.approx(2 * cycle)


def test_the_tutorial_runs_and_its_model_exports(demo, cli):
    shutil.copytree(demo("kinect"), "demo/kinect")
    page = (ROOT / "docs/tutorials/own-trainer.md").read_text()
    (program,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(program, {})
    *_, command = re.findall(r"^gaitzoo (predict.*)$", page, re.MULTILINE)
    status, out, _ = cli(*shlex.split(command), "--json")
    assert (status, json.loads(out)["label"]) == (0, "lurch")
    assert cli("export", "my-model", "--out", "fast")[0] == 0
    assert json.loads(cli("predict", "fast", command.split()[-1], "--json")[1])["label"] == "lurch"
