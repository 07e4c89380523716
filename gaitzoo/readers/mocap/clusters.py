"""Knees and ankles for a walking trial that has no markers on them.

Labs that use clusters take those markers off after a standing trial, which is another file.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from gaitzoo.gait.signals import dot, norm
from gaitzoo.readers.mocap.bridging import LEAST_TRIANGLE, RIGID
from gaitzoo.readers.mocap.geometry import (
    Segment,
    cross,
    is_seen,
    triangle_height,
    typical,
    unit,
    wobble,
)
from gaitzoo.readers.mocap.markers import LEAST_COVER, Markers, Source
from gaitzoo.recordings import Array
from gaitzoo.recordings.positions import sample

# In leg lengths:
ANKLE_AHEAD_OF_HEEL, ANKLE_ABOVE_HEEL = 0.065, 0.04
KNEE_TO_ENDS = (0.35, 0.65)  # from the hip, and from the ankle
LOOSEST_HINGE = 0.03  # how far apart the thigh and the shank may typically put the knee

KNEE_DOWN_THE_LEG = 0.5  # of the way from the hip to the ankle
LEAST_FRAMES = 20  # to fit a knee's six numbers to
LEAST_BEND = np.radians(25)  # a knee that bends less does not show where its axis is
STRAIGHTEST_SHARE = 0.2  # of the frames
# How much the straightest leg's middle counts against the hinge. It counts for little forward,
# since a knee may never straighten.
PULL, PULL_FORWARD = 0.7, 0.15


def ankle_from_foot(markers: Markers, heel: Array, toe: Array, inward: Array) -> Iterator[Source]:
    """The ankle at its usual place above and ahead of the heel marker."""
    forward = unit(toe - heel)
    normal = unit(cross(forward, inward))
    upward = normal * np.sign(typical(dot(normal, markers.up)))
    path = heel + markers.leg * (ANKLE_AHEAD_OF_HEEL * forward + ANKLE_ABOVE_HEEL * upward)
    note = "no ankle markers, so ankle centres are estimated from the heel and the toe"
    yield Source(markers.bridged(path), note)


def knee_from_clusters(
    markers: Markers, side: str, hip: Array, ankle: Array, inward: Array
) -> Iterator[Source]:
    """The knee as the point that the thigh and the shank both carry, if there is such a point."""
    thigh, shank = _cluster(markers, f"{side}_thigh"), _cluster(markers, f"{side}_shank")
    if thigh is None or shank is None:
        return
    frames = sample(np.flatnonzero(is_seen(thigh.origin + shank.origin + hip + ankle)))
    if len(frames) < LEAST_FRAMES or _bend(thigh.axes[frames], shank.axes[frames]) < LEAST_BEND:
        return
    in_thigh, in_shank = _fit_hinge(thigh, shank, hip, ankle, inward, frames)
    by_thigh, by_shank = thigh.carried(in_thigh), shank.carried(in_shank)
    is_hinge = markers.lies(by_thigh, by_shank, (0, LOOSEST_HINGE))
    if is_hinge and all(markers.lies(by_shank, end, KNEE_TO_ENDS) for end in (hip, ankle)):
        note = "no knee markers, so knee centres are estimated from the thigh and shank clusters"
        yield from (Source(path, note) for path in ((by_thigh + by_shank) / 2, by_shank, by_thigh))


def _cluster(markers: Markers, landmark: str) -> Segment | None:
    """A segment by the largest rigid triangle among its markers that is seen enough."""
    trios = [
        trio
        for trio in combinations(markers.each(landmark), 3)
        if typical(triangle_height(*trio)) >= LEAST_TRIANGLE * markers.leg
        and all(wobble(*pair) <= RIGID * markers.leg for pair in combinations(trio, 2))
    ]
    if not trios:
        return None
    cover = np.array([np.count_nonzero(is_seen(a + b + c)) for a, b, c in trios])
    areas = np.array([typical(norm(cross(b - a, c - a))) for a, b, c in trios])
    return Segment.through(*trios[np.argmax(areas * (cover >= LEAST_COVER * cover.max()))])


def _bend(thigh_axes: Array, shank_axes: Array) -> float:
    """The widest angle between two of the shank's attitudes to the thigh."""
    attitudes = (thigh_axes @ shank_axes.swapaxes(1, 2)).reshape(-1, 9)
    least_trace = (attitudes @ attitudes.T).min()
    return float(np.arccos(np.clip((least_trace - 1) / 2, -1, 1)))


def _fit_hinge(
    thigh: Segment, shank: Segment, hip: Array, ankle: Array, inward: Array, frames: Array
) -> tuple[Array, Array]:
    """The knee's coordinates in the thigh and in the shank, by least squares."""
    from_thigh, from_shank = (segment.axes[frames].swapaxes(1, 2) for segment in (thigh, shank))
    # In each frame, both segments put the knee in one place.
    hinge = np.concatenate([from_thigh, -from_shank], axis=2) / np.sqrt(len(frames))
    hinge_target = (shank.origin - thigh.origin)[frames] / np.sqrt(len(frames))

    # Where the leg is straightest, that place is near the line from the hip to the ankle.
    by_reach = np.argsort(-norm(hip - ankle)[frames])
    straight = by_reach[: round(STRAIGHTEST_SHARE * len(frames))]
    middle = (hip + KNEE_DOWN_THE_LEG * (ankle - hip) - shank.origin)[frames[straight]]
    forward = unit(cross(inward, hip - ankle))[frames[straight]]
    pull = PULL * np.eye(3) - (PULL - PULL_FORWARD) * forward[:, :, None] * forward[:, None]
    pull /= np.sqrt(len(straight))
    line = np.concatenate([np.zeros_like(pull), pull @ from_shank[straight]], axis=2)
    line_target = np.einsum("tij,tj->ti", pull, middle)

    equations = np.concatenate([hinge, line]).reshape(-1, 6)
    targets = np.concatenate([hinge_target, line_target]).ravel()
    solution = np.linalg.lstsq(equations, targets)[0]
    return solution[:3], solution[3:]
