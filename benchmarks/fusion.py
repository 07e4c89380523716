"""Fusion on real data: two GIST sensors of one walk, and a visual and a sound task composed.

Each strategy is fitted by the code behind `gaitzoo fuse`, on clean validation outputs. It meets
the faults only in the test.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from robustness import Change, moved, thinned
from runs import run

from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.joined_runs import JoinedRuns
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.fusion.evidence import Event, create_fusion
from gaitzoo.inference.decision import Decision, Rule
from gaitzoo.inference.fused import opinion_of
from gaitzoo.inference.panel import Verdict
from gaitzoo.readers import read
from gaitzoo.recordings import Skeleton

SENSORS = ("1", "2")
STRATEGIES = {
    **{f"`{name}`": (name, {}) for name in ("mean", "product", "dempster-shafer", "ttao-dset")},
    "`ttao-dset`, without TTAO": ("ttao-dset", {"ttao": False}),
    "`ttao-dset`, with the WGAN": ("ttao-dset", {"wgan": True}),
}
OUTCOMES = ("right", "ill_called_well", "well_called_ill", "other_wrong", "declined")
NOISE, TREMBLE = 0.1, 0.01  # metres: of a failing tracker, and of a person who stands
DROPPED = 0.7

Trials = dict[str, list[tuple[str, Event]]]  # by condition, each event with its true label
Counts = dict[str, dict[str, dict[str, int]]]  # by strategy, condition and outcome


def noisy(walk: Skeleton, rng: np.random.Generator) -> Skeleton:
    return moved(walk, walk.positions + rng.normal(0, NOISE, walk.positions.shape))


def frozen_leg(walk: Skeleton, rng: np.random.Generator) -> Skeleton:
    side = rng.choice(["left", "right"])
    leg = [walk.joints.index(f"{side}_{part}") for part in ("knee", "ankle", "foot")]
    positions = walk.positions.copy()
    from_pelvis = positions[:, leg] - positions[:, :1]
    positions[:, leg] = positions[:, :1] + from_pelvis[len(positions) // 2]
    return moved(walk, positions)


def standing(walk: Skeleton, rng: np.random.Generator) -> Skeleton:
    pose = walk.positions[len(walk.positions) // 2]
    return moved(walk, pose + rng.normal(0, TREMBLE, walk.positions.shape))


FAULTS: dict[str, Change] = {
    "10 cm of noise": noisy,
    "One leg frozen": frozen_leg,
    "70% of frames dropped": lambda walk, rng: thinned(walk, rng.random(len(walk.times)) > DROPPED),
}


class OneSensor(FoldOutputs):
    """A run on every sensor, as a source that has only one sensor's files."""

    def __init__(self, run: Run, sensor: str) -> None:
        super().__init__(run)
        self.sensor = sensor

    def decide(self, rule: Rule, kept: RowOutputs) -> dict[int, Decision]:
        decisions = super().decide(rule, kept).items()
        return {index: said for index, said in decisions if self.rows[index].view == self.sensor}


class Tally:
    """The outcomes of each strategy, and of each source alone, under each condition."""

    def __init__(self, joined: JoinedRuns) -> None:
        self.joined = joined
        self.counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))

    def add_fold(self, number: int, trials: Trials) -> None:
        panel, sources = self.joined.panel, list(self.joined.kept)
        for name, strategy in STRATEGIES.items():
            fitted = self.joined.fit(create_fusion(*strategy), number)
            for condition, labelled in trials.items():
                labels, events = zip(*labelled, strict=True)
                self._count(name, condition, labels, panel.decide(fitted, events))
        for kept, source in enumerate(sources):
            for condition, labelled in trials.items():
                labels, events = zip(*labelled, strict=True)
                alone = [[s if k == kept else None for k, s in enumerate(e)] for e in events]
                verdicts = panel.decide(create_fusion("mean"), alone)
                self._count(f"{source} alone", condition, labels, verdicts)

    def totals(self) -> Counts:
        return {
            name: {title: {key: each[key] for key in OUTCOMES} for title, each in own.items()}
            for name, own in self.counts.items()
        }

    def _count(
        self, name: str, condition: str, labels: Sequence[str], verdicts: list[Verdict]
    ) -> None:
        self.counts[name][condition].update(map(self._outcome, labels, verdicts, strict=True))

    def _outcome(self, label: str, verdict: Verdict) -> str:
        if verdict.reason is not None:
            return "declined"
        said = self.joined.panel.classes[verdict.probabilities.argmax()]
        if said == label:
            return "right"
        is_well, called_well = label in self.joined.healthy, said in self.joined.healthy
        if is_well == called_well:
            return "other_wrong"
        return "ill_called_well" if called_well else "well_called_ill"


