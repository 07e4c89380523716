"""Which joint is which, where a file gives only their number: judged by the shape of a body."""

from collections.abc import Sequence

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import LAYOUTS, both
from gaitzoo.recordings.positions import sample, seen_only

# Where each part of someone upright lies, along the line from the ankles (0) to the shoulders (1).
# The ranges are wide enough for a stoop, a high step, a child and any view.
_TRUNK_AND_LEGS = {
    "ankle": (-0.2, 0.2),
    "knee": (0.1, 0.5),
    "hip": (0.45, 0.82),
    "shoulder": (0.88, 1.12),
}
_OTHER_PARTS = {
    **dict.fromkeys(["nose", "eye", "ear", "head", "headtop"], (0.95, 1.6)),
    **dict.fromkeys(["neck", "spine_shoulder"], (0.8, 1.3)),
    **dict.fromkeys(["foot", "smalltoe", "heel"], (-0.35, 0.25)),
    "spine_base": (0.45, 0.85),
    "elbow": (0.55, 1.1),
    "wrist": (0.35, 1.25),
}
_HEIGHTS = _TRUNK_AND_LEGS | _OTHER_PARTS
_NEEDED = both(*_TRUNK_AND_LEGS)
LEAST_IN_PLACE = 0.7  # of a pose's other joints: arms may be raised, and trackers err
LEAST_FIT = 0.15  # the share of poses that must look like a body: others in view may be sitting


def layouts_of(count: int) -> list[str]:
    """The names of the layouts that have this many joints."""
    return [name for name, joints in LAYOUTS.items() if len(joints) == count]


def fit(poses: Array, joints: Sequence[str]) -> float:
    """The share of poses (N, J, D) that are an upright body, if `joints` names their joints.

    Only poses with both shoulders and both legs count. It is NaN if there are none.
    """
    poses = seen_only(sample(poses))
    needed = [joints.index(joint) for joint in _NEEDED]
    poses = poses[np.isfinite(poses[:, needed]).all((1, 2))]
    if not len(poses):
        return np.nan
    ankles, shoulders = (
        poses[:, [joints.index(joint) for joint in both(part)]].mean(1, keepdims=True)
        for part in ("ankle", "shoulder")
    )
    up = shoulders - ankles
    heights = ((poses - ankles) * up).sum(-1) / (up**2).sum(-1)

    parts = [joint.removeprefix("left_").removeprefix("right_") for joint in joints]
    low, high = np.array([_HEIGHTS.get(part, (np.nan, np.nan)) for part in parts]).T
    in_place = (low <= heights) & (heights <= high)
    others = np.isfinite(heights) & [part in _OTHER_PARTS for part in parts]
    others_fit = (in_place & others).sum(1) >= LEAST_IN_PLACE * others.sum(1)
    return float(np.mean(in_place[:, needed].all(1) & others_fit))


def fitting_layout(poses: Array) -> str | None:
    """The known layout in which poses (N, J, D) look most like a body, if they do in any."""
    fits = {name: fit(poses, LAYOUTS[name]) for name in layouts_of(poses.shape[1])}
    good = [name for name in fits if fits[name] >= LEAST_FIT]
    return max(good, key=fits.__getitem__, default=None)


def infer_layout(poses: Array, usual: str | None) -> str:
    """The layout of poses whose joints have no names.

    Args:
        poses: Positions (N, J, D).
        usual: What their tracker most often writes. It is taken if no pose is whole enough to tell.

    Raises:
        RecordingError: If no known layout makes a body of them.
    """
    if layout := fitting_layout(poses):
        return layout
    count = poses.shape[1]
    candidates = layouts_of(count)
    if usual and usual in candidates and np.isnan(fit(poses, LAYOUTS[usual])):
        return usual
    cause = f"no known layout has {count} joints"
    if candidates:
        tried = " or ".join(candidates)
        cause = f"the order of its {count} joints does not fit a body that is upright, as {tried}"
    raise RecordingError(f"{cause}: list the joints under 'layout' in a --format file")


def check_layout(poses: Array, layout: str) -> None:
    """Refuse a layout that the user named, if it makes no body of the poses and another does."""
    if fit(poses, LAYOUTS[layout]) == 0 and (other := fitting_layout(poses)):
        raise RecordingError(
            f"the order of its joints does not fit a body as {layout}, but does as {other}: "
            "give that layout"
        )
