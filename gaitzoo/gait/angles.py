"""Joint angles in degrees. Flexion, dorsiflexion and a forward lean are positive.

Whatever recorded the walk, every angle is zero in one posture: upright on straight legs, with the
feet flat and the arms hanging. docs/measures.md gives each angle's limits.

A segment is a unit vector along the walker's own axes: forward, up and left. A side view is taken
as 3D with no depth, so the same geometry serves both.
"""

from collections.abc import Sequence

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP, ankles_apart
from gaitzoo.gait.heading import JITTER_SECONDS, OrientedStretch
from gaitzoo.gait.jitter import without_jitter
from gaitzoo.gait.signals import dot, norm, smoothed
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import both

# What the angles use besides hips, knees and ankles. Each is NaN where a recording lacks it.
OPTIONAL_JOINTS = (
    *("chest", "neck", "sacrum"),
    *both("shoulder", "elbow", "wrist", "heel", "foot", "toe", "asis"),
)

ENOUGH_FRAMES = 0.5  # the share of a second choice's frames that the first choice needs
SHORTEST_SEGMENT = 0.02  # leg lengths: joints that are nearer to each other give no direction
# Degrees of standard deviation. A knee that moves less than this hardly shows its own axis, which
# is then taken to lie across the walk. A healthy knee's is about 18.
LEAST_TELLING_BEND = 4
# Degrees of mean bend. What is beyond this is flexion: a bow leg or a knock knee gives about half.
LEAST_CROUCH = 25
# Degrees. An ankle is at most about 9 cm above the ball of the foot, and at least 11 cm behind it.
# A steeper line from one to the other means a raised heel.
STEEPEST_FLAT_FOOT = 40
# No walking ankle rises this many degrees above its own median: a healthy one rises about 15. A
# tracker that says so in more than the odd frame is guessing at the feet, as Kinects do in swing.
MOST_ANKLE_RISE, ODD_FRAMES = 35, 0.01


def joint_angles(walk: OrientedStretch) -> dict[str, Array]:
    """Measure a walk's angles in each frame.

    Args:
        walk: Clean movement in 3D or from the side, whose joints include OPTIONAL_JOINTS.

    Returns:
        Degrees (frames, 2), left then right, with NaN where the tracking cannot give one:

        - "hip": the thigh against the pelvis, or without pelvis markers against the vertical.
        - "knee": the shank against the thigh, about the knee's own axis.
        - "ankle": the sole against the shank.
        - "trunk": the line from the hips to the shoulders against the vertical, on both sides.
        - "arm": the upper arm against the trunk, or without elbows the line to the wrist.
    """
    thighs, shanks = _segments(walk, "hip", "knee"), _segments(walk, "knee", "ankle")
    trunk = _trunk_lean(walk)
    arms = _best_tracked([_segments(walk, "shoulder", end) for end in ("elbow", "wrist")])
    angles = {
        "hip": _hip_flexion(walk, thighs),
        "knee": _knee_flexion(thighs, shanks),
        "ankle": _dorsiflexion(walk, shanks),
        "trunk": trunk,
        "arm": _from_down(arms) + trunk,
    }
    steady = without_jitter(np.hstack(list(angles.values())), walk.stretch.fps)
    return dict(zip(angles, np.hsplit(steady, len(angles)), strict=True))


def _hip_flexion(walk: OrientedStretch, thighs: Array) -> Array:
    """The thighs' swing in the pelvis's own sagittal plane.

    The pelvis's mean tilt is left out. Only markers show it, and it would move their zero by 10
    degrees or so from every other recording's.
    """
    against_vertical = _from_down(thighs)
    left_asis, right_asis = walk.joints("asis").swapaxes(0, 1)
    sacrum = walk.poses[:, walk.stretch.joints.index("sacrum")]
    ahead = (left_asis + right_asis) / 2 - sacrum
    if np.isnan(ahead).all():
        return against_vertical
    left = _directions(left_asis - right_asis)
    up = _directions(np.cross(left, _directions(ahead)))
    pelvis = np.stack([np.cross(up, left), up, left], axis=-1)
    against_pelvis = _from_down(thighs @ pelvis) - _mean_of_known(_from_upright(up))
    return np.where(np.isnan(against_pelvis), against_vertical, against_pelvis)


def _knee_flexion(thighs: Array, shanks: Array) -> Array:
    """The shanks' swing about the knees' own axes, which turn and tilt with the thighs."""
    # Square to the thigh, in the plane of the walk.
    back = _directions(np.stack([thighs[..., UP], -thighs[..., FORWARD]], axis=-1))
    along = dot(shanks, thighs)
    # How the shank leaves the thigh's line, as a complex number: backwards, and to the left.
    aside = dot(shanks, back) + 1j * dot(shanks, np.cross(back, thighs))
    bends = np.degrees(np.arctan2(abs(aside), along)) * np.exp(1j * np.angle(aside))
    flexing = (aside * np.exp(-1j * _hinge_turn(bends))).real
    return np.degrees(np.arctan2(flexing, along))


