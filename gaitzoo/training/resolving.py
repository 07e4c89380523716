"""From a recipe as it is written to one with every default written out."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.core.settings import validate
from gaitzoo.data.reading import as_recording
from gaitzoo.data.sources import layout_of, open_source
from gaitzoo.data.video_poses import is_footage
from gaitzoo.inference.pretrained import starting_input, starting_weights
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.models.factory import model_input, model_settings
from gaitzoo.readers import Reading
from gaitzoo.recordings import Skeleton
from gaitzoo.training.recipe import (
    ANY_LAYOUT,
    Data,
    Named,
    Recipe,
    load_recipe,
    recipe_values,
    with_key,
)

# Whose settings may be chosen from a list. The others say what is tested, or how it is judged.
CHOOSABLE = ("model", "input", "optimizer", "trainer", "pretraining", "balance_classes")
NOT_CHOOSABLE = ("model.name", "input.kind", "trainer.devices", "trainer.num_nodes")
MOST_CANDIDATES = 64  # each costs three trainings in every fold
MOST_LOOKED_AT = 20  # recordings, evenly spaced, to tell whether a data set is 2D

Changes = Mapping[str, Any]  # to a recipe, by dotted keys


def resolved_recipe(recipe: str | Path | Mapping[str, Any], changes: Changes) -> Recipe:
    """Read a recipe, apply the changes, and resolve it.

    A list in the place of one value goes to the recipe's `choices`, and its first value stands in.

    Raises:
        GaitzooError: If the recipe is not valid with every one of its choices.
    """
    values, where = recipe_values(recipe, changes)
    lists = {key: own for key, own in _lists_in(values) if _is_choosable(key)}
    plain = values
    for key in lists:
        plain = _without(plain, key.split("."))
    for key, own in lists.items():
        if own and _is_choice(plain, key, own):
            values = with_key(values, key, own[0])
            values["choices"] = {**values.get("choices", {}), key: own}
    resolved = resolve(validate(Recipe, values, where))
    _check_choices(resolved)
    return resolved


def resolve(recipe: Recipe) -> Recipe:
    """The recipe with the model's and the input's defaults written out. 2D data makes it 2D."""
    name, settings, input = recipe.model.name, recipe.model.settings, recipe.input
    start = starting_weights(recipe.weights)[1] if recipe.weights else None
    if start:
        if start.model != name:
            raise GaitzooError(f"{recipe.weights} are weights of {start.model}, not of {name}.")
        settings, input = start.parameters | settings, starting_input(start, input).model_dump()
    model = Named(name=name, **model_settings(name, settings))

    # As a run stores them, where a mix's numbered labels are text, so that it can resume.
    data = recipe.data
    as_stored = data.model_dump(mode="json", include=set(data.settings))
    if data.name == ANY_LAYOUT:
        as_stored["name"] = layout_of(data.root) if data.root else model_input(name, input).demo
    if recipe.target.name == "identity" and as_stored.get("name", data.name) == "manifest":
        as_stored["label"] = "subject"  # so that it needs no column of labels
    recipe = recipe.model_copy(update={"data": data.model_copy(update=as_stored)})
    if "dimensions" not in input and _learns_from_pictures(recipe, input):
        input = input | {"dimensions": 2}
    input = model_input(name, input).model_dump(mode="json")
    return recipe.model_copy(update={"model": model, "input": input})


def candidates(recipe: Recipe) -> list[dict[str, Any]]:
    """Every combination of a recipe's choices, as changes to it. With no choices, one empty one."""
    keys = list(recipe.choices)
    return [dict(zip(keys, own, strict=True)) for own in product(*recipe.choices.values())]


def with_choice(recipe: Recipe, choice: Changes) -> Recipe:
    """A resolved recipe with these values, and nothing left to choose."""
    return resolve(load_recipe(recipe.model_dump() | {"choices": {}}, choice))


def _check_choices(recipe: Recipe) -> None:
    if not recipe.choices:
        return
    if fixed := [key for key in recipe.choices if not _is_choosable(key)]:
        raise GaitzooError(f"{fixed[0]} cannot be chosen from a list: use `gaitzoo compare`.")
    count = prod(map(len, recipe.choices.values()))
    if not 0 < count <= MOST_CANDIDATES:
        raise GaitzooError(
            f"The lists in {', '.join(recipe.choices)} give {count} settings to choose from. "
            f"A run takes from 1 to {MOST_CANDIDATES}."
        )
    if recipe.trainer.processes > 1:
        raise GaitzooError("Settings are chosen from a list on one device only.")
    for choice in candidates(recipe):
        with_choice(recipe, choice)


def _is_choosable(key: str) -> bool:
    return key.partition(".")[0] in CHOOSABLE and key not in NOT_CHOOSABLE


def _lists_in(values: Mapping[str, Any], under: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, value in values.items():
        key = f"{under}{name}".lower()
        if isinstance(value, Mapping):
            yield from _lists_in(value, f"{key}.")
        elif isinstance(value, list | tuple):
            yield key, list(value)


def _without(values: Mapping[str, Any], keys: list[str]) -> dict[str, Any]:
    """A copy that lacks one nested key."""
    first, *rest = keys
    return {
        name: _without(value, rest) if str(name).lower() == first else value
        for name, value in values.items()
        if rest or str(name).lower() != first
    }


def _is_choice(plain: dict[str, Any], key: str, listed: list[Any]) -> bool:
    """Whether a setting takes one of a list's values, and not the whole list as `joints` does."""

    def takes(value: Any) -> bool:
        try:
            recipe = validate(Recipe, with_key(plain, key, value), "the recipe")
            resolve(recipe.model_copy(update={"data": Data(name="manifest")}))  # reads no files
        except GaitzooError:
            return False
        return True

    return not takes(listed) and any(map(takes, listed))


def _learns_from_pictures(recipe: Recipe, input: dict[str, Any]) -> bool:
    """Whether a model of skeleton windows is given nothing but videos and 2D poses."""
    data, wanted = recipe.data, model_input(recipe.model.name, input)
    if data.root is None or not isinstance(wanted, SkeletonWindows) or wanted.takes_2d:
        return False
    rows = open_source(data.name, data.root, data.settings).rows
    looked_at = rows[:: 1 + len(rows) // MOST_LOOKED_AT]
    each = (_is_flat(row.path, row.options(recipe.reading)) for row in looked_at)
    are_flat = (is_flat for is_flat in each if is_flat is not None)
    return next(are_flat, False) and all(are_flat)


def _is_flat(path: Path, reading: Reading) -> bool | None:
    """Whether a recording gives only 2D poses; None if it cannot be read."""
    try:
        if path.exists() and is_footage(path, reading):
            return True
        recording = as_recording(path, reading)
    except RecordingError, OSError:
        return None
    return isinstance(recording, Skeleton) and recording.positions.shape[-1] == 2