def two_sensors(walks: Run | None = None) -> Counts:
    """Each walk as two sensors saw it: clean, and with each fault in one sensor or the other."""
    walks, rng = walks or run("gait-tcn-loso"), np.random.default_rng(0)
    sources = [OneSensor(walks, sensor) for sensor in SENSORS]
    joined = JoinedRuns({f"Sensor {each.sensor}": each for each in sources})
    paths = {(joined.key(row), row.view): row.path for row in sources[0].rows}
    tally = Tally(joined)
    for number in range(len(joined.fold_names)):
        predictor, trials = sources[0].predictor(number), defaultdict(list)
        seen_by_both = {key: said for key, said in joined.test_events(number).items() if all(said)}
        for place, (key, clean) in enumerate(seen_by_both.items()):
            trials["Clean"].append((key.label, clean))
            bad = place % len(SENSORS)
            walk = read(paths[key, SENSORS[bad]])
            for title, fault in FAULTS.items():
                event = list(clean)
                with np.errstate(all="ignore"):
                    event[bad] = opinion_of(predictor.predict([fault(walk, rng)])[0])
                trials[title].append((key.label, event))
        tally.add_fold(number, trials)
    return tally.totals()


def composed_tasks(walks: Run | None = None, sounds: Run | None = None) -> Counts:
    """Gaits and sounds as one task, in which one source always has none of its business."""
    seen = FoldOutputs(walks or run("gait-tcn-loso"))
    heard = FoldOutputs(sounds or run("gaf-audio-footsteps"))
    rng, count = np.random.default_rng(0), min(len(seen.folds), len(heard.folds))
    for kept in (seen, heard):
        # `fuse` pairs folds one to one. Their rules stay as the whole run calibrated them.
        kept.rules, kept.folds = kept.rules[:count], kept.folds[:count]
    joined = JoinedRuns({"Skeleton": seen, "Sound": heard})
    tally = Tally(joined)
    for number in range(count):
        see, hear, trials = seen.predictor(number), heard.predictor(number), defaultdict(list)
        clips = rng.permutation(heard.folds[number].test)
        for index, other in zip(clips, rng.permutation(seen.folds[number].test), strict=False):
            of_sound, of_walk = heard.rows[index], seen.rows[other]
            clip, walk = read(of_sound.path), read(of_walk.path)
            silence = replace(clip, samples=np.zeros_like(clip.samples))
            inputs = {
                "A walk, in silence": (of_walk, walk, silence),
                "A sound, with a person standing": (of_sound, standing(walk, rng), clip),
            }
            for title, (row, skeleton, sound) in inputs.items():
                said = see.predict([skeleton]) + hear.predict([sound])
                trials[title].append((row.label, [opinion_of(each) for each in said]))
        tally.add_fold(number, trials)
    return tally.totals()


if __name__ == "__main__":
    for counts in (two_sensors(), composed_tasks()):
        for name, conditions in counts.items():
            for condition, outcomes in conditions.items():
                print(name, condition, outcomes, sep="; ", flush=True)
