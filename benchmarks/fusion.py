"""Fusion on real data: two GIST sensors of one walk, and visual and sound tasks composed."""

from collections import defaultdict
from dataclasses import replace
from itertools import cycle

import numpy as np
from robustness import Change, moved, thinned
from runs import run

from gaitzoo.fusion.evidence import Evidence, Opinion, create_fusion
from gaitzoo.readers import read
from gaitzoo.recordings import Skeleton
from gaitzoo.training.fold_outputs import FoldOutputs
from gaitzoo.zoo.fused import opinion_of

SENSORS = ("1", "2")
STRATEGIES = {
    **{f"`{name}`": (name, {}) for name in ("mean", "product", "dempster-shafer", "ttao-dset")},
    "`ttao-dset`, without TTAO": ("ttao-dset", {"ttao": False}),
    "`ttao-dset`, with the WGAN": ("ttao-dset", {"wgan": True}),
}


def frozen_leg(walk: Skeleton, rng: np.random.Generator) -> Skeleton:
    side = rng.choice(["left", "right"])
    leg = [walk.joints.index(f"{side}_{part}") for part in ("knee", "ankle", "foot")]
    positions = walk.positions.copy()
    positions[:, leg] = (
        positions[:, :1] + (positions[:, leg] - positions[:, :1])[len(positions) // 2]
    )
    return moved(walk, positions)


FAULTS: dict[str, Change] = {
    "10 cm of noise": lambda w, rng: moved(w, w.positions + rng.normal(0, 0.1, w.positions.shape)),
    "One leg frozen": frozen_leg,
    "70% of frames dropped": lambda w, rng: thinned(w, rng.random(len(w.times)) > 0.7),
}
Event = tuple[str, list[Opinion | None]]  # the label, and each source's opinion


def sensor_events(
    kept: FoldOutputs, number: int, rng: np.random.Generator
) -> dict[str, list[Event]]:
    """A fold's walks as two sensors saw them: clean, and with either one under each fault."""
    predictor, views = kept.predictor(number), defaultdict(dict)
    for row in (kept.rows[index] for index in kept.folds[number].test):
        if row.view in SENSORS:
            views[row.label, row.recording][row.view] = read(row.path)
    events = defaultdict(list)
    for ((label, _), seen), bad in zip(views.items(), cycle((0, 1))):
        clean = [opinion_of(predictor.predict(seen[sensor])) for sensor in SENSORS]
        events["Clean"].append((label, clean))
        for title, fault in FAULTS.items():
            said = list(clean)
            with np.errstate(all="ignore"):
                said[bad] = opinion_of(predictor.predict([fault(seen[SENSORS[bad]], rng)])[0])
            events[title].append((label, said))
    return events


def gathered(events: list[Event], known: list[list[str]]) -> tuple[Evidence, np.ndarray]:
    classes = list(dict.fromkeys(sum(known, [])))
    labels = np.array([classes.index(label) for label, _ in events])
    return Evidence.gather([said for _, said in events], known, classes), labels


def errors(
    strategy: tuple[str, dict], fit: list[Event], tests: list[list[Event]], known: list
) -> list[int]:
    fitted = create_fusion(*strategy).fit(*gathered(fit, known))
    scored = (gathered(events, known) for events in tests)
    return [int((fitted.combine(x).probabilities.argmax(1) != y).sum()) for x, y in scored]


def two_sensors() -> dict[str, dict[str, int]]:
    """Errors under loso, fitted on the other subjects' clean walks and other kinds of fault."""
    kept, rng = FoldOutputs(run("gait-tcn-loso")), np.random.default_rng(0)
    known, totals = [kept.classes] * 2, defaultdict(lambda: defaultdict(int))
    folds = [sensor_events(kept, number, rng) for number in range(len(kept.folds))]
    for test in folds:
        for title, events in test.items():
            kinds = [kind for kind in test if kind == "Clean" or kind != title]
            seen = [
                event for fit in folds if fit is not test for kind in kinds for event in fit[kind]
            ]
            for name, strategy in STRATEGIES.items():
                totals[name][title] += errors(strategy, seen, [events], known)[0]
            evidence, labels = gathered(events, known)
            wrong = (evidence.probabilities.argmax(-1) != labels[:, None]) | ~evidence.present
            for source, sensor in enumerate(SENSORS):
                totals[f"Sensor {sensor} alone"][title] += int(wrong[:, source].sum())
            totals["Walks"][title] += len(events)
    return totals


def composed_tasks() -> dict[str, float]:
    """Eight tasks: four gaits with some clip playing, and four sounds with a person standing.

    So one source always has an input that is none of its business.
    """
    walks, sounds, rng = (
        FoldOutputs(run("gait-tcn-loso")),
        FoldOutputs(run("gaf-audio-footsteps")),
        np.random.default_rng(0),
    )
    gaits, noises = (
        ["normal", "antalgic", "lurch", "steppage"],
        ["dog_bark", "baby_cry", "person_sneeze", "fire_crackling"],
    )
    known, totals, count = [gaits, noises], defaultdict(int), 0

    def within(said: object, classes: list[str]) -> Opinion | None:
        """The opinion among these classes. Belief in any other makes the input stranger."""
        if (opinion := opinion_of(said)) is None:
            return None
        share = sum(opinion.probabilities[label] for label in classes)
        shares = {label: opinion.probabilities[label] / share for label in classes}
        return Opinion(shares, opinion.strangeness + 1 - share, opinion.doubted)

    def events(number: int) -> list[Event]:
        see, hear = walks.predictor(number), sounds.predictor(number)
        seen = [walks.rows[i] for i in walks.folds[number].test if walks.rows[i].label in gaits]
        heard = [sounds.rows[i] for i in sounds.folds[number].test]
        ambient = [row for row in heard if row.label not in noises]
        made = []
        for row, other in zip(
            (r for r in heard if r.label in noises), rng.permutation(seen), strict=False
        ):
            walk = read(other.path)
            still = replace(
                walk, positions=walk.positions[20] + rng.normal(0, 0.01, walk.positions.shape)
            )
            for label, skeleton, clip in (
                (row.label, still, row),
                (other.label, walk, rng.choice(ambient)),
            ):
                made.append(
                    (
                        label,
                        [
                            within(see.predict([skeleton])[0], gaits),
                            within(hear.predict(clip.path), noises),
                        ],
                    )
                )
        return made

    folds = [events(number) for number in range(len(sounds.folds))]
    for test in folds:
        fit = [event for other in folds if other is not test for event in other]
        count += len(test)
        for name, strategy in STRATEGIES.items():
            totals[name] += errors(strategy, fit, [test], known)[0]
    return {"n": count} | {name: 1 - wrong / count for name, wrong in totals.items()}


if __name__ == "__main__":
    print(*((name, dict(each)) for name, each in two_sensors().items()), sep="\n", flush=True)
    print(composed_tasks())
