"""Writes docs/results.md from the shipped weights and the runs in runs.py, training any missing."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import fusion
import numpy as np
import robustness
import tally
import unfamiliar
import walking_speed
from common import make_page, table
from runs import kept, run, three_seeds

from gaitzoo.evaluation.run_folder import Run
from gaitzoo.inference.bundle import read_config
from gaitzoo.inference.loading import find_bundle
from gaitzoo.reports.wording import percent
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.class_scores import score

# The name of each model's runs, and its row's title.
MODELS = {
    "gait-tcn": "`gait-tcn`",
    "fp-gcn": "`fp-gcn`",
    "icbam": "`icbam-facn`, drawn from the side",
    "icbam-two-views": "`icbam-facn`, drawn from two views",
}
GIST_WEIGHTS = (
    "gait-tcn.gist",
    "gait-tcn.gist-2d",
    "fp-gcn.gist",
    "gaf-adaboost-skeleton.gist",
    "icbam-facn.gist",
)
GIST_HEADER = ["Model", "`loso`", "Subjects 1-5", "Subjects 6-10", "Parameters"]
NOISE_DECIBELS = 10


def cell(
    name: str, show: Callable[[dict[str, Any]], str] = lambda m: percent(m["accuracy"])
) -> str:
    return show(run(name).metrics)


def subjects(numbers: range) -> Callable[[dict[str, Any]], str]:
    return lambda m: percent(np.mean([m["per_subject"][f"human{n}"]["accuracy"] for n in numbers]))


@cache
def by_speed() -> Answers:
    return walking_speed.answers(run("gait-tcn-loso"))


def gist_line(name: str, title: str) -> list[str]:
    """One model's cells under GIST_HEADER."""
    loso = f"{name}-loso"
    return [
        title,
        cell(loso),
        cell(loso, subjects(range(1, 6))),
        cell(loso, subjects(range(6, 11))),
        cell(loso, lambda m: f"{m['parameters'] / 1e6:.2f} M"),
    ]


def gist() -> str:
    rows = [gist_line(*model) for model in MODELS.items()]
    speed = score(by_speed())
    halves = [subjects(numbers)(speed) for numbers in (range(1, 6), range(6, 11))]
    rows.append([tally.SPEED_ALONE, percent(speed["accuracy"]), *halves, ""])
    return table(GIST_HEADER, rows)


def _seeds(by_model: dict[str, list[Run]]) -> str:
    rows = []
    for model, runs in by_model.items():
        each = [own.metrics["accuracy"] for own in runs]
        rows.append([MODELS[model], ", ".join(map(percent, each)), percent(np.mean(each))])
    return table(["Model", "Each seed", "Mean"], rows)


def seeds() -> str:
    return _seeds(three_seeds().runs)


def two_view_seeds() -> str:
    runs = [run(f"icbam-two-views-loso{seed}") for seed in ("", "-seed1", "-seed2")]
    return _seeds({"icbam-two-views": runs})


def wrong_and_declined(name: str) -> list[str]:
    """Where no class is ill: the wrong answers, and the recordings declined."""
    answers = tally.answers_of(run(name))
    wrong = sum(said not in (truth, None) for truth, said in answers)
    declined = sum(said is None for _, said in answers)
    return [tally.share(count, len(answers)) for count in (wrong, declined)]


def gist_errors() -> str:
    def line(title: str, scores: dict[str, Any]) -> list[str]:
        errors = scores["ill_called_well"], scores["well_called_ill"], 1 - scores["answered"]
        others = scores["accuracy_answered"], scores["calibration_error"]
        return [title, *map(percent, (scores["accuracy"], *errors, *others))]

    scores = {f"`{name}`": read_config(find_bundle(name)).card.scores for name in GIST_WEIGHTS}
    scores[MODELS["icbam-two-views"]] = run("icbam-two-views-loso").metrics
    scores[tally.SPEED_ALONE] = score(by_speed())
    header = ["Model", "Accuracy", *tally.HEADER, "Right when answered", "Calibration error"]
    return table(header, (line(*each) for each in scores.items()))


def unknown_gaits() -> str:
    return unfamiliar.unfamiliar_table()


