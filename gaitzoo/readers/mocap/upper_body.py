"""The shoulders, the arms and the head, from whichever of their markers a file has."""

from collections.abc import Iterable, Iterator

from gaitzoo.gait.signals import dot
from gaitzoo.readers.mocap.geometry import cross, typical, unit
from gaitzoo.readers.mocap.lower_body import middles
from gaitzoo.readers.mocap.markers import Markers, Source
from gaitzoo.readers.mocap.pelvis import LEFTWARD
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

# In leg lengths. The bounds are wide: they are to catch a label that means something else.
HIP_TO_SHOULDER = (0.35, 1.1)
ARM_BONE = (0.15, 0.6)
HIP_TO_HEAD = (0.5, 1.6)
HALF_SHOULDERS = 0.21
C7_BEHIND_SHOULDERS = 0.07
TOP_ABOVE_HEAD = 0.12


def upper_body(markers: Markers, legs: dict[str, Array], leftward: Array) -> dict[str, Array]:
    """The paths of the upper joints that the markers give.

    Args:
        markers: One person's.
        legs: The paths of their lower joints.
        leftward: Their left in each frame.
    """
    pelvis = (legs["left_hip"] + legs["right_hip"]) / 2

    def best(
        sources: Iterable[Source], parent: Array | None, bounds: tuple[float, float]
    ) -> Array | None:
        return markers.best(s for s in sources if markers.lies(s.path, parent, bounds))

    def is_above_pelvis(source: Source) -> bool:  # `R.Sh` may be a shoulder or a shank
        return typical(dot(source.path - pelvis, markers.up)) > 0

    joints: dict[str, Array | None] = {}
    for side in SIDES:
        marked = map(Source, markers.each(f"{side}_shoulder_centre", f"{side}_shoulder"))
        shoulder = best(filter(is_above_pelvis, marked), pelvis, HIP_TO_SHOULDER)
        elbow = best(_arm_joints(markers, f"{side}_elbow"), shoulder, ARM_BONE)
        wrist = best(_arm_joints(markers, f"{side}_wrist"), elbow, ARM_BONE)
        joints |= {f"{side}_shoulder": shoulder, f"{side}_elbow": elbow, f"{side}_wrist": wrist}

    lacking = [side for side in SIDES if joints[f"{side}_shoulder"] is None]
    neck = best(_necks(markers, legs, leftward), pelvis, HIP_TO_SHOULDER) if lacking else None
    if neck is not None:
        for side in lacking:
            outward = LEFTWARD[side] * leftward
            joints[f"{side}_shoulder"] = neck + HALF_SHOULDERS * markers.leg * outward
    joints["head"] = best(_heads(markers), pelvis, HIP_TO_HEAD)
    return {name: path for name, path in joints.items() if path is not None}


def _arm_joints(markers: Markers, name: str) -> Iterator[Source]:
    yield from map(Source, markers.each(f"{name}_centre"))
    lateral = markers.first(f"{name}_lateral")
    if lateral is not None:
        yield from middles(markers, lateral, list(markers.each(f"{name}_medial")))
    yield from map(Source, markers.each(f"{name}_lateral", f"{name}_medial"))


def _necks(markers: Markers, legs: dict[str, Array], leftward: Array) -> Iterator[Source]:
    """The base of the neck, which lies between the shoulders."""
    note = "a shoulder has no marker, so it is placed beside the base of the neck"
    back, front = markers.first("c7"), markers.first("jugular_notch")
    if back is not None and front is not None:
        yield Source((back + front) / 2, note)
    if back is not None and "sacrum" in legs:
        level = unit(cross(leftward, markers.up))
        forward = unit(level * typical(dot(level, legs["left_asis"] - legs["sacrum"])))
        yield Source(back + C7_BEHIND_SHOULDERS * markers.leg * forward, note)


def _heads(markers: Markers) -> Iterator[Source]:
    """Points of the head, from the nearest to its middle."""
    front, back = markers.pair("head_front"), markers.pair("head_back")
    if front and back:
        yield Source((front[0] + front[1] + back[0] + back[1]) / 4)
    if sides := markers.pair("head_side"):
        yield Source((sides[0] + sides[1]) / 2)
    yield from map(Source, markers.each("head"))
    for pair in (front, back):
        if pair:
            yield Source((pair[0] + pair[1]) / 2)
    for top in markers.each("head_top"):
        yield Source(top - TOP_ABOVE_HEAD * markers.leg * markers.up)
