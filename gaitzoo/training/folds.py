"""From the outputs that a run keeps for each fold to its calibration and its scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import Fold
from gaitzoo.training.gallery import match
from gaitzoo.training.metrics import score
from gaitzoo.training.run_folder import Run
from gaitzoo.zoo.answers import Answers
from gaitzoo.zoo.bundle import read_config
from gaitzoo.zoo.calibration import Calibration
from gaitzoo.zoo.decision import UNFAMILIAR
from gaitzoo.zoo.loading import torch_predictor
from gaitzoo.zoo.predictor import Predictor


class Kept:
    """A run's rows and folds, with each fold's validation and test outputs."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.rows, self.folds, facts = run.read_split()
        self.classes, self.doubts = facts["classes"], facts["doubts"]
        index = {label: number for number, label in enumerate(self.classes)}
        self.labels = np.array([index.get(row.label, -1) for row in self.rows])
        numbers = range(len(self.folds))
        self.tests = [run.read_outputs(number, "test") for number in numbers]
        self.validations = [run.read_outputs(number, "validation") for number in numbers]
        if len(self.folds) > 1 and not any(fold.validation for fold in self.folds):
            self.validations = self.tests  # out of fold: whoever uses them leaves out its own test

    def calibration(self, scored: Sequence[int] = ()) -> Calibration:
        """Fitted on every fold's validation outputs, less those of the rows to be `scored`.

        One fold validates on a subject or two, which is too few to set a limit by.
        """
        rows, logits, distances = (
            np.concatenate([v[k] for v in self.validations]) for k in range(3)
        )
        free = ~np.isin(rows, scored)
        return Calibration.fit(logits[free], self.labels[rows[free]], distances[free])

    def predictor(self, number: int) -> Predictor:
        """A fold's own model, calibrated as it was for scoring."""
        calibration = self.calibration(self.folds[number].test)
        config = read_config(self.run.folder / "model").model_copy(
            update={"calibration": calibration}
        )
        return torch_predictor(config, self.run.read_tensors(number, "weights"))

    def results(self, protocol: str) -> tuple[Answers, dict[str, Any]]:
        if protocol == "gallery-probe":
            tested = [self.rows[i] for i in self.tests[0].rows]
            answers, rank1 = match(tested, self.tests[0].embeddings)
            extra: dict[str, Any] = {"rank1": rank1}
        else:
            answers = self._answers()
            hits, samples = np.concatenate([test.sample_hits for test in self.tests]).sum(0)
            right = [v.logits.argmax(1) == self.labels[v.rows] for v in self.validations]
            checked = np.concatenate(right)
            extra = {
                "sample_accuracy": hits / samples,
                "validation_accuracy": float(checked.mean()) if self.folds[0].validation else None,
            }
        return answers, score(answers) | extra | {"folds": describe(self.folds, self.rows, answers)}

    def _answers(self) -> Answers:
        rows, probabilities, reasons, names = [], [], [], []
        for fold, test in zip(self.folds, self.tests, strict=True):
            calibration = self.calibration(fold.test)
            probabilities.append(calibration.probabilities(test.logits))
            strangeness = calibration.strangeness(test.logits, test.distances)
            for index, strange in zip(test.rows, strangeness, strict=True):
                rows.append(self.rows[index])
                reasons.append(self.doubts[index] or (UNFAMILIAR if strange > 1 else None))
                names.append(fold.name)
        return Answers(rows, self.classes, np.concatenate(probabilities), reasons, names)


def describe(folds: list[Fold], rows: list[Row], answers: Answers) -> list[dict[str, Any]]:
    def subjects(indices: list[int]) -> list[str]:
        return list(dict.fromkeys(rows[i].subject for i in sorted(indices)))

    right, names = answers.right, np.array(answers.folds)
    return [
        {
            "name": fold.name,
            "train_subjects": subjects(fold.train + fold.validation),
            "validation_subjects": subjects(fold.validation),
            "test_subjects": subjects(fold.test),
            "n_test": int((names == fold.name).sum()),
            "accuracy": float(right[names == fold.name].mean()),
        }
        for fold in folds
    ]
