"""Which tracks of silhouettes are people walking, and which of those have the same build."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Self

import numpy as np

from gaitzoo.gait.cycles import RhythmSettings, step_period
from gaitzoo.recordings import Array
from gaitzoo.tracking.choice import Person
from gaitzoo.vision.bodies import Body, Track, times_of, usual_height
from gaitzoo.vision.usable_frames import wholly_in_view

LEAST_FRAMES = 5  # fewer show no movement of the legs
SHORTEST_PASS = 0.7  # seconds wholly in view: about a step
SHORTEST_ON_THE_SPOT = 1.5  # seconds: in less, chance can look like a rhythm
LEAST_TRAVEL = 0.3  # heights, across the picture
LEAST_GROWTH = 1.15  # in height, of someone who walks toward the camera
WIDEST = 1.0  # of the height: a shadow on the floor, an animal or a car is wider
STEADY = 0.03  # the change in a walker's height from one frame to the next; noise has more
LEGS = 0.3  # the lowest share of a body
LEAST_STRIDING = 0.02  # heights by which a walker's legs open and close, even from the front
CLEAR_STRIDING = 0.05  # which someone who stands and sways does not reach
SHAPE_CHANGE = (0.01, 0.06)  # the least and most credit for a change in width over height

SMALLEST_WALKER = 0.4  # of the main walker's height: less is far away, or no person
SAME_PATH = 0.75  # the least ratio of heights at which a lone walker's passes are all theirs
SAME_BUILD = 0.95  # likewise, when there are several people whose pass it could be
TOGETHER = 0.2  # seconds in view at once; one body can come apart for a moment
APART = 0.2  # heights between two people's middles, across the picture
IN_STEP = 0.8  # the correlation of a shadow's or a reflection's width with its owner's
FAINTER = 0.75  # and its contrast with the scene, as a share of theirs


@dataclass
class Walker(Person):
    """Someone who walks, with each of their passes before the camera, in time order."""

    id: str
    passes: list[Track]

    def walks(self) -> bool:
        """Always: `find_walkers` gives no id to a bystander."""
        return True

    def is_seen_with(self, other: Self) -> bool:
        """Whether any of their passes are in view at once."""
        return any(_together(*pair) for pair in product(self.passes, other.passes))

    def describe(self, others: Sequence[Self]) -> str:
        """Where and when they first appear, which way they head, and how tall they are."""
        track = self.passes[0]
        time, across = _entrance(track)
        height, width = track[0].picture
        thirds = ("on the left", "in the middle", "on the right")
        where = thirds[int(len(thirds) * across / width)]
        moved = (track[-1].box.x - across) / usual_height(track)
        heading = ""
        if abs(moved) > LEAST_TRAVEL:
            heading = ", heads right" if moved > 0 else ", heads left"
        tall = usual_height(track) / height
        return f"appears {where} at {time:.1f} s{heading} and is {tall:.0%} of the picture tall"


def find_walkers(tracks: list[Track]) -> list[Walker]:
    """Sort tracks into the people who walk.

    Someone who stands, a shadow, a reflection and a brief blob are no walkers. Passes that are
    never in view together are one person's.

    Args:
        tracks: At least one, in order of appearance.

    Returns:
        The walkers in order of appearance, and from left to right if they appear together. If
        nobody is seen to walk, the most prominent track is the one walker, for a model to judge.
    """
    passes = [track for track in tracks if _walks(track)]
    passes = [own for own in passes if not any(_is_image_of(own, other) for other in passes)]
    main = max(passes or tracks, key=prominence)
    passes = [own for own in passes if usual_height(own) > SMALLEST_WALKER * usual_height(main)]
    by_person = _by_build(passes, main)
    return [Walker(str(number), own) for number, own in enumerate(by_person, 1)]


def prominence(track: Track) -> float:
    """Size and time in view, weighted against whatever keeps its shape."""
    least, most = SHAPE_CHANGE
    change = float(np.std([body.box.width / body.box.height for body in track]))
    return sum(body.area for body in track) * min(least + change, most)


def travel(track: Track) -> float:
    """How far a track goes across the picture, in its own heights, stray frames aside."""
    return _range(np.array([body.box.x for body in track])) / usual_height(track)


def _walks(track: Track) -> bool:
    """Whether a steady, upright shape moves its legs, and gets somewhere or keeps a rhythm."""
    track = wholly_in_view(track)
    if len(track) < LEAST_FRAMES or _seconds(track) < SHORTEST_PASS:
        return False
    heights, widths = np.array([(body.box.height, body.box.width) for body in track]).T
    if np.median(widths / heights) > WIDEST:
        return False
    jumps = np.abs(np.diff(heights)) / heights[1:]
    strides = np.array([_stride(body) for body in track])
    if travel(track) > LEAST_TRAVEL:
        return bool(np.median(jumps) < STEADY) and _range(strides) > LEAST_STRIDING
    # A patch of changing light stays in one place too, so there even a few jumps count.
    if jumps.mean() > STEADY:
        return False
    if _grows(heights):
        return _range(strides) > LEAST_STRIDING
    if _seconds(track) < SHORTEST_ON_THE_SPOT or _range(strides) < CLEAR_STRIDING:
        return False
    return step_period(times_of(track), strides, RhythmSettings()) is not None


def _grows(heights: Array) -> bool:
    """Whether a body grows, or shrinks, all the way along its track."""
    first, middle, last = (np.median(third) for third in np.array_split(heights, 3))
    least, most = sorted([first, last])
    return bool(least <= middle <= most and most > LEAST_GROWTH * least)


def _stride(body: Body) -> float:
    """How wide the legs are spread, in heights."""
    legs = body.bits[-round(LEGS * body.box.height) :]
    columns = np.flatnonzero(np.unpackbits(np.bitwise_or.reduce(legs)))
    return np.ptp(columns) / body.box.height


def _is_image_of(track: Track, owner: Track) -> bool:
    """Whether a track is a shadow on a wall or a reflection in glass: fainter, and in step."""
    if not _together(track, owner) or _contrast(track) >= FAINTER * _contrast(owner):
        return False
    widths = np.array([(own.box.width, its.box.width) for own, its in _at_once(track, owner)]).T
    return bool(widths.std(axis=1).all() and np.corrcoef(widths)[0, 1] > IN_STEP)


def _contrast(track: Track) -> float:
    return float(np.median(np.concatenate([body.contrast for body in track])))


def _together(one: Track, other: Track) -> bool:
    """Whether two tracks are in view at once, and too far apart to be parts of one body."""
    apart = [
        own
        for own, theirs in _at_once(one, other)
        if abs(own.box.x - theirs.box.x) > APART * own.box.height
        or abs(own.box.y - theirs.box.y) > own.box.height
    ]
    return len(apart) >= LEAST_FRAMES and _seconds(apart) > TOGETHER


def _at_once(one: Track, other: Track) -> list[tuple[Body, Body]]:
    """The two tracks' bodies in each frame that has both."""
    if one[-1].time < other[0].time or other[-1].time < one[0].time:
        return []
    by_time = {body.time: body for body in other}
    return [(body, by_time[body.time]) for body in one if body.time in by_time]


