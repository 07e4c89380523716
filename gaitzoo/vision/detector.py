"""A person detector from the model hub, to confine masks to the walker."""

from functools import cache
from typing import Any

import numpy as np

from gaitzoo.core.errors import GaitzooError, NothingToScore
from gaitzoo.recordings import Array, Pictures
from gaitzoo.vision.background import rgb
from gaitzoo.vision.bodies import Body, Box, Track, spread_out

KEY_FRAMES = 8  # of each track
LEAST_SCORE = 0.7
PICTURE_SIZE = {"shortest_edge": 400, "longest_edge": 720}  # half the usual: a walker is large
MARGIN = np.array([-0.25, -0.03, 0.25, 0.02])  # in heights: the stride opens between key frames


@cache
def _load(name: str) -> tuple[Any, Any]:
    try:
        from transformers import AutoImageProcessor, AutoModelForObjectDetection
    except ImportError:
        raise GaitzooError(
            "A detector needs the transformers package: pip install transformers"
        ) from None
    try:
        processor = AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
        model = AutoModelForObjectDetection.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise GaitzooError(f"The detector '{name}' cannot be loaded: {error}") from None
    return processor, model.eval()


def people_in(name: str, frame: Array) -> Array:
    """(N, 4): the left, top, right and bottom of each person."""
    processor, model = _load(name)
    import torch

    with torch.inference_mode():
        outputs = model(**processor(images=frame, size=PICTURE_SIZE, return_tensors="pt"))
    found = processor.post_process_object_detection(outputs, LEAST_SCORE, [frame.shape[:2]])[0]
    is_person = [model.config.id2label[int(label)] == "person" for label in found["labels"]]
    return found["boxes"].numpy()[np.array(is_person, bool)]


def confined(tracks: list[Track], pictures: Pictures, name: str) -> list[Track]:
    """Keep only what lies in a detected person's box.

    Args:
        tracks: What moves in the pictures.
        pictures: The frames, of which the detector sees a few for each track.
        name: The detector, on the model hub.

    Returns:
        The tracks that are people, each from its first detection to its last.

    Raises:
        NothingToScore: If none is a person.
    """
    keys = [spread_out(track, KEY_FRAMES) for track in tracks]
    wanted = {body.time for bodies in keys for body in bodies}
    people = {
        time: people_in(name, rgb(frame)) for time, frame in pictures.frames() if time in wanted
    }
    inside = [_inside(track, bodies, people) for track, bodies in zip(tracks, keys, strict=True)]
    if not any(inside):
        raise NothingToScore("empty scene: the detector found nobody moving")
    return [track for track in inside if track]


def _inside(track: Track, keys: Track, people: dict[float, Array]) -> Track:
    found = {body.time: _best_box(body, people[body.time]) for body in keys}
    boxes = {time: box for time, box in found.items() if box}
    if not boxes:
        return []
    times = list(boxes)
    widened = np.array([np.array(box) + MARGIN * box.height for box in boxes.values()])
    parts = [
        body.within(Box(*(round(np.interp(body.time, times, edge)) for edge in widened.T)))
        for body in track
        if times[0] <= body.time <= times[-1]
    ]
    return [part for part in parts if part]


def _best_box(body: Body, people: Array) -> Box | None:
    """The box that holds the most of a body, if any holds some."""
    best, most = None, 0
    for edges in people.round().astype(int).tolist():
        part = body.within(Box(*edges))
        if part and part.area > most:
            best, most = Box(*edges), part.area
    return best
