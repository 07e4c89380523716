"""A model that has just been trained, run on rows of its data set."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch

from gaitzoo.data.prepared import Prepared
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.inference.batches import SampleOutputs, forward_in_batches
from gaitzoo.inference.engine import as_outputs
from gaitzoo.models.base import GaitModel
from gaitzoo.recordings import Array
from gaitzoo.targets.outputs import Outputs
from gaitzoo.training.encoding import EncodedSamples


@dataclass(frozen=True)
class RowScorer:
    """Gives the outputs that `predict` would, from the cached samples.

    Attributes:
        model: It is put in evaluation mode.
        prepared: The data set.
        labels: The truth for each of its rows.
    """

    model: GaitModel
    prepared: Prepared
    labels: Array

    def prototypes(self, rows: list[int]) -> Array:
        """What a bundle keeps of these rows' embeddings, such as each class's mean."""
        target, order = self.model.target, np.random.default_rng(0).permutation(rows)
        chosen = sorted(target.prototype_rows(order, self.labels[order]).tolist())
        embeddings, counts = self._forward(chosen).embeddings, self.prepared.counts[chosen]
        return target.prototypes(embeddings, counts, self.labels[chosen])

    def outputs(self, rows: list[int], prototypes: Array, embeddings: bool = False) -> RowOutputs:
        """The outputs for these rows. Their embeddings, which are large, are kept only if asked."""
        if not rows:
            return RowOutputs.none(self.model.target.size)
        of_samples, counts = self._forward(rows), self.prepared.counts[rows]
        spans = self.prepared.spans[self.prepared.samples_of(rows)]
        distances = partial(self.model.target.distances, prototypes)
        outputs = Outputs.of_samples(*of_samples, counts, spans, distances)
        kept = outputs.embeddings[:, :0]
        if embeddings:
            kept = self.model.target.for_matching(prototypes, of_samples.embeddings, counts)
        outputs = replace(outputs, embeddings=kept)
        right = of_samples.logits.argmax(1) == np.repeat(self.labels[rows], counts)
        hits = np.add.reduceat(right.astype(int), np.cumsum(counts) - counts)
        return RowOutputs(
            np.array(rows), outputs, np.stack([hits, counts], 1), np.zeros(len(rows), int)
        )

    def _forward(self, rows: list[int]) -> SampleOutputs:
        model = self.model.eval()
        samples = EncodedSamples(model, self.prepared, rows, training=False, labels=self.labels)

        def forward(indices: Array) -> SampleOutputs:
            return as_outputs(model.outputs(samples[indices].to(model.device)))

        with torch.inference_mode():
            return forward_in_batches(forward, np.arange(len(samples)), samples.shape)
