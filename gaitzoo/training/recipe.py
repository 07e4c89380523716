"""Recipes: everything that a training run is told, in one validated YAML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, field_validator, model_validator

from gaitzoo.core.errors import GaitzooError, check_known
from gaitzoo.core.recipe_files import find_recipe
from gaitzoo.core.settings import Settings, read_yaml, validate
from gaitzoo.data.names import plain
from gaitzoo.data.protocols import Protocol
from gaitzoo.inputs.base import merged
from gaitzoo.models.pretraining import PretrainingSettings
from gaitzoo.models.task import Optimizer
from gaitzoo.readers import Reading
from gaitzoo.targets.calibration import Declining
from gaitzoo.targets.choosing import TargetSettings

MOST_DRAWS = 10**7  # in an epoch, whose order is held in memory
MOST_LEAST_BATCHES = 10**5  # likewise
NAMED_SECTIONS = ("model", "data", "target", "protocol", "optimizer")
ANY_LAYOUT = "auto"  # in the place of a data set's name: whichever the data turns out to be


class Named(Settings):
    """A registry entry's name. The other keys are its own settings, which it checks itself."""

    model_config = ConfigDict(extra="allow")
    name: str

    @property
    def settings(self) -> dict[str, Any]:
        """Every key but the name."""
        return dict(self.model_extra or {})


class Data(Named):
    """The data set: its layout's name, where it is, and that layout's settings."""

    root: Path | None = None  # None is the simulated cohort
    demo: bool = True  # False: this recipe is for real data only


class Trainer(Settings):
    """How long, on what, and with which logs a model is trained."""

    max_epochs: int = Field(10, ge=1)
    batch_size: int = Field(32, ge=2)
    # In an epoch. A small data set gets smaller batches, and is then shown several times over.
    least_batches: int = Field(0, ge=0, le=MOST_LEAST_BATCHES)
    # Samples in an epoch, drawn evenly from classes, labs and people. With 0, each comes once.
    draws: int = Field(0, ge=0, le=MOST_DRAWS)
    workers: int = Field(0, ge=0)
    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    devices: int = Field(1, ge=1)
    num_nodes: int = Field(1, ge=1)
    strategy: Literal["auto", "ddp"] = "auto"
    precision: Literal["32", "bf16-mixed", "16-mixed", "auto"] = "32"
    logger: Literal["csv", "wandb", "wandb-offline"] = "csv"
    checkpoint_seconds: float = Field(30, ge=0)  # the least time between checkpoints

    @property
    def processes(self) -> int:
        """How many processes train together."""
        return self.devices * self.num_nodes


class Card(Settings):
    """What a bundle says of itself, beside what the run measures."""

    data: str = ""
    terms: str = ""
    limits: str = ""


class Recipe(Settings):
    """A whole training run. docs/recipes.md explains each key."""

    seed: int = Field(0, ge=0, lt=2**31)
    model: Named
    weights: str | None = None  # a model to start from
    data: Data
    target: TargetSettings = TargetSettings()
    reading: Reading = Reading()
    input: dict[str, Any] = {}
    # True, False, or the labels that a mirror exchanges, such as {left_load: right_load}.
    mirror: bool | dict[str, str] = True
    balance_classes: bool = True  # every class weighs the same in training, however rare
    # The labels that mean that nothing is wrong. If not given, those of the starting weights.
    healthy: list[str] | None = None
    # For each trait of a recording, values outside the training data that the model may answer on.
    domains: dict[str, list[str]] = {}
    declining: Declining = Declining()
    protocol: Protocol = Protocol()
    pretraining: PretrainingSettings = PretrainingSettings()
    optimizer: Optimizer = Optimizer()
    trainer: Trainer = Trainer()
    card: Card = Card()
    # The settings that were given a list of values, by their dotted keys. Each fold chooses.
    choices: dict[str, list[Any]] = {}

    @model_validator(mode="before")
    @classmethod
    def _bare_names(cls, values: Any) -> Any:
        """`model: fp-gcn` is short for `model: {name: fp-gcn}`."""
        return _in_sections(values)

    @field_validator("healthy", mode="before")
    @classmethod
    def _one_label(cls, labels: Any) -> Any:
        """`healthy: normal` is short for `healthy: [normal]`."""
        return [labels] if isinstance(labels, str | int | float) else labels

    def healthy_classes(self, classes: list[str], inherited: list[str]) -> list[str]:
        """The classes that mean that nothing is wrong. `inherited` are the starting weights'."""
        if self.healthy is None:
            return [label for label in classes if plain(label) in map(plain, inherited)]
        check_known("healthy label", self.healthy, classes)
        return self.healthy

    def mirrored_classes(self, classes: list[str]) -> list[int] | None:
        """The class that each class becomes in a mirror; None if walks are not mirrored."""
        if self.mirror is False:
            return None
        if self.target.name != "classes":
            if self.mirror is not True:
                raise GaitzooError("Only classes can be exchanged: set mirror to true or false.")
            return [0]
        pairs = {} if self.mirror is True else self.mirror
        twins = pairs | {right: left for left, right in pairs.items()}
        check_known("mirrored label", twins, classes)
        return [classes.index(twins.get(label, label)) for label in classes]


