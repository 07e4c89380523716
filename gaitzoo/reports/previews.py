"""Pictures of a recording on its way into a model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gaitzoo.gait.body_axes import FORWARD
from gaitzoo.gait.stretches import ANKLES, FRAME_JOINTS
from gaitzoo.inputs import LogMel, SkeletonWindows, Templates
from gaitzoo.recordings import Array, EnergyImages, Recording, Skeleton, Sound
from gaitzoo.recordings.joints import SIDES, parents
from gaitzoo.reports.figures import INK, figure
from gaitzoo.vision.templates import energy_image

MOST_PICTURES, MOST_POSES = 10, 14  # that fit side by side in a figure
POSE_SPACING = 0.9  # in leg lengths: about a step, so that neighbours seldom touch
# The gait energy, gait entropy, active energy and fused energy images.
TEMPLATES = ("gei", "geni", "aei", "fei")


def preview(recording: Recording) -> Figure:
    """A figure of what models are shown of this recording.

    Raises:
        RecordingError: If no samples can be made from it.
    """
    if isinstance(recording, Skeleton):
        return _skeleton(recording)
    if not isinstance(recording, EnergyImages | Sound):
        return _silhouettes(recording)
    input = LogMel() if isinstance(recording, Sound) else Templates()
    drawn = figure(10, 2.5)
    show_row(drawn.subplots(), input.samples(recording).values, input.kind.capitalize())
    return drawn


def _evenly_spaced(items: Array, most: int) -> Array:
    return items[np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]


def show_row(axes: Any, pictures: Array, title: str) -> None:
    """Draw some of the pictures (N, H, W) or (N, H, W, 3) side by side."""
    axes.imshow(np.hstack(list(_evenly_spaced(pictures, MOST_PICTURES))), cmap="gray")
    axes.set_title(title)
    axes.set_axis_off()


def _silhouettes(recording: Recording) -> Figure:
    """The masks, the cycles that were found in them, and the first cycle's templates."""
    walk = Templates().stepping(recording)
    drawn = figure(10, 6.2)
    masks, curve, templates = drawn.subplots(3, height_ratios=[1, 1.4, 2.2])
    show_row(masks, walk.frames, f"Masks ({len(walk.frames)} usable frames)")
    curve.plot(walk.times, walk.curve, ".-", color=INK)
    for cycle in walk.cycles:
        curve.axvspan(*cycle.span, facecolor=(INK, 0.12), edgecolor=INK)
    curve.set(title=f"Cycles ({len(walk.cycles)})", xlabel="Seconds", ylabel="Spread of the legs")
    frames = walk.frames
    if walk.cycles:
        first, stop = np.searchsorted(walk.times, walk.cycles[0].span)
        frames = frames[first:stop]
    images = [energy_image(frames, kind) for kind in TEMPLATES]
    stretched = np.stack([image / (image.max() or 1) for image in images])
    show_row(templates, stretched, "GEI, GEnI, AEI and FEI")
    return drawn


def show_poses(axes: Any, window: Array, joints: Sequence[str], heat: Array | None = None) -> None:
    """Draw a window's poses from the side, left to right in time.

    Args:
        axes: Where to draw.
        window: (T, J, D), in leg lengths along forward and up.
        joints: Their names.
        heat: (T, J): how red to colour each joint.
    """
    # The pelvis holds its own sway, but the other joints are placed about it.
    about_pelvis = window[..., :2].astype(float) * (np.array(joints) != "pelvis")[:, None]
    for place, frame in enumerate(_evenly_spaced(np.arange(len(window)), MOST_POSES)):
        forward, y = about_pelvis[frame].T
        x = forward + POSE_SPACING * place
        for joint, parent in enumerate(parents(joints)):
            colour = INK if joints[joint].startswith("left") else "grey"
            axes.plot(x[[joint, parent]], y[[joint, parent]], color=colour, linewidth=1.5)
        if heat is not None:
            axes.scatter(x, y, s=45, c=heat[frame], cmap="Reds", vmin=0, vmax=heat.max(), zorder=3)
    axes.set_aspect("equal")
    axes.set_axis_off()


def _skeleton(recording: Skeleton) -> Figure:
    """The middle window's poses, and the swing of its ankles."""
    input = SkeletonWindows(joints=FRAME_JOINTS, dimensions=2)
    windows = input.samples(recording).values
    drawn = figure(10, 4.5)
    poses, curve = drawn.subplots(2)
    window = windows[len(windows) // 2]
    show_poses(poses, window, input.joints)
    poses.set_title(f"Window {len(windows) // 2 + 1} of {len(windows)}, from the side")
    seconds = np.arange(input.frames) / input.fps
    for ankle, side, colour in zip(window[:, ANKLES, FORWARD].T, SIDES, (INK, "grey"), strict=True):
        curve.plot(seconds, ankle, color=colour, label=f"{side} ankle")
    curve.set(xlabel="Seconds", ylabel="Leg lengths ahead")
    curve.legend()
    return drawn
