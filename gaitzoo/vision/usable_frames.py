"""Keeping the frames of a track that show its body wholly and alone."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitzoo.core.errors import NothingToScore
from gaitzoo.recordings import Notes, Silhouettes, count
from gaitzoo.vision.bodies import Body, Masks, Track, times_of

AROUND = 15  # frames on each side: half a cycle or so, over which the usual size is judged
CROPPED = 0.9  # of the picture's height: a body that fills this much was cropped to fit
ALWAYS = 0.9  # of the frames: an edge that is touched this often is how the walk was framed
TOE_CONTACT = 0.2  # of a cropped body's height: how much of it may touch the picture's side
USUAL_HEIGHT = (0.8, 1.2)  # of the median of the frames around
USUAL_AREA = (0.5, 1.6)


def usable_silhouettes(passes: list[Track], others: list[Track], notes: Notes) -> Silhouettes:
    """The frames of a walker's passes that show them wholly, and apart from the `others`.

    Raises:
        NothingToScore: If there are none.
    """
    kept: Track = []
    for track in passes:
        whole = wholly_in_view(track)
        usable = of_usual_size(apart_from(others, whole)) if whole else []
        count(notes, "frames with the walker partly out of the picture", len(track) - len(whole))
        count(notes, "frames with a broken or merged silhouette", len(whole) - len(usable))
        end = kept[-1].time if kept else -np.inf  # two passes can overlap for a moment
        kept += [body for body in usable if body.time > end]
    if not kept:
        raise NothingToScore("nobody is ever wholly in view")
    times = np.array([body.time for body in kept])
    corners = np.array([(body.box.left, body.box.top) for body in kept])
    return Silhouettes(Masks(kept), times, corners, notes)


def wholly_in_view(track: Track) -> Track:
    """A track without the frames in which the picture's edge cuts the body."""
    left, top, right, bottom = np.array([body.box for body in track]).T
    heights, widths = np.array([body.picture for body in track]).T
    at_side = (left == 0) | (right == widths)
    if np.median((bottom - top) / heights) < CROPPED:
        at_end = (top == 0) | (bottom == heights)
        cut = at_side | (at_end & (at_end.mean() < ALWAYS))
    else:  # already cropped to the body, so a toe may well touch the edge
        contact = np.array([_side_contact(body) for body in track])
        cut = (contact > TOE_CONTACT) & (at_side.mean() < ALWAYS)
    return [body for body, out in zip(track, cut, strict=True) if not out]


def _side_contact(body: Body) -> float:
    """The share of a body's height that touches the picture's sides."""
    mask, touching = body.mask, 0
    if body.box.left == 0:
        touching += int(np.count_nonzero(mask[:, 0]))
    if body.box.right == body.picture[1]:
        touching += int(np.count_nonzero(mask[:, -1]))
    return touching / body.box.height


def apart_from(others: Iterable[Track], track: Track) -> Track:
    """A track without the frames in which another walker is, or must be, within its box."""
    left, top, right, bottom = np.array([body.box for body in track]).T
    merged = np.zeros(len(track), bool)
    for other in others:
        x, y = (
            np.interp(times_of(track), times_of(other), places, left=np.nan, right=np.nan)
            for places in np.array([(body.box.x, body.box.y) for body in other]).T
        )
        merged |= (left < x) & (x < right) & (top < y) & (y < bottom)
    return [body for body, out in zip(track, merged, strict=True) if not out]


def of_usual_size(track: Track) -> Track:
    """A track without the frames in which the body is broken, or merged with something else."""
    if not track:
        return track
    sizes = np.array([(body.box.height, body.area) for body in track])
    padded = np.pad(sizes, ((AROUND, AROUND), (0, 0)), "reflect")
    around = np.median(sliding_window_view(padded, 2 * AROUND + 1, axis=0), axis=-1)
    least, most = np.transpose([USUAL_HEIGHT, USUAL_AREA])
    usual = ((sizes > least * around) & (sizes < most * around)).all(axis=1)
    return [body for body, keep in zip(track, usual, strict=True) if keep]
