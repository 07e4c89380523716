"""gaitzoo beside the usual way of doing the same work. Each returns rows of one table."""

import importlib.metadata
import subprocess
import sys
import time
import types
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
import pytorch_lightning as pl
import torch
from common import real, seconds

import gaitzoo
from gaitzoo.core.parallel import in_parallel
from gaitzoo.demo import camera
from gaitzoo.demo.cohorts import cached_cohort
from gaitzoo.demo.walker import Person, walk
from gaitzoo.inputs import Templates
from gaitzoo.nets.precision import has_bf16
from gaitzoo.readers import read
from gaitzoo.recordings.joints import LAYOUTS

Row = tuple[str, str, float, float, float]  # work, the peer, its seconds, ours, the target ratio


def in_turns(*works: Callable[[], Any], repeats: int) -> list[float]:
    """Each one's best time. Short jobs take turns, so that a busy moment falls on all alike."""
    return np.min([[seconds(work, repeats) for work in works] for _ in range(5)], axis=0).tolist()


def quiet_trainer(epochs: int) -> pl.Trainer:
    off = ("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary")
    return pl.Trainer(
        max_epochs=epochs, accelerator="cpu", limit_val_batches=0, **dict.fromkeys(off, False)
    )


def icbam_training(scratch: Path) -> Iterator[Row]:
    import timm

    model = gaitzoo.create_model("icbam-facn", 5, mirror=False)
    data = gaitzoo.create_datamodule("gait-ist", model=model)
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

    plain, loader = (
        Plain(),
        torch.utils.data.DataLoader(pairs, 32, shuffle=True, drop_last=len(at) % 32 == 1),
    )
    theirs = seconds(lambda: quiet_trainer(100).fit(plain, loader))
    ours = seconds(lambda: quiet_trainer(100).fit(model, data))
    yield (
        f"`icbam-facn`, 100 epochs of {len(at)} templates, from no cached features",
        "Lightning, every batch through the backbone",
        theirs,
        ours,
        10,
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
    with torch.inference_mode():
        theirs, ours = in_turns(
            lambda: eager(x), lambda: predictor.predict(template, pictures="energy"), repeats=50
        )
    yield (
        "An exported `icbam-facn` predicts one template",
        "timm's eager MobileNetV2",
        theirs,
        ours,
        3,
    )


def skeleton_networks(scratch: Path) -> Iterator[Row]:
    # Its wheel lacks the first package, and the second needs an old transformers.
    for name in ("mmaction.models.localizers", "mmaction.models.multimodal"):
        sys.modules[name] = types.ModuleType(name)
    sys.modules["importlib_metadata"] = importlib.metadata
    from mmaction.models.backbones import STGCN

    x, labels = torch.randn(32, 64, 25, 3), torch.arange(32) % 6

    def timed(
        net: torch.nn.Module, logits: Callable[[], torch.Tensor], bf16: bool
    ) -> tuple[float, float]:
        optimizer = torch.optim.AdamW(net.parameters())

        def step() -> None:
            with torch.autocast("cpu", enabled=bf16):
                loss = torch.nn.functional.cross_entropy(logits(), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

        net.train()
        training = seconds(step, 4)
        net.eval()
        with torch.inference_mode(), torch.autocast("cpu", enabled=bf16):
            return training, seconds(logits, 4)

    peer = STGCN(graph_cfg={"layout": "nturgb+d", "mode": "stgcn_spatial"}, num_person=1)
    theirs = timed(peer, lambda: peer(x[:, None]).mean((1, 3, 4))[:, :6], bf16=False)
    for name, target in (("gait-tcn", 10), ("fp-gcn", 10), ("st-gcn", 2)):
        model = gaitzoo.create_model(
            name, 6, input={"joints": LAYOUTS["kinect-v2"], "frames": 64}, mirror=False
        )
        for bf16 in [False, True] if has_bf16(on_gpu=False) else [False]:
            ours = timed(model, lambda model=model: model(x), bf16)
            for verb, *times in zip(("trains on", "predicts"), theirs, ours, strict=True):
                work = f"`{name}` {verb} 32 clips of 64 x 25" + ", in bf16" * bf16
                yield work, "MMAction2's ST-GCN", *times, target


def gist_parsing(scratch: Path) -> Iterator[Row]:
    import pandas

    paths = sorted(real("gist").glob("*/*/*.csv"))
    theirs = seconds(lambda: [len(pandas.read_csv(path, sep="\t", header=None)) for path in paths])
    ours = seconds(lambda: [*in_parallel(lambda path: len(read(path).times), paths, portable=True)])
    yield "Parse all of GIST, on both cores", "`pandas.read_csv` for each file", theirs, ours, 4
    alone = seconds(lambda: [len(read(path).times) for path in paths])
    yield "The same on one core", "`pandas.read_csv` for each file", theirs, alone, 2


def video(scratch: Path) -> Iterator[Row]:
    person = Person.random(np.random.default_rng(0))
    take = walk(person, cycles=3)
    frames = camera.filmed(
        camera.silhouettes(person, take, (1080, 1920)),
        np.full((2, 3), 50),
        np.random.default_rng(0),
    )
    camera.write_video(scratch / "1080p.mp4", frames, 30, "h264")
    with av.open(scratch / "1080p.mp4") as clip, av.open(scratch / "long.mp4", "w") as long:
        stream = long.add_stream("h264", 30, {"g": "30", "preset": "veryfast"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.bit_rate = 1920, 1080, 16_000_000
        for number, frame in enumerate(10 * list(clip.decode(video=0))):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, 30), 0
            long.mux(stream.encode(frame))
        long.mux(stream.encode())
    clips = {
        "a real 320x240 clip": (real("videos/casia-b/001-nm-01-090.avi"), 10),
        "a generated 1080p H.264 clip": (scratch / "1080p.mp4", 2),
        "ten times that, at 16 Mbit/s with a key frame a second": (scratch / "long.mp4", 2),
    }
    for title, (path, target) in clips.items():
        length = np.ptp([time for time, _ in read(path).frames()])
        yield (
            f"File to FEI: {title}",
            "its own length",
            length,
            seconds(lambda path=path: Templates().samples(read(path)), 2),
            target,
        )


def svm_data(count: int) -> tuple[np.ndarray, np.ndarray]:
    rng, labels = np.random.default_rng(0), np.arange(count) % 40
    return (0.3 * rng.normal(size=(40, 620))[labels] + rng.normal(size=(count, 620))).astype(
        np.float32
    ), labels


def svm(scratch: Path) -> Iterator[Row]:
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import SVC

    from gaitzoo.nets.heads import SVM

    (x, labels), ours, theirs = svm_data(5000), SVM(40, "rbf", 10), OneVsRestClassifier(SVC(C=10))
    fits = [seconds(lambda head=head: head.fit(x[:4000], labels[:4000])) for head in (theirs, ours)]
    yield "RBF head fits 4,000 x 620, 40 classes", "`OneVsRestClassifier(SVC)`", *fits, 5
    predictions = (
        seconds(lambda: theirs.predict(x[4000:])),
        seconds(lambda: ours(torch.tensor(x[4000:])), 3),
    )
    yield "RBF head predicts 1,000", "`OneVsRestClassifier(SVC)`", *predictions, 10


def fields(scratch: Path) -> Iterator[Row]:
    from pyts.image import GramianAngularField

    from gaitzoo.nets.fields import gasf

    batches = np.split(np.random.default_rng(0).uniform(-1, 1, (4000, 120)).astype(np.float32), 40)
    theirs, ours = in_turns(
        lambda: [len(GramianAngularField(sample_range=None).transform(b)) for b in batches],
        lambda: [len(gasf(torch.from_numpy(batch))) for batch in batches],
        repeats=5,
    )
    yield "4,000 GASFs of 120 points, in batches of 100", "pyts", theirs, ours, 10


def start_up(scratch: Path) -> Iterator[Row]:
    def python(*arguments: Any) -> float:
        return seconds(
            lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True), 3
        )

    gaitzoo.export("gait-tcn.gist", scratch / "tcn-export")
    ours = python(
        "-m", "gaitzoo", "predict", scratch / "tcn-export", next(real("gist").glob("*/*/*.csv"))
    )
    theirs = python("-c", "import torch, timm, pytorch_lightning")
    yield (
        "`gaitzoo predict` of one skeleton file with an export",
        "importing torch, timm and Lightning",
        theirs,
        ours,
        3,
    )

    class Reached(Exception):
        pass

    class Stop(gaitzoo.MODELS.get("gait-tcn")):
        def training_step(self, *_: Any) -> None:
            raise Reached

    def until_first_step() -> None:
        try:
            gaitzoo.train(
                "gait_tcn", real("gist"), out=scratch / str(time.time()), set={"model": "stop"}
            )
        except Reached:
            return

    gaitzoo.register_model("stop")(Stop)
    yield (
        "A second run on all of GIST reaches its first step",
        "the 3 s allowed",
        3,
        seconds(until_first_step, 3),
        1,
    )


COMPARISONS = (
    icbam_training,
    icbam_prediction,
    skeleton_networks,
    gist_parsing,
    video,
    svm,
    fields,
    start_up,
)
