"""Several runs' kept outputs, joined by recording, for a fusion strategy to be fitted on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.errors import GaitzooError
from gaitzoo.fusion.evidence import Evidence, Fusion, Opinion
from gaitzoo.training.fold_outputs import FoldOutputs
from gaitzoo.training.row_outputs import RowOutputs
from gaitzoo.training.run_folder import Run
from gaitzoo.zoo.answers import Answers
from gaitzoo.zoo.bundle import read_config
from gaitzoo.zoo.calibration import Calibration
from gaitzoo.zoo.decision import UNFAMILIAR

Key = tuple[str, str, str]  # subject, label and recording
Events = dict[tuple[int, Key], list[Opinion | None]]  # by fold and key, an opinion for each source


class JoinedRuns:
    """Runs whose folds agree, joined by recording."""

    def __init__(self, runs: dict[str, Run]) -> None:
        self.runs = runs
        self.kept = [FoldOutputs(run) for run in runs.values()]
        self.configs = [read_config(run.folder / "model") for run in runs.values()]
        self.known = [kept.classes for kept in self.kept]
        self.classes = list(dict.fromkeys(label for known in self.known for label in known))
        self.identity = all(config.card.identity for config in self.configs)
        self.folds = range(len(self.kept[0].folds))
        self.rows = {_key(row): row for kept in reversed(self.kept) for row in kept.rows}
        self._check_splits()

    def _units(self, kept: FoldOutputs, rows: list[int]) -> set[Any]:
        return {_key(kept.rows[i]) if self.identity else kept.rows[i].subject for i in rows}

    def _check_splits(self) -> None:
        named = zip(self.runs, self.kept, strict=True)
        for (name, kept), (other_name, other) in permutations(named, 2):
            if len(kept.folds) != len(other.folds):
                raise GaitzooError(
                    f"{name} and {other_name} have different folds, so fusing would leak."
                )
            for fold, theirs in zip(kept.folds, other.folds, strict=True):
                seen = self._units(other, theirs.train + theirs.validation)
                if both := self._units(kept, fold.test) & seen:
                    raise GaitzooError(
                        f"Fusing would leak: {name} is tested on {min(both)}, which {other_name} "
                        "was trained on. Train both with the same subjects, protocol and seed."
                    )
        shared = sum(len({_key(row) for row in kept.rows}) for kept in self.kept) - len(self.rows)
        if not shared and sum(map(len, self.known)) > len(self.classes):
            raise GaitzooError(
                "These runs share no recording. Rows of one walk need the same subject, label and "
                "recording in every manifest."
            )

    def _events(self, part: str, folds: Sequence[int], scored: int | None) -> Events:
        """What each source said in these folds, calibrated without fold `scored`'s test rows."""
        events: Events = defaultdict(lambda: [None] * len(self.kept))
        for source, kept in enumerate(self.kept):
            calibration = (
                kept.all_data_rule() if scored is None else kept.rules[scored]
            ).calibration
            for fold in folds:
                for key, opinion in _opinions(kept, getattr(kept, part)[fold], calibration).items():
                    events[fold, key][source] = opinion
        return events

    def _evidence(self, events: Events) -> tuple[Evidence, Any]:
        labels = np.array([self.classes.index(key[1]) for _, key in events], int)
        return Evidence.gather(list(events.values()), self.known, self.classes), labels

    def fit(self, strategy: Fusion, scored: int | None) -> Fusion:
        """On every fold's validation outputs, less those of whoever fold `scored` tests."""
        tested = (
            set()
            if scored is None
            else set().union(*(self._units(k, k.folds[scored].test) for k in self.kept))
        )
        events = self._events("validations", self.folds, scored)
        free = {at: said for at, said in events.items() if not {at[1], at[1][0]} & tested}
        return strategy.fit(*self._evidence(free))

    def answers(self, strategy: Fusion) -> tuple[Answers, list[dict[str, Any]], dict[str, float]]:
        """The fused answers, each fold's description, and each source's accuracy alone."""
        rows, probabilities, reasons, names, folds, alone = [], [], [], [], [], []
        for number in self.folds:
            events = self._events("tests", [number], number)
            evidence, labels = self._evidence(events)
            probabilities.append(self.fit(strategy, number).combine(evidence).probabilities)
            usable = evidence.present & ~evidence.doubted & (evidence.strangeness <= 1)
            rows += [replace(self.rows[key], view="") for _, key in events]
            reasons += [None if any(each) else UNFAMILIAR for each in usable]
            names += [self.kept[0].folds[number].name] * len(events)
            alone.append(
                np.where(
                    evidence.present, evidence.probabilities.argmax(-1) == labels[:, None], np.nan
                )
            )
            theirs = [run.metrics["folds"][number] for run in self.runs.values()]
            sides = ("train_subjects", "test_subjects")
            folds.append(
                {
                    "name": names[-1],
                    "accuracy": float((probabilities[-1].argmax(1) == labels).mean()),
                }
                | {
                    side: list(dict.fromkeys(s for fold in theirs for s in fold[side]))
                    for side in sides
                }
            )
        answers = Answers(rows, self.classes, np.concatenate(probabilities), reasons, names)
        shares = np.nanmean(np.concatenate(alone), axis=0).tolist()
        return answers, folds, dict(zip(self.runs, shares, strict=True))


def _key(row: Row) -> Key:
    return row.subject, row.label, row.recording


def _opinions(
    kept: FoldOutputs, outputs: RowOutputs, calibration: Calibration
) -> dict[Key, Opinion]:
    """One for each recording: its views are pooled."""
    views = defaultdict(list)
    for place, index in enumerate(outputs.rows):
        views[_key(kept.rows[index])].append(place)
    opinions = {}
    for key, at in views.items():
        logits, distance = outputs.outputs.logits[at].mean(0), outputs.outputs.distances[at].mean()
        opinions[key] = Opinion(
            dict(zip(kept.classes, calibration.probabilities(logits), strict=True)),
            float(calibration.strangeness(logits, distance)),
            all(kept.split.doubts[index] for index in outputs.rows[at]),
        )
    return opinions
