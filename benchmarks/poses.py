"""Writes docs/pose-accuracy.md: agreement with OpenPose, and time and memory beside MediaPipe's.

MediaPipe needs an environment with an older Python, which GAITZOO_MEDIAPIPE_PYTHON names:

    python3.11 -m venv DIR
    DIR/bin/pip install --no-deps mediapipe==0.10.21 "numpy<2" "protobuf<5" absl-py attrs \\
        flatbuffers "opencv-python-headless<4.11"
    DIR/bin/pip install matplotlib "numpy<2"
    GAITZOO_MEDIAPIPE_PYTHON=DIR/bin/python python benchmarks/poses.py

GAITZOO_POSE_MODEL must name the networks. It takes about seven minutes.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import median
from unittest.mock import patch

import av
import numpy as np
from common import make_page, measured, real, table
from poses_clips import AS_FILMED, CAMERAS, FPS, SAME_CADENCE, Camera, Clip, Score, cadence, clips

from gaitzoo.gait.signals import norm
from gaitzoo.readers import Reading
from gaitzoo.readers.media.video import extent_of
from gaitzoo.recordings import Skeleton
from gaitzoo.vision.poses import load_estimator
from gaitzoo.vision.poses.model_files import MODEL_VARIABLE, NAMES_IN_WHEEL, blazepose_networks
from gaitzoo.vision.poses.networks import JOINTS
from gaitzoo.vision.poses.runtime import PRECISION_VARIABLE, precision

FULL_HD = ("001_NM_01", "001_NM_02")
REPEATS = 5
LOOPS = (1, 4, 16)  # of one clip, for longer videos
PEER = Path(__file__).with_name("poses_peer.py")
# Both tools are started through this, since `measured` starts only this Python.
_BECOME = "import os, sys; os.execv(sys.argv[1], sys.argv[1:])"

all_clips = cache(clips)


def accuracy_table() -> str:
    """Agreement with OpenPose under each camera, apart for the people whom we tuned on."""
    everyone = all_clips()
    theirs = _mediapipe_skeletons(everyone)
    rows = _rows("MediaPipe, as filmed", [*map(Clip.score, everyone, theirs, strict=True)])
    for title, camera in CAMERAS.items():
        ours = _skeletons(camera, precision())
        rows += _rows(title, [*map(Clip.score, everyone, ours, [camera] * len(ours), strict=True)])
    if precision() != "f32":
        single = _skeletons(AS_FILMED, "f32")
        rows += _rows(
            "As filmed, in single precision", [*map(Clip.score, everyone, single, strict=True)]
        )
    header = ["Videos", "People", "Frames found", "Joints within 0.1 legs"]
    return table([*header, "Sides aside", "Cadence within 2%", "Median cadence error"], rows)


def precision_table() -> str:
    """How far the poses and cadences in the default precision lie from those in single."""
    distances, cadences = [], []
    pairs = _skeletons(AS_FILMED, precision()), _skeletons(AS_FILMED, "f32"), all_clips()
    for default, single, clip in zip(*pairs, strict=True):
        if default and single:
            legs = clip.legs_by_frame(single)
            leg = np.nanmedian(norm(legs[:, :4] - legs[:, 2:])[:, ::2].sum(1))
            distances.append(norm(clip.legs_by_frame(default) - legs).ravel() / leg)
            cadences.append(abs(cadence(default) / cadence(single) - 1))
    joints = np.nanquantile(np.concatenate(distances), [0.5, 0.95])
    rows = [
        ["Hips, knees and ankles, in leg lengths", *(f"{each:.3f}" for each in joints)],
        ["Cadence", *(f"{each:.1%}" for each in np.nanquantile(cadences, [0.5, 0.95]))],
    ]
    return table([f"Difference of {precision()} from f32", "Median", "95th percentile"], rows)


def speed_table(repeats: int = REPEATS) -> str:
    """Whole commands on the 1080p clips, on the same cores: medians of runs that take turns."""
    rows = []
    precisions = list(dict.fromkeys([precision(), "f32"]))
    with _workplace() as folder:
        for name in FULL_HD:
            video = real("koa-pd-nm") / "videos" / f"{name}.mp4"
            runs: dict[str, list[tuple[float, float]]] = {}
            for _ in range(1 + repeats):
                runs.setdefault("MediaPipe", []).append(_run_mediapipe(folder, video))
                for each in precisions:
                    runs.setdefault(f"gaitzoo, {each}", []).append(_run_ours(folder, video, each))
            # The first run fills the disk's cache, and compiles bytecode and our networks.
            seconds = {tool: median(run[0] for run in own[1:]) for tool, own in runs.items()}
            length = extent_of(video, Reading()).seconds
            for tool, spent in seconds.items():
                ratios = f"{seconds['MediaPipe'] / spent:.2f}x", f"{length / spent:.1f}x"
                peak = median(run[1] for run in runs[tool][1:])
                rows.append([f"{name}, {length:.1f} s", tool, f"{spent:.2f}", *ratios, round(peak)])
    return table(["Clip", "Tool", "Seconds", "MediaPipe's speed", "Real time", "Peak MB"], rows)


def memory_table() -> str:
    """Both tools' time and peak memory on a 1080p clip that is played again and again."""
    rows = []
    clip = real("koa-pd-nm") / "videos" / f"{FULL_HD[1]}.mp4"
    with _workplace() as folder:
        _run_ours(folder, clip, precision())  # which compiles the networks
        for loops in LOOPS:
            video = _looped(clip, loops, folder / f"{loops}.mp4")
            runs = _run_ours(folder, video, precision()), _run_mediapipe(folder, video)
            cells = [cell for spent, peak in runs for cell in (f"{spent:.1f}", round(peak))]
            rows.append([f"{extent_of(video, Reading()).seconds:.0f} s", *cells])
    return table(["Video", "gaitzoo, seconds", "Peak MB", "MediaPipe, seconds", "Peak MB"], rows)


