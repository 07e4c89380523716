"""Where to point the networks: a search for people now and then, and a crop that follows each."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from gaitzoo.recordings import Array, Frame
from gaitzoo.vision.poses.crops import Crop
from gaitzoo.vision.poses.estimator import Pose
from gaitzoo.vision.poses.networks import Body

LOOK_BACK = 1.0
SEARCH_EVERY = 0.5
SEARCH_EMPTY = 0.1
MOST_PEOPLE = 4
SAME_BODY = 0.06


@dataclass
class _Moment:
    time: float
    picture: Array
    bodies: list[Body] = field(default_factory=list)


class Pursuit:
    """Follows people through one video."""

    def __init__(
        self,
        detect: Callable[[Array, Crop], list[Crop]],
        landmarks: Callable[[Array, Crop], Body | None],
    ) -> None:
        self.detect, self.landmarks = detect, landmarks
        self.recent: deque[_Moment] = deque()
        self.searches, self.last_search = 0, -np.inf

    def run(self, frames: Iterable[Frame]) -> Iterator[list[Pose]]:
        """Each frame's people."""
        for time, picture in frames:
            now = _Moment(time, picture)
            for body in self.recent[-1].bodies if self.recent else []:
                self._look(now, body.crop)
            if time - self.last_search >= (SEARCH_EVERY if now.bodies else SEARCH_EMPTY):
                self._search(now)
            self.recent.append(now)
            while time - self.recent[0].time > LOOK_BACK:
                yield [body.pose for body in self.recent.popleft().bodies]
        for moment in self.recent:
            yield [body.pose for body in moment.bodies]

    def _look(self, moment: _Moment, crop: Crop) -> Body | None:
        if len(moment.bodies) >= MOST_PEOPLE:
            return None
        body = self.landmarks(moment.picture, crop)
        if body is None or any(_same(body.crop, other.crop) for other in moment.bodies):
            return None
        moment.bodies.append(body)
        return body

    def _search(self, now: _Moment) -> None:
        height, width = now.picture.shape[:2]
        side = min(width, height)
        tiles = [Crop(width / 2, height / 2, max(width, height))]
        tiles += [Crop(side / 2, side / 2, side), Crop(width - side / 2, height - side / 2, side)]
        tile = tiles[self.searches % len(tiles)]
        self.searches, self.last_search = self.searches + 1, now.time
        for crop in self.detect(now.picture, tile):
            if any(_same(crop, other.crop) for other in now.bodies):
                continue
            body = self._look(now, crop)
            for earlier in reversed(self.recent):
                if body is None:
                    break
                body = self._look(earlier, body.crop)


def _same(one: Crop, other: Crop) -> bool:
    return bool(np.hypot(one.x - other.x, one.y - other.y) < SAME_BODY * other.side)
