"""Filling a marker's gaps from three others on the same rigid segment.

Those are found by how they move and not by their names, so any lab's extra markers serve.
"""

from itertools import combinations

import numpy as np

from gaitzoo.gait.signals import norm
from gaitzoo.readers.mocap.geometry import Segment, is_seen, triangle_height
from gaitzoo.readers.mocap.points import Points
from gaitzoo.recordings import Array

# In leg lengths:
SEGMENT_REACH = 0.55  # two markers of one segment are no farther apart
RIGID = 0.01  # how much a marker moves on its own segment, with the skin
LEAST_TRIANGLE = 0.02  # the height of a triangle of markers; a flatter one cannot give axes

LEAST_TOGETHER = 4  # sampled frames that must show a marker with others, to judge them by
MOST_NEIGHBOURS = 7  # tried, three at a time
MOST_TRIOS = 4  # used for one marker


class Bridges:
    """All of one person's markers, named or not, as supports for a hidden one.

    Args:
        points: The whole file.
        columns: Which of its points are this person's.
        frames: A few, spread through the recording, in which to see what moves as one.
        scale: The metres in the file's unit.
        leg: The length of a leg, in metres.
    """

    def __init__(
        self, points: Points, columns: list[int], frames: Array, scale: float, leg: float
    ) -> None:
        self._points, self._columns, self._frames = points, np.array(columns), frames
        self._scale, self._leg = scale, leg
        self._sampled = points.paths(columns, frames) * scale
        self._seen = points.seen(columns)

    def filled(self, path: Array) -> Array:
        """A path in metres with what gaps can be filled, or the same array if none can."""
        trios = self._trios(path)
        supported: Array = np.logical_and.reduce(self._seen[:, trios], axis=2)  # (T, trios)
        for _ in range(MOST_TRIOS):
            helps = supported[~is_seen(path)].any(0)
            if not helps.any():
                break
            steadiest = helps.argmax()
            supported[:, steadiest] = False  # so that it is not tried again
            corners = self._points.paths(self._columns[trios[steadiest]].tolist()) * self._scale
            path = Segment.through(*corners.swapaxes(0, 1)).bridged(path)
        return path

    def _trios(self, path: Array) -> Array:
        """(trios, 3): the markers among which a path keeps its place, the steadiest first."""
        trios = np.array([*combinations(self._neighbours(path), 3)], int).reshape(-1, 3)
        if not len(trios):
            return trios
        corners = [self._sampled[:, corner] for corner in trios.T]
        local = Segment.through(*corners).local(path[self._frames, None])
        drift = norm(_mean_and_deviation(local)[1]) / self._leg
        height = _mean_and_deviation(triangle_height(*corners))[0] / self._leg
        sound = (drift < RIGID) & (height >= LEAST_TRIANGLE)
        return trios[sound][np.argsort(drift[sound])]

    def _neighbours(self, path: Array) -> Array:
        """The markers that keep their distance from a path, and are seen in its gaps."""
        distances = norm(self._sampled - path[self._frames, None]) / self._leg
        mean, deviation = _mean_and_deviation(distances)
        rigid = np.flatnonzero((mean < SEGMENT_REACH) & (deviation < RIGID))
        helpful = rigid[self._seen[:, rigid][~is_seen(path)].any(0)]
        return helpful[np.argsort(deviation[helpful])][:MOST_NEIGHBOURS]


def _mean_and_deviation(values: Array) -> tuple[Array, Array]:
    """Along the first axis, of the values that are known. They are NaN if too few are."""
    known = ~np.isnan(values)
    frames = np.where(known.sum(0) >= LEAST_TOGETHER, known.sum(0), np.nan)
    mean = values.sum(0, where=known) / frames
    return mean, np.sqrt(((values - mean) ** 2).sum(0, where=known) / frames)
