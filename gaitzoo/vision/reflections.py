"""Cutting a shiny floor's reflection from a body.

A reflection is the body upside down. So there is a line, the floor, about which a row looks more
like its distant mirror row than like the rows between. In a body alone, nearer rows are more alike.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitzoo.recordings import Array
from gaitzoo.vision.bodies import Body, Track, spread_out

ROWS, COLUMNS = 128, 48  # a body is compared with itself at this size
FLOORS = np.arange(round(0.45 * ROWS), round(0.96 * ROWS))  # from a whole reflection to its feet
SQUASHES = (1.0, 0.8, 0.6)  # a camera that looks down shortens the reflection
JUDGED_FRAMES = 9
STEADIED_OVER = 15  # frames on each side: with the legs together, the floor is hard to place

# The least likeness and gain of a reflection (see `_Floor`). Real bodies alone reach a gain of 0.15
# at this likeness, about a knee or an ankle, and so a slighter one counts only if it is also faint.
BY_SHAPE = (0.75, 0.35)
WHEN_FAINT = (0.85, 0.08)
FAINT = 0.7  # of the contrast of the legs


class _Floor(NamedTuple):
    """The line across a body about which it is most like a mirror image."""

    row: float  # in the picture
    likeness: float  # the overlap (Dice) of the rows below with their mirror rows
    gain: float  # that, less their overlap with the rows at the line
    contrast: float  # of the rows below, as a share of their mirror rows'

    @property
    def reflects(self) -> bool:
        enough = [BY_SHAPE, WHEN_FAINT] if self.contrast < FAINT else [BY_SHAPE]
        return any(self.likeness >= likeness and self.gain >= gain for likeness, gain in enough)


def without_reflection(track: Track) -> Track:
    """Cut each body at the floor if most frames show a reflection. If not, return `track`."""
    votes = [_find_floor(body).reflects for body in spread_out(track, JUDGED_FRAMES)]
    if 2 * sum(votes) <= len(votes):
        return track
    rows = np.pad([_find_floor(body).row for body in track], STEADIED_OVER, "reflect")
    floors = np.median(sliding_window_view(rows, 2 * STEADIED_OVER + 1), axis=1)
    cut = [
        body.within(body.box._replace(bottom=round(floor)))
        for body, floor in zip(track, floors, strict=True)
    ]
    return [body for body in cut if body]


def _find_floor(body: Body) -> _Floor:
    shape = cv2.resize(body.mask, (COLUMNS, ROWS), interpolation=cv2.INTER_NEAREST) // 255
    rows = shape.astype(np.float32)
    shared = rows @ rows.T
    total = shared.diagonal() + shared.diagonal()[:, None]
    floors, starts, below, mirror, line = _row_pairs()

    def overlap(above: Array) -> Array:
        both = np.add.reduceat(shared[below, above], starts)
        return 2 * both / np.maximum(np.add.reduceat(total[below, above], starts), 1)

    likeness = overlap(mirror)
    gain = likeness - overlap(line)
    best = int((likeness + gain).argmax())
    floor = round(floors[best] * body.box.height / ROWS)
    under, over = body.contrast[floor:], body.contrast[:floor][::-1]
    contrast = under.mean() / max(over[: len(under)].mean(), 1) if len(under) else 1
    return _Floor(body.box.top + floor, likeness[best], gain[best], contrast)


@cache
def _row_pairs() -> tuple[Array, Array, Array, Array, Array]:
    """The rows to compare for every floor and squash, laid end to end.

    Returns:
        For each candidate, its floor and where its run starts; and along the runs, each row below
        the floor, its mirror row, and the row just above the floor.
    """
    candidates = [(floor, squash) for squash in SQUASHES for floor in FLOORS]
    below, mirror, line = [], [], []
    for floor, squash in candidates:
        depths = np.arange(ROWS - floor)
        below.append(floor + depths)
        mirror.append((floor - 1 - depths / squash).round().astype(int).clip(min=0))
        line.append(np.full(len(depths), floor - 1))
    starts = np.cumsum([0] + [len(run) for run in below[:-1]])
    floors = np.array([floor for floor, _ in candidates])
    return floors, starts, np.concatenate(below), np.concatenate(mirror), np.concatenate(line)
