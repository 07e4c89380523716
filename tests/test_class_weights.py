"""A rare class weighs as much as a common one, however a model learns."""

from pathlib import Path

import numpy as np
import pytest
import pytorch_lightning as pl
import torch

import gaitzoo
from gaitzoo.models.optimizing import batch_loss
from gaitzoo.nets.heads import SVM, Forest

SHARES = np.array([10, 1])


def overlapping(count, seed):
    labels = np.repeat([0, 1], count * SHARES)
    noise = np.random.default_rng(seed).normal(size=(len(labels), 4))
    return (noise + 0.75 * labels[:, None]).astype(np.float32), labels


@pytest.mark.parametrize("head", [SVM(2, "linear", 2), SVM(2, "rbf", 1), Forest(2, 50)])
def test_heads_find_the_rare_class(head):
    torch.manual_seed(0)
    head.fit(*overlapping(40, 0), SHARES.mean() / SHARES)
    x, labels = overlapping(100, 1)
    right = head(torch.tensor(x)).argmax(1).numpy() == labels
    assert min(right[labels == 0].mean(), right[labels == 1].mean()) > 0.5


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("gait-tcn", {"width": 8}),
        ("gaf-adaboost-skeleton", {"members": 1, "hidden": 8, "layers": 1, "fields": False}),
    ],
)
def test_a_walk_that_says_nothing_favours_neither_class(demo, name, settings):
    """Every row is the same walk, so the model can only learn how common each class is."""
    lines = ["path,label,subject"]
    for number, label in enumerate(["well"] * 20 + ["ill"] * 3):
        Path(f"{number}.csv").write_bytes(
            (demo("kinect") / "normal/person1/walk1.csv").read_bytes()
        )
        lines.append(f"{number}.csv,{label},p{number}")
    Path("manifest.csv").write_text("\n".join(lines))
    torch.manual_seed(0)
    data = gaitzoo.create_datamodule("manifest", ".", protocol={"validation": 0}, batch_size=256)
    optimizer = {"lr": 0.02, "label_smoothing": 0}
    model = gaitzoo.create_model(name, 2, optimizer=optimizer, **settings)
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    pl.Trainer(max_epochs=25, limit_val_batches=0, devices=1, **quiet).fit(model, data)
    batch = next(iter(data.train_dataloader()))
    ill = model(model.varied(batch)[0]).softmax(1)[:, 0]
    assert 0.35 < ill.mean() < 0.65


def test_classes_that_a_mirror_exchanges_share_their_count():
    model = gaitzoo.create_model("gait-tcn", 3, width=4, mirror=[0, 2, 1])
    model.weigh_samples(torch.tensor([0] * 8 + [1] * 3 + [2]))
    assert model.target.weights(torch.arange(3)).tolist() == [0.5, 2, 2]


def test_one_very_rare_sample_does_not_blow_up_the_loss():
    weights = torch.tensor([5000.0] + [0.5] * 7)
    loss = batch_loss(torch.full((8,), np.log(2)), weights)
    assert loss == pytest.approx(4 * np.log(2))
