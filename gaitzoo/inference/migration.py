"""Bringing the config of a bundle of an earlier format up to the present one."""

from typing import Any

from gaitzoo.targets.calibration import LEAST_PROBABILITY

Values = dict[str, Any]


def from_format_1(config: Values) -> Values:
    """Format 1 had limits for each class, looser for those named as healthy, and `origins`."""
    config = dict(config)
    calibration, origins = config.pop("calibration"), config.pop("origins")
    limits, floors, well = (calibration[key] for key in ("limits", "floors", "well"))
    return config | {
        "format": 2,
        "calibration": {
            "temperature": calibration["temperature"],
            "limit": min(limits, default=None),
            "floor": max([LEAST_PROBABILITY, *floors]),
        },
        "healthy": [label for label, is_well in zip(config["classes"], well) if is_well],  # noqa: B905
        "domains": {"trained": _traits(config["preprocessing"].get("kind"), origins)},
    }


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
