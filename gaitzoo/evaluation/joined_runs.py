"""Several runs' kept outputs, joined by recording, for a fusion strategy to be fitted on."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.data.names import listed, plain
from gaitzoo.data.splitting import labelled
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.fusion.evidence import Fusion, Opinion
from gaitzoo.inference.bundle import read_config
from gaitzoo.inference.decision import Rule
from gaitzoo.inference.panel import Panel, opinion
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.base import UNFAMILIAR, Decision


class Key(NamedTuple):
    """What the rows of one event share, in every run."""

    subject: str
    label: str
    recording: str


Events = dict[Key, list[Opinion | None]]  # an opinion for each source


class JoinedRuns:
    """Runs whose folds agree, joined by recording.

    Args:
        kept: Each source's run, by the source's name.

    Raises:
        GaitzooError: If fusing them would leak, or their labels or recordings do not match.
    """

    def __init__(self, kept: dict[str, FoldOutputs]) -> None:
        self.kept = kept
        self.configs = [read_config(each.run.folder / "model") for each in kept.values()]
        self.panel = Panel({name: each.classes for name, each in kept.items()})
        self.identity = all(config.card.identity for config in self.configs)
        self.fold_names = [fold.name for fold in next(iter(kept.values())).folds]
        self.rows: dict[Key, Row] = {}
        for each in kept.values():
            for row in _labelled_rows(each):
                self.rows.setdefault(self.key(row), row)
        self._check_splits()
        self._check_labels()

    @property
    def healthy(self) -> list[str]:
        """The classes that any source says mean that nothing is wrong."""
        labels = (label for config in self.configs for label in config.healthy)
        return list(dict.fromkeys(map(self.panel.spelt, labels)))

    def key(self, row: Row) -> Key:
        """The event that a row belongs to."""
        return Key(plain(row.subject), self.panel.spelt(row.label), row.recording)

    def fit(self, strategy: Fusion, scored: int | None) -> Fusion:
        """Fit a strategy on every fold's validation outputs.

        Args:
            strategy: An unfitted strategy.
            scored: The fold that it will be scored on, whose tested people are left out; None for
                the strategy that is saved.
        """
        tested: set[Hashable] = set()
        if scored is None:
            rules = [config.rule for config in self.configs]
        else:
            rules = [each.rules[scored] for each in self.kept.values()]
            for each in self.kept.values():
                tested |= self._units(each, each.folds[scored].test)
        events, labels = [], []
        for number in range(len(self.fold_names)):
            outputs = [each.validations[number] for each in self.kept.values()]
            for key, event in self._events(outputs, rules).items():
                if self._unit(key) not in tested:
                    events.append(event)
                    labels.append(key.label)
        return self.panel.fit(strategy, events, labels)

    def test_events(self, number: int) -> Events:
        """What each source said of the events that a fold tests."""
        sources = self.kept.values()
        return self._events([s.tests[number] for s in sources], [s.rules[number] for s in sources])

    def answers(self, strategy: Fusion) -> Answers:
        """The fused answer for every tested event, by a strategy that is fitted for each fold."""
        rows, verdicts, names = [], [], []
        for number, name in enumerate(self.fold_names):
            events = self.test_events(number)
            rows += [replace(self.rows[key], label=key.label, view="") for key in events]
            verdicts += self.panel.decide(self.fit(strategy, number), list(events.values()))
            names += [name] * len(events)
        probabilities = np.array([verdict.probabilities for verdict in verdicts])
        reasons = [verdict.reason for verdict in verdicts]
        return Answers(rows, self.panel.classes, probabilities, reasons, names, self.healthy)

    def accuracy_alone(self) -> dict[str, float]:
        """Each source's accuracy on the events that it has an input for, declined or not."""
        folds = [self.test_events(number) for number in range(len(self.fold_names))]
        truth = np.array([self.panel.classes.index(key.label) for fold in folds for key in fold])
        said = self.panel.regardless([event for fold in folds for event in fold.values()])
        right, present = said.argmax(-1) == truth[:, None], said.any(-1)
        shares = (right & present).sum(0) / present.sum(0)
        return dict(zip(self.kept, shares.tolist(), strict=True))

    def describe(self, answers: Answers) -> list[dict[str, Any]]:
        """Each fold's subjects and fused accuracy, as `metrics.json` lists them."""
        theirs = zip(*(each.run.metrics["folds"] for each in self.kept.values()), strict=True)
        described = []
        for name, folds in zip(self.fold_names, theirs, strict=True):
            right = answers.right[np.array(answers.folds) == name]
            fold: dict[str, Any] = {"name": name, "accuracy": float(right.mean())}
            for side in ("train_subjects", "test_subjects"):
                fold[side] = list(dict.fromkeys(name for each in folds for name in each[side]))
            described.append(fold)
        return described

    def cautions(self) -> list[str]:
        """Each label that was matched in spite of its spelling, or that only some sources know."""
        said = []
        for name, own in self.panel.known.items():
            classes = [self.panel.spelt(label) for label in own]
            for label, spelt in zip(own, classes, strict=True):
                if label != spelt:
                    said.append(f"The label '{label}' of {name} was taken for '{spelt}'.")
            lacking = [label for label in self.panel.classes if label not in classes]
            if lacking:
                said.append(f"The source {name} has no class for {listed(lacking)}.")
        return said

    def _events(self, outputs: Sequence[RowOutputs], rules: Sequence[Rule]) -> Events:
        events: Events = defaultdict(lambda: [None] * len(self.kept))
        for source, kept in enumerate(self.kept.values()):
            views = defaultdict(list)
            for index, decision in kept.decide(rules[source], outputs[source]).items():
                views[self.key(kept.rows[index])].append(decision)
            for key, decisions in views.items():
                events[key][source] = _pooled(
                    decisions, kept.classes, rules[source].calibration.floor
                )
        return events

    def _unit(self, key: Key) -> Hashable:
        return key if self.identity else key.subject

    def _units(self, kept: FoldOutputs, rows: Iterable[int]) -> set[Hashable]:
        """The people in these rows. Where they are the labels, the labelled events."""
        if self.identity:
            return {self.key(kept.rows[index]) for index in labelled(kept.rows, rows)}
        return {plain(kept.rows[index].subject) for index in rows}

    def _check_splits(self) -> None:
        for (name, kept), (other_name, other) in permutations(self.kept.items(), 2):
            if len(kept.folds) != len(other.folds):
                raise GaitzooError(
                    f"{name} and {other_name} have different folds, so fusing would leak."
                )
            for fold, theirs in zip(kept.folds, other.folds, strict=True):
                seen = self._units(other, theirs.training_side)
                for row in (kept.rows[index] for index in fold.test):
                    if self._unit(self.key(row)) in seen:
                        tested = row.recording if self.identity else row.subject
                        raise GaitzooError(
                            f"Fusing would leak: {name} is tested on {tested}, which {other_name} "
                            "was trained on. Train both with the same subjects, protocol and seed."
                        )

    def _check_labels(self) -> None:
        keys = {name: set(map(self.key, _labelled_rows(each))) for name, each in self.kept.items()}
        for name, other_name in combinations(keys, 2):
            own, theirs = _labels_by_walk(keys[name]), _labels_by_walk(keys[other_name])
            pairs = {(own[walk], theirs[walk]) for walk in own.keys() & theirs.keys()}
            clashes = sorted(f"'{one}' and '{other}'" for one, other in pairs if one != other)
            if clashes:
                raise GaitzooError(
                    f"{name} and {other_name} give the same recordings different labels: "
                    f"{'; '.join(clashes)}. Label them alike in both manifests, and train again."
                )
        share_a_recording = sum(map(len, keys.values())) > len(self.rows)
        share_a_class = sum(map(len, self.panel.known.values())) > len(self.panel.classes)
        if share_a_class and not share_a_recording:
            raise GaitzooError(
                "These runs share no recording. Rows of one walk need the same subject, label and "
                "recording in every manifest."
            )


def _labelled_rows(kept: FoldOutputs) -> list[Row]:
    return [row for row in kept.rows if row.label]


def _labels_by_walk(keys: set[Key]) -> dict[tuple[str, str], str]:
    """The label of each subject's recordings. A name that serves under two labels is left out."""
    labels = defaultdict(list)
    for key in keys:
        labels[key.subject, key.recording].append(key.label)
    return {walk: own[0] for walk, own in labels.items() if len(own) == 1}


def _pooled(views: list[Decision], classes: list[str], floor: float) -> Opinion:
    """One source's opinion of a recording: the mean over its views, less those that it declines."""
    heard = [view for view in views if not view.reason] or views
    probabilities = np.mean([view.probabilities for view in heard], axis=0)
    reason = heard[0].reason
    if not reason and probabilities.max() < floor:  # the views disagree
        reason = UNFAMILIAR
    strangeness = sum(view.strangeness for view in heard) / len(heard)
    return opinion(dict(zip(classes, probabilities, strict=True)), strangeness, reason)