def as_section(key: str, value: Any) -> Any:
    """A key's value in full: a bare name stands for a section with only that `name`."""
    return {"name": value} if key in NAMED_SECTIONS and isinstance(value, str) else value


def _in_sections(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: as_section(key, value) for key, value in values.items()}


def load_recipe(
    recipe: str | Path | Mapping[str, Any], changes: Mapping[str, Any] | None = None
) -> Recipe:
    """Read a recipe by path or by name, and apply `changes`, whose keys are dotted."""
    return validate(Recipe, *recipe_values(recipe, changes or {}))


def recipe_values(
    recipe: str | Path | Mapping[str, Any], changes: Mapping[str, Any]
) -> tuple[dict[str, Any], str]:
    """A changed recipe's keys before they are checked, and what a message calls the recipe."""
    if isinstance(recipe, Mapping):
        values, where = _extended(dict(recipe), Path(), ()), "the recipe"
    else:
        values, where = _read(find_recipe(recipe), ()), str(recipe)
    for key, value in changes.items():
        values = with_key(values, key, value)
    return values, where


def with_key(values: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A recipe's keys with one setting changed, which is then no longer chosen from a list."""
    key, changed = key.lower(), _changed(values, key.lower().split("."), value)
    if isinstance(choices := changed.get("choices"), Mapping):
        changed["choices"] = {name: own for name, own in choices.items() if name != key}
    return changed


def _read(path: Path, under: tuple[Path, ...]) -> dict[str, Any]:
    if path.resolve() in under:
        raise GaitzooError(f"{path} extends itself.")
    values = read_yaml(path)
    _anchor_paths(values, path.parent)
    return _extended(values, path.parent, (*under, path.resolve()))


def _extended(values: dict[str, Any], folder: Path, under: tuple[Path, ...]) -> dict[str, Any]:
    """With `extends: RECIPE`, a recipe lists only what it changes."""
    if (name := values.pop("extends", None)) is None:
        return values
    beside = folder / str(name)
    parent = _read(beside if beside.is_file() else find_recipe(str(name)), under)
    return merged(_in_sections(parent), _in_sections(values))


def _anchor_paths(values: dict[str, Any], folder: Path) -> None:
    """Paths in a recipe file are relative to it."""
    files = [("reading", option) for option in ("format", "background", "pose_model")]
    for section, key in [("data", "root"), *files]:
        if isinstance(part := values.get(section), dict) and isinstance(part.get(key), str):
            part[key] = folder / Path(part[key].replace("\\", "/")).expanduser()


def _changed(values: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    values = dict(values) if isinstance(values, Mapping) else {}
    inner = as_section(keys[0], values.get(keys[0]))
    is_named = isinstance(inner, Mapping) and ("name" in inner or keys[0] in NAMED_SECTIONS)
    if len(keys) == 1 and isinstance(value, str) and is_named:
        return values | {keys[0]: {**inner, "name": value}}  # and the section's other keys stay
    return values | {keys[0]: _changed(inner, keys[1:], value)}
