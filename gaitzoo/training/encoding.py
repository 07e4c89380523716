"""Running a model over many samples: its frozen encoder once and for all, the rest on demand."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from gaitzoo.console import progress
from gaitzoo.data.cache import Stored, cached, rows_at
from gaitzoo.files import fingerprint
from gaitzoo.models.base import GaitModel
from gaitzoo.nets.backbone import backbones
from gaitzoo.recordings import Array
from gaitzoo.zoo.engine import best_device
from gaitzoo.zoo.predictor import batch_size_for


def encoded_copies(model: GaitModel, samples: Stored, count: int) -> list[Stored]:
    """The first `count` copies of the samples as the model's trained part takes them."""
    if not model.encoder:
        return [samples]
    weights = [(part.name, part.pooled, part.checksum()) for part in backbones(model).values()]
    copies = []
    for copy in range(count):
        variant = (copy % model.sides, copy >= model.sides and (copy, _augmentation(model)))
        key = fingerprint(samples.facts["content"], samples.values.shape, weights, variant)
        copies.append(cached(key, partial(_encode, model, samples, copy)))
    return copies


def _augmentation(model: GaitModel) -> str:
    """What the augmentation does to a fixed batch, so that a changed one is never served stale."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return fingerprint(model.augment(model.example().float()).round().sum().item())


def _encode(model: GaitModel, samples: Stored, copy: int) -> Iterator[Array]:
    home, device = model.device, best_device()
    model.to(device)
    # Its own seed, so that a run draws the same numbers whether or not the cache was warm.
    with torch.random.fork_rng(), torch.inference_mode():
        torch.manual_seed(copy)
        for at in progress(_batches(np.arange(len(samples.values)), samples), "Backbone features"):
            encoded = model.encode(torch.from_numpy(rows_at(samples, at)).to(device), copy)
            yield encoded.movedim(1, -1).half().cpu().numpy()
    model.to(home)


def take(copy: Stored, at: Array, encoded: bool) -> Tensor:
    """Rows of a copy. Feature maps are stored channels-last, the layout that is fastest to use."""
    x = torch.from_numpy(rows_at(copy, at))
    return x.movedim(-1, 1) if encoded else x


def read_out(model: GaitModel, samples: Stored, at: Array) -> tuple[Array, Array]:
    """Logits and embeddings of the samples at these indices."""
    copies = encoded_copies(model, samples, model.scored_sides)
    model.to(best_device()).eval()
    outputs = []
    with torch.inference_mode():
        for batch in _batches(at, copies[0]):
            sides = [
                take(copy, batch, bool(model.encoder)).to(model.device).float() for copy in copies
            ]
            outputs.append(model.judge(sides) if model.encoder else model.read_out(sides[0]))
    logits, embeddings = (torch.cat(part).cpu().numpy() for part in zip(*outputs, strict=True))
    return logits, embeddings


def _batches(at: Array, stored: Stored) -> list[Array]:
    size = batch_size_for(stored.values.shape[1:])
    return [at[start : start + size] for start in range(0, len(at), size)]
