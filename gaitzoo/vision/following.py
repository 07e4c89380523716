"""Tracking: linking the bodies of successive frames, and keeping the frames that show one well."""

from collections.abc import Iterable
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitzoo.recordings import Frame, Notes
from gaitzoo.vision.bodies import Body, Track, find_bodies

LOST_AFTER = 1.0  # seconds unseen
MOST_TRACKS = 50  # followed at once: in a noisy picture the oldest are let go
RECENT = 15  # frames: half a cycle or so, over which speed and size are judged
SHORTEST_BASELINE = 0.2  # seconds: a speed from less would be mostly jitter
NEW_TRACK_PENALTY = 0.1  # heights: an established track wins a tie

# When two people cross, one blob holds both.
LONGEST_CROSSING = 3.0  # seconds
CROSSING_SPEED = 0.15  # heights a second, of one past the other; a shadow keeps pace with its body
CROSSING_HEIGHT = 0.5  # of the blob's; less is a loose limb that has joined its body again
CROSSING_REACH = 0.1  # heights: how far outside the blob someone can be expected

CROPPED = 0.9  # of the picture's height: a body that fills this much was cropped to fit
ALWAYS = 0.9  # of the frames: an edge that is touched this often is how the walk was framed
TOE_CONTACT = 0.2  # of a cropped body's height: how much of it may touch the picture's side
USUAL_HEIGHT = (0.8, 1.2)  # of the median of the frames around
USUAL_AREA = (0.5, 1.6)


def follow_bodies(foregrounds: Iterable[Frame], notes: Notes) -> tuple[list[Track], int]:
    """Follow everything that is large enough to be a person.

    Args:
        foregrounds: Each frame's time and foreground, as `find_bodies` takes them.
        notes: Where frames with specks are counted.

    Returns:
        The tracks in order of appearance, and the number of frames. Frames in which two people
        cross belong to neither of them.
    """
    tracks: list[Track] = []
    live: list[_Followed] = []
    frames = 0
    for time, foreground in foregrounds:
        frames += 1
        live = [
            followed for followed in live[-MOST_TRACKS:] if time - followed.last_sign <= LOST_AFTER
        ]
        for body in _extend(live, find_bodies(time, foreground, notes)):
            live.append(_Followed(body))
            tracks.append(live[-1].track)
    return tracks, frames


class _Followed:
    """A track that is still being followed, and where it is going.

    Its course is made of medians, because the frames before a crossing hold parts of two people.
    """

    def __init__(self, body: Body) -> None:
        self.track: Track = []
        self.last_sign = body.time  # when it was last seen, alone or crossing another
        self.add(body)

    def add(self, body: Body) -> None:
        self.track.append(body)
        recent = self.track[-RECENT:]
        self.height = median(each.box.height for each in recent)
        self.velocity = _middle(
            (late.box.centre - early.box.centre) / max(late.time - early.time, SHORTEST_BASELINE)
            for early, late in zip(recent, recent[len(recent) // 2 :], strict=False)
        )
        self._origin = _middle(each.box.centre - self.velocity * each.time for each in recent)

    def expected(self, time: float) -> complex:
        return self._origin + self.velocity * time

    def surprise(self, body: Body) -> float:
        """How far a body is from the place and size that were expected, in heights."""
        moved = abs(body.box.centre - self.expected(body.time))
        grown = abs(body.box.height - self.height) / 2
        height = max(self.track[-1].box.height, self.height, body.box.height)
        return (moved + grown) / height + NEW_TRACK_PENALTY / len(self.track)

    def could_be_in(self, blob: Body) -> bool:
        """Whether this is an established, full-sized body that is expected within the blob."""
        box, expected = blob.box, self.expected(blob.time)
        reach = CROSSING_REACH * box.height
        return (
            len(self.track) >= RECENT // 2
            and blob.time - self.track[-1].time <= LONGEST_CROSSING
            and self.height > CROSSING_HEIGHT * box.height
            and box.left - reach < expected.real < box.right + reach
            and box.top < expected.imag < box.bottom
        )


def _middle(points: Iterable[complex]) -> complex:
    across, down = zip(*((point.real, point.imag) for point in points), strict=True)
    return complex(median(across), median(down))


def _extend(live: list[_Followed], bodies: list[Body]) -> list[Body]:
    """Give each body to the track that expected it nearest, and return those that are new."""
    pairs = [(followed.surprise(body), followed, body) for followed in live for body in bodies]
    owners: dict[Body, _Followed] = {}
    for surprise, followed, body in sorted(pairs, key=lambda pair: pair[0]):
        if surprise < 1 and body not in owners and followed not in owners.values():
            owners[body] = followed
    unseen = [followed for followed in live if followed not in owners.values()]
    for body, owner in owners.items():
        hidden = [followed for followed in unseen if _cross(owner, followed, body)]
        for followed in (owner, *hidden):
            followed.last_sign = body.time
        if not hidden:  # or else both go on as they were going, until they part
            owner.add(body)
    return [body for body in bodies if body not in owners]


def _cross(one: _Followed, other: _Followed, blob: Body) -> bool:
    passing = abs(one.velocity - other.velocity) > CROSSING_SPEED * blob.box.height
    return passing and one.could_be_in(blob) and other.could_be_in(blob)


def wholly_in_view(track: Track) -> Track:
    """A track without the frames in which the picture's edge cuts the body."""
    left, top, right, bottom = np.array([body.box for body in track]).T
    heights, widths = np.array([body.picture for body in track]).T
    at_side = (left == 0) | (right == widths)
    if np.median((bottom - top) / heights) < CROPPED:
        at_end = (top == 0) | (bottom == heights)
        cut = at_side | (at_end & (at_end.mean() < ALWAYS))
    else:  # already cropped to the body, so a toe may well touch the edge
        contact = np.array([_side_contact(body) for body in track])
        cut = (contact > TOE_CONTACT) & (at_side.mean() < ALWAYS)
    return [body for body, out in zip(track, cut, strict=True) if not out]


def _side_contact(body: Body) -> float:
    mask, touching = body.mask, 0
    if body.box.left == 0:
        touching += int(np.count_nonzero(mask[:, 0]))
    if body.box.right == body.picture[1]:
        touching += int(np.count_nonzero(mask[:, -1]))
    return touching / body.box.height


def of_usual_size(track: Track) -> Track:
    """A track without the frames in which the body is broken, or merged with something else."""
    if not track:
        return track
    sizes = np.array([(body.box.height, body.area) for body in track])
    padded = np.pad(sizes, ((RECENT, RECENT), (0, 0)), "reflect")
    around = np.median(sliding_window_view(padded, 2 * RECENT + 1, axis=0), axis=-1)
    least, most = np.transpose([USUAL_HEIGHT, USUAL_AREA])
    usual = ((sizes > least * around) & (sizes < most * around)).all(axis=1)
    return [body for body, keep in zip(track, usual, strict=True) if keep]
