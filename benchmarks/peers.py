"""gaitzoo beside other software. Each function yields rows of a table of docs/speed.md."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import types
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pytorch_lightning as pl
import torch
from common import fresh, real

import gaitzoo
from gaitzoo.core.parallel import WORKERS, in_parallel
from gaitzoo.demo.cohorts import cached_cohort
from gaitzoo.nets.heads import SVM
from gaitzoo.nets.precision import has_bf16
from gaitzoo.nets.st_gcn import WINDOWS_AT_ONCE
from gaitzoo.readers import read
from gaitzoo.recordings.joints import LAYOUTS

Work = Callable[[], Any]
CLIPS, FRAMES, JOINTS = 32, 64, 25
SKELETON_BATCH = f"{CLIPS} clips of {FRAMES} x {JOINTS}"
EPOCHS = 10
SVM_FITTED, SVM_TESTED = 2000, 1000  # samples: with more, the peer's fit takes minutes


class Row(NamedTuple):
    """Two ways to do a job. They are timed in turns, so that a busy moment falls on both alike."""

    work: str
    peer: str
    theirs: Work
    ours: Work
    repeats: int


def quiet_trainer(epochs: int) -> pl.Trainer:
    off = ("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary")
    return pl.Trainer(
        max_epochs=epochs, accelerator="cpu", limit_val_batches=0, **dict.fromkeys(off, False)
    )


def icbam_training(scratch: Path) -> Iterator[Row]:
    import timm

    def model_and_data() -> tuple[Any, Any]:
        model = gaitzoo.create_model("icbam-facn", 5, mirror=False)
        return model, gaitzoo.create_datamodule("gait-ist", model=model)

    def ours() -> None:
        shutil.rmtree(Path(os.environ["GAITZOO_CACHE"], "arrays"))  # so it also preprocesses
        quiet_trainer(EPOCHS).fit(*model_and_data())

    _, data = model_and_data()
    data.setup()
    at = data.prepared.samples_of(data.fold.train)
    pictures = torch.tensor(data.prepared.samples.values[at]).permute(0, 3, 1, 2) / 255
    pairs = torch.utils.data.TensorDataset(pictures.repeat(1, 3, 1, 1), torch.arange(len(at)) % 5)

    class Plain(pl.LightningModule):
        def __init__(self) -> None:
            super().__init__()
            self.backbone = timm.create_model("mobilenetv2_100.ra_in1k", pretrained=True).eval()
            fresh = gaitzoo.create_model("icbam-facn", 5, pretrained_backbones=False)
            self.head = torch.nn.Sequential(fresh.net, fresh.classifier)

        def training_step(self, batch: Any) -> torch.Tensor:
            with torch.no_grad():
                features = self.backbone.forward_features(batch[0])
            return torch.nn.functional.cross_entropy(self.head(features), batch[1])

        def configure_optimizers(self) -> Any:
            return torch.optim.Adam(self.head.parameters(), 1e-4)

    lone = len(at) % 32 == 1  # which BatchNorm refuses
    loader = torch.utils.data.DataLoader(pairs, 32, shuffle=True, drop_last=lone)
    yield Row(
        f"`icbam-facn` trains for {EPOCHS} epochs on {len(at)} templates, and keeps their features",
        "Lightning, with every batch through the backbone",
        lambda: quiet_trainer(EPOCHS).fit(Plain(), loader),
        ours,
        3,
    )


def icbam_prediction(scratch: Path) -> Iterator[Row]:
    import timm

    run = gaitzoo.train(
        "icbam", out=scratch / "icbam", set={"trainer.max_epochs": 1, "model.augmented_copies": 0}
    )
    gaitzoo.export(run.folder, scratch / "icbam-export")
    predictor, eager = (
        gaitzoo.load(scratch / "icbam-export"),
        timm.create_model("mobilenetv2_100").eval(),
    )
    template = predictor.input.samples(
        read(next(cached_cohort("gait-ist").glob("*/*/silh*/*")))
    ).values[0, ..., 0]
    x = torch.rand(1, 3, 224, 224)
    yield Row(
        "An exported `icbam-facn` predicts one template",
        "Its backbone alone, in timm",
        torch.inference_mode()(lambda: eager(x)),
        lambda: predictor.predict(template, pictures="energy"),
        101,
    )


def _steps(net: torch.nn.Module, logits: Callable[[Any], Any], bf16: bool) -> dict[str, Work]:
    """A step of training and a prediction, on the same random clips for every network."""
    torch.manual_seed(0)
    x, labels = torch.randn(CLIPS, FRAMES, JOINTS, 3), torch.arange(CLIPS) % 6
    optimizer = torch.optim.AdamW(net.parameters())

    def train() -> None:
        net.train()
        with torch.autocast("cpu", enabled=bf16):
            loss = torch.nn.functional.cross_entropy(logits(x), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    def predict() -> None:
        net.eval()
        with torch.inference_mode(), torch.autocast("cpu", enabled=bf16):
            logits(x)

    return {"trains on": train, "predicts": predict}


def _beside_mmaction(name: str, repeats: int, bf16: bool = False) -> Iterator[Row]:
    # Its wheel lacks the first package, and the second needs an old transformers.
    for module in ("mmaction.models.localizers", "mmaction.models.multimodal"):
        sys.modules[module] = types.ModuleType(module)
    sys.modules["importlib_metadata"] = importlib.metadata
    from mmaction.models.backbones import STGCN

    peer = STGCN(graph_cfg={"layout": "nturgb+d", "mode": "stgcn_spatial"}, num_person=1)

    def peer_logits(clips: torch.Tensor) -> torch.Tensor:
        parts = [clips] if peer.training else clips.split(WINDOWS_AT_ONCE)  # as `st-gcn` does
        return torch.cat([peer(part[:, None]).mean((1, 3, 4))[:, :6] for part in parts])

    theirs = _steps(peer, peer_logits, bf16)
    clip = {"joints": LAYOUTS["kinect-v2"], "frames": FRAMES}
    model = gaitzoo.create_model(name, 6, input=clip, mirror=False)
    for verb, ours in _steps(model, model, bf16).items():
        work = f"`{name}` {verb} {SKELETON_BATCH}" + ", both in bf16" * bf16
        yield Row(work, "MMAction2's ST-GCN", theirs[verb], ours, repeats)


def st_gcn(scratch: Path) -> Iterator[Row]:
    yield from _beside_mmaction("st-gcn", 7)
    if has_bf16(on_gpu=False):
        yield from _beside_mmaction("st-gcn", 7, bf16=True)


def small_networks(scratch: Path) -> Iterator[Row]:
    for name in ("gait-tcn", "fp-gcn"):
        yield from _beside_mmaction(name, 3)


def gist_parsing(scratch: Path) -> Iterator[Row]:
    import pandas

    def by_pandas(path: Path) -> int:
        return len(pandas.read_csv(path, sep="\t", header=None))

    def by_us(path: Path) -> int:
        return len(read(path).times)

    paths, peer = sorted(real("gist").glob("*/*/*.csv"))[::3], "`pandas.read_csv`"
    work = f"Parse {len(paths):,} files of GIST"
    alone = (lambda parse=parse: [*map(parse, paths)] for parse in (by_pandas, by_us))
    yield Row(f"{work}, on one core", peer, *alone, 3)
    yield Row(
        f"{work}, on every core",
        f"{peer}, under joblib",
        lambda: joblib.Parallel(WORKERS)(map(joblib.delayed(by_pandas), paths)),
        lambda: [*in_parallel(by_us, paths, portable=True)],
        3,
    )


def svm_data(count: int) -> tuple[np.ndarray, np.ndarray]:
    rng, labels = np.random.default_rng(0), np.arange(count) % 40
    return (0.3 * rng.normal(size=(40, 620))[labels] + rng.normal(size=(count, 620))).astype(
        np.float32
    ), labels


def _svms() -> tuple[Any, SVM]:
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import SVC

    return OneVsRestClassifier(SVC(C=10), n_jobs=WORKERS), SVM(40, "rbf", 10)


def svm_fitting(scratch: Path) -> Iterator[Row]:
    yield Row(
        f"The RBF head fits {SVM_FITTED:,} x 620 of 40 classes, its kernel in single precision",
        "scikit-learn's `SVC`, on every core",
        *(partial(head.fit, *svm_data(SVM_FITTED)) for head in _svms()),
        3,
    )


def svm_prediction(scratch: Path) -> Iterator[Row]:
    (x, labels), (theirs, ours) = svm_data(SVM_FITTED + SVM_TESTED), _svms()
    for head in (theirs, ours):
        head.fit(x[:SVM_FITTED], labels[:SVM_FITTED])
    tested, ours = x[SVM_FITTED:].astype(float), ours.double()
    in_threads = joblib.Parallel(WORKERS, prefer="threads")
    yield Row(
        f"The RBF head predicts {SVM_TESTED:,} x 620 of 40 classes, both in double precision",
        "scikit-learn's `SVC`, on every core",
        lambda: in_threads(map(joblib.delayed(theirs.predict), np.array_split(tested, WORKERS))),
        lambda: ours(torch.from_numpy(tested)),
        3,
    )


def fields(scratch: Path) -> Iterator[Row]:
    from pyts.image import GramianAngularField

    from gaitzoo.nets.fields import gasf

    batches = np.split(np.random.default_rng(0).uniform(-1, 1, (4000, 120)), 40)
    yield Row(
        "4,000 Gramian angular fields of 120 points, both in double precision",
        "pyts",
        lambda: [len(GramianAngularField(sample_range=None).transform(b)) for b in batches],
        lambda: [len(gasf(torch.from_numpy(batch))) for batch in batches],
        11,
    )


def cold_start(scratch: Path) -> Iterator[Row]:
    def python(*arguments: Any) -> Work:
        return partial(
            subprocess.run, [sys.executable, *arguments], check=True, capture_output=True
        )

    walk = min(real("gist").glob("*/*/*.csv"))
    gaitzoo.Gallery(gallery := fresh(scratch), "gait-id.kinect").enroll("Ann", walk)
    commands = {
        "predict gait-tcn.multilab": ["predict", "gait-tcn.multilab"],
        "measure": ["measure"],
        "identify": ["identify", gallery],
    }
    for title, command in commands.items():
        yield Row(
            f"`gaitzoo {title}` of one skeleton file, from a cold start",
            '`python -c "import torch"`',
            python("-c", "import torch"),
            python("-m", "gaitzoo", *command, walk),
            5,
        )


SAME_WORK = (st_gcn, gist_parsing, svm_prediction, fields)
DESIGNS = (small_networks, icbam_training, icbam_prediction, svm_fitting)