@cache
def _skeletons(camera: Camera, in_precision: str) -> list[Skeleton | None]:
    """The walker in each clip, or None where it was refused."""
    with patch.dict(os.environ, {PRECISION_VARIABLE: in_precision}):
        estimator = load_estimator()
        return [clip.walker(camera, estimator) for clip in all_clips()]


def _mediapipe_skeletons(everyone: Sequence[Clip]) -> list[Skeleton]:
    skeletons = []
    with tempfile.TemporaryDirectory() as folder:
        _run_mediapipe(Path(folder), *(clip.path for clip in everyone))
        with np.load(Path(folder, "mediapipe.npz")) as poses:
            for clip in everyone:
                frames = np.flatnonzero(np.isfinite(poses[clip.name]).all((1, 2)))
                skeletons.append(Skeleton(poses[clip.name][frames], JOINTS, frames / FPS))
    return skeletons


def _rows(title: str, scores: Sequence[Score]) -> list[list[str]]:
    is_tuning = np.array([clip.is_tuning for clip in all_clips()])
    groups = {"all": is_tuning | True, "tuned on": is_tuning, "held out": ~is_tuning}
    rows = []
    for people, chosen in groups.items():
        own = [score for score, is_chosen in zip(scores, chosen, strict=True) if is_chosen]
        found = sum(score.found for score in own)
        errors = np.abs([score.cadence_error for score in own])
        shares = [
            found / sum(score.frames for score in own),
            sum(score.near for score in own) / (6 * found),
            sum(score.near_either for score in own) / (6 * found),
        ]
        cadences = f"{(errors <= SAME_CADENCE).sum()} of {len(own)}", f"{np.nanmedian(errors):.1%}"
        rows.append([title, people, *(f"{share:.1%}" for share in shares), *cadences])
    return rows


@contextmanager
def _workplace() -> Iterator[Path]:
    """A folder with a cache of its own, and the networks unpacked as MediaPipe's are."""
    with tempfile.TemporaryDirectory() as name:
        for network, content in zip(NAMES_IN_WHEEL, blazepose_networks(), strict=True):
            Path(name, network).write_bytes(content)
        places = {"GAITZOO_CACHE": f"{name}/cache", "PYTHONPYCACHEPREFIX": f"{name}/bytecode"}
        with patch.dict(os.environ, {MODEL_VARIABLE: name, **places}):
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
            yield Path(name)


def _run_ours(folder: Path, video: Path, in_precision: str) -> tuple[float, float]:
    """Seconds and peak megabytes of `gaitzoo poses`, with no poses in the cache."""
    for kept in (folder / "cache").glob("*"):
        if kept.name != "compiled":
            shutil.rmtree(kept)
    out = folder / "poses.csv"
    out.unlink(missing_ok=True)
    with patch.dict(os.environ, {PRECISION_VARIABLE: in_precision}):
        command = sys.executable, "-m", "gaitzoo", "poses", video, "--out", out
        return measured("-S", "-c", _BECOME, *command)


def _run_mediapipe(folder: Path, *videos: Path) -> tuple[float, float]:
    python = os.environ.get("GAITZOO_MEDIAPIPE_PYTHON")
    if not python:
        sys.exit("Set GAITZOO_MEDIAPIPE_PYTHON: see the top of benchmarks/poses.py.")
    return measured("-S", "-c", _BECOME, python, PEER, folder / "mediapipe.npz", *videos)


def _looped(clip: Path, loops: int, out: Path) -> Path:
    """The clip so many times over. Its packets are copied, so decoding costs the same."""
    with av.open(clip) as source, av.open(out, "w") as target:
        stream = source.streams.video[0]
        copy = target.add_stream_from_template(stream)
        for loop in range(loops):
            source.seek(0)
            for packet in source.demux(stream):
                if packet.dts is not None:
                    packet.pts += loop * stream.duration
                    packet.dts += loop * stream.duration
                    packet.stream = copy
                    target.mux(packet)
    return out


TABLES = (accuracy_table, precision_table, speed_table, memory_table)

if __name__ == "__main__":
    make_page("poses", TABLES, page="pose-accuracy")
