"""How the shipped recipes hold up on altered walks of held-out people, and on other labs' data."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import ROOT, real
from runs import run
from tally import Said, tally

from gaitzoo.data.sources import detect_source
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.inference.predictor import Predictor
from gaitzoo.readers import read
from gaitzoo.recordings import Array, Skeleton, Sound

Change = Callable[[Skeleton, np.random.Generator], Skeleton]


def moved(walk: Skeleton, positions: Array) -> Skeleton:
    """Joints that the tracker lost, and wrote as zeros, stay lost."""
    return replace(walk, positions=np.where(walk.positions.any(-1, keepdims=True), positions, 0))


def thinned(walk: Skeleton, kept: Array | slice) -> Skeleton:
    return replace(walk, positions=walk.positions[kept], times=walk.times[kept])


def directions(rng: np.random.Generator, count: int) -> Array:
    vectors = rng.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def in_place(walk: Skeleton) -> Skeleton:
    """As on a treadmill: the straight line that best fits the pelvis's path is taken away."""
    pelvis, times = walk.positions[:, 0], walk.times - walk.times.mean()
    tracked = (abs(pelvis).max(1) < 20) & pelvis.any(1)  # metres: the rest is garbage
    velocity = np.polyfit(times[tracked], pelvis[tracked], 1)[0]
    return moved(walk, walk.positions - times[:, None, None] * velocity)


CHANGES: dict[str, Change] = {
    "As recorded": lambda w, _: w,
    "At 15 Hz": lambda w, _: thinned(w, slice(None, None, 2)),
    "Each joint offset by 5 cm": lambda w, rng: moved(w, w.positions + 0.05 * directions(rng, 25)),
    "In place": lambda w, _: in_place(w),
    "Played backwards": lambda w, _: replace(
        w, positions=w.positions[::-1], times=w.times[-1] - w.times[::-1]
    ),
}


def altered_walks(name: str) -> dict[str, dict[str, int]]:
    """Each fold's model on one file of each of its test walks, the sensors in turn."""
    kept, rng = FoldOutputs(run(name)), np.random.default_rng(0)
    answers: dict[str, list[Said]] = {title: [] for title in CHANGES}
    for number, fold in enumerate(kept.folds):
        predictor = kept.predictor(number)
        rows = [kept.rows[i] for place, i in enumerate(fold.test) if place % 6 == place // 6 % 6]
        walks = [read(row.path) for row in rows]
        for title, change in CHANGES.items():
            with np.errstate(all="ignore"):
                said = predictor.predict([change(walk, rng) for walk in walks])
            answers[title] += [(row.label, p.label) for row, p in zip(rows, said, strict=True)]
    return {title: tally(said) for title, said in answers.items()}


def _listed(predictor: Predictor, manifest: str, **options: object) -> list[Said]:
    rows = detect_source(real(manifest)).rows
    return [(r.label, predictor.predict([r.path], **r.reading, **options)[0].label) for r in rows]


def _healthy(predictor: Predictor, paths: list[Path], **options: object) -> list[Said]:
    return [("healthy", said.label) for said in predictor.predict(sorted(paths), **options)]


OTHER_LABS: dict[str, Callable[[Predictor], list[Said]]] = {
    "Kinect v1, a sensor that follows": lambda model: _healthy(
        model,
        list(real("kinect-v1-healthy").glob("*/*.txt")),
        format=ROOT / "docs/formats/joint-a-row.yaml",
    ),
    "CMU motion capture": lambda model: _listed(model, "cmu-walks/manifest.csv"),
    "Older adults, one cycle each": lambda model: _listed(model, "older-adults/manifest.csv"),
    "KOA-PD-NM, OpenPose": lambda model: _listed(model, "koa-pd-nm/openpose.csv"),
    "KOA-PD-NM, MediaPipe": lambda model: _listed(model, "koa-pd-nm/mediapipe.csv", aspect=16 / 9),
    "CASIA-A silhouettes, three views": lambda model: _healthy(
        model, list(real("casia-a").glob("*/*_*")), fps=25
    ),
}


def other_labs(name: str) -> dict[str, dict[str, int]]:
    """What the model trained on all of GIST says of each other lab's walks that it can read."""
    predictor = run(name).load()
    takes = {
        "KOA-PD-NM": predictor.config.preprocessing.get("dimensions") == 2,
        "CASIA-A": predictor.input.kind == "templates",
    }
    return {
        title: tally(score(predictor))
        for title, score in OTHER_LABS.items()
        if all(can for start, can in takes.items() if title.startswith(start))
    }


def footsteps_in_noise(name: str, decibels: float) -> dict[str, int]:
    """Each fold's model on its test clips, over pink noise this much quieter than the clip."""
    kept, rng, answers = FoldOutputs(run(name)), np.random.default_rng(0), []
    for number, fold in enumerate(kept.folds):
        predictor = kept.predictor(number)
        for row in (kept.rows[index] for index in fold.test):
            clip = read(row.path)
            spectrum = np.fft.rfft(rng.normal(size=len(clip.samples)))
            noise = np.fft.irfft(
                spectrum / np.sqrt(1 + np.arange(len(spectrum))), len(clip.samples)
            )
            noise *= clip.samples.std() / noise.std() * 10 ** (-decibels / 20)
            said = predictor.predict([Sound(clip.samples + noise, clip.rate)])[0]
            answers.append((row.label, said.label))
    return tally(answers, well=["footsteps"])
