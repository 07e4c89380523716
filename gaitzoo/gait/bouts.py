"""Walking bouts: the parts of a recording in which its person walks straight ahead.

Only standing, turning, the step into or out of either, and what is no walk at all are left out.
Short or uneven strides stay, because they are what a limp looks like.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitzoo.gait import quality
from gaitzoo.gait.body_axes import (
    FORWARD,
    body_axes,
    cut_windows,
    travel_speeds,
    turn_to,
    window_starts,
)
from gaitzoo.gait.cleaning import (
    ANKLES,
    FRAME_JOINTS,
    SHORTEST_STRETCH,
    Stretch,
    clean_stretches,
    norm,
)
from gaitzoo.recordings import Array, Skeleton, count

SHORTEST_STAND = 1.0  # seconds: the slowest gaits pause for less between steps
MOST_STANDING_SWAY = 0.035  # leg lengths, RMS: a poor sensor's jitter, and below a shuffle
# A stretch is judged in windows that hold the slowest gait cycle, and that start this often.
PROBE_SECONDS, PROBE_STEP = 8 / 3, 8 / 15
SHARPEST_TURN = np.cos(np.radians(50))  # over two probe steps; a curved path turns by less
TURN_REACH = 1.0  # seconds on either side of a turn: the step into it, and the step out
# Amid other movement, a window or two may pass for a walk by chance. This long does not.
SHORTEST_LONE_BOUT = 5.0  # seconds
PIECE_SECONDS = 4  # over which a path is taken to be straight

TURNING = f"turning: it holds no straight walk of {SHORTEST_STRETCH} s"
FEW_STEPS = f"too short: under {SHORTEST_STRETCH} s of walking between standing"


def find_bouts(
    skeleton: Skeleton, joints: Sequence[str], fps: float
) -> tuple[list[Stretch], str | None]:
    """The bouts of a recording, with FRAME_JOINTS and then `joints`, at `fps`.

    Returns:
        The bouts and None; or, if there are none, all that was tracked and why it is no walk.
    """
    stretches = clean_stretches(skeleton, joints, fps)
    bouts: list[Stretch] = []
    left_out: dict[str, float] = defaultdict(float)  # seconds, by reason
    standing = 0.0
    for stretch in stretches:
        moving = _between_stands(stretch)
        standing += stretch.seconds - sum(part.seconds for part in moving)
        for part in moving:
            bouts += _straight_walking(part, left_out)

    if not bouts:
        return stretches, _main_reason(stretches, left_out)
    count(skeleton.notes, "seconds of standing left out", round(standing))
    for reason, seconds in left_out.items():
        count(skeleton.notes, f"seconds left out as {reason.partition(':')[0]}", round(seconds))
    return bouts, None


def in_pieces(bouts: Sequence[Stretch]) -> list[Stretch]:
    """Bouts in pieces of a few seconds, each in its own body axes and without the FRAME_JOINTS."""
    pieces = []
    for bout in bouts:
        number = max(1, int(bout.seconds / PIECE_SECONDS))
        for frames in np.array_split(np.arange(len(bout)), number):
            track = bout.track[None, frames]
            turned = turn_to(track, body_axes(track))[0, :, len(FRAME_JOINTS) :]
            pieces.append(Stretch(turned, bout.times[frames[0]], bout.fps))
    return pieces


def _main_reason(stretches: list[Stretch], left_out: dict[str, float]) -> str:
    if reasons := [reason for reason in left_out if reason != FEW_STEPS]:
        return max(reasons, key=left_out.__getitem__)
    # The legs hardly moved. That may be for the view or the posture, which is the truer reason.
    reasons = [reason for stretch in stretches for reason in _probe(stretch)[1]]
    return Counter(reasons).most_common(1)[0][0] or FEW_STEPS


def _between_stands(stretch: Stretch) -> list[Stretch]:
    """The parts in which the feet move, less the step out of a stand and the step into one."""
    left, right = stretch.track[:, ANKLES].transpose(1, 0, 2)
    apart = left - right
    parts = []
    for first, stop in _runs(~_is_standing(stretch)):
        if first > 0:
            first += _frames_of_first_step(apart[first - 1 : stop])
        if stop < len(apart):
            stop -= _frames_of_first_step(apart[first : stop + 1][::-1])
        if stop > first:
            parts.append(stretch.cut(first, stop))
    return parts


def _is_standing(stretch: Stretch) -> Array:
    """The frames that lie in a span over which both feet keep their places under the body.

    In a slow gait both feet may be down for as long, but the body then moves over them.
    """
    span = round(SHORTEST_STAND * stretch.fps)
    # A recording may start or end during a stand, so half as long is enough there.
    margin = span // 2
    ankles = np.pad(stretch.track[:, ANKLES], ((margin, margin), (0, 0), (0, 0)), "edge")
    spread = np.sqrt(sliding_window_view(ankles, span, axis=0).var(-1).sum(-1)).max(1)
    covered = np.convolve(spread < MOST_STANDING_SWAY, np.ones(span)) > 0
    return covered[margin : margin + len(stretch)]


def _frames_of_first_step(apart: Array) -> int:
    """From a stand at the first frame, the frames that pass before the feet are farthest apart."""
    moved = norm(apart - apart[0])
    closing = np.maximum.accumulate(moved) - moved > quality.LEAST_SWING
    end = closing.argmax() if closing.any() else len(moved)
    return max(int(moved[:end].argmax()) - 1, 0)


def _straight_walking(stretch: Stretch, left_out: dict[str, float]) -> list[Stretch]:
    """The bouts in a stretch with no stand. The seconds that are no bout go into `left_out`."""
    if stretch.seconds < SHORTEST_STRETCH:
        left_out[FEW_STEPS] += stretch.seconds
        return []
    spans, reasons, headings = _probe(stretch)
    walks = reasons == ""
    walking = np.zeros(len(stretch), bool)
    for first, stop in _runs(walks):
        frames = slice(spans[first, 0], spans[stop - 1, 1])
        lasts = frames.stop - frames.start >= SHORTEST_LONE_BOUT * stretch.fps
        walking[frames] |= lasts or walks.mean() > 0.5
    if not walks.all():
        commonest = Counter(reasons[~walks].tolist()).most_common(1)[0][0]
        left_out[commonest] += (~walking).sum() / stretch.fps

    straight = walking & ~_is_turning(spans, headings, walks, stretch)
    parts = (stretch.cut(first, stop) for first, stop in _runs(straight))
    bouts = [part for part in parts if part.seconds >= SHORTEST_STRETCH]
    if turned := walking.sum() - sum(map(len, bouts)):
        left_out[TURNING] += turned / stretch.fps
    return bouts


def _probe(stretch: Stretch) -> tuple[Array, Array, Array]:
    """Overlapping windows' first and last frames (N, 2), quality flags, and headings (N, D)."""
    length = min(round(PROBE_SECONDS * stretch.fps), len(stretch))
    step = round(PROBE_STEP * stretch.fps)
    starts = window_starts(len(stretch), length, step)
    windows = cut_windows(stretch.track[:, : len(FRAME_JOINTS)], length, step)
    axes = body_axes(windows)
    speeds = travel_speeds(stretch.track, stretch.fps)
    seconds_in_window = length - (len(stretch) - len(speeds))
    speeds = np.median(speeds[starts[:, None] + np.arange(seconds_in_window)], axis=1)
    reasons = quality.doubts(turn_to(windows, axes), speeds, stretch.fps)
    return starts[:, None] + [0, length], reasons, axes[:, FORWARD]


def _is_turning(spans: Array, headings: Array, walks: Array, stretch: Stretch) -> Array:
    """The frames near a sharp change of heading between the windows that walk."""
    middles, headings = spans[walks].mean(1), headings[walks]
    reach = TURN_REACH * stretch.fps
    turning = np.zeros(len(stretch), bool)
    for apart in (1, 2):  # windows: a turn on the spot, and one over a few steps
        sharp = (headings[apart:] * headings[:-apart]).sum(-1) < SHARPEST_TURN
        for middle in (middles[apart:][sharp] + middles[:-apart][sharp]) / 2:
            turning[max(round(middle - reach), 0) : round(middle + reach)] = True
    return turning


def _runs(flags: Array) -> list[list[int]]:
    """The first index and the stop of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