def choice_of_score() -> str:
    return unfamiliar.unfamiliar_table(choosing=True)


def other_labs() -> str:
    by_model = {f"`{weights}`": robustness.other_labs(weights) for weights in GIST_WEIGHTS}
    name = "gait-tcn-loso"
    by_model[tally.SPEED_ALONE] = kept(
        name, "other-labs-by-speed", partial(robustness.other_labs_by_speed, name)
    )
    rows = []
    for model, labs in by_model.items():
        together = sum(map(Counter, labs.values()), Counter())
        # Where a model answers nothing, one line says it all.
        shown = labs if any(not key.endswith("declined") for key in together) else {}
        for lab, counts in (shown | {"**All**": together}).items():
            well = sum(number for key, number in counts.items() if key.startswith("well"))
            called_well = tally.share(counts.get("well: well", 0), well)
            rows.append([model, lab, called_well, *tally.cells(counts)])
    return table(["Weights", "Recordings", "Well called well", *tally.HEADER], rows)


def _altered(titles: dict[str, str]) -> str:
    rows = []
    for model, title in titles.items():
        name = f"{model}-loso"
        changes = kept(name, "altered", partial(robustness.altered_walks, name))
        rows += [[title, change, *tally.cells(counts)] for change, counts in changes.items()]
    return table(["Model", "Change", *tally.HEADER], rows)


def altered() -> str:
    return _altered({model: MODELS[model] for model in ("gait-tcn", "fp-gcn")})


def altered_2d() -> str:
    return _altered({"gait-tcn-2d": "`gait-tcn`, in 2D"})


def casia_a() -> str:
    views = [
        cell("svm-casia-a", lambda m, v=view: percent(m["per_view"][v]["accuracy"]))
        for view in ("00", "45", "90")
    ]
    rows = [
        [
            "`mobilenet-xception-svm` (MobileNetV2 and ResNet-18)",
            *views,
            *wrong_and_declined("svm-casia-a"),
        ],
        ["`icbam-facn`", cell("icbam-casia-a"), "", "", *wrong_and_declined("icbam-casia-a")],
    ]
    return table(["Model", "Side", "Oblique", "Front", "Named wrongly", "Declined"], rows)


def sound() -> str:
    runs = {"`gaf_audio`": "gaf-audio-footsteps", "`sound_svm`": "svm-footsteps"}
    rows = ([title, cell(name), *wrong_and_declined(name)] for title, name in runs.items())
    return table(["Recipe", "Accuracy", "Named wrongly", "Declined"], rows)


def footsteps() -> str:
    name = "gaf-audio-footsteps"
    clean = tally.tally(tally.answers_of(run(name)), well=["footsteps"])
    noisy = kept(name, "noisy", partial(robustness.footsteps_in_noise, name, NOISE_DECIBELS))
    header = [
        "Clips",
        "Other sounds called footsteps",
        "Footsteps called another sound",
        "Declined",
    ]
    rows = [
        ["As recorded", *tally.cells(clean)],
        [f"Over pink noise {NOISE_DECIBELS} dB quieter", *tally.cells(noisy)],
    ]
    return table(header, rows)


def _outcomes(counts: fusion.Counts) -> str:
    keys = ("ill_called_well", "well_called_ill", "other_wrong", "declined")
    conditions = list(next(iter(counts.values())))
    rows = (
        [name, *(" / ".join(str(own[title][key]) for key in keys) for title in conditions)]
        for name, own in counts.items()
    )
    events = (sum(each.values()) for each in next(iter(counts.values())).values())
    return table(["", *conditions], [*rows, ["Events", *events]])


def two_sensors() -> str:
    counts = kept("gait-tcn-loso", "two-sensors", fusion.two_sensors)
    return _outcomes(counts)


def composed_tasks() -> str:
    counts = kept("gaf-audio-footsteps", "composed", fusion.composed_tasks)
    return _outcomes(counts)


TABLES = (
    *(gist, seeds, two_view_seeds, gist_errors, altered, altered_2d),
    *(unknown_gaits, choice_of_score, other_labs),
    *(casia_a, sound, footsteps, two_sensors, composed_tasks),
)

if __name__ == "__main__":
    make_page("results", TABLES)
