"""From the outputs that a run keeps for each fold to its calibration and its scores."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import Fold, Protocol
from gaitzoo.evaluation.held_out import are_enough, as_held_out, barred
from gaitzoo.evaluation.identification import Trial, identification_results, matches_people
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.evaluation.weighting import weighting_of
from gaitzoo.inference.bundle import read_config
from gaitzoo.inference.decision import Rule
from gaitzoo.inference.domains import Domains
from gaitzoo.inference.loading import torch_predictor
from gaitzoo.inference.predictor import Predictor
from gaitzoo.targets.answers import Tested
from gaitzoo.targets.base import Decision
from gaitzoo.targets.calibration import Calibration, Declining
from gaitzoo.targets.choosing import make_target


class FoldOutputs:
    """A run's rows and folds, with each fold's validation and test outputs.

    Folds are counted from 0. Under `out_of_fold`, the `validations` are the `tests`.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.split = run, run.read_split()
        self.rows, self.folds, self.classes = self.split.rows, self.split.folds, self.split.classes
        self.protocol = Protocol(**self.split.recipe["protocol"])
        self.declining = Declining(**self.split.recipe.get("declining", {}))
        self.target = make_target(self.split.target, self.classes, self.split.healthy)
        self.strata = self.target.strata(self.rows, self.protocol.most_bands)
        self.unit = self.protocol.unit(self.strata)
        self.labels = self.target.encode([row.label for row in self.rows])
        self.strangers = run.stranger_outputs()
        numbers = range(len(self.folds))
        self.tests = [run.read_outputs(number, "test") for number in numbers]
        if self.protocol.pools_tests(self.folds):
            self.validations = self.tests
        else:
            self.validations = [run.read_outputs(number, "validation") for number in numbers]

    @cached_property
    def rules(self) -> list[Rule]:
        """How each fold's model decides.

        It is calibrated on every fold's validation outputs, since one fold's are too few, less all
        those of the people whom it tests.
        """
        rules = []
        for fold in self.folds:
            tested = barred(self.strata, fold, self.unit)
            calibration = self.calibration(self.validations, fold.training_side, tested)
            rules.append(self._rule(calibration, fold.trained_on))
        return rules

    def all_data_rule(self) -> Rule:
        """How the model that was trained on every row decides. Every held-out output serves it."""
        held = list(self.validations)
        if self.validations is not self.tests and self.protocol.validation:
            held += self.tests
        everything = list(range(len(self.rows)))
        return self._rule(self.calibration(held, everything, set()), everything)

    def decide(self, rule: Rule, kept: RowOutputs) -> dict[int, Decision]:
        """What a rule says of each row of some outputs, by the row's index."""
        flags = [self.split.doubts[index] for index in kept.rows]
        domains = [self.split.domains[index] for index in kept.rows]
        decisions = rule.decide(kept.outputs, flags, domains)
        return dict(zip(kept.rows.tolist(), decisions, strict=True))

    def predictor(self, number: int) -> Predictor:
        """A fold's own model, which answers as it did for scoring."""
        config = read_config(self.run.folder / "model")
        rule = self.rules[number]
        own: dict[str, Any] = {"calibration": rule.calibration}
        if choice := self.run.read_choice(number):
            own |= {"parameters": choice.parameters, "preprocessing": choice.preprocessing}
        if rule.domains.trained:  # a run of format 1 kept none for its folds
            own["domains"] = rule.domains
        return torch_predictor(
            config.model_copy(update=own), self.run.read_tensors(number, "weights")
        )

    def results(self) -> tuple[Any, dict[str, Any]]:
        """The target's answers for every tested row, and their scores."""
        if matches_people(self.target, self.protocol.name):
            answers, scores = identification_results(list(map(self.trial, range(len(self.folds)))))
        else:
            answers = self._answers()
            scores = self.target.score(answers)
            if self.target.name == "classes":
                hits, samples = np.concatenate([test.sample_hits for test in self.tests]).sum(0)
                scores["sample_accuracy"] = hits / samples
                scores["validation_accuracy"] = self._validation_accuracy()
        return answers, scores | {"folds": describe(self.folds, self.rows, answers)}

    def trial(self, number: int) -> Trial:
        """A fold's tested people, matched by their embeddings."""
        test, rule = self.tests[number], self.rules[number]
        return Trial.of(
            [self.rows[index] for index in test.rows],
            test.outputs.embeddings,
            [rule.refusal(self.split.doubts[at], self.split.domains[at]) for at in test.rows],
            rule.calibration.impostors,
            self.folds[number].name,
        )

    def calibration(
        self, held: Sequence[RowOutputs], side: list[int], tested: set[int]
    ) -> Calibration:
        """That of a model of this training side, from held-out outputs less the `tested` rows."""
        kept = RowOutputs.joined(held)
        has_truth = self.target.is_known(self.labels[kept.rows])  # probes have none
        free = has_truth & ~np.isin(kept.rows, list(tested))
        enough = are_enough(self.strata, kept.rows[free].tolist(), side, self.unit)
        outputs = as_held_out(kept, self.strata, self.labels, free)
        calibration = self.target.calibrate(outputs, self.declining, enough)
        if not self.strangers:
            return calibration
        weighting = weighting_of([self.rows[at] for each in self.strangers for at in each.rows])
        of_strangers = [each.outputs for each in self.strangers]
        return calibration.wary_of(of_strangers, weighting, self.declining.false_accepts)

    def _rule(self, calibration: Calibration, trained_on: list[int]) -> Rule:
        vouched_for = self.split.recipe.get("domains")
        domains = Domains.of_training(
            self.strata, self.split.domains, trained_on, vouched_for, self.declining.floors
        )
        return Rule(self.target, calibration, domains)

    def _validation_accuracy(self) -> float | None:
        if not any(fold.held_out for fold in self.folds):
            return None
        right = [v.outputs.logits.argmax(1) == self.labels[v.rows] for v in self.validations]
        return float(np.concatenate(right).mean())

    def _answers(self) -> Any:
        rows, names = [], []
        decisions: list[Decision] = []
        for fold, rule, test in zip(self.folds, self.rules, self.tests, strict=True):
            rows += [self.rows[index] for index in test.rows]
            decisions += self.decide(rule, test).values()
            names += [fold.name] * len(test.rows)
        return self.target.answers(rows, decisions, names)


def describe(folds: list[Fold], rows: list[Row], answers: Tested) -> list[dict[str, Any]]:
    """Each fold's subjects and score, as `metrics.json` lists them."""

    def subjects(indices: list[int]) -> list[str]:
        return list(dict.fromkeys(rows[i].subject for i in sorted(indices)))

    names = np.array(answers.folds)
    return [
        {
            "name": fold.name,
            "train_subjects": subjects(fold.training_side),
            "validation_subjects": subjects(fold.held_out),
            "test_subjects": subjects(fold.test),
            "n_test": int((names == fold.name).sum()),
            **answers.among(np.flatnonzero(names == fold.name).tolist()).in_brief(),
        }
        for fold in folds
    ]
