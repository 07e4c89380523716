"""Where to point the landmark network: a crop that follows each person, forward and back.

This only keeps people framed. Who is who is settled afterwards, by the shared tracker.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from gaitzoo.gait.signals import norm
from gaitzoo.recordings import Array, Frame
from gaitzoo.vision.poses.crops import Crop
from gaitzoo.vision.poses.estimator import Pose
from gaitzoo.vision.poses.networks import LIMBS, Body
from gaitzoo.vision.poses.search import Search

MOST_PEOPLE = 4  # at once, since each costs a run of the network in every frame
# Frames are held back, so that whoever is found can be followed back to where they came in.
LOOK_BACK = 1.0  # seconds
LOOK_BACK_WHILE_FOLLOWING = 0.3  # since a second person is rare, and fresh memory is slow
LOOK_BACK_BYTES = 2**28
# In seconds:
GRACE = 0.15  # for which someone who was lost is looked for where they should be
SIZE_MEMORY = 0.3  # a crop's size follows the body's this slowly, so one bad pose cannot spoil it
SPEED_MEMORY = 0.15
# The heat of a whole person is about 0.65. That of a pose seen in a fold of cloth, or in one
# person's legs alone, is about 0.45, although the network is as sure that someone is there.
HEAT_TO_START = 0.5
HEAT_TO_GO_ON = 0.3
HEAT_TO_DISPLACE = 0.08  # more than that of the pose which is already on the same body
# In crop sides, of which a body's height is about 0.7:
SAME_PLACE = 0.06  # between a detection and someone who is followed
ON_A_LIMB = 0.04  # between a joint and another pose's limbs


@dataclass
class _Moment:
    """A frame that is held back, and whoever has been found in it so far."""

    time: float
    picture: Array
    bodies: list[Body] = field(default_factory=list)

    @property
    def poses(self) -> list[Pose]:
        return [body.pose for body in self.bodies]


class Trail:
    """One person's course, from which the next crop is foretold. Time may run either way."""

    def __init__(self, time: float, body: Body) -> None:
        self.time, self.body = time, body
        self.side = body.crop.side
        self.velocity = np.zeros(2)

    def crop_at(self, time: float) -> Crop:
        """Where the person should be."""
        x, y = self.body.crop.middle + self.velocity * (time - self.time)
        return Crop(x, y, self.side)

    def add(self, time: float, body: Body) -> None:
        """Take in where they were."""
        seconds = time - self.time
        if seconds:
            velocity = (body.crop.middle - self.body.crop.middle) / seconds
            self.velocity += (velocity - self.velocity) * _weight(seconds, SPEED_MEMORY)
            self.side += (body.crop.side - self.side) * _weight(seconds, SIZE_MEMORY)
        self.time, self.body = time, body


class Pursuit:
    """Keeps everyone in one video framed.

    Args:
        detect: Gives a rough crop for each person in a tile of a picture, but for some bodies.
        landmarks: Gives the body in a crop of a picture, if there is one.
    """

    def __init__(
        self,
        detect: Callable[[Array, Crop, list[Body]], list[Crop]],
        landmarks: Callable[[Array, Crop], Body | None],
    ) -> None:
        self._detect, self._landmarks = detect, landmarks
        self._held: deque[_Moment] = deque()
        self._trails: list[Trail] = []

    def run(self, frames: Iterable[Frame]) -> Iterator[list[Pose]]:
        """Each frame's people, up to `LOOK_BACK` after the frame was taken in."""
        search = None
        for time, picture in frames:
            search = search or Search(picture.shape[1], picture.shape[0])
            now = _Moment(time, picture)
            self._trails = [trail for trail in self._trails if self._goes_on(trail, now)]
            tile = search.tile(time, is_following=bool(now.bodies))
            if tile:
                self._search(now, tile)
            self._held.append(now)
            while self._holds_too_much():
                yield self._held.popleft().poses
        while self._held:
            yield self._held.popleft().poses

    def _holds_too_much(self) -> bool:
        if not self._held:
            return False
        first, last = self._held[0], self._held[-1]
        size = len(self._held) * last.picture.nbytes
        seconds = LOOK_BACK_WHILE_FOLLOWING if last.bodies else LOOK_BACK
        return last.time - first.time > seconds or size > LOOK_BACK_BYTES

    def _goes_on(self, trail: Trail, moment: _Moment) -> bool:
        """Follow a trail into a frame, and say whether to try the next one too."""
        body = self._landmarks(moment.picture, trail.crop_at(moment.time))
        if body is None or body.heat < HEAT_TO_GO_ON:
            return abs(moment.time - trail.time) < GRACE
        if not _admit(body, moment):
            return False
        trail.add(moment.time, body)
        return True

    def _search(self, now: _Moment, tile: Crop) -> None:
        """Look for newcomers, and for the whole of anyone who is followed badly."""
        known = [body for body in now.bodies if body.heat >= HEAT_TO_START]
        for crop in self._detect(now.picture, tile, known)[:MOST_PEOPLE]:
            if not any(_is_at(crop, body) for body in known):
                self._start(now, crop)

    def _start(self, now: _Moment, crop: Crop) -> None:
        """If a detection is someone new, follow them on from here, and back."""
        rough = self._landmarks(now.picture, crop)
        if rough is None or rough.heat < HEAT_TO_GO_ON:
            return
        body = self._landmarks(now.picture, rough.crop)
        if body is None or body.heat < HEAT_TO_START or not _admit(body, now):
            return
        self._trails.append(Trail(now.time, body))
        backward = Trail(now.time, body)
        for earlier in reversed(self._held):
            if not self._goes_on(backward, earlier):
                break


def _admit(body: Body, moment: _Moment) -> bool:
    """Add a body to a frame, unless it is full or has as good a pose of the same person."""
    rivals = [other for other in moment.bodies if are_one_person(body, other)]
    if any(body.heat < rival.heat + HEAT_TO_DISPLACE for rival in rivals):
        return False
    others = [other for other in moment.bodies if other not in rivals]
    if len(others) >= MOST_PEOPLE:
        return False
    moment.bodies = [*others, body]
    return True


def _is_at(detection: Crop, body: Body) -> bool:
    """Whether a detection is where a body is."""
    return math.dist(detection.middle, body.crop.middle) < SAME_PLACE * body.crop.side


def are_one_person(one: Body, other: Body) -> bool:
    """Whether most of one pose lies along the other's head, trunk and legs."""
    reach = ON_A_LIMB * max(one.crop.side, other.crop.side)
    first, second = one.pose.points[LIMBS], other.pose.points[LIMBS]
    return min(_distance_to_limbs(first, second), _distance_to_limbs(second, first)) < reach


def _distance_to_limbs(joints: Array, limbs: Array) -> float:
    """The median distance of joints from the lines that run from head to foot (5, 2 sides, 2)."""
    starts, bones = limbs[:-1].reshape(-1, 2), np.diff(limbs, axis=0).reshape(-1, 2)
    offsets = joints.reshape(-1, 1, 2) - starts
    along = (offsets * bones).sum(-1) / np.maximum((bones**2).sum(-1), 1e-9)
    distances = norm(offsets - along.clip(0, 1)[..., None] * bones)
    return float(np.median(distances.min(1)))


def _weight(seconds: float, memory: float) -> float:
    """How much a new value counts in an average that fades over `memory` seconds."""
    return 1 - math.exp(-abs(seconds) / memory)
