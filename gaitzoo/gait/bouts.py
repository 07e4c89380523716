"""Walking bouts: the parts of a recording in which its person walks straight ahead.

Only standing, turning, the step into or out of either, and what is no walk at all are left out.
Short or uneven strides stay, because they are what a limp looks like.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, NonNegativeFloat

from gaitzoo.core.settings import Settings
from gaitzoo.gait.body_axes import (
    FORWARD,
    ankles_apart,
    travel_speeds,
    turn_to,
    window_axes,
    window_frames,
)
from gaitzoo.gait.quality import QualitySettings, quality_flags
from gaitzoo.gait.signals import norm, runs
from gaitzoo.gait.stretches import ANKLES, FRAME_JOINTS, Stretch
from gaitzoo.recordings import Array, Notes, count


class BoutSettings(Settings):
    """Where a bout of walking starts and ends. Times are in seconds.

    Attributes:
        shortest_bout: About one gait cycle.
        shortest_lone_bout: Where most of a stretch is no walk, a window or two may pass for one
            by chance. This long does not.
        shortest_stand: The slowest gaits pause for less between steps.
        most_standing_sway: Of the ankles, in leg lengths (root mean square): a poor sensor's
            jitter, and below a shuffle.
        probe_seconds: Quality is checked in windows this long, which hold the slowest gait cycle.
        probe_stride: How often those windows start.
        sharpest_turn: Degrees over two probe strides. A curved path turns by less.
        turn_reach: What is left out on either side of a turn: the step into it, and the step out.
        piece_seconds: For how long a path is taken to be straight.
    """

    shortest_bout: float = Field(1.2, ge=0.8)
    shortest_lone_bout: NonNegativeFloat = 5.0
    shortest_stand: float = Field(1.0, ge=0.4, le=60)
    most_standing_sway: NonNegativeFloat = 0.035
    probe_seconds: float = Field(8 / 3, ge=1.2, le=60)
    probe_stride: float = Field(8 / 15, ge=0.2)
    sharpest_turn: float = Field(50.0, gt=0, le=180)
    turn_reach: NonNegativeFloat = 1.0
    piece_seconds: float = Field(4.0, ge=1)


def find_bouts(
    stretches: list[Stretch], settings: BoutSettings, quality: QualitySettings, notes: Notes
) -> tuple[list[Stretch], str | None]:
    """Cut the straight walking out of a recording. Its scale and travel are kept.

    Args:
        stretches: The whole recording, from `clean_stretches`.
        settings: What counts as standing and as turning.
        quality: What counts as a walk.
        notes: Where the seconds that were left out are counted.

    Returns:
        The bouts and None; or, if there are none, all the stretches and their quality flag.
    """
    finder = _BoutFinder(settings, quality)
    moving = [part for stretch in stretches for part in finder.between_stands(stretch)]
    bouts = [bout for part in moving for bout in finder.straight_walking(part)]
    if not bouts:
        return stretches, finder.main_reason(stretches)
    standing = sum(each.seconds for each in stretches) - sum(each.seconds for each in moving)
    count(notes, "seconds of standing left out", round(standing))
    for reason, seconds in finder.left_out.items():
        count(notes, f"seconds left out as {reason.partition(':')[0]}", round(seconds))
    return bouts, None


def walking_frames(
    stretch: Stretch, settings: BoutSettings, quality: QualitySettings
) -> tuple[Array, str]:
    """Which frames belong to a walk, straight or not; and the main reason why others do not."""
    return _BoutFinder(settings, quality).walking(stretch)[1:]


def in_pieces(bouts: Sequence[Stretch], seconds: float) -> list[Stretch]:
    """Divide each bout evenly, into as many pieces of at least `seconds` as it holds, or one."""
    return [
        bout.cut(frames[0], frames[-1] + 1)
        for bout in bouts
        for frames in np.array_split(np.arange(len(bout)), max(1, int(bout.seconds / seconds)))
    ]


class _Probes(NamedTuple):
    """The overlapping windows in which a stretch is checked."""

    starts: Array
    stops: Array
    flags: Array  # an empty string for those that walk
    headings: Array  # (N, D)


class _BoutFinder:
    """The steps of `find_bouts`, and the seconds that they leave out, by reason."""

    def __init__(self, settings: BoutSettings, quality: QualitySettings) -> None:
        self.settings = settings
        self.quality = quality
        self.left_out: dict[str, float] = defaultdict(float)
        self.turning = f"turning: it holds no straight walk of {settings.shortest_bout} s"
        self.few_steps = f"too short: under {settings.shortest_bout} s of walking between standing"

    def between_stands(self, stretch: Stretch) -> list[Stretch]:
        """The parts in which the feet move, less the step out of a stand and the step into one."""
        apart = ankles_apart(stretch.normalised_poses)
        parts = []
        for first, stop in runs(~self._is_standing(stretch)):
            if first > 0:
                first += self._frames_of_first_step(apart[first - 1 : stop])
            if stop < len(apart):
                stop -= self._frames_of_first_step(apart[first : stop + 1][::-1])
            if stop > first:
                parts.append(stretch.cut(first, stop))
        return parts

    def straight_walking(self, stretch: Stretch) -> list[Stretch]:
        """The bouts in a stretch that has no stand."""
        if stretch.seconds < self.settings.shortest_bout:
            self.left_out[self.few_steps] += stretch.seconds
            return []
        probes, walking, flag = self.walking(stretch)
        if flag:
            self.left_out[flag] += (~walking).sum() / stretch.fps

        straight = walking & ~self._is_turning(stretch, probes)
        parts = [stretch.cut(first, stop) for first, stop in runs(straight)]
        bouts = [part for part in parts if part.seconds >= self.settings.shortest_bout]
        turning_frames = walking.sum() - sum(map(len, bouts))
        if turning_frames:
            self.left_out[self.turning] += turning_frames / stretch.fps
        return bouts

    def walking(self, stretch: Stretch) -> tuple[_Probes, Array, str]:
        """A stretch's windows, the frames that walk, and its commonest quality flag, if any."""
        probes = self._probe(stretch)
        flags = Counter(flag for flag in probes.flags.tolist() if flag)
        commonest = flags.most_common(1)[0][0] if flags else ""
        return probes, self._is_walking(stretch, probes), commonest

    def main_reason(self, stretches: list[Stretch]) -> str:
        """Why a recording has no bout."""
        reasons = [reason for reason in self.left_out if reason != self.few_steps]
        if reasons:
            return max(reasons, key=self.left_out.__getitem__)
        # The legs hardly moved. That may be for the view or the posture, which is the truer reason.
        flags = Counter(flag for each in stretches for flag in self._probe(each).flags.tolist())
        return flags.most_common(1)[0][0] or self.few_steps

    def _is_standing(self, stretch: Stretch) -> Array:
        """The frames that lie in a span over which both feet keep their places under the body.

        In a slow gait both feet may be down for as long, but the body then moves over them.
        """
        span = round(self.settings.shortest_stand * stretch.fps)
        # A recording may start or end during a stand, so half as long is enough there.
        margin = span // 2
        frames = np.arange(-margin, len(stretch) + margin).clip(0, len(stretch) - 1)
        ankles = stretch.normalised_poses[frames, ANKLES]
        sway = np.sqrt(sliding_window_view(ankles, span, axis=0).var(-1).sum(-1)).max(1)
        covered = np.convolve(sway < self.settings.most_standing_sway, np.ones(span)) > 0
        return covered[margin : margin + len(stretch)]

    def _frames_of_first_step(self, apart: Array) -> int:
        """From a stand at the first frame, the frames before the feet are farthest apart."""
        moved = norm(apart - apart[0])
        closing = np.maximum.accumulate(moved) - moved > self.quality.least_swing
        end = closing.argmax() if closing.any() else len(moved)
        return max(int(moved[:end].argmax()) - 1, 0)

    def _probe(self, stretch: Stretch) -> _Probes:
        length = min(round(self.settings.probe_seconds * stretch.fps), len(stretch))
        stride = round(self.settings.probe_stride * stretch.fps)
        frames = window_frames(stretch, length, stride)
        axes = window_axes(stretch, length, stride)
        windows = turn_to(stretch.normalised_poses[frames, : len(FRAME_JOINTS)], axes)
        # Each speed is over the next second, so a window's last second has none of its own.
        speeds = travel_speeds(stretch)
        last_second = len(stretch) - len(speeds)
        usual_speeds = np.median(speeds[frames[:, :-last_second]], axis=1)
        flags = quality_flags(windows, usual_speeds, stretch.fps, self.quality)
        return _Probes(frames[:, 0], frames[:, -1] + 1, flags, axes[:, FORWARD])

    def _is_walking(self, stretch: Stretch, probes: _Probes) -> Array:
        """The frames that lie in a window with no quality flag, unless that may be by chance."""
        walks = probes.flags == ""
        mostly_walks = walks.mean() > 0.5
        walking = np.zeros(len(stretch), bool)
        for first, stop in runs(walks):
            start, end = probes.starts[first], probes.stops[stop - 1]
            if mostly_walks or end - start >= self.settings.shortest_lone_bout * stretch.fps:
                walking[start:end] = True
        return walking

    def _is_turning(self, stretch: Stretch, probes: _Probes) -> Array:
        """The frames near a sharp change of heading between the windows that walk."""
        walks = probes.flags == ""
        middles, headings = (probes.starts + probes.stops)[walks] / 2, probes.headings[walks]
        least_cosine = math.cos(math.radians(self.settings.sharpest_turn))
        reach = self.settings.turn_reach * stretch.fps
        turning = np.zeros(len(stretch), bool)
        for apart in (1, 2):  # windows: a turn on the spot, and one over a few steps
            sharp = (headings[apart:] * headings[:-apart]).sum(-1) < least_cosine
            for middle in (middles[apart:][sharp] + middles[:-apart][sharp]) / 2:
                turning[max(round(middle - reach), 0) : round(middle + reach)] = True
        return turning