def _likeness(one: Track, other: Track) -> float:
    """The shorter one's height over the taller one's."""
    shorter, taller = sorted([usual_height(one), usual_height(other)])
    return shorter / taller


def _by_build(passes: list[Track], main: Track) -> list[list[Track]]:
    """Each person's passes. One that could be either of two people's is not guessed at."""
    pair = next((pair for pair in combinations(passes, 2) if _together(*pair)), None)
    if pair is None:
        return [[own for own in passes if _likeness(own, main) > SAME_PATH] or [main]]
    people = [[own] for own in pair]
    for track in passes:
        if any(track is own for own in pair):
            continue
        fitting = [person for person in people if _could_be_theirs(track, person)]
        if len(fitting) == 1:
            fitting[0].append(track)
        else:
            people.append([track])
    people = [sorted(person, key=_entrance) for person in people]
    return sorted(people, key=lambda person: _entrance(person[0]))


def _could_be_theirs(track: Track, passes: list[Track]) -> bool:
    alike = _likeness(track, passes[0]) > SAME_BUILD
    return alike and not any(_together(track, other) for other in passes)


def _entrance(track: Track) -> tuple[float, float]:
    return track[0].time, track[0].box.x


def _seconds(track: Track) -> float:
    return track[-1].time - track[0].time


def _range(values: Array) -> float:
    """From the 5th percentile to the 95th."""
    return float(np.ptp(np.percentile(values, [5, 95])))
