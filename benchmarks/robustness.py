"""How the shipped recipes hold up on altered walks of held-out people, and on other labs' data."""

import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from common import ROOT, real
from runs import run
from scipy.spatial.transform import Rotation

from gaitzoo.joints import LAYOUTS, opposites
from gaitzoo.readers import read
from gaitzoo.recordings import Array, Skeleton
from gaitzoo.training.fold_outputs import FoldOutputs
from gaitzoo.zoo.predictor import Prediction

Change = Callable[[Skeleton, np.random.Generator], Skeleton]


def moved(walk: Skeleton, positions: Array) -> Skeleton:
    """Joints that the tracker lost, and wrote as zeros, stay lost."""
    return replace(walk, positions=np.where(walk.positions.any(-1, keepdims=True), positions, 0))


def thinned(walk: Skeleton, kept: Array | slice) -> Skeleton:
    return replace(walk, positions=walk.positions[kept], times=walk.times[kept])


def directions(rng: np.random.Generator, count: int) -> Array:
    vectors = rng.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


CHANGES: dict[str, Change] = {
    "As recorded": lambda w, _: w,
    "Mirrored": lambda w, _: replace(w, positions=w.positions[:, opposites(w.joints)] * [-1, 1, 1]),
    "Tilted by 10 degrees": lambda w, rng: moved(
        w, w.positions @ Rotation.from_rotvec(10 * directions(rng, 1)[0], degrees=True).as_matrix()
    ),
    "At 15 Hz": lambda w, _: thinned(w, slice(None, None, 2)),
    "Kinect v1's joints": lambda w, _: replace(
        w, positions=w.positions[:, :20], joints=LAYOUTS["kinect-v1"]
    ),
    "Each joint offset by 5 cm": lambda w, rng: moved(w, w.positions + 0.05 * directions(rng, 25)),
}


def top(said: Prediction) -> str | None:
    return max(said.probabilities, key=said.probabilities.__getitem__, default=None)


def altered_walks(name: str) -> dict[str, dict[str, float]]:
    """Each fold's model on one file of each of its test walks, the sensors in turn."""
    kept, rng = FoldOutputs(run(name)), np.random.default_rng(0)
    truth, answers = [], {title: [] for title in CHANGES}
    for number, fold in enumerate(kept.folds):
        predictor = kept.predictor(number)
        rows = [
            kept.rows[index] for place, index in enumerate(fold.test) if place % 6 == place // 6 % 6
        ]
        walks = [read(row.path) for row in rows]
        truth += [row.label for row in rows]
        for title, change in CHANGES.items():
            with np.errstate(all="ignore"):
                answers[title] += predictor.predict([change(walk, rng) for walk in walks])
    truth = np.array(truth)
    return {
        title: {
            "accuracy": np.mean([top(each) for each in said] == truth),
            "pathological": np.mean(([each.label for each in said] == truth)[truth != "normal"]),
            "declined": np.mean([each.label is None for each in said]),
        }
        for title, said in answers.items()
    }


def healthy_people(name: str, silhouettes: bool = False) -> dict[str, float]:
    """What the model refitted on all of GIST says of other labs' healthy walkers."""
    predictor = run(name).load()
    if silhouettes:
        clips = [
            clip for clip in sorted(real("videos").glob("*/*.avi")) if "bkgrd" not in clip.name
        ]
        said = predictor.predict(sorted(real("casia-a").glob("*/00_*")) + clips, fps=25)
    else:
        paths = sorted(real("kinect-v1-healthy").glob("*/*.txt"))
        said = predictor.predict(paths, format=ROOT / "docs/formats/joint-a-row.yaml")
    labels = [each.label for each in said]
    normal, declined = labels.count("normal"), labels.count(None)
    return {
        "n": len(said),
        "normal": normal,
        "declined": declined,
        "pathology": len(said) - normal - declined,
    }


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, healthy_people(name, "icbam" in name), flush=True)
        if "icbam" not in name:
            print(*altered_walks(name).items(), sep="\n")
