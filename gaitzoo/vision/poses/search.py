"""When and where to look for people who are not yet followed."""

import math
from itertools import cycle

import numpy as np

from gaitzoo.vision.poses.crops import Crop

# Seconds between two runs of the detector, each on one tile.
WHILE_EMPTY = 0.06
WHILE_FOLLOWING = 0.3  # so that the large tiles of a 16:9 picture are all seen within a second
# The detector misses whoever is under about a third of its tile's height.
SMALL_TILE = 0.45  # of the picture's shorter side
LARGE_OVERLAP, SMALL_OVERLAP = 0.2, 0.35  # the least share of a tile that the next one covers too
PATIENCE = 0.5  # seconds of an empty scene, after which small tiles take every other turn


class Search:
    """Takes the tiles of a picture in turn. The small ones are for a distant walker."""

    def __init__(self, width: int, height: int) -> None:
        shorter = min(width, height)
        whole = Crop(width / 2, height / 2, max(width, height))
        squares = tiles(width, height, shorter, LARGE_OVERLAP) if width > height else []
        self._large = cycle([whole, *squares])
        self._small = cycle(tiles(width, height, SMALL_TILE * shorter, SMALL_OVERLAP))
        self._last_search = -math.inf
        self._last_seen: float | None = None
        self._was_small = False

    def tile(self, time: float, is_following: bool) -> Crop | None:
        """The tile to search in this frame, if it is time for one. Call it for every frame."""
        if is_following or self._last_seen is None:
            self._last_seen = time
        if time - self._last_search < (WHILE_FOLLOWING if is_following else WHILE_EMPTY):
            return None
        self._last_search = time
        self._was_small = time - self._last_seen > PATIENCE and not self._was_small
        return next(self._small if self._was_small else self._large)


def tiles(width: int, height: int, side: float, overlap: float) -> list[Crop]:
    """Squares that cover a picture, row by row from the middle, where a walker most often is."""

    def middles(length: int) -> list[float]:
        number = 1 + math.ceil((length - side) / (side * (1 - overlap)))
        return np.linspace(side / 2, length - side / 2, number).tolist()

    rows = sorted(middles(height), key=lambda y: abs(y - height / 2))
    return [Crop(x, y, side) for y in rows for x in middles(width)]
