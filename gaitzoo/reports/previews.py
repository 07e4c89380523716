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
from gaitzoo.reports.page import INK, figure
from gaitzoo.vision.templates import energy_image

SHOWN = 10


def preview(recording: Recording) -> Figure:
    if isinstance(recording, EnergyImages | Sound):
        input = LogMel() if isinstance(recording, Sound) else Templates()
        drawn = figure(10, 2.5)
        show_row(drawn.subplots(), input.samples(recording).values, input.kind.capitalize())
        return drawn
    return _skeleton(recording) if isinstance(recording, Skeleton) else _silhouettes(recording)


def spread(items: Any, count: int = SHOWN) -> Any:
    """At most `count` items, evenly spaced."""
    return items[np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))]


def show_row(axes: Any, pictures: Array, title: str) -> None:
    axes.imshow(np.hstack(spread(pictures)), cmap="gray")
    axes.set_title(title)
    axes.set_axis_off()


def _silhouettes(recording: Recording) -> Figure:
    walk = Templates().stepping(recording)
    drawn = figure(10, 6.2)
    masks, curve, templates = drawn.subplots(3, height_ratios=[1, 1.4, 2.2])
    show_row(masks, walk.frames, f"Masks ({len(walk.frames)} usable frames)")
    curve.plot(walk.times, walk.curve, ".-", color=INK)
    for cycle in walk.cycles:
        curve.axvspan(*cycle.span, facecolor=(INK, 0.12), edgecolor=INK)
    curve.set(title=f"Cycles ({len(walk.cycles)})", xlabel="Seconds", ylabel="Spread of the legs")
    first = (
        walk.frames[slice(*np.searchsorted(walk.times, walk.cycles[0].span))]
        if walk.cycles
        else walk.frames
    )
    images = [energy_image(first, kind) for kind in ("gei", "geni", "aei", "fei")]
    show_row(
        templates, np.stack([i / max(i.max(), 1e-6) for i in images]), "GEI, GEnI, AEI and FEI"
    )
    return drawn


def show_poses(axes: Any, window: Array, joints: Sequence[str], heat: Array | None = None) -> None:
    """A window's poses from the side, left to right in time; `heat` (T, J) colours the joints."""
    for place, frame in enumerate(spread(np.arange(len(window)), 14)):
        pose = window[frame, :, :2] * (np.array(joints) != "pelvis")[:, None]  # it holds its sway
        x, y = pose.astype(float).T + np.array([[0.9 * place], [0]])
        for joint, parent in enumerate(parents(joints)):
            colour = INK if joints[joint].startswith("left") else "grey"
            axes.plot(x[[joint, parent]], y[[joint, parent]], color=colour, linewidth=1.5)
        if heat is not None:
            axes.scatter(x, y, 45, heat[frame], cmap="Reds", vmin=0, vmax=heat.max(), zorder=3)
    axes.set_aspect("equal")
    axes.set_axis_off()


def _skeleton(recording: Skeleton) -> Figure:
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
