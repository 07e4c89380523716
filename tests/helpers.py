import csv
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import gaitzoo
from gaitzoo.data.dataset import Row
from gaitzoo.demo import camera
from gaitzoo.demo.walker import Person, walk
from gaitzoo.inference.domains import Domains

ROOT = Path(__file__).parents[1]


def person(seed=0):
    return Person.random(np.random.default_rng(seed))


def skeleton(gait="normal", seed=0, **options):
    return walk(person(seed), gait, seed=seed, **{"cycles": 3.2} | options).skeleton


def masks(gait="normal", seed=0, shape=(120, 320), view=90, **options):
    take = walk(person(seed), gait, seed=seed, **{"cycles": 2.3} | options)
    return camera.silhouettes(person(seed), take, shape, view=view)


def without(walk, *parts):
    """A skeleton whose tracker lacks these joints, on both sides."""
    kept = [place for place, joint in enumerate(walk.joints) if not joint.endswith(parts)]
    joints = tuple(walk.joints[place] for place in kept)
    return replace(walk, positions=walk.positions[:, kept], joints=joints)


def domains_of(domains, tested=None):
    """The Domains of a model that was trained on one person's recordings of these."""
    rows = [Row(Path(str(number)), "walk", "ann", "") for number in range(len(domains))]
    return Domains.of_training(rows, domains, range(len(rows)), tested)


def save_frames(folder, frames, name="{:03}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames, 1):
        path = folder / name.format(number)
        path.write_bytes(cv2.imencode(path.suffix, frame)[1].tobytes())
    return folder


def predictions(run):
    with (run.folder / "predictions.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )


QUICK = {
    "trainer.max_epochs": 2,
    "trainer.least_batches": 0,
    "model.width": 8,
    "data.name": "kinect",
}


def quick(recipe="gait_tcn", data=None, set=None, **options):
    return gaitzoo.train(recipe, data, set=QUICK | (set or {}), **options)


def relabelled(demo, names):
    paths = sorted(demo("kinect").glob("*/*/*.csv"))
    rows = [(str(p), names[p.parts[-3]], p.parts[-2]) for p in paths if p.parts[-3] in names]
    Path("walks.csv").write_text(
        "path,label,subject\n" + "".join(f'{p},"{n}",{s}\n' for p, n, s in rows)
    )
    return "walks.csv"


def arguments(changes):
    return [part for key, value in changes.items() for part in ("--set", f"{key}={value}")]
