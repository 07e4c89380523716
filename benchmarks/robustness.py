"""How the shipped recipes hold up on altered walks of held-out people, and on other labs' data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import walking_speed
from common import ROOT, real
from runs import run
from tally import Said, tally

import gaitzoo
from gaitzoo.data.reading import Job
from gaitzoo.data.sources import open_source
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.inference.predictor import Predictor
from gaitzoo.readers import read
from gaitzoo.readers.options import reading_options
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


def without(walk: Skeleton, parts: tuple[str, ...]) -> Skeleton:
    kept = [place for place, joint in enumerate(walk.joints) if not joint.endswith(parts)]
    joints = tuple(walk.joints[place] for place in kept)
    return replace(walk, positions=walk.positions[:, kept], joints=joints)


def middle(walk: Skeleton, seconds: float) -> Skeleton:
    return thinned(walk, abs(walk.times - np.median(walk.times)) <= seconds / 2)


def refilmed(walk: Skeleton, fps: float) -> Skeleton:
    """As a slower camera would have it: the nearest frame to each of its own moments."""
    moments = np.arange(walk.times[0], walk.times[-1], 1 / fps)
    frames = np.interp(moments, walk.times, np.arange(len(walk.times))).round().astype(int)
    return thinned(walk, np.unique(frames))


CHANGES: dict[str, Change] = {
    "As recorded": lambda w, _: w,
    "At 15 Hz": lambda w, _: thinned(w, slice(None, None, 2)),
    "Each joint offset by 5 cm": lambda w, rng: moved(w, w.positions + 0.05 * directions(rng, 25)),
    "In place": lambda w, _: in_place(w),
    "Only the middle 1.5 s": lambda w, _: middle(w, 1.5),
    "No head or feet": lambda w, _: without(w, ("head", "foot")),
    "Legs alone": lambda w, _: without(w, ("head", "neck", "shoulder")),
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


class Walks(NamedTuple):
    """Recordings from outside GIST, their true labels, and the weights that can read them."""

    labels: list[str]
    jobs: list[Job]
    kind: str  # "3D", "2D" or "masks"


def _listed(
    kind: str, manifest: str, settings: dict[str, Any] | None = None, **options: Any
) -> Walks:
    rows = open_source("manifest", real(manifest), settings or {}).rows
    rows = [row for row in rows if row.label != "unknown"]
    jobs: list[Job] = [(row.path, row.options(reading_options(options))) for row in rows]
    return Walks([row.label for row in rows], jobs, kind)


def _healthy(kind: str, folder: str, pattern: str, **options: Any) -> Walks:
    jobs: list[Job] = [
        (path, reading_options(options)) for path in sorted(real(folder).glob(pattern))
    ]
    return Walks(["healthy"] * len(jobs), jobs, kind)


def other_walks() -> dict[str, Walks]:
    kinect_format = ROOT / "docs/formats/joint-a-row.yaml"
    return {
        "Kinect v1, a sensor that follows": _healthy(
            "3D", "kinect-v1-healthy", "*/*.txt", format=kinect_format
        ),
        "CMU motion capture": _listed("3D", "cmu-walks/manifest.csv"),
        "Gait labs' C3D and TRC": _listed("3D", "mocap/walks.csv", {"label": "population"}),
        "Older adults, one cycle each": _listed("3D", "older-adults/manifest.csv"),
        "KOA-PD-NM, OpenPose": _listed("2D", "koa-pd-nm/openpose.csv"),
        "KOA-PD-NM, MediaPipe": _listed("2D", "koa-pd-nm/mediapipe.csv", aspect=16 / 9),
        "`pose-events`": _healthy("2D", "pose-events", "*/*.csv", fps=60),
        "CASIA-A silhouettes, three views": _healthy("masks", "casia-a", "*/*_*", fps=25),
    }


def other_labs(weights: str) -> dict[str, dict[str, int]]:
    """What some shipped weights say of each other lab's walks that they can read."""
    predictor = gaitzoo.load(weights)
    takes = {
        "3D": True,
        "2D": predictor.input.pose_dimensions == 2,
        "masks": predictor.input.kind == "templates",
    }
    return {
        title: tally(zip(walks.labels, labels_by(predictor, walks.jobs), strict=True))
        for title, walks in other_walks().items()
        if takes[walks.kind]
    }


def other_labs_by_speed(name: str) -> dict[str, dict[str, int]]:
    """The same for a regression on walking speed, fitted on a run's rows."""
    return {
        title: tally(zip(walks.labels, walking_speed.labels(run(name), walks.jobs), strict=True))
        for title, walks in other_walks().items()
        if walks.kind != "masks"
    }


def labels_by(predictor: Predictor, jobs: list[Job]) -> list[str | None]:
    """The answers that `predict` gives, with each job's own reading options."""
    as_read = [
        (source, predictor.reading(own.model_dump(exclude_unset=True))) for source, own in jobs
    ]
    return [said.label for said in predictor.predict_jobs(as_read)]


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
