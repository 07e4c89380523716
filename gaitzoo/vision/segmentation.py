"""One walker's silhouettes, from given masks or by background subtraction."""

from collections.abc import Iterator

import cv2
import numpy as np

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.readers.media.picture_kinds import grey
from gaitzoo.recordings import Array, Frame, Notes, Pictures, Silhouettes, count
from gaitzoo.tracking.choice import choose_walker, ids_of
from gaitzoo.vision.background import Background, NoBackground, rgb, spread_sample
from gaitzoo.vision.bodies import Track, usual_height
from gaitzoo.vision.camera_motion import check_camera
from gaitzoo.vision.detector import confined
from gaitzoo.vision.reflections import without_reflection
from gaitzoo.vision.tracking import track_bodies
from gaitzoo.vision.usable_frames import usable_silhouettes
from gaitzoo.vision.walkers import SMALLEST_WALKER, find_walkers, prominence, travel

SAMPLED_FRAMES = 12  # of a clip, whose median is the empty scene
SAME_ASPECT = 0.02  # the difference in width over height between a clip and its background
BRIEF = 5  # frames: a track of no more is nobody
DARKEST_MASK = 32  # grey levels: less is the noise in a blank frame
INVERTED = 0.8  # a mask with more white than this has a black walker
ONE_PLACE = 0.5  # of the frames: whatever is in one place for more is in their median
CROSSING = 0.6  # heights travelled, more than a stride: someone may have stood, but then left
SMALLEST_PERSON = 0.2  # of the picture's height: less that flickers in place is a screen or a lamp
TORSO_REACH = 0.1  # heights from a body's middle


def find_walker(pictures: Pictures) -> Silhouettes:
    """Find one walker, through every pass, in the frames that show them wholly and alone.

    What was left out is counted in `pictures.notes`. Afterwards `pictures.person` is the id that
    was followed if several people walk, and otherwise None.

    Args:
        pictures: Masks, or frames from a fixed camera. Its `person` chooses among several walkers.

    Returns:
        The walker's silhouettes.

    Raises:
        NoBackground: If the camera moves, or the walker stays in one place.
        NothingToScore: If nobody is in view, or several people walk and none was chosen.
        RecordingError: If the frames cannot be read, or `person` is nobody's id.
    """
    notes = pictures.notes
    foregrounds = _given_masks(pictures) if pictures.are_masks else _moving_parts(pictures)
    tracks, frames = track_bodies(foregrounds, notes)
    if not tracks:
        raise NothingToScore("empty scene: nobody is in view")
    if not pictures.are_masks and not pictures.background:
        _check_travel(tracks, frames)

    tracks = _sizeable(tracks)
    if pictures.detector:
        tracks = confined(tracks, pictures, pictures.detector)
    walkers = find_walkers([_cut_at_floor(track, notes) for track in tracks])
    chosen = choose_walker(walkers, pictures.person)
    pictures.person = ids_of(chosen) if len(walkers) > 1 else None
    passes = [track for walker in chosen for track in walker.passes]
    passes.sort(key=lambda track: track[0].time)
    others = [track for walker in walkers if walker not in chosen for track in walker.passes]

    count(notes, "other people or moving things left out", len(tracks) - len(passes))
    seen = {body.time for track in passes for body in track}
    count(notes, "frames without the walker", frames - len(seen))
    return usable_silhouettes(passes, others, notes)


def _sizeable(tracks: list[Track]) -> list[Track]:
    """The most prominent track, and the others that could be people."""
    main = max(tracks, key=prominence)
    least = SMALLEST_WALKER * usual_height(main)
    return [
        track
        for track in tracks
        if track is main or (len(track) > BRIEF and usual_height(track) > least)
    ]


def _cut_at_floor(track: Track, notes: Notes) -> Track:
    cut = without_reflection(track)
    if not cut or cut is track:
        return track
    count(notes, "frames with a reflection in the floor cut off", len(cut))
    return cut


def _check_travel(tracks: list[Track], frames: int) -> None:
    """Decline a walker who is part of the clip's median, and so leaves only flickering edges."""
    sizeable = _sizeable(tracks)
    boxes = [body.box for track in sizeable for body in track]
    # Each track may be only a piece of the walker, so the height is that of them all.
    height = max(box.bottom for box in boxes) - min(box.top for box in boxes)
    if height < SMALLEST_PERSON * tracks[0][0].picture[0]:
        return
    if any(travel(track) * usual_height(track) > CROSSING * height for track in sizeable):
        return
    main = max(sizeable, key=prominence)
    middle = np.median([body.box.x for body in main])
    reach = TORSO_REACH * height
    there = {
        body.time
        for track in tracks
        for body in track
        if body.box.left - reach < middle < body.box.right + reach
    }
    if len(there) > ONE_PLACE * frames:
        raise NoBackground(
            "the walker stays in one place in the picture, as on a treadmill or when walking "
            "toward the camera: give --background with a clip of the empty scene, or use poses"
        )


def _given_masks(pictures: Pictures) -> Iterator[Frame]:
    return ((time, binarise(frame)) for time, frame in pictures.frames())


def _moving_parts(pictures: Pictures) -> Iterator[Frame]:
    """Go through the frames twice: to see the scene, and to subtract it."""
    samples = _sample(pictures)
    check_camera(samples)
    empty = _sample(pictures.background) if pictures.background else samples
    (height, width), (own_height, own_width) = samples[0].shape[:2], empty[0].shape[:2]
    if abs(own_width / own_height - width / height) > SAME_ASPECT:
        raise RecordingError("its frames and the background differ in shape")
    background = Background(
        [cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA) for frame in empty]
    )
    return ((time, background.subtract(rgb(frame))) for time, frame in pictures.frames())


def _sample(pictures: Pictures) -> list[Array]:
    samples = spread_sample(pictures.key_frames(), SAMPLED_FRAMES)
    if len(samples) < SAMPLED_FRAMES:
        samples = spread_sample(pictures.frames(), SAMPLED_FRAMES)
    if not samples:
        raise RecordingError("it holds no frames")
    if len({frame.shape[:2] for _, frame in samples}) > 1:
        raise RecordingError("its frames differ in size")
    return [rgb(frame) for _, frame in samples]


def binarise(frame: Array) -> Array:
    """0 and 255, with the walker white whichever way round the mask was saved."""
    frame = grey(frame)
    threshold = max(int(frame.max()) // 2, DARKEST_MASK)
    mask = cv2.threshold(frame, threshold, 255, cv2.THRESH_BINARY)[1]
    return cv2.bitwise_not(mask) if cv2.countNonZero(mask) > INVERTED * mask.size else mask
