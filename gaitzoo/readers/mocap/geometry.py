"""Arithmetic on the paths (T, 3) of markers, which are NaN where a marker was not seen."""

from dataclasses import dataclass

import numpy as np

from gaitzoo.gait.signals import interpolate, norm
from gaitzoo.recordings import Array
from gaitzoo.recordings.positions import sample

SAMPLED_FRAMES = 32  # enough to size a body, or to find which markers move as one


def spread_through(wanted: Array) -> Array:
    """About SAMPLED_FRAMES of the wanted frames. The odd stride meets a marker that flickers."""
    frames = np.flatnonzero(wanted)
    return frames[:: len(frames) // SAMPLED_FRAMES | 1]


def is_seen(path: Array) -> Array:
    """In which frames a path has a position."""
    return ~np.isnan(path[..., 0])


def unit(vectors: Array) -> Array:
    """Vectors scaled to a length of 1. One of no length gives NaN, and so counts as a gap."""
    return vectors / norm(vectors)[..., None]


def cross(first: Array, second: Array) -> Array:
    """The cross products along the last axis, which `np.cross` is slow to give for short paths."""
    after, before = [1, 2, 0], [2, 0, 1]
    return first[..., after] * second[..., before] - first[..., before] * second[..., after]


def triangle_height(first: Array, second: Array, third: Array) -> Array:
    """The least height of the triangles of three paths, which is 0 where they are in a line."""
    sides = second - first, third - first, third - second
    return norm(cross(*sides[:2])) / np.maximum.reduce([norm(side) for side in sides])


def typical(values: Array) -> float:
    """The median of the values that are known, or NaN if none is."""
    known = np.sort(values[~np.isnan(values)])
    return float(known[len(known) // 2]) if len(known) else np.nan


def distance(first: Array, second: Array) -> float:
    """How far apart two paths typically are, or NaN if they are never seen together."""
    return typical(norm(sample(first) - sample(second)))


def wobble(first: Array, second: Array) -> float:
    """How much the distance between two paths typically differs from its median."""
    distances = norm(sample(first) - sample(second))
    return typical(abs(distances - typical(distances)))


def held_across_gaps(values: Array, wanted: Array) -> Array:
    """Values (T, 3) in the `wanted` frames, interpolated from the frames that have them."""
    known = np.flatnonzero(is_seen(values))
    return interpolate(known, values[known], np.flatnonzero(wanted))


def fillable(path: Array, support: Array) -> Array:
    """The frames of a path's gaps that another path can fill with no jump.

    Beside a frame that only the first has, their offset is not known, so the gap stays.
    """
    seen, supported = is_seen(path), is_seen(support)
    wanted = ~seen & supported
    alone = seen & ~supported
    wanted[1:] &= ~alone[:-1]
    wanted[:-1] &= ~alone[1:]
    return wanted


@dataclass
class Segment:
    """A rigid part of the body: its origin (T, 3), and its three axes as rows (T, 3, 3)."""

    origin: Array
    axes: Array

    @classmethod
    def through(cls, first: Array, second: Array, third: Array) -> Segment:
        """The segment that three markers lie on. They must not be in a line."""
        along = unit(second - first)
        normal = unit(cross(along, third - first))
        axes = np.stack([along, normal, cross(along, normal)], axis=-2)
        return cls((first + second + third) / 3, axes)

    def local(self, path: Array) -> Array:
        """A path in the segment's own coordinates."""
        return np.einsum("...ij,...j->...i", self.axes, path - self.origin)

    def carried(self, local: Array) -> Array:
        """The path in the lab of a point that has these coordinates in the segment."""
        return self.origin + np.einsum("...ij,...i->...j", self.axes, local)

    def bridged(self, path: Array) -> Array:
        """A path with its gaps filled, as the segment carries it.

        Its place on the segment passes evenly from one end of a gap to the other, so that it
        does not jump at either.
        """
        local = self.local(path)
        wanted = fillable(path, self.origin)
        if not wanted.any() or not is_seen(local).any():
            return path
        filled = path.copy()
        in_gaps = Segment(self.origin[wanted], self.axes[wanted])
        filled[wanted] = in_gaps.carried(held_across_gaps(local, wanted))
        return filled
