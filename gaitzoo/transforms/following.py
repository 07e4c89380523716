"""Finding the one walker in a sequence of masks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from gaitzoo.errors import NothingToScore
from gaitzoo.recordings import Array, Frame, Notes, Silhouettes, count

LEAST_HEIGHT = 16  # pixels
LOST_AFTER = 1.0  # seconds
MOST_BODIES = 8  # in one frame; the rest are smaller, and count as specks


@dataclass
class _Body:
    """The blobs of one person in one frame."""

    outlines: list[Array]
    box: tuple[int, int, int, int]  # left, top, right, bottom
    area: float
    time: float = 0.0
    bits: Array | None = None  # its mask, packed: a long recording has very many
    picture: tuple[int, ...] = ()

    @property
    def mask(self) -> Array:
        assert self.bits is not None
        return np.unpackbits(self.bits, axis=1, count=self.box[2] - self.box[0]) * np.uint8(255)

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @property
    def centre(self) -> complex:
        return complex(self.box[0] + self.box[2], self.box[1] + self.box[3]) / 2


@dataclass
class _Masks(Sequence[Array]):
    bodies: list[_Body]

    def __len__(self) -> int:
        return len(self.bodies)

    def __getitem__(self, index: Any) -> Any:
        return self.bodies[index].mask


def follow_walker(masks: Iterable[Frame], notes: Notes) -> Silhouettes:
    """Keep the most prominent walker, in the frames where they are wholly in view."""
    tracks: list[list[_Body]] = []
    frames = 0
    for time, mask in masks:
        frames += 1
        _extend(tracks, _bodies(time, mask, notes))
    if not tracks:
        raise NothingToScore("empty scene: nobody is in view")
    track = max(tracks, key=_prominence)
    height = np.median([body.height for body in track])
    others = [
        t for t in tracks if t is not track and len(t) > 5 and t[len(t) // 2].height > height / 2
    ]
    count(notes, "other people or passes left out, to follow one walker", len(others))
    count(notes, "frames without the walker", frames - len(track))
    whole = _wholly_in_view(track)
    count(notes, "frames with the walker partly out of the picture", len(track) - len(whole))
    kept = _of_usual_size(whole)
    count(notes, "frames with a broken or merged silhouette", len(whole) - len(kept))
    if not kept:
        raise NothingToScore("nobody is ever wholly in view")
    return Silhouettes(
        _Masks(kept),
        np.array([body.time for body in kept]),
        np.array([body.box[:2] for body in kept]),
        notes,
    )


def _bodies(time: float, mask: Array, notes: Notes) -> list[_Body]:
    """Group a frame's blobs into people: a head or a shin often comes apart from its body."""
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    blobs = sorted(((cv2.contourArea(o) + len(o) / 2, o) for o in outlines), key=lambda b: -b[0])
    bodies: list[_Body] = []
    specks = len(blobs) > 100
    for area, outline in blobs[:100]:
        x, y, width, height = cv2.boundingRect(outline)
        box = (x, y, x + width, y + height)
        owner = next((body for body in bodies if _belongs(box, body)), None)
        if area < 0.015 * blobs[0][0] or not owner and len(bodies) == MOST_BODIES:
            specks = True
        elif owner:
            owner.outlines.append(outline)
            owner.area += area
            left, top, right, bottom = zip(owner.box, box, strict=True)
            owner.box = (min(left), min(top), max(right), max(bottom))
        else:
            bodies.append(_Body([outline], box, area, time, picture=mask.shape))
    tall = [body for body in bodies if body.height >= LEAST_HEIGHT]
    count(notes, "frames with specks", specks or len(tall) < len(bodies))
    for body in tall:
        left_edge, top_edge, right_edge, bottom_edge = body.box
        crop = mask[top_edge:bottom_edge, left_edge:right_edge]
        own = np.zeros_like(crop)
        cv2.drawContours(own, body.outlines, -1, (255,), -1, offset=(-left_edge, -top_edge))
        body.bits, body.outlines = np.packbits(own & crop, axis=1), []
    return tall


def _belongs(box: tuple[int, int, int, int], body: _Body) -> bool:
    across = max(box[0] - body.box[2], body.box[0] - box[2])
    above = max(box[1] - body.box[3], body.box[1] - box[3])
    beside = above < -0.6 * body.height  # as tall as the body: someone else
    return not beside and across < 0.1 * body.height and above < 0.2 * body.height


def _extend(tracks: list[list[_Body]], bodies: list[_Body]) -> None:
    """Give each body to the track that expected it nearest, or start a new one."""
    live = [t for t in tracks[-50:] if bodies and bodies[0].time - t[-1].time <= LOST_AFTER]
    pairs = [(_surprise(t, b), i, j) for i, t in enumerate(live) for j, b in enumerate(bodies)]
    taken_tracks, taken_bodies = set(), set()
    for surprise, i, j in sorted(pairs):
        if surprise < 1 and i not in taken_tracks and j not in taken_bodies:
            live[i].append(bodies[j])
            taken_tracks.add(i)
            taken_bodies.add(j)
    tracks.extend([body] for j, body in enumerate(bodies) if j not in taken_bodies)


def _surprise(track: list[_Body], body: _Body) -> float:
    last, earlier = track[-1], track[max(0, len(track) - 15)]
    velocity = (last.centre - earlier.centre) / max(last.time - earlier.time, 0.2)
    expected = last.centre + velocity * (body.time - last.time)
    height = max(last.height, earlier.height, body.height)
    distance = abs(body.centre - expected) + abs(body.height - earlier.height) / 2
    return distance / height + 0.1 / len(track)  # an established track wins a tie


def _prominence(track: list[_Body]) -> float:
    """Size and time in view, weighted against someone who only stands there."""
    shapes = [(body.box[2] - body.box[0]) / body.height for body in track]
    return sum(body.area for body in track) * (0.01 + min(float(np.std(shapes)), 0.05))


def _wholly_in_view(track: list[_Body]) -> list[_Body]:
    boxes = np.array([body.box for body in track])
    heights, widths = np.array([body.picture for body in track]).T
    at_side = (boxes[:, 0] == 0) | (boxes[:, 2] == widths)
    if np.median((boxes[:, 3] - boxes[:, 1]) / heights) < 0.9:
        at_end = (boxes[:, 1] == 0) | (boxes[:, 3] == heights)
        cut = at_side | (at_end & (at_end.mean() < 0.9))
    else:  # already cropped to the body, so a toe may well touch the edge
        contact = np.array([_side_contact(body) for body in track])
        cut = (contact > 0.2) & (at_side.mean() < 0.9)
    return [body for body, out in zip(track, cut, strict=True) if not out]


def _side_contact(body: _Body) -> float:
    columns = [0] * (body.box[0] == 0) + [-1] * (body.box[2] == body.picture[1])
    return np.count_nonzero(body.mask[:, columns]) / body.height


def _of_usual_size(track: list[_Body]) -> list[_Body]:
    if not track:
        return track
    sizes = np.array([(body.height, body.area) for body in track])
    nearby = np.lib.stride_tricks.sliding_window_view(
        np.pad(sizes, ((15, 15), (0, 0)), "reflect"), 31, 0
    )
    height, area = (sizes / np.median(nearby, axis=-1)).T
    usual = (abs(height - 1) < 0.2) & (area > 0.5) & (area < 1.6)
    return [body for body, keep in zip(track, usual, strict=True) if keep]
