"""A recipe applied to its data: models trained on folds, and their outputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.names import check_labels
from gaitzoo.data.prepared import prepare
from gaitzoo.data.protocols import Fold, without_unlabelled_of_held_out
from gaitzoo.data.sources import open_source
from gaitzoo.data.video_poses import is_footage
from gaitzoo.evaluation.held_out import saves_all_data_model, with_enough_held_out
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.inference.bundle import read_config, read_tensors
from gaitzoo.inference.loading import find_bundle
from gaitzoo.inference.pretrained import starting_input, starting_weights
from gaitzoo.inference.state import start_from
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.base import GaitModel
from gaitzoo.models.factory import build_model, has_mirror, model_input, model_settings
from gaitzoo.models.gradient import Classifier
from gaitzoo.models.pretraining import Pretraining
from gaitzoo.models.skeleton import windows_of
from gaitzoo.recordings import Array
from gaitzoo.targets.classes import Classes
from gaitzoo.training.datamodule import GaitDataModule
from gaitzoo.training.fitting import fit
from gaitzoo.training.recipe import Named, Recipe
from gaitzoo.training.row_scorer import RowScorer
from gaitzoo.training.sidedness import check_mirror


def resolve(recipe: Recipe) -> Recipe:
    """The recipe with the model's and the input's defaults written out. Video makes it 2D."""
    name, settings, input = recipe.model.name, recipe.model.settings, recipe.input
    if recipe.weights:
        _, start = starting_weights(recipe.weights)
        if start.model != name:
            raise GaitzooError(f"{recipe.weights} are weights of {start.model}, not of {name}.")
        settings, input = start.parameters | settings, starting_input(start, input).model_dump()
    elif "dimensions" not in input and _learns_from_video(recipe):
        input = input | {"dimensions": 2}
    model = Named(name=name, **model_settings(name, settings))
    input = model_input(name, input).model_dump(mode="json")
    # As a run stores them, where a mix's numbered labels are text, so that it can resume.
    as_stored = recipe.data.model_dump(mode="json", include=set(recipe.data.settings))
    data = recipe.data.model_copy(update=as_stored)
    return recipe.model_copy(update={"model": model, "input": input, "data": data})


def _learns_from_video(recipe: Recipe) -> bool:
    """Whether a model of skeleton windows is given nothing but videos, whose poses are 2D."""
    data = recipe.data
    input = model_input(recipe.model.name, recipe.input)
    if data.root is None or not isinstance(input, SkeletonWindows):
        return False
    rows = open_source(data.name, data.root, data.settings).rows
    present = (row for row in rows if row.path.exists())
    are_videos = (is_footage(row.path, row.options(recipe.reading)) for row in present)
    return next(are_videos, False) and all(are_videos)


class Experiment:
    """A resolved recipe with its data read, checked and split.

    Attributes:
        rows: The usable rows, whose samples are in `prepared`.
        classes: The labels to train on.
        labels: Each row's class, as an index; -1 with no label, and for gallery and probe people.
        identity: Whether the label is the person.
        folds: The split.
        saves_all_data: Whether the saved model is trained on every row.
        parent: The config of the starting weights, if there are any.
        healthy: The classes that mean that nothing is wrong.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, protocol, data = recipe, recipe.protocol, recipe.data
        self.input = model_input(recipe.model.name, recipe.input)
        if data.root is None and not data.demo:
            raise GaitzooError("This recipe is for real data: give its folder with --data.")
        self.source = open_source(data.name, data.root, data.settings, self.input.demo)
        self.identity = protocol.is_identity(self.source.rows)
        check_labels(self.source.rows, self.identity)
        self.prepared = prepare(self.source.rows, self.input, recipe.reading)
        self.rows = self.prepared.rows
        self.classes = protocol.classes(self.rows)
        self.labels = Classes(self.classes).encode([row.label for row in self.rows])
        folds = protocol.split(self.rows, recipe.seed)
        self.folds = with_enough_held_out(self.rows, folds, protocol, recipe.seed)
        self.saves_all_data = saves_all_data_model(self.rows, folds, protocol)
        self.mirror = recipe.mirrored_classes(self.classes)
        if self.mirror and has_mirror(self.input):
            check_mirror(self.prepared, folds, protocol, self.input, self.mirror, self.classes)
        self.start = find_bundle(recipe.weights) if recipe.weights else None
        self.parent = read_config(self.start) if self.start else None
        inherited = self.parent.healthy if self.parent else []
        self.healthy = recipe.healthy_classes(self.classes, inherited)
        recipe.pretraining.check(self.input, self.healthy)

    def new_model(self) -> GaitModel:
        """The model before training: seeded, and with the starting weights."""
        recipe = self.recipe
        torch.manual_seed(recipe.seed)
        model = build_model(
            recipe.model.name,
            len(self.classes),
            input=self.input,
            optimizer=recipe.optimizer,
            mirror=self.mirror or False,
            balance_classes=recipe.balance_classes,
            settings=recipe.model.settings,
        )
        if self.start and self.parent:
            same_classes = self.parent.classes == self.classes
            start_from(model, self.parent, read_tensors(self.start, self.parent), same_classes)
        return model

    def train(self, fold: Fold, folder: Path, title: str) -> GaitModel:
        """A new model trained on a fold. `folder` takes its logs and its checkpoint."""
        model, trainer = self.new_model(), self.recipe.trainer
        data = GaitDataModule(
            self.rows,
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
        """(classes, features): each class's mean embedding among these rows."""
        return RowScorer(model, self.prepared, self.labels).prototypes(rows)

    def outputs(self, model: GaitModel, rows: list[int], prototypes: Array) -> RowOutputs:
        """A model's outputs for these rows. Only gallery and probe need their embeddings."""
        matches_embeddings = self.recipe.protocol.name == "gallery-probe"
        scorer = RowScorer(model, self.prepared, self.labels)
        return scorer.outputs(rows, prototypes, matches_embeddings)
