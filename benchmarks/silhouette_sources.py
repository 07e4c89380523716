"""Background subtraction against a pose estimator's masks, as the source of silhouettes.

No clip comes with true masks, so there are two references that neither source made: OpenPose's
joints in the same frames, and CASIA-B clips less their separately filmed empty scene.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from common import real, table

import gaitzoo
from gaitzoo.core.errors import NothingToScore
from gaitzoo.inputs import Templates
from gaitzoo.recordings import Array, Frame, Pictures, Silhouettes
from gaitzoo.recordings.positions import seen_only
from gaitzoo.vision.silhouettes import find_silhouettes

LEG_JOINTS = [f"{side}_{joint}" for side in ("left", "right") for joint in ("knee", "ankle")]
OPENPOSE_WIDTH = 1920  # pixels of the pictures that its tables are in
SWAY, SWAY_HERTZ = 0.01, (0.7, 1.1)  # of the picture's width; across, and up and down
PAN = 0.5  # of the walker's way from the middle of the picture
SHINE = 0.4  # a reflection's opacity
# In leg lengths from OpenPose's nearest bone. Loose clothes and feet lie within it.
STRAY = 0.3
CLOSE_CADENCE = 0.05
FIXED = list(product(["fixed"], ["background", "pose", "auto"]))  # cameras and sources
MOVING = list(product(["hand-held", "panning", "following"], ["background", "auto"]))
SHINY = list(product(["fixed, shiny floor"], ["background", "pose"]))
MOVED_EVERY = 3  # of the videos of `koa-pd-nm`, one in so many is also seen by moving cameras

Trial = tuple[str, str]


@dataclass
class Clip:
    """Frames, and where the walker is across each, in pixels."""

    frames: list[Frame]
    across: Array

    def shifts(self, camera: str) -> Array:
        """(T, 2): the pixels by which a camera of this kind moves each frame."""
        times = np.array([time for time, _ in self.frames])
        width = self.frames[0][1].shape[1]
        if camera == "hand-held":
            return SWAY * width * np.sin(2 * np.pi * times[:, None] * SWAY_HERTZ)
        share = {"panning": PAN, "following": 1}.get(camera, 0)
        return np.outer(share * (width / 2 - self.across), (1, 0))

    def walker(self, camera: str, source: str) -> Silhouettes | None:
        """The silhouettes through such a camera, placed as in the clip itself; None if declined."""
        shifts = self.shifts(camera)

        def frames() -> Iterator[Frame]:
            for (time, frame), (x, y) in zip(self.frames, shifts, strict=True):
                move, size = np.array([[1, 0, x], [0, 1, y]]), frame.shape[1::-1]
                yield time, cv2.warpAffine(frame, move, size, borderMode=cv2.BORDER_REPLICATE)

        try:
            walker = find_silhouettes(
                Pictures(frames, silhouettes=source), Templates().shows_cycles
            )
        except NothingToScore:
            return None
        numbers = np.searchsorted([time for time, _ in self.frames], walker.times)
        walker.corners = walker.corners - shifts[numbers].round().astype(int)
        return walker


def cadence(walker: Silhouettes) -> float:
    """Steps a minute, from the cycles that templates are made of."""
    cycles = Templates().stepping(walker).cycles
    return 120 / np.mean([np.ptp(cycle.span) for cycle in cycles]) if cycles else np.nan


def against_joints(walker: Silhouettes, skeleton: gaitzoo.Skeleton, scale: float) -> Array:
    """The share of knees and ankles on the mask, and of the mask far from every bone."""
    limbs = [("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle")]
    bones = [(f"{side}_{a}", f"{side}_{b}") for side in ("left", "right") for a, b in limbs]
    bones += [("pelvis", "chest")]
    ends = scale * np.stack([skeleton.select(bone) for bone in bones], axis=1)
    legs = scale * skeleton.select(LEG_JOINTS)
    leg_length = np.nanmedian(np.linalg.norm(ends[:, 2:4, 0] - ends[:, 2:4, 1], axis=-1).sum(1))
    scores = []
    for mask, time, corner in zip(walker.masks, walker.times, walker.corners, strict=True):
        row = np.abs(skeleton.times - time).argmin()
        if abs(skeleton.times[row] - time) > 0.01 or np.isnan(legs[row]).any():
            continue
        x, y = (legs[row] - corner).astype(int).T
        inside = (x >= 0) & (x < mask.shape[1]) & (y >= 0) & (y < mask.shape[0])
        near = np.zeros_like(mask)
        for bone in ends[row][~np.isnan(ends[row]).any((1, 2))]:
            start, end = (bone - corner).astype(int).tolist()
            cv2.line(near, start, end, 255, round(2 * STRAY * leg_length))
        neck = int(np.nanmin(ends[row, ..., 1]) - corner[1])
        near[: max(neck, 0)] = 255  # the faces are blurred, so heads are not judged
        covered = np.count_nonzero(mask[y[inside], x[inside]]) / len(x)
        scores.append((covered, np.count_nonzero(mask & ~near) / np.count_nonzero(mask)))
    return np.mean(scores, axis=0) if scores else np.full(2, np.nan)


def koa_scores(path: Path, trials: list[Trial]) -> Iterator[tuple[Trial, list[float] | None]]:
    skeleton = gaitzoo.read(real(f"koa-pd-nm/openpose/{path.stem}.csv"))
    true_cadence = gaitzoo.measure(skeleton).analysis.summaries["cadence"].value
    skeleton.positions = seen_only(skeleton.positions)
    frames = list(gaitzoo.read(path).frames())
    skeleton.times = skeleton.times + frames[0][0]
    scale = frames[0][1].shape[1] / OPENPOSE_WIDTH
    pelvis = scale * skeleton.select(["pelvis"])[:, 0, 0]
    seen = np.isfinite(pelvis)
    clip = Clip(frames, smooth_path(frames, skeleton.times[seen], pelvis[seen]))
    for camera, source in trials:
        walker = clip.walker(camera, source)
        if walker is None or len(walker.masks) < Templates().checks.least_frames:
            yield (camera, source), None
        else:
            error = abs(cadence(walker) / true_cadence - 1)
            yield (camera, source), [*against_joints(walker, skeleton, scale), error]


def smooth_path(frames: list[Frame], times: Array, across: Array) -> Array:
    """Where a camera would aim in each frame, to follow these places without the steps' jolts."""
    path = np.polynomial.Polynomial.fit(times, across, 3)
    return path(np.clip([time for time, _ in frames], times[0], times[-1]))