def _hinge_turn(bends: Array) -> Array:
    """(2,): the radians by which each knee's plane of flexion is turned from the walk's.

    A knee is a hinge, so that plane is the one in which its bend *changes*. The plane of the three
    joints would not do alone: in a straight leg, it is set by a bow or by noise.

    Args:
        bends: (frames, 2) complex degrees: backwards, and to the left.
    """
    mean = _mean_of_known(bends)
    crouch = np.maximum(abs(mean) - LEAST_CROUCH, 0) * np.exp(1j * np.angle(mean))
    # Squared, a direction and its opposite are one, so lines add up, weighted by their lengths.
    lines = _mean_of_known((bends - mean) ** 2) + crouch**2 + LEAST_TELLING_BEND**2
    return np.angle(lines) / 2


def _dorsiflexion(walk: OrientedStretch, shanks: Array) -> Array:
    """How far the soles are raised past square with the shanks, whichever way the toes point."""
    from_heels = _elevation(-dot(_to_toes(walk, "heel"), shanks))
    if np.isnan(from_heels).mean(0).max() <= 1 - ENOUGH_FRAMES:
        return from_heels
    insteps = _to_toes(walk, "ankle")
    from_ankles = _elevation(-dot(insteps, shanks))
    if not _follows_feet(from_ankles):
        return from_heels
    return _best_tracked([from_heels, from_ankles + _flat_instep_slope(walk, insteps)])


def _to_toes(walk: OrientedStretch, start: str) -> Array:
    """The segments from a joint to the front of each foot, which trackers name in two ways."""
    return _best_tracked([_segments(walk, start, end) for end in ("foot", "toe")])


def _follows_feet(dorsiflexion: Array) -> bool:
    """Whether these angles (frames, 2) are known, and are ones that ankles could make."""
    sides = [own[~np.isnan(own)] for own in dorsiflexion.T]
    too_high = [own > np.median(own) + MOST_ANKLE_RISE for own in sides if own.size]
    return bool(too_high) and np.concatenate(too_high).mean() <= ODD_FRAMES


def _flat_instep_slope(walk: OrientedStretch, insteps: Array) -> float:
    """How steeply the line from ankle to toes slopes down in a flat foot. NaN if it is not seen.

    Each tracker places these joints in its own way, so it is measured while a foot takes the
    weight: from its strike until the other foot passes it. The flatter foot speaks for both, so
    that one heel which never comes down still shows.
    """
    left_ahead = smoothed(ankles_apart(walk.poses)[:, FORWARD], JITTER_SECONDS * walk.stretch.fps)
    ahead = np.stack([left_ahead, -left_ahead], axis=1)
    slopes = _elevation(-insteps[..., UP])
    flat = (ahead > 0) & (np.gradient(ahead, axis=0) < 0) & ~np.isnan(slopes)
    sides = [own[when] for own, when in zip(slopes.T, flat.T, strict=True)]
    medians = [np.median(own) for own in sides if own.size]
    return min(*medians, STEEPEST_FLAT_FOOT) if medians else np.nan


def _trunk_lean(walk: OrientedStretch) -> Array:
    """The trunk's lean, twice over. From the side, one shoulder may be all that is seen of it."""
    tops = walk.poses[:, walk.stretch.indices(("chest", "neck", *both("shoulder")))]
    leans = _from_upright(_directions(tops))  # poses are about the pelvis
    return _best_tracked(np.hsplit(leans, leans.shape[1])).repeat(2, axis=1)


def _best_tracked(choices: Sequence[Array]) -> Array:
    """For each side, the first choice that is known in ENOUGH_FRAMES.

    One choice serves a whole stretch, because a change between two would put a step in the curve.

    Args:
        choices: Each is (frames, sides, ...), with NaN where it is unknown. The best is first.
    """
    stacked = np.stack(choices)
    lost = np.isnan(stacked).reshape(*stacked.shape[:3], -1)[..., 0]
    known = (~lost).sum(1)
    chosen = (known >= ENOUGH_FRAMES * known.max(0)).argmax(0)
    return stacked[chosen, :, np.arange(len(chosen))].swapaxes(0, 1)


def _segments(walk: OrientedStretch, start: str, end: str) -> Array:
    """(frames, 2, 3): the directions from one joint to another, on each side."""
    return _directions(walk.joints(end) - walk.joints(start))


def _directions(lines: Array) -> Array:
    """Unit vectors (..., 3) along lines in 2D or 3D. NaN for one that is too short to tell."""
    lengths = norm(lines)
    directions = np.zeros((*lengths.shape, 3))
    directions[..., : lines.shape[-1]] = lines
    return directions / np.where(lengths < SHORTEST_SEGMENT, np.nan, lengths)[..., None]


def _from_down(segments: Array) -> Array:
    """How far segments are swung forward from straight down."""
    return np.degrees(np.arctan2(segments[..., FORWARD], -segments[..., UP]))


def _from_upright(segments: Array) -> Array:
    """How far segments lean forward from straight up."""
    return np.degrees(np.arctan2(segments[..., FORWARD], segments[..., UP]))


def _elevation(sines: Array) -> Array:
    return np.degrees(np.arcsin(sines.clip(-1, 1)))


def _mean_of_known(values: Array) -> Array:
    """The mean over frames of what is not NaN, or 0 if all is."""
    known = ~np.isnan(values)
    return np.where(known, values, 0).sum(0) / np.maximum(known.sum(0), 1)
