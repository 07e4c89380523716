"""`gaitzoo.save`: a model from the user's own Trainer, as a bundle."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError, check_known
from gaitzoo.core.files import check_free
from gaitzoo.core.settings import validate
from gaitzoo.data.scores import check_grades
from gaitzoo.evaluation.held_out import LEAST_TO_CALIBRATE, are_enough, as_held_out
from gaitzoo.inference.bundle import PROTOTYPES, Config, write_bundle
from gaitzoo.inference.card import Provenance
from gaitzoo.inference.domains import Domains
from gaitzoo.inference.state import config_of, tensors_of
from gaitzoo.models.base import GaitModel
from gaitzoo.models.optimizing import in_evaluation
from gaitzoo.recordings import Array
from gaitzoo.targets.calibration import Declining
from gaitzoo.training.datamodule import GaitDataModule
from gaitzoo.training.row_scorer import RowScorer


def save(
    model: GaitModel,
    folder: str | Path,
    classes: Sequence[str] | None = None,
    *,
    data: GaitDataModule | None = None,
    healthy: Sequence[str] | None = None,
    error_rate: float | None = None,
    unfamiliar_rate: float | None = None,
    coverage: float | None = None,
) -> Path:
    """Write a trained model as a bundle, which `predict`, `evaluate` and `export` take.

    A model that started from pretrained weights inherits their terms, limits and subjects.

    Args:
        model: From `create_model` or `load_from_checkpoint`.
        folder: A new or empty folder.
        classes: The name of each of its logits, or a score's grades from the lowest if it has any.
            By default, those of `data`.
        data: The DataModule that it was trained with. With it, the bundle is calibrated on the
            held-out rows, and declines unfamiliar recordings and other domains. Without it, the
            bundle declines only what is no walk, or is under the least probability.
        healthy: The classes that mean that nothing is wrong. By default, those of the starting
            weights that are among the classes.
        error_rate: The most that may get a wrong answer, as a share of new people's recordings.
            By default, as in a recipe's `declining`. It needs `data`.
        unfamiliar_rate: Likewise, the most that may be declined for their distance from a class.
        coverage: Likewise, for a score, the share whose true score should lie in their interval.

    Returns:
        The folder.

    Raises:
        GaitzooError: If the folder is in use, the classes do not fit the model or the data, or a
            rate is out of range or given without `data`.
    """
    folder = Path(folder)
    check_free(folder)
    if not model.blueprint:
        raise GaitzooError("Only a model that gaitzoo.create_model made can be saved.")
    names = _class_names(model, classes, data)
    declining = _declining(
        data, error_rate=error_rate, unfamiliar_rate=unfamiliar_rate, coverage=coverage
    )
    parent = Config(**model.parent) if model.parent else None
    if healthy is None:
        healthy = [name for name in names if parent and name in parent.healthy]
    check_known("healthy label", healthy, names)

    with in_evaluation(model):  # and then back as it was, since training may go on
        fields, prototypes = _calibrated(model, data, declining) if data else _uncalibrated(model)
    if parent:
        fields["card"] = fields["card"].inheriting(parent.card)
    config = config_of(model, names, healthy=list(healthy), **fields)
    write_bundle(folder, config, tensors_of(model) | {PROTOTYPES: prototypes})
    return folder


def _class_names(
    model: GaitModel, classes: Sequence[str] | None, data: GaitDataModule | None
) -> list[str]:
    names = list(map(str, data.classes if data and classes is None else classes or ()))
    if model.target.name == "identity":
        return []
    if model.target.name == "score":
        check_grades(names)
    elif classes is None and data is None:
        raise GaitzooError("Name the model's classes with classes=[...], or pass its data.")
    elif len(set(names)) != len(names) or len(names) != model.target.size:
        raise GaitzooError(f"The model has {model.target.size} classes: give each its own name.")
    if data and names != data.classes and set(names) & set(data.classes):
        raise GaitzooError(f"The data's classes are, in order: {', '.join(data.classes)}.")
    return names


def _declining(data: GaitDataModule | None, **rates: float | None) -> Declining:
    given = {name: rate for name, rate in rates.items() if rate is not None}
    if given and data is None:
        raise GaitzooError(f"{min(given)} is set on held-out recordings: pass data=... too.")
    return validate(Declining, given, "gaitzoo.save")


def _uncalibrated(model: GaitModel) -> tuple[dict[str, Any], Array]:
    with torch.inference_mode():
        features = model.outputs(model.example(1))[1].shape[1]
    nothing = model.target.prototypes(
        np.zeros((1, features), np.float32), np.ones(1, int), np.zeros(1, int)
    )
    return {"card": Provenance()}, nothing


def _calibrated(
    model: GaitModel, data: GaitDataModule, declining: Declining
) -> tuple[dict[str, Any], Array]:
    prepared, fold = data.prepared_for(model)
    rows = data.strata(prepared)
    unit = data.protocol.unit(rows)
    labels = data.target.encode([row.label for row in prepared.rows])
    held = fold.validation
    if not are_enough(rows, held, fold.training_side, unit):
        held = held + fold.test
    # Gallery and probe have no class.
    held = [index for index in held if data.target.is_known(labels[index])]

    scorer = RowScorer(model, prepared, labels)
    prototypes = scorer.prototypes(fold.train)
    held_out = as_held_out(scorer.outputs(held, prototypes, embeddings=True), rows, labels)
    enough = are_enough(rows, held, fold.training_side, unit)
    calibration = data.target.calibrate(held_out, declining, enough)
    if not enough:
        console.print(
            f"Only {len(held)} recordings are held out, and calibration takes {LEAST_TO_CALIBRATE} "
            "with every class among them. The bundle sets no limit on how unfamiliar a walk may be."
        )
    # Those who calibrated it are listed too, so that scoring it on them is marked as leaky.
    card = Provenance.of_rows(
        prepared, sorted(fold.train + held), data.protocol.is_identity(rows), data.simulated
    )
    domains = Domains.of_training(rows, prepared.domains, fold.train)
    fields = {"calibration": calibration, "domains": domains, "card": card}
    return fields | prepared.pose_source(fold.train), prototypes
