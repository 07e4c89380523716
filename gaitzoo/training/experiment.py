"""A recipe applied to its data: models trained on folds, and their outputs."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from gaitzoo.data.prepared import Prepared, prepare
from gaitzoo.data.protocols import Fold
from gaitzoo.data.sources import open_source
from gaitzoo.errors import GaitzooError
from gaitzoo.models.base import GaitModel
from gaitzoo.models.factory import create_model, model_input, model_settings
from gaitzoo.recordings import Array
from gaitzoo.training.datamodule import GaitDataModule
from gaitzoo.training.encoding import read_out
from gaitzoo.training.fitting import fit
from gaitzoo.training.held_out import saves_all_data_model, with_enough_held_out
from gaitzoo.training.recipe import Named, Recipe
from gaitzoo.training.row_outputs import RowOutputs
from gaitzoo.zoo.bundle import Config, read_config, read_tensors
from gaitzoo.zoo.card import Provenance
from gaitzoo.zoo.decision import Rule
from gaitzoo.zoo.loading import find_bundle
from gaitzoo.zoo.outputs import Outputs, class_prototypes, pool
from gaitzoo.zoo.state import named_backbones, start_from

PROTOTYPE_ROWS = 200  # of each class: enough for a mean


def resolve(recipe: Recipe) -> Recipe:
    """The recipe with the model's and the input's defaults written out."""
    name, settings, input = recipe.model.name, recipe.model.settings, recipe.input
    if recipe.weights:
        start = read_config(find_bundle(recipe.weights))
        if start.model != name:
            raise GaitzooError(f"{recipe.weights} are weights of {start.model}, not of {name}.")
        settings, input = start.parameters | settings, start.preprocessing | input
    model = Named(name=name, **model_settings(name, settings))
    input = model_input(name, input).model_dump(mode="json")
    return recipe.model_copy(update={"model": model, "input": input})


class Experiment:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.input = model_input(recipe.model.name, recipe.input)
        data = recipe.data
        if data.root is None and not data.demo:
            raise GaitzooError("This recipe is for real data: give its folder with --data.")
        self.source = open_source(data.name, data.root, data.settings, self.input.demo)
        self.prepared = prepare(self.source.rows, self.input, recipe.reading)
        self.rows = self.prepared.rows
        self.classes = recipe.protocol.classes(self.rows)
        self.mirror = recipe.mirrored_classes(self.classes)
        index = {label: number for number, label in enumerate(self.classes)}
        self.labels = np.array([index.get(row.label, -1) for row in self.rows])
        folds = recipe.protocol.split(self.rows, recipe.seed)
        self.folds = with_enough_held_out(self.rows, folds, recipe.protocol, recipe.seed)
        self.saves_all_data = saves_all_data_model(self.rows, folds, recipe.protocol)
        self.start = find_bundle(recipe.weights) if recipe.weights else None
        inherited = read_config(self.start).healthy if self.start else []
        self.healthy = recipe.healthy_classes(self.classes, inherited)

    def new_model(self) -> GaitModel:
        recipe = self.recipe
        torch.manual_seed(recipe.seed)
        model = create_model(
            recipe.model.name,
            len(self.classes),
            input=self.input,
            optimizer=recipe.optimizer,
            mirror=self.mirror,
            balance_classes=recipe.balance_classes,
            **recipe.model.settings,
        )
        if self.start:
            config = read_config(self.start)
            start_from(model, read_tensors(self.start, config), config.classes == self.classes)
        return model

    def train(self, fold: Fold, folder: Path, title: str) -> GaitModel:
        model, trainer = self.new_model(), self.recipe.trainer
        data = GaitDataModule(
            self.rows,
            protocol=self.recipe.protocol,
            batch_size=trainer.batch_size,
            workers=trainer.workers,
            seed=self.recipe.seed,
        )
        data.prepared, data.fold, data.least_batches = self.prepared, fold, trainer.least_batches
        fit(model, data, self.recipe, folder, title)
        return model

    def prototypes(self, model: GaitModel, rows: list[int]) -> Array:
        order = np.random.default_rng(0).permutation(rows)
        by_class = [
            order[self.labels[order] == k][:PROTOTYPE_ROWS] for k in range(len(self.classes))
        ]
        chosen = sorted(np.concatenate(by_class).tolist())
        _, embeddings, counts = self._read_out(model, chosen)
        return class_prototypes(pool(embeddings, counts), self.labels[chosen], len(self.classes))

    def outputs(self, model: GaitModel, rows: list[int], prototypes: Array) -> RowOutputs:
        """A model's outputs for these rows, pooled as they are in prediction."""
        if not rows:
            return RowOutputs.none(len(self.classes))
        logits, embeddings, counts = self._read_out(model, rows)
        spans = self.prepared.spans[self.prepared.samples_of(rows)]
        outputs = Outputs.of_samples(logits, embeddings, counts, spans, prototypes)
        if self.recipe.protocol.name != "gallery-probe":
            outputs = replace(outputs, embeddings=outputs.embeddings[:, :0])
        right = logits.argmax(1) == np.repeat(self.labels[rows], counts)
        hits = np.add.reduceat(right.astype(int), np.cumsum(counts) - counts)
        return RowOutputs(np.array(rows), outputs, np.stack([hits, counts], 1))

    def _read_out(self, model: GaitModel, rows: list[int]) -> tuple[Array, Array, Array]:
        at = self.prepared.samples_of(rows)
        return *read_out(model, self.prepared.samples, at), self.prepared.counts[rows]

    def config(self, model: GaitModel, trained_on: list[int], rule: Rule) -> Config:
        """A bundle's config, before its scores."""
        recipe, protocol = self.recipe, self.recipe.protocol
        rates = {row.options(recipe.reading).fps for row in self.rows}
        identity = protocol.is_identity(self.rows)
        card = Provenance(
            **recipe.card.model_dump(),
            dataset=self.source.name,
            dataset_settings=recipe.data.settings if self.source.name == recipe.data.name else {},
            simulated=self.source.simulated,
            subjects=list(dict.fromkeys(self.rows[i].subject for i in sorted(trained_on))),
            identity=identity,
            walks=[self.prepared.digests[i] for i in sorted(trained_on) if identity],
            protocol=protocol.name,
            leaky=self.leaks(),
        )
        return Config(
            model=recipe.model.name,
            parameters=recipe.model.settings,
            classes=self.classes,
            mirrored_classes=model.task.mirrored_classes,
            preprocessing=recipe.input,
            fps=rates.pop() if len(rates) == 1 else None,
            healthy=list(rule.healthy),
            domains=rule.domains,
            calibration=rule.calibration,
            backbones=named_backbones(model),
            card=card,
        )

    def leaks(self) -> bool:
        """Whether tested people were trained on, here or for the starting weights."""
        earlier = read_config(self.start).card if self.start else Provenance()
        tested = [index for fold in self.folds for index in fold.test]
        seen = seen_by(earlier, self.prepared, tested, self.source.simulated)
        return self.recipe.protocol.leaks(self.rows, self.folds) or bool(seen)


def seen_by(
    card: Provenance, prepared: Prepared, tested: Iterable[int], simulated: bool
) -> list[str]:
    """The tested subjects that a model was trained on: by name, or for identity by recording."""
    subjects, walks = set(card.subjects if card.simulated == simulated else ()), set(card.walks)
    seen = (i for i in tested if not card.identity or prepared.digests[i] in walks)
    return sorted({prepared.rows[i].subject for i in seen} & subjects)
