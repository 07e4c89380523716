"""A run on disk."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError
from safetensors import numpy as safetensors

from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import Fold
from gaitzoo.errors import GaitzooError
from gaitzoo.files import atomic, check_free, children, write_csv, write_text
from gaitzoo.recordings import Array
from gaitzoo.zoo.answers import Answers
from gaitzoo.zoo.loading import load

RUNS = Path("runs")
RUN_FORMAT = 1


class Outputs(NamedTuple):
    """A model's uncalibrated output for some rows, one line each."""

    rows: Array  # indices
    logits: Array
    distances: Array  # to the predicted class's prototype
    embeddings: Array  # kept for gallery and probe only
    sample_hits: Array  # (right, all) among each row's cycles, windows or frames


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def create(cls, out: Path | None, name: str) -> "Run":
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
    def latest(cls, name: str) -> "Run":
        """The last run of a recipe, or a new one if it was stopped before it had a folder."""
        return cls(found[-1]) if (found := _numbered(name)) else cls.create(None, name)

    @property
    def finished(self) -> bool:
        return (self.folder / "metrics.json").is_file()

    @property
    def metrics(self) -> dict[str, Any]:
        return self._json("metrics.json")

    def load(self) -> Any:
        return load(self.folder)

    def write_split(self, rows: list[Row], folds: list[Fold], **facts: Any) -> None:
        plain = [vars(row) | {"path": str(row.path), "reading": {}} for row in rows]
        split = {"format": RUN_FORMAT, **facts, "rows": plain, "folds": list(map(vars, folds))}
        write_text(self.folder / "split.json", json.dumps(split))

    def read_split(self) -> tuple[list[Row], list[Fold], dict[str, Any]]:
        split = self._json("split.json")
        if split["format"] > RUN_FORMAT:
            raise GaitzooError(f"{self.folder} was written by a newer gaitzoo: upgrade.")
        rows = [Row(**row | {"path": Path(row["path"])}) for row in split.pop("rows")]
        return rows, [Fold(**fold) for fold in split.pop("folds")], split

    def fold_folder(self, number: int) -> Path:
        return self.folder / "folds" / str(number + 1)

    def has_outputs(self, number: int, part: str) -> bool:
        return (self.fold_folder(number) / f"{part}.safetensors").is_file()

    def write_tensors(self, number: int, part: str, tensors: dict[str, Array]) -> None:
        with atomic(self.fold_folder(number) / f"{part}.safetensors") as scratch:
            scratch.write_bytes(safetensors.save(tensors))

    def read_outputs(self, number: int, part: str) -> Outputs:
        return Outputs(**self.read_tensors(number, part))

    def read_tensors(self, number: int, part: str) -> dict[str, Array]:
        path = self.fold_folder(number) / f"{part}.safetensors"
        try:
            return safetensors.load_file(path)
        except SafetensorError:
            raise GaitzooError(f"{path} is damaged. Delete its folder, and --resume.") from None

    def write_results(self, answers: Answers, metrics: dict[str, Any]) -> None:
        """`metrics.json` is written last: it marks the run as finished."""
        from gaitzoo.reports.run_report import run_report

        header = ["path", "subject", "recording", "view", "fold", "label", "predicted", "reason"]
        lines = (
            [str(row.path), row.subject, row.recording, row.view, fold, row.label]
            + [answers.classes[shares.argmax()], reason or "", *shares.round(8).tolist()]
            for row, fold, shares, reason in zip(
                answers.rows, answers.folds, answers.probabilities, answers.reasons, strict=True
            )
        )
        write_csv(
            self.folder / "predictions.csv", header + [f"p_{c}" for c in answers.classes], lines
        )
        write_text(self.folder / "report.html", run_report(answers, metrics))
        write_text(self.folder / "metrics.json", json.dumps(metrics, indent=1) + "\n")

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / name).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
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
