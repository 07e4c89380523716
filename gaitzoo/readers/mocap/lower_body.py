"""The joints of the legs, from markers."""

from collections.abc import Iterator

from gaitzoo.readers.mocap.clusters import ankle_from_foot, knee_from_clusters
from gaitzoo.readers.mocap.geometry import is_seen, wobble
from gaitzoo.readers.mocap.markers import Markers, Source
from gaitzoo.readers.mocap.pelvis import (
    LEFTWARD,
    find_hip,
    find_pelvis,
    holds_keypoints,
    walking_leftward,
)
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

# In leg lengths. The bounds are wide: they are to catch a label that means something else.
FROM_HIP = {"knee": (0.25, 0.72), "ankle": (0.7, 1.3)}
HIP_TO_FOOT = (0.7, 1.4)
ANKLE_TO_HEEL, ANKLE_TO_TOE = (0, 0.25), (0.03, 0.4)
CENTRE_TO_SKIN = (0, 0.16)
JOINT_WIDTH = (0.03, 0.26)  # from a lateral marker to a medial one
LOOSE = 0.015  # two points of one joint whose distance varies more are not fixed to each other
INWARD = {"knee": 0.068, "ankle": 0.05}  # from the lateral marker to the centre


def lower_body(markers: Markers) -> tuple[dict[str, Array], Array]:
    """The paths of the legs' joints and the pelvis markers, and the walker's left in each frame.

    Raises:
        RecordingError: If a hip, a knee or an ankle can be neither found nor estimated.
    """
    joints = {}
    pelvis = find_pelvis(markers)
    for side in SIDES:
        hip = find_hip(markers, pelvis, side)
        if hip is None:
            raise markers.refusal(
                f"the {side} hip needs markers on both ASIS, on both trochanters or at its centre"
            )
        joints[f"{side}_hip"] = hip
    if not is_seen(joints["left_hip"] - joints["right_hip"]).any():
        raise markers.refusal("no frame holds both hips")
    leftward = walking_leftward(markers, joints["left_hip"], joints["right_hip"])
    for side in SIDES:
        joints |= _leg(markers, side, joints[f"{side}_hip"], -LEFTWARD[side] * leftward)
    if pelvis is not None:
        joints |= {name: path for name, path in vars(pelvis).items() if path is not None}
    return joints, leftward


def middles(markers: Markers, lateral: Array, medials: list[Array]) -> Iterator[Source]:
    """The middle of a joint, by each medial marker that keeps its place across from a lateral."""
    for medial in medials:
        is_fixed = wobble(lateral, medial) <= LOOSE * markers.leg
        if is_fixed and markers.lies(lateral, medial, JOINT_WIDTH):
            yield Source((lateral + medial) / 2)


def _leg(markers: Markers, side: str, hip: Array, inward: Array) -> dict[str, Array]:
    knee = markers.best(_centres(markers, side, "knee", hip, inward))
    ankle = markers.best(_centres(markers, side, "ankle", hip, inward))

    def on_the_foot(paths: Iterator[Array], bounds: tuple[float, float]) -> Array | None:
        return markers.best(
            Source(path)
            for path in paths
            if markers.lies(path, ankle, bounds) and markers.lies(path, hip, HIP_TO_FOOT)
        )

    heel = on_the_foot(markers.each(f"{side}_heel"), ANKLE_TO_HEEL)
    toe = on_the_foot(_toes(markers, side), ANKLE_TO_TOE)
    if ankle is None and heel is not None and toe is not None:
        ankle = markers.best(ankle_from_foot(markers, heel, toe, inward))
    if knee is None and ankle is not None:
        knee = markers.best(knee_from_clusters(markers, side, hip, ankle, inward))
    if knee is None or ankle is None:
        lacking = [name for name, path in [("knee", knee), ("ankle", ankle)] if path is None]
        raise markers.refusal(
            f"it has no usable marker on the {side} {' or '.join(lacking)}, and too few others "
            "to estimate a joint centre from"
        )
    leg = {"knee": knee, "ankle": ankle, "heel": heel, "foot": toe}
    return {f"{side}_{name}": path for name, path in leg.items() if path is not None}


def _centres(
    markers: Markers, side: str, joint: str, hip: Array, inward: Array
) -> Iterator[Source]:
    """The ways to place a knee or an ankle, the best first."""
    name, reach = f"{side}_{joint}", FROM_HIP[joint]
    is_keypoint = holds_keypoints(markers)
    centres = [f"{name}_centre", name] if is_keypoint else [f"{name}_centre"]
    on_skin = [f"{name}_lateral"] if is_keypoint else [f"{name}_lateral", name]
    laterals = [path for path in markers.each(*on_skin) if markers.lies(path, hip, reach)]
    lateral = laterals[0] if laterals else None

    for path in markers.each(*centres):
        is_loose = lateral is not None and wobble(path, lateral) > LOOSE * markers.leg
        is_in_place = markers.lies(path, hip, reach) and markers.lies(path, lateral, CENTRE_TO_SKIN)
        if is_in_place and not is_loose:
            yield Source(path)

    medials = [path for path in markers.each(f"{name}_medial") if markers.lies(path, hip, reach)]
    if lateral is not None:
        # Labels that are cut to four letters leave the medial marker with the lateral one's.
        namesakes = [path for landmark in on_skin for path in markers.namesakes(landmark)]
        yield from middles(markers, lateral, medials + namesakes)
    shift = INWARD[joint] * markers.leg * inward
    for path in laterals:
        yield Source(path + shift, f"{joint} centres are estimated from the lateral markers")
    for path in medials:
        if markers.lies(path, lateral, JOINT_WIDTH):
            yield Source(path - shift, f"{joint} centres are estimated from the medial markers")


def _toes(markers: Markers, side: str) -> Iterator[Array]:
    """Points of the forefoot, from the nearest to the head of the second metatarsal."""
    yield from markers.each(f"{side}_toe")
    inner, outer = markers.first(f"{side}_metatarsal_1"), markers.first(f"{side}_metatarsal_5")
    if inner is not None and outer is not None:
        yield (inner + outer) / 2
    yield from markers.each(f"{side}_metatarsal_1", f"{side}_metatarsal_5", f"{side}_toe_tip")
