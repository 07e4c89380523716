"""One person's markers as paths in metres, found by landmark, with their gaps bridged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.gait.signals import norm
from gaitzoo.readers.mocap.bridging import Bridges
from gaitzoo.readers.mocap.geometry import (
    distance,
    fillable,
    held_across_gaps,
    is_seen,
    spread_through,
    typical,
    unit,
)
from gaitzoo.readers.mocap.points import Points
from gaitzoo.readers.mocap.subjects import Marker, unknown_labels
from gaitzoo.recordings import Array, Notes
from gaitzoo.recordings.joints import both
from gaitzoo.recordings.positions import sample

PELVIS = (*both("hip_centre", "hip", "trochanter", "asis", "psis"), "sacrum")
FEET = both("ankle_centre", "ankle_lateral", "ankle", "heel", "toe", "metatarsal_5", "toe_tip")
# A leg is about this share of the way from the rim of the pelvis to the foot.
LEG_SHARE_FROM_RIM = 0.9
METRES_IN = {"mm": 0.001, "cm": 0.01, "m": 1.0, "dm": 0.1, "in": 0.0254, "ft": 0.3048}
USUAL_UNITS = ("mm", "m", "cm")  # at most one of them makes a leg of a length
SHORTEST_LEG, LONGEST_LEG = 0.2, 1.4  # metres: below a toddler's, and above anyone's

LEAST_SEEN = 0.1  # of the frames with anyone in them; a marker that is seen in fewer is a stray
LEAST_MOVEMENT = 0.01  # of the usual marker's; with less, it is a stored position or on the floor
LEAST_COVER = 0.5  # of the fullest source's frames, for a better placed one to be preferred
MOST_SOURCES = 8  # markers for one landmark
STEADY_OFFSET = 0.025  # leg lengths: how much the offset between two sources of a joint may vary
BRIDGED = "markers with gaps filled from others on the same segment"


@dataclass
class Source:
    """One way to place a joint, and what a user should be told if it is the one chosen."""

    path: Array
    note: str = ""


class Markers:
    """One person's markers.

    Args:
        points: The whole file.
        markers: Which of its points are this person's.

    Attributes:
        notes: What was repaired or estimated.
        times: Of the frames.
        leg: The rough length of a leg in metres, which other sizes are judged by.
        up: The mean direction from the feet to the pelvis.

    Raises:
        RecordingError: If there are none on the pelvis or on the feet, or they fit no body.
        NothingToScore: If none was ever seen, or none moves.
    """

    def __init__(self, points: Points, markers: list[Marker]) -> None:
        self.notes = Notes()
        self.times = points.times
        self._points, self._markers = points, markers
        self._bridged: dict[int, Array] = {}
        self._paths: dict[int, Array] = {}
        self._usable: dict[str, list[Marker]] = defaultdict(list)
        self._find_usable()
        self.leg, self.up = self._leg_and_up()
        self._scale = self._metres_in_a_unit()
        self.leg *= self._scale
        for path in self._paths.values():
            path *= self._scale

    def has(self, *landmarks: str) -> bool:
        """Whether every one of the landmarks has a marker that is seen and moves."""
        return all(self._usable[landmark] for landmark in landmarks)

    def each(self, *landmarks: str) -> Iterator[Array]:
        """The paths of all the markers on these landmarks, the best spelled first."""
        for landmark in landmarks:
            for marker in self._usable[landmark]:
                yield self._path(marker)

    def namesakes(self, landmark: str) -> list[Array]:
        """The paths of the later markers that have the same label as a landmark's first."""
        markers = self._usable[landmark]
        return [self._path(other) for other in markers[1:] if other.label == markers[0].label]

    def first(self, *landmarks: str) -> Array | None:
        """The path of the best spelled marker on the first of these landmarks that has one."""
        return next(self.each(*landmarks), None)

    def pair(self, part: str) -> tuple[Array, Array] | None:
        """The paths of a landmark on the left and on the right, if it is marked on both."""
        left, right = (self.first(landmark) for landmark in both(part))
        return None if left is None or right is None else (left, right)

    def lies(self, path: Array, other: Array | None, bounds: tuple[float, float]) -> bool:
        """Whether a path is within these leg lengths of another. It is, if nothing shows."""
        apart = np.nan if other is None else distance(path, other) / self.leg
        return not (apart < bounds[0] or apart > bounds[1])

    def best(self, sources: Iterable[Source]) -> Array | None:
        """A joint's path from the first source that is seen enough, or None if there is none.

        Its gaps are filled from the other sources, less their offsets, so that it never jumps.
        """
        found, cover = [], []
        for source in sources:
            frames = np.count_nonzero(is_seen(source.path))
            if frames >= LEAST_SEEN * self._tracked_frames:
                found.append(source)
                cover.append(frames)
            if frames >= self._tracked_frames:
                break
        if not found:
            return None
        chosen = found.pop(int(np.argmax(np.array(cover) >= LEAST_COVER * max(cover))))
        if chosen.note:
            self.notes[chosen.note] = 1
        path = chosen.path
        for other in found:
            path = self._patched(path, other.path)
        return path

    def bridged(self, path: Array) -> Array:
        """A path with its gaps filled from any three markers that move as one with it."""
        if np.count_nonzero(is_seen(path)) >= self._tracked_frames:
            return path
        return self._bridges.filled(path)

    def refusal(self, cause: str) -> RecordingError:
        """The error for a missing part of the legs, with what was found and what to do."""
        named = dict.fromkeys(m.meaning.landmark for m in self._markers if m.meaning)
        found = [landmark for landmark in named if self.has(landmark)]
        lost = [landmark for landmark in named if not self.has(landmark)]
        unknown = unknown_labels(self._markers, self._points.subject_names)
        sentences = [cause, f"It has markers for: {', '.join(found) or 'no known landmark'}"]
        if lost:
            sentences.append(f"These are hardly seen, or never move: {', '.join(lost)}")
        if unknown:
            sentences.append(f"These labels are not known: {unknown}")
        sentences.append(
            "To say what a label means, give --format a YAML file such as "
            "`markers: {M7: left_knee_lateral}` (see docs/motion-capture.md)"
        )
        return RecordingError(". ".join(sentences))

    def _find_usable(self) -> None:
        named = [(marker.meaning, marker) for marker in self._markers if marker.meaning]
        if not named:
            raise self.refusal("its marker set is not known")
        named.sort(key=lambda entry: entry[0].rank)
        paths = self._points.paths([marker.column for _, marker in named]).swapaxes(0, 1)
        seen = is_seen(paths)
        self._tracked_frames = np.count_nonzero(seen.any(0))
        if not self._tracked_frames:
            raise NothingToScore("empty scene: no marker of the body was tracked")
        sampled = paths[:, sample(np.flatnonzero(seen.any(0)))].swapaxes(0, 1)
        movement = norm(np.fmax.reduce(sampled) - np.fmin.reduce(sampled))
        moves = movement > LEAST_MOVEMENT * typical(movement[movement > 0])
        if not moves.any():
            raise NothingToScore("nobody walks: no marker moves")
        self._tracked_frames = np.count_nonzero(seen[moves].any(0))
        is_usable = moves & (seen.sum(1) >= LEAST_SEEN * self._tracked_frames)
        for (meaning, marker), path, usable in zip(named, paths, is_usable, strict=True):
            if usable and len(self._usable[meaning.landmark]) < MOST_SOURCES:
                self._usable[meaning.landmark].append(marker)
                self._paths[marker.column] = path.copy()

    def _leg_and_up(self) -> tuple[float, Array]:
        """In the file's unit. The median of several markers outvotes one that is mislabelled."""
        tops, feet = (
            [(name, self._paths[self._usable[name][0].column]) for name in names if self.has(name)]
            for names in (PELVIS, FEET)
        )
        if not tops or not feet:
            raise self.refusal(f"it has no markers on the {'feet' if tops else 'pelvis or hips'}")
        is_on_rim = np.array([name.endswith(("sis", "sacrum")) for name, _ in tops])
        above, below = (np.stack([path for _, path in part], axis=1) for part in (tops, feet))
        frames = spread_through(np.logical_and(is_seen(above).any(1), is_seen(below).any(1)))
        above, below = above[frames], below[frames]
        spans = above[:, :, None] - below[:, None]
        lengths = norm(spans) * np.where(is_on_rim, LEG_SHARE_FROM_RIM, 1)[:, None]
        if np.isnan(lengths).all():
            raise NothingToScore("nobody was tracked: no frame holds both the pelvis and a foot")
        return typical(lengths), unit(np.nansum(unit(spans), axis=(0, 1, 2)))

    def _metres_in_a_unit(self) -> float:
        stated = self._points.unit.lower()
        stated = {"meters": "m", "metres": "m", "inches": "in", "inch": "in"}.get(stated, stated)
        for name in (stated, *USUAL_UNITS):
            if SHORTEST_LEG <= self.leg * METRES_IN.get(name, 0) <= LONGEST_LEG:
                if name != stated:
                    self.notes[f"its unit is missing or wrong; the body's size says {name}"] = 1
                return METRES_IN[name]
        raise self.refusal(
            f"its legs are {self.leg:.3g} long, which fits nobody in millimetres, centimetres or "
            "metres, so the labels may mean something else"
        )

    def _path(self, marker: Marker) -> Array:
        if marker.column not in self._bridged:
            path = self._paths[marker.column]
            self._bridged[marker.column] = self.bridged(path)
            if self._bridged[marker.column] is not path:
                self.notes[BRIDGED] += 1
        return self._bridged[marker.column]

    def _patched(self, path: Array, other: Array) -> Array:
        wanted = fillable(path, other)
        offsets = path - other
        if not wanted.any() or not is_seen(offsets).any():
            return path
        known = offsets[is_seen(offsets)]
        if typical(norm(known - known.mean(0))) > STEADY_OFFSET * self.leg:
            return path
        path = path.copy()
        path[wanted] = other[wanted] + held_across_gaps(offsets, wanted)
        return path

    @cached_property
    def _bridges(self) -> Bridges:
        tracked = np.logical_or.reduce([is_seen(path) for path in self._paths.values()])
        columns = [marker.column for marker in self._markers]
        return Bridges(self._points, columns, spread_through(tracked), self._scale, self.leg)
