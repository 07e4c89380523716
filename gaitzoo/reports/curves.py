"""How a model's loss fell in training, from the logs that Lightning wrote."""

import csv
from pathlib import Path
from typing import NamedTuple

from gaitzoo.core.files import natural_order


class Curve(NamedTuple):
    """One fold's mean loss by epoch, counted from 1: on its training and its validation rows."""

    fold: str
    training: dict[int, float]
    validation: dict[int, float]


def read_curve(fold: str, folder: Path) -> Curve:
    """The curve of the model that trained in a folder. Each resumption has a log of its own."""
    curve = Curve(fold, {}, {})
    for log in sorted(folder.glob("logs/*/metrics.csv"), key=natural_order):
        with log.open(encoding="utf-8", newline="") as file:
            for line in csv.DictReader(file):
                for name, losses in ("train_loss", curve.training), ("val_loss", curve.validation):
                    if line.get(name) and line.get("epoch"):
                        losses[int(line["epoch"]) + 1] = float(line[name])
    return curve
