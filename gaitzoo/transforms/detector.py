"""A person detector from the model hub, to confine masks to the walker."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from gaitzoo.errors import GaitzooError, NothingToScore
from gaitzoo.recordings import Array

KEY_FRAMES = 8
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

    size = {"shortest_edge": 400, "longest_edge": 720}
    with torch.inference_mode():
        outputs = model(**processor(images=frame, size=size, return_tensors="pt"))
    found = processor.post_process_object_detection(outputs, 0.7, [frame.shape[:2]])[0]
    is_person = [model.config.id2label[int(label)] == "person" for label in found["labels"]]
    return found["boxes"].numpy()[np.array(is_person, bool)]


def confiner(
    name: str, samples: list[tuple[float, Array, Array]]
) -> Callable[[float, Array], Array]:
    """From a few (time, frame, mask), a function that clears a mask outside the walker's box."""
    busy = [sample for sample in samples if sample[2].mean() > 0.5]
    times, boxes = [], []
    for index in np.unique(np.linspace(0, len(busy) - 1, KEY_FRAMES).round()) if busy else ():
        time, frame, mask = busy[int(index)]
        moving = [(mask[_slices(box)].sum(), tuple(box)) for box in people_in(name, frame)]
        if moving and max(moving)[0]:
            times.append(time)
            boxes.append(np.array(max(moving)[1]))
    if not times:
        raise NothingToScore("empty scene: the detector found nobody moving")
    widened = np.array([box + MARGIN * (box[3] - box[1]) for box in boxes])

    def confine(time: float, mask: Array) -> Array:
        box = _slices(np.array([np.interp(time, times, edge) for edge in widened.T]))
        inside = np.zeros_like(mask)
        if times[0] <= time <= times[-1]:
            inside[box] = mask[box]
        return inside

    return confine


def _slices(box: Array) -> tuple[slice, slice]:
    left, top, right, bottom = box.clip(0).round().astype(int)
    return slice(top, bottom), slice(left, right)
