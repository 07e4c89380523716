"""A run on disk."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors import numpy as safetensors

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic, check_free, children, write_csv, write_text
from gaitzoo.core.settings import read_yaml
from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import Fold
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.inference.bundle import CONFIG, TENSORS, Config, write_bundle
from gaitzoo.inference.loading import load
from gaitzoo.inference.migration import split_from_format_1
from gaitzoo.inference.renamed_tensors import renamed_tensors
from gaitzoo.inputs.domain import Domain
from gaitzoo.recordings import Array
from gaitzoo.reports.curves import Curve
from gaitzoo.reports.wording import cautions_for
from gaitzoo.targets.answers import Tested

RUNS = Path("runs")
RUN_FORMAT = 2
ALL_DATA = "all"  # in the place of a fold's number: the model that is trained on every row
STRANGERS = "strangers"  # likewise, and a number: a model that is trained without some people
CHOICE = "choice.json"
_COLUMNS = ["path", "subject", "recording", "view", "fold"]
# Text by which a resumed run knows the results that it wrote before.
_SIGNS = {
    "predictions.csv": ",".join([*_COLUMNS, "label", "predicted", "reason"]),
    "report.html": " mistakes</h2>",
}


@dataclass(frozen=True)
class Split:
    """What a run is: `split.json`.

    Attributes:
        recipe: Its recipe, with every default written out.
        data_digest: Of the rows and their files, so that it resumes only on the same data.
        classes: The model's classes, or its score's grades.
        healthy: Those that mean that nothing is wrong.
        rows: The usable rows.
        doubts: Each row's quality flag.
        domains: How each row was made.
        folds: Its folds.
        format: The version of the run's files.
    """

    recipe: dict[str, Any]
    data_digest: str
    classes: list[str]
    healthy: list[str]
    rows: list[Row]
    doubts: list[str | None]
    domains: list[Domain]
    folds: list[Fold]
    format: int = RUN_FORMAT

    @property
    def target(self) -> str:
        """The name of what the run learns."""
        return self.recipe.get("target", {}).get("name", "classes")


@dataclass(frozen=True)
class Choice:
    """What one fold chose from a recipe's lists of values: its `choice.json`.

    Attributes:
        settings: The winning values, by their dotted keys.
        tried: Each candidate's `settings`, and its `loss` in the cross-validation.
        parameters: The model's settings with the winning values, as a bundle would hold them.
        preprocessing: Its input's, likewise.
    """

    settings: dict[str, Any]
    tried: list[dict[str, Any]]
    parameters: dict[str, Any]
    preprocessing: dict[str, Any]


@dataclass(frozen=True)
class Run:
    """The folder that `train`, `evaluate` or `fuse` wrote."""

    folder: Path

    @classmethod
    def create(cls, out: Path | None, name: str) -> Run:
        """A folder that no other run has. With no `out`, the next free `runs/<name>-<n>`."""
        if out:
            check_free(out)
            out.mkdir(parents=True, exist_ok=True)
            return cls(out)
        RUNS.mkdir(exist_ok=True)
        number = 1 + max(map(_number, _numbered(name)), default=0)
        try:
            (RUNS / f"{name}-{number}").mkdir()
        except FileExistsError:  # another run took this number at the same moment
            return cls.create(None, name)
        return cls(RUNS / f"{name}-{number}")

    @classmethod
    def latest(cls, name: str) -> Run:
        """The last run of a recipe, or a new one if it was stopped before it had a folder."""
        found = _numbered(name)
        return cls(found[-1]) if found else cls.create(None, name)

    @property
    def finished(self) -> bool:
        """Whether the run has its results."""
        return (self.folder / "metrics.json").is_file()

    @property
    def metrics(self) -> dict[str, Any]:
        """The contents of `metrics.json`."""
        return self._json("metrics.json")

    def load(self) -> Any:
        """The run's saved model, ready to predict."""
        return load(self.folder)

    @property
    def begun(self) -> bool:
        """Whether the folder holds a run, finished or not."""
        return (self.folder / "split.json").exists()

    def write_split(self, split: Split) -> None:
        """Write down what the run is. It is the run's first file."""
        not_stored = {"reading": {}, "height": ""}
        rows = [vars(row) | {"path": str(row.path)} | not_stored for row in split.rows]
        values = vars(split) | {"rows": rows, "folds": [vars(fold) for fold in split.folds]}
        write_text(self.folder / "split.json", json.dumps(values))

    def read_split(self) -> Split:
        """What the run is, whichever format it was written in."""
        values = self._json("split.json")
        if values["format"] > RUN_FORMAT:
            raise GaitzooError(f"{self.folder} was written by a newer gaitzoo: upgrade.")
        rows = [Row(**row | {"path": Path(row["path"])}) for row in values["rows"]]
        folds = [Fold(**fold) for fold in values["folds"]]
        values.update(rows=rows, folds=folds)
        if values["format"] == 1:
            values = split_from_format_1(values, read_yaml(self.folder / "recipe.yaml"))
        return Split(**values)

    def fold_folder(self, number: int | str) -> Path:
        """Where a fold, counted from 0, or the `ALL_DATA` model keeps its files."""
        return self.folder / "folds" / (number if isinstance(number, str) else str(number + 1))

    def has(self, number: int | str, part: str) -> bool:
        """Whether a fold's `weights`, or its `validation` or `test` outputs, are written."""
        return (self.fold_folder(number) / f"{part}.safetensors").is_file()

    def write_choice(self, number: int | str, choice: Choice) -> None:
        """Keep what a fold chose."""
        write_text(self.fold_folder(number) / CHOICE, json.dumps(vars(choice), indent=1))

    def read_choice(self, number: int | str) -> Choice | None:
        """What a fold chose; None if it has nothing to choose, or has not yet."""
        path = self.fold_folder(number) / CHOICE
        return Choice(**self._json(str(path.relative_to(self.folder)))) if path.exists() else None

    def write_tensors(self, number: int | str, part: str, tensors: dict[str, Array]) -> None:
        """Keep a fold's `weights`, or its `validation` or `test` outputs."""
        with atomic(self.fold_folder(number) / f"{part}.safetensors") as scratch:
            scratch.write_bytes(safetensors.save(tensors))

    def read_outputs(self, number: int | str, part: str) -> RowOutputs:
        """A fold's `validation` or `test` outputs."""
        return RowOutputs.from_tensors(self.read_tensors(number, part))

    def stranger_outputs(self) -> list[RowOutputs]:
        """Each model's outputs for the people whom it was trained without, if there are any."""
        names = (f"{STRANGERS}-{number}" for number in count(1))
        trained = takewhile(lambda name: self.has(name, "test"), names)
        return [self.read_outputs(name, "test") for name in trained]

    def read_tensors(self, number: int | str, part: str) -> dict[str, Array]:
        path = self.fold_folder(number) / f"{part}.safetensors"
        try:
            return renamed_tensors(safetensors.load_file(path))
        except SafetensorError:
            raise GaitzooError(f"{path} is damaged. Delete its folder, and --resume.") from None

    def write_model(self, config: Config, tensors: dict[str, Array]) -> None:
        """Write `model/`. One that is there is the run's own only if it holds the same weights."""
        model = self.folder / "model"
        if (model / TENSORS).exists():
            if not _holds(model / TENSORS, tensors):
                raise GaitzooError(f"{model} is not this run's model. Move it away, and --resume.")
            (model / CONFIG).unlink(missing_ok=True)
            (model / TENSORS).unlink()
        write_bundle(model, config, tensors)

    def write_results(
        self,
        answers: Tested,
        facts: dict[str, Any],
        cautions: list[str],
        curves: Sequence[Curve] = (),
    ) -> None:
        """Write the predictions, the report and, to mark the run as finished, `metrics.json`.

        Args:
            answers: What was said of each tested row.
            facts: The scores, and what they are of.
            cautions: What must be read beside them, other than what follows from the facts.
            curves: How each fold's loss fell in training.
        """
        from gaitzoo.reports.run_report import run_report

        metrics = facts | {"cautions": cautions_for(facts, cautions)}
        for name, sign in _SIGNS.items():
            path = self.folder / name
            if path.exists() and sign.encode() not in path.read_bytes():
                raise GaitzooError(f"{path} is not this run's. Move it away, and --resume.")
        said = answers.columns()
        lines = (
            [str(row.path), row.subject, row.recording, row.view, fold, *own]
            for row, fold, *own in zip(answers.rows, answers.folds, *said.values(), strict=True)
        )
        write_csv(self.folder / "predictions.csv", [*_COLUMNS, *said], lines)
        write_text(self.folder / "report.html", run_report(answers, metrics, curves))
        write_text(self.folder / "metrics.json", json.dumps(metrics, indent=1) + "\n")

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / name).read_bytes())
        except FileNotFoundError, NotADirectoryError, ValueError:
            raise GaitzooError(
                f"{self.folder} is not a finished run: it has no whole {name}."
            ) from None


def _numbered(name: str) -> list[Path]:
    pattern = re.compile(re.escape(name) + r"-\d+")
    return (
        [path for path in children(RUNS) if pattern.fullmatch(path.name)] if RUNS.is_dir() else []
    )


def _number(folder: Path) -> int:
    return int(folder.name.rpartition("-")[2])


def _holds(path: Path, tensors: dict[str, Array]) -> bool:
    """Whether a file has just these weights, under their present names or those of format 1."""
    try:
        return safetensors.save(renamed_tensors(safetensors.load_file(path))) == safetensors.save(
            tensors
        )
    except SafetensorError:
        return False
