"""Running a model over many samples: its frozen encoder once and for all, the rest on demand."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from gaitzoo.core.console import progress
from gaitzoo.core.files import fingerprint
from gaitzoo.data.cache import Stored, cached, rows_at
from gaitzoo.inference.batches import batches, joined
from gaitzoo.inference.engine import as_arrays
from gaitzoo.models.base import GaitModel
from gaitzoo.nets.backbone import backbones
from gaitzoo.recordings import Array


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
    parts = batches(np.arange(len(samples.values)), samples.values.shape[1:])
    # Its own seed, so that a run draws the same numbers whether or not the cache was warm.
    with torch.random.fork_rng(), torch.inference_mode():
        torch.manual_seed(copy)
        for at in progress(parts, "Backbone features"):
            encoded = model.encode(torch.from_numpy(rows_at(samples, at)).to(model.device), copy)
            yield encoded.movedim(1, -1).half().cpu().numpy()


def take(copy: Stored, at: Array, encoded: bool) -> Tensor:
    """Rows of a copy. Feature maps are stored channels-last, the layout that is fastest to use."""
    x = torch.from_numpy(rows_at(copy, at))
    return x.movedim(-1, 1) if encoded else x


def read_out(model: GaitModel, samples: Stored, at: Array) -> tuple[Array, Array]:
    """Logits and embeddings of the samples at these indices."""
    copies = encoded_copies(model, samples, model.scored_sides)
    model.eval()

    def outputs(batch: Array) -> list[Array]:
        sides = [take(copy, batch, bool(model.encoder)).to(model.device).float() for copy in copies]
        return as_arrays(model.judge(sides) if model.encoder else model.read_out(sides[0]))

    with torch.inference_mode():
        return joined(map(outputs, batches(at, copies[0].values.shape[1:])))