def casia_b_scores(path: Path) -> Iterator[tuple[Trial, list[float] | None]]:
    """The reference shares its method with one source, and so favours that one."""
    empty = path.with_name("001-bkgrd-090.avi")
    truth = find_silhouettes(gaitzoo.read(path, background=empty, silhouettes="background"))
    frames = list(gaitzoo.read(path).frames())
    middles = truth.corners[:, 0] + [mask.shape[1] / 2 for mask in truth.masks]
    across = smooth_path(frames, truth.times, middles)
    dull, shiny = Clip(frames, across), Clip(on_a_shiny_floor(frames, truth), across)
    for camera, source in FIXED + SHINY + MOVING:
        clip = shiny if (camera, source) in SHINY else dull
        walker = clip.walker(camera, source)
        if walker is None or not np.isin(walker.times, truth.times).any():
            yield (camera, source), None
        else:
            error = abs(cadence(walker) / cadence(truth) - 1)
            yield (camera, source), [*against_masks(walker, truth), error]


def on_a_shiny_floor(frames: list[Frame], truth: Silhouettes) -> list[Frame]:
    """The frames with the walker mirrored faintly below their feet, where `truth` has them."""
    shiny = {time: frame.copy() for time, frame in frames}
    for mask, time, (left, top) in zip(truth.masks, truth.times, truth.corners, strict=True):
        floor, columns = top + len(mask), slice(left, left + mask.shape[1])
        below = shiny[time][floor : floor + len(mask), columns]
        mirrored = shiny[time][top:floor, columns][::-1][: len(below)]
        opacity = SHINE * mask[::-1][: len(below), :, None] / 255
        below[:] = below * (1 - opacity) + mirrored * opacity
    return list(shiny.items())


def against_masks(walker: Silhouettes, truth: Silhouettes) -> tuple[float, float]:
    """The mean intersection over union, and the share of the reference's frames that are kept."""

    def pixels(own: Silhouettes, index: int) -> Array:
        x, y = (np.argwhere(own.masks[index])[:, ::-1] + own.corners[index]).T
        return x + 1j * y

    overlaps = []
    _, ours, theirs = np.intersect1d(walker.times, truth.times, return_indices=True)
    for our, their in zip(ours, theirs, strict=True):
        found, true = pixels(walker, our), pixels(truth, their)
        both = len(np.intersect1d(found, true))
        overlaps.append(both / (len(found) + len(true) - both))
    return float(np.mean(overlaps)), len(overlaps) / len(truth.times)


def summary(paths: list[Path], scores_of: Callable, columns: list[str]) -> str:
    results: dict[Trial, list] = {}
    for path in paths:
        for key, scores in scores_of(path):
            results.setdefault(key, []).append(scores)
    rows = []
    for key, tried in results.items():
        scores = [own for own in tried if own]
        cells = ["", "", "", ""]
        if scores:
            first, second, errors = np.array(scores).T
            counts = np.isfinite(errors).sum(), (errors <= CLOSE_CADENCE).sum()
            cells = [f"{np.nanmean(first):.1%}", f"{np.nanmean(second):.1%}", *map(str, counts)]
        rows.append([*key, len(tried), len(scores), *cells])
    header = ["Camera", "Source", "Clips", "With silhouettes", *columns]
    return table([*header, "With a cycle", f"Cadence within {CLOSE_CADENCE:.0%}"], rows)


def koa_table() -> str:
    """Each source against OpenPose, on the videos of `koa-pd-nm`."""
    paths = sorted(real("koa-pd-nm/videos").glob("*.mp4"))

    def scores_of(path: Path) -> Iterator:
        return koa_scores(path, FIXED + MOVING if path in paths[::MOVED_EVERY] else FIXED)

    return summary(paths, scores_of, ["Knees and ankles on the mask", "Mask far from the body"])


def casia_b_table() -> str:
    """Each source against the masks that the filmed empty scene gives."""
    paths = [path for path in real("videos/casia-b").glob("001-*") if "bkgrd" not in path.name]
    return summary(sorted(paths), casia_b_scores, ["Overlap (IoU)", "Frames kept"])


if __name__ == "__main__":
    print(casia_b_table(), koa_table(), sep="\n\n")
