"""From the blobs of one mask to the bodies that they make up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from gaitzoo.recordings import Array, Notes, count

LEAST_HEIGHT = 16  # pixels: a smaller body shows no legs
MOST_BLOBS = 100  # in one frame; the rest are smaller, and count as specks
MOST_BODIES = 8  # likewise
SPECK = 0.015  # of the largest blob's area
# In heights of the body: how far a part that came loose, such as a head or a shin, can be from it.
LOOSE_ACROSS, LOOSE_ABOVE = 0.1, 0.2
BESIDE = 0.6  # a blob that shares this much of a body's height is someone else


class Box(NamedTuple):
    """Pixels from `left` and `top` up to, and without, `right` and `bottom`."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        """In pixels."""
        return self.right - self.left

    @property
    def height(self) -> int:
        """In pixels."""
        return self.bottom - self.top

    @property
    def x(self) -> float:
        """Its middle, from the left of the picture."""
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        """Its middle, from the top of the picture."""
        return (self.top + self.bottom) / 2


@dataclass(frozen=True, eq=False)
class Body:
    """What may be one person, in one frame."""

    time: float
    box: Box
    area: int
    bits: Array  # its mask, packed: a long recording has very many
    contrast: Array  # for each row, how far its pixels stand out from the scene, up to 255
    picture: tuple[int, ...]  # the frame's height and width

    @property
    def mask(self) -> Array:
        """The pixels of its box: 255 on the body, and 0 elsewhere."""
        return np.unpackbits(self.bits, axis=1, count=self.box.width) * np.uint8(255)

    def within(self, limits: Box) -> Body | None:
        """The part that lies inside `limits`, or None if that is too small to be a person."""
        rows = slice(max(limits.top - self.box.top, 0), max(limits.bottom - self.box.top, 0))
        columns = slice(max(limits.left - self.box.left, 0), max(limits.right - self.box.left, 0))
        inside = np.zeros((self.box.height, self.box.width), np.uint8)
        inside[rows, columns] = self.mask[rows, columns]
        x, y, width, height = cv2.boundingRect(inside)
        if height < LEAST_HEIGHT:
            return None
        left, top = self.box.left + x, self.box.top + y
        return replace(
            self,
            box=Box(left, top, left + width, top + height),
            area=cv2.countNonZero(inside),
            bits=np.packbits(inside[y : y + height, x : x + width], axis=1),
            contrast=self.contrast[y : y + height],
        )


Track = list[Body]  # one body through time


@dataclass
class Masks(Sequence[Array]):
    """A track's masks, each unpacked when it is needed."""

    track: Track

    def __len__(self) -> int:
        return len(self.track)

    def __getitem__(self, index: Any) -> Any:
        return self.track[index].mask


@dataclass
class _Blobs:
    outlines: list[Array]
    box: Box


def find_bodies(time: float, foreground: Array, notes: Notes) -> list[Body]:
    """Group a frame's blobs into bodies: a head or a shin often comes apart from the rest.

    Args:
        time: The frame's time, in seconds.
        foreground: (H, W) uint8: 0 for the scene, and elsewhere the contrast with it.
        notes: Where frames with specks are counted.

    Returns:
        The bodies, largest first.
    """
    outlines = cv2.findContours(foreground, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    outlines = sorted(outlines, key=_area, reverse=True)
    smallest = SPECK * _area(outlines[0]) if outlines else 0
    groups: list[_Blobs] = []
    for outline in outlines[:MOST_BLOBS]:
        if _area(outline) < smallest:
            break
        x, y, width, height = cv2.boundingRect(outline)
        box = Box(x, y, x + width, y + height)
        owner = next((group for group in groups if _belongs(box, group.box)), None)
        if owner:
            owner.outlines.append(outline)
            owner.box = _around(owner.box, box)
        elif len(groups) < MOST_BODIES:
            groups.append(_Blobs([outline], box))
    tall = [group for group in groups if group.box.height >= LEAST_HEIGHT]
    used = sum(len(group.outlines) for group in tall)
    count(notes, "frames with specks", used < len(outlines))
    return [_body(time, group, foreground) for group in tall]


def spread_out(track: Track, most: int) -> Track:
    """At most `most` of a track's bodies, evenly spaced from its first to its last."""
    places = np.linspace(0, len(track) - 1, min(most, len(track))).round().astype(int)
    return [track[place] for place in places]


def times_of(track: Track) -> Array:
    """The time of each of a track's bodies, in seconds."""
    return np.array([body.time for body in track])


def usual_height(track: Track) -> float:
    """The median height of a track's bodies, in pixels."""
    return float(np.median([body.box.height for body in track]))


def _area(outline: Array) -> float:
    return cv2.contourArea(outline) + len(outline) / 2  # an outline runs through its edge pixels


def _belongs(part: Box, body: Box) -> bool:
    gap_across = max(part.left - body.right, body.left - part.right) / body.height
    gap_above = max(part.top - body.bottom, body.top - part.bottom) / body.height
    return gap_across < LOOSE_ACROSS and -BESIDE <= gap_above < LOOSE_ABOVE


def _around(one: Box, other: Box) -> Box:
    left, top, right, bottom = zip(one, other, strict=True)
    return Box(min(left), min(top), max(right), max(bottom))


def _body(time: float, blobs: _Blobs, foreground: Array) -> Body:
    box = blobs.box
    crop = foreground[box.top : box.bottom, box.left : box.right]
    own = np.zeros_like(crop)
    cv2.drawContours(own, blobs.outlines, -1, (255,), -1, offset=(-box.left, -box.top))
    own &= crop
    contrast = own.max(axis=1)
    return Body(
        time, box, cv2.countNonZero(own), np.packbits(own, axis=1), contrast, foreground.shape
    )
