"""Bringing bundles, exports, fused models and run folders of format 1 up to the present format.

It is done in memory, as they are read. `renamed_tensors` does the same for their weights.
"""

from dataclasses import replace
from typing import Any

from gaitzoo.data.protocols import Protocol
from gaitzoo.targets.calibration import LEAST_PROBABILITY

Values = dict[str, Any]


def config_from_format_1(config: Values) -> Values:
    """Format 1 had limits for each class, looser for those named as healthy, and `origins`."""
    config = dict(config)
    calibration, origins = config.pop("calibration"), config.pop("origins")
    limits, floors, well = (calibration[key] for key in ("limits", "floors", "well"))
    healthy = [config["classes"][place] for place, is_well in enumerate(well) if is_well]
    return config | {
        "format": 2,
        "parameters": _parameters(config["parameters"]),
        "calibration": {
            "temperature": calibration["temperature"],
            "limit": min(limits, default=None),
            "floor": max([LEAST_PROBABILITY, *floors]),
        },
        "healthy": healthy,
        "domains": {"trained": _traits(config["preprocessing"].get("kind"), origins)},
    }


def split_from_format_1(split: Values, recipe: Values) -> Values:
    """Format 1 kept its recipe in a file of its own, and no domains.

    Args:
        split: A run's `split.json`, with its rows and folds as objects.
        recipe: Its `recipe.yaml`.
    """
    split = dict(split)
    digests, rows, protocol = split.pop("digests"), split["rows"], Protocol(**recipe["protocol"])
    return split | {
        "recipe": recipe,
        "data_digest": digests["data"],
        "healthy": [],
        "domains": [{} for _ in rows],
        "folds": [replace(fold, refit=protocol.refits(rows, fold)) for fold in split["folds"]],
    }


def _parameters(parameters: Values) -> Values:
    """`ttao-dset` also tuned what a quality flag costs a source. Such a source has no vote."""
    if parameters.get("strategy") != "ttao-dset" or not parameters["settings"]["tuned"]:
        return parameters
    *biases_and_slope, _, sharpness = parameters["settings"]["tuned"]
    settings = parameters["settings"] | {"tuned": [*biases_and_slope, sharpness]}
    return parameters | {"settings": settings}


def _traits(kind: str | None, origins: list[str]) -> dict[str, list[str]]:
    """What the origins say of the training recordings. Traits that they do not settle stay free."""
    if kind == "templates":
        return {"silhouettes": [origin or "filmed" for origin in origins]}
    if kind == "cycles":
        return {"tracker": [origin.removeprefix("a tracker of ") for origin in origins]}
    if kind != "skeleton":
        return {}
    travel = {"in place" if origin == "in place" else "past the sensor" for origin in origins}
    traits = {"travel": sorted(travel)}
    if "in place" not in origins:  # which said nothing of the poses
        traits["poses"] = [origin or "3D" for origin in origins]
    return traits
