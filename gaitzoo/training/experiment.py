"""A recipe applied to its data: models trained on folds, and their outputs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.prepared import Prepared, prepare
from gaitzoo.data.protocols import Fold, without_unlabelled_of_held_out
from gaitzoo.data.sources import Source, open_source
from gaitzoo.evaluation.held_out import saves_all_data_model, stranger_groups, with_enough_held_out
from gaitzoo.evaluation.identification import matches_people
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.inference.bundle import read_config, read_tensors
from gaitzoo.inference.loading import find_bundle
from gaitzoo.inference.state import start_from
from gaitzoo.inputs import Input
from gaitzoo.models.base import GaitModel
from gaitzoo.models.factory import build_model, has_mirror, model_input
from gaitzoo.models.gradient import Classifier
from gaitzoo.models.pretraining import Pretraining
from gaitzoo.models.skeleton import windows_of
from gaitzoo.recordings import Array
from gaitzoo.targets.choosing import make_target
from gaitzoo.training.datamodule import GaitDataModule
from gaitzoo.training.fitting import fit
from gaitzoo.training.recipe import Recipe
from gaitzoo.training.resolving import candidates, with_choice
from gaitzoo.training.row_scorer import RowScorer
from gaitzoo.training.sidedness import check_mirror, check_mirror_of_score


def source_of(recipe: Recipe) -> Source:
    """A resolved recipe's rows.

    Raises:
        GaitzooError: If there are none, or their labels do not suit its target.
    """
    data = recipe.data
    if data.root is None and not data.demo:
        raise GaitzooError("This recipe is for real data: give its folder with --data.")
    source = open_source(data.name, data.root, data.settings, _input_of(recipe).demo)
    source = replace(source, rows=recipe.target.labelled(source.rows))
    recipe.target.check(source.rows, recipe.protocol)
    return source


def prepare_each(recipe: Recipe, source: Source) -> list[Prepared]:
    """The source's samples under the recipe's input, or under each that it chooses among."""
    if any(key.startswith("input.") for key in recipe.choices):
        inputs = [_input_of(with_choice(recipe, choice)) for choice in candidates(recipe)]
    else:
        inputs = [_input_of(recipe)]
    return [prepare(source.rows, input, recipe.reading) for input in inputs]


def _input_of(recipe: Recipe) -> Input:
    return model_input(recipe.model.name, recipe.input)


class Experiment:
    """A resolved recipe with its data read, checked and split.

    Args:
        recipe: What to do.
        left_out: Recordings not to use, as paths with the reason for each.

    Attributes:
        rows: The usable rows, whose samples are in `prepared`.
        classes: The labels to train on; for a score, its grades if it has any.
        target: What is learnt.
        labels: Each row's truth. It is unknown with no label, and for gallery and probe people.
        strata: The rows, labelled with the groups that a split shares out.
        identity: Whether the classes are people, whom the model is to know.
        folds: The split.
        saves_all_data: Whether the saved model is trained on every row.
        strangers: If the classes are people, whom each of some further models is trained without.
        parent: The config of the starting weights, if there are any.
        healthy: The classes that mean that nothing is wrong.
    """

    def __init__(self, recipe: Recipe, left_out: Mapping[str, str] | None = None) -> None:
        self.recipe, self.input, protocol = recipe, _input_of(recipe), recipe.protocol
        self.source = source_of(recipe)
        self.prepared = self._usable(dict(left_out or {}))
        self.rows = self.prepared.rows
        recipe.target.check(self.rows, protocol)  # again, since some may have been unusable
        self.classes = recipe.target.labels(self.rows, protocol)
        self.start = find_bundle(recipe.weights) if recipe.weights else None
        self.parent = read_config(self.start) if self.start else None
        inherited = self.parent.healthy if self.parent else []
        self.healthy = recipe.healthy_classes(self.classes, inherited)
        self.mirror = recipe.mirrored_classes(self.classes)
        self.target = make_target(recipe.target.name, self.classes, self.healthy)
        self.labels = self.target.encode([row.label for row in self.rows])
        self.strata = self.target.strata(self.rows, protocol.most_bands)
        self.identity = protocol.is_identity(self.target.strata(self.source.rows, 1))

        folds = protocol.split(self.strata, recipe.seed)
        self.folds = with_enough_held_out(self.strata, folds, protocol, recipe.seed)
        self.saves_all_data = saves_all_data_model(self.rows, folds, protocol)
        is_closed_set = self.identity and protocol.name != "gallery-probe"
        self.strangers = stranger_groups(self.rows) if is_closed_set else []
        if self.mirror and has_mirror(self.input):
            self._check_mirror(folds, self.mirror)
        recipe.pretraining.check(self.input, self.target)

    def _usable(self, left_out: dict[str, str]) -> Prepared:
        """The samples of the rows that every input to choose from can use."""
        each = prepare_each(self.recipe, self.source)
        for prepared in each:
            left_out = prepared.skipped | left_out
        rows = [row for row in self.source.rows if str(row.path) not in left_out]
        if not rows:
            raise GaitzooError("No recording can be used by all of the models or inputs.")
        usable = each[0]
        if len(rows) < len(usable.rows):
            usable = prepare(rows, self.input, self.recipe.reading)
        usable.skipped = left_out
        return usable

    def _check_mirror(self, folds: list[Fold], mirrored: list[int]) -> None:
        if self.target.name == "score":
            column = self.recipe.data.settings.get("label", "")
            check_mirror_of_score(self.prepared, folds[0], self.target, self.input, column)
        elif self.target.name == "classes":
            protocol = self.recipe.protocol
            check_mirror(self.prepared, folds, protocol, self.input, mirrored, self.classes)

    def with_seed(self, seed: int) -> Self:
        """This experiment, on the same rows and folds, with other random numbers in training."""
        other = copy(self)
        other.recipe = self.recipe.model_copy(update={"seed": seed})
        return other

    def with_choice(self, choice: Mapping[str, Any]) -> Self:
        """This experiment, on the same rows and folds, with one value of each listed setting."""
        other = copy(self)
        other.recipe = with_choice(self.recipe, choice)
        other.input = _input_of(other.recipe)
        if other.input != self.input:
            other.prepared = prepare(self.rows, other.input, self.recipe.reading)
            other.prepared.skipped = self.prepared.skipped
        other.recipe.pretraining.check(other.input, self.target)
        return other

    def new_model(self) -> GaitModel:
        """The model before training: seeded, and with the starting weights."""
        recipe = self.recipe
        torch.manual_seed(recipe.seed)
        model = build_model(
            recipe.model.name,
            self.target.size,
            target=self.target.name,
            input=self.input,
            optimizer=recipe.optimizer,
            mirror=self.mirror or False,
            balance_classes=recipe.balance_classes,
            settings=recipe.model.settings,
        )
        if self.start and self.parent:
            # Two scores are seldom on one scale, even if their grades are alike.
            are_classes = self.parent.target == self.target.name == "classes"
            same_classes = are_classes and self.parent.classes == self.classes
            start_from(model, self.parent, read_tensors(self.start, self.parent), same_classes)
        return model

    def train(self, fold: Fold, folder: Path, title: str) -> GaitModel:
        """A new model trained on a fold. `folder` takes its logs and its checkpoint."""
        model, trainer = self.new_model(), self.recipe.trainer
        data = GaitDataModule(
            self.rows,
            target=self.target,
            protocol=self.recipe.protocol,
            batch_size=trainer.batch_size,
            workers=trainer.workers,
            seed=self.recipe.seed,
        )
        fold = without_unlabelled_of_held_out(self.rows, fold)  # for a fold inside a training side
        data.prepared, data.fold = self.prepared, fold
        data.least_batches, data.draws = trainer.least_batches, trainer.draws
        with self._pretraining(model):
            fit(model, data, self.recipe, folder, title)
        return model

    @contextmanager
    def _pretraining(self, model: GaitModel) -> Iterator[None]:
        """Lend a model the heads of the recipe's `pretraining`, which are never saved."""
        settings = self.recipe.pretraining
        if not settings.is_on:
            yield
            return
        if not isinstance(model, Classifier):
            raise GaitzooError("pretraining needs a model that learns by gradient descent.")
        model.pretraining = Pretraining(
            settings,
            windows_of(model.task),
            self.rows,
            self.classes,
            self.healthy,
            model.feature_count,
        )
        yield
        model.pretraining = None

    def prototypes(self, model: GaitModel, rows: list[int]) -> Array:
        """What a bundle keeps of these rows' embeddings."""
        return RowScorer(model, self.prepared, self.labels).prototypes(rows)

    def outputs(self, model: GaitModel, rows: list[int], prototypes: Array) -> RowOutputs:
        """A model's outputs for these rows. Embeddings are kept only if people are matched."""
        matches_embeddings = matches_people(self.target, self.recipe.protocol.name)
        scorer = RowScorer(model, self.prepared, self.labels)
        return scorer.outputs(rows, prototypes, matches_embeddings)

    def outputs_if_held_out(
        self, side: list[int], held: list[int], folder: Path, title: str
    ) -> RowOutputs:
        """The outputs for some rows of a training side, by a model that is trained on the rest."""
        train = sorted(set(side) - set(held))
        model = self.train(Fold("inner", train, held, []), folder, title)
        return self.outputs(model, held, self.prototypes(model, train))

    def outputs_as_strangers(self, people: list[str], folder: Path, title: str) -> RowOutputs:
        """The outputs for some people, by a model of only the others."""
        others = copy(self)
        others.classes = [name for name in self.classes if name not in people]
        others.target = make_target(self.target.name, others.classes)
        others.labels = others.target.encode([row.label for row in self.rows])
        others.mirror = self.mirror and list(range(len(others.classes)))
        known = np.flatnonzero(others.target.is_known(others.labels)).tolist()
        model = others.train(Fold("strangers", known, [], []), folder, title)
        theirs = [index for index, row in enumerate(self.rows) if row.label in people]
        return others.outputs(model, theirs, others.prototypes(model, known))
