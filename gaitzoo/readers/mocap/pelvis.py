"""The pelvis from its markers, and the hip centres in it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaitzoo.gait.signals import dot
from gaitzoo.readers.mocap.geometry import (
    Segment,
    cross,
    distance,
    held_across_gaps,
    is_seen,
    typical,
    unit,
)
from gaitzoo.readers.mocap.markers import BRIDGED, Markers, Source
from gaitzoo.recordings import Array

LEFTWARD = {"left": 1, "right": -1}
# In leg lengths:
ACROSS_PELVIS = (0.12, 0.6)  # between the two ASIS, or from one of them to the back
HIP_TO_ASIS = (0.03, 0.3)
BETWEEN_HIPS = (0.07, 0.42)
WIDEST_CENTRES = 0.33  # hips that are farther apart are markers on the skin

CENTRE_FROM_TROCHANTER = 0.25  # of the way to the other trochanter
DEPTH_OVER_WIDTH = 0.75  # of a usual pelvis, between its markers
SWAY_SECONDS = 1.0  # about a gait cycle, over which the pelvis swings to and fro


@dataclass
class Pelvis:
    """The paths of the two anterior superior iliac spines, and of the sacrum if it is marked."""

    left_asis: Array
    right_asis: Array
    sacrum: Array | None


def find_pelvis(markers: Markers) -> Pelvis | None:
    """The pelvis, if both ASIS are marked."""
    front = markers.pair("asis")
    if front is None or not markers.lies(*front, ACROSS_PELVIS):
        return None
    left, right = front
    backs = _sacrums(markers, left, right)
    sacrum = markers.best(Source(path) for path in backs if markers.lies(path, left, ACROSS_PELVIS))
    if sacrum is None:
        return Pelvis(left, right, None)
    return Pelvis(
        _bridged_by_two(markers, left, right, sacrum),
        _bridged_by_two(markers, right, left, sacrum),
        _bridged_by_two(markers, sacrum, left, right),
    )


def find_hip(markers: Markers, pelvis: Pelvis | None, side: str) -> Array | None:
    """The path of one hip's centre, if anything gives it."""
    hip = markers.best(_hip_sources(markers, pelvis, side))
    if hip is None and pelvis is not None:
        middle = (pelvis.left_asis + pelvis.right_asis) / 2
        behind = cross(markers.up, pelvis.left_asis - pelvis.right_asis)
        level_sacrum = middle + DEPTH_OVER_WIDTH * behind
        path = harrington(pelvis.left_asis, pelvis.right_asis, level_sacrum, markers.up, side)
        hip = markers.best([Source(path, "hip centres are estimated from the two ASIS alone")])
    return hip


def holds_keypoints(markers: Markers) -> bool:
    """Whether a plain `RHip` or `RKnee` is the joint's centre, as in a markerless system's file."""
    return _plain_hips_are_centres(markers) and markers.pair("asis") is None


def harrington(left_asis: Array, right_asis: Array, sacrum: Array, up: Array, side: str) -> Array:
    """A hip's centre, by the regression of Harrington et al. (2007) on the pelvis's size.

    Args:
        left_asis: Its path, in metres.
        right_asis: Likewise.
        sacrum: Likewise, or the middle of the two PSIS.
        up: Roughly which way is up, since a lab's axes may be of either handedness.
        side: `left` or `right`.
    """
    middle = (left_asis + right_asis) / 2
    width, depth = distance(left_asis, right_asis), distance(middle, sacrum)
    leftward = unit(left_asis - right_asis)
    normal = unit(cross(middle - sacrum, leftward))
    forward = cross(leftward, normal)
    upward = normal * np.sign(typical(dot(normal, up)))
    back, down, out = 0.24 * depth + 0.0099, 0.30 * width + 0.0109, 0.33 * width + 0.0073
    return middle - back * forward - down * upward + out * LEFTWARD[side] * leftward


def walking_leftward(markers: Markers, left_hip: Array, right_hip: Array) -> Array:
    """The walker's left (T, 3), which follows a turn but not the swing of the pelvis."""
    frames = len(markers.times)
    across = held_across_gaps(left_hip - right_hip, np.ones(frames, bool))
    sums = np.concatenate([np.zeros((1, 3)), np.cumsum(across, axis=0)])
    starts = np.searchsorted(markers.times, markers.times - SWAY_SECONDS / 2)
    stops = np.searchsorted(markers.times, markers.times + SWAY_SECONDS / 2, side="right")
    return unit(sums[stops] - sums[starts])


def _sacrums(markers: Markers, left_asis: Array, right_asis: Array) -> Iterator[Array]:
    if back := markers.pair("psis"):
        yield (back[0] + back[1]) / 2
    yield from markers.each("sacrum")
    for psis in markers.each("left_psis", "right_psis"):
        leftward = unit(left_asis - right_asis)
        off_centre = typical(dot(psis - (left_asis + right_asis) / 2, leftward))
        yield psis - off_centre * leftward


def _bridged_by_two(markers: Markers, path: Array, first: Array, second: Array) -> Array:
    """Fill one pelvis marker's gaps from the other two. The pelvis tilts little, so is held."""
    if not (~is_seen(path) & is_seen(first) & is_seen(second)).any():
        return path
    markers.notes[BRIDGED] += 1
    return Segment.through(first, second, first + markers.up).bridged(path)


def _plain_hips_are_centres(markers: Markers) -> bool:
    hips = markers.pair("hip")
    return hips is not None and markers.lies(*hips, (0, WIDEST_CENTRES))


def _hip_sources(markers: Markers, pelvis: Pelvis | None, side: str) -> Iterator[Source]:
    other_side = "right" if side == "left" else "left"
    asis = getattr(pelvis, f"{side}_asis", None)
    are_centres = _plain_hips_are_centres(markers)
    twin = markers.first(f"{other_side}_hip_centre")
    centres = [p for p in markers.each(f"{side}_hip_centre") if markers.lies(p, twin, BETWEEN_HIPS)]
    if are_centres:
        centres += markers.each(f"{side}_hip")
    yield from (Source(path) for path in centres if markers.lies(path, asis, HIP_TO_ASIS))
    if pelvis is not None and pelvis.sacrum is not None:
        path = harrington(pelvis.left_asis, pelvis.right_asis, pelvis.sacrum, markers.up, side)
        yield Source(path, "hip centres are estimated from the pelvis markers (Harrington)")
    for part in ("trochanter",) if are_centres else ("trochanter", "hip"):
        own, twin = markers.first(f"{side}_{part}"), markers.first(f"{other_side}_{part}")
        if own is not None and twin is not None:
            path = own + CENTRE_FROM_TROCHANTER * (twin - own)
            yield Source(path, "hip centres are estimated from the trochanter markers")
