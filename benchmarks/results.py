"""Writes docs/results.md from the runs in runs.py, training any that are missing."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import fusion
import numpy as np
import robustness
import tally
from common import ROOT, machine, table
from runs import GAF_ABLATIONS, run

from gaitzoo.core.files import write_text
from gaitzoo.reports.wording import percent

# Each row's title, its runs' name, and the published accuracy on GIST.
MODELS = (
    ("`gait-tcn`", "gait-tcn", ""),
    ("`gait-tcn`, 2D", "gait-tcn-2d", ""),
    ("`fp-gcn`", "fp-gcn", "98.78%"),
    ("`fp-gcn`, F-GCN ablation", "f-gcn", "96.75%"),
    ("`fp-gcn`, P-GCN ablation", "p-gcn", "95.18%"),
    ("`st-gcn`, one epoch", "st-gcn", "94.50%"),
    ("`gaf-adaboost-skeleton`", "gaf-skeleton", "98.72%"),
    ("`icbam-facn`, drawn silhouettes", "icbam", ""),
)
GAIT_WEIGHTS = {
    "gait-tcn.gist": "gait-tcn-loso",
    "fp-gcn.gist": "fp-gcn-loso",
    "gait-tcn.gist-2d": "gait-tcn-2d-loso",
    "gaf-adaboost-skeleton.gist": "gaf-skeleton-loso",
    "icbam-facn.gist": "icbam-loso",
}
NOISE_DECIBELS = 10


def cell(
    name: str, show: Callable[[dict[str, Any]], str] = lambda m: percent(m["accuracy"])
) -> str:
    return show(run(name).metrics)


def kept(name: str, key: str, measure: Callable[[], Any]) -> Any:
    """A measurement of a run's models, made once and kept in its folder."""
    path = run(name).folder / f"{key}.json"
    if not path.exists():
        write_text(path, json.dumps(measure()))
    return json.loads(path.read_text())


def subjects(numbers: range) -> Callable[[dict[str, Any]], str]:
    return lambda m: percent(np.mean([m["per_subject"][f"human{n}"]["accuracy"] for n in numbers]))


def gist() -> str:
    rows = [
        [
            title,
            cell(loso := f"{name}-loso"),
            cell(loso, subjects(range(1, 6))),
            cell(loso, subjects(range(6, 11))),
            cell(f"{name}-random"),
            paper,
            cell(loso, lambda m: f"{m['parameters'] / 1e6:.2f} M"),
        ]
        for title, name, paper in MODELS
    ]
    header = [
        "Model",
        "`loso`",
        "Subjects 1-5",
        "Subjects 6-10",
        "`random` (leaky)",
        "Paper",
        "Parameters",
    ]
    return table(header, rows)


def seeds() -> str:
    names = [f"gait-tcn-loso{suffix}" for suffix in ("", "-seed1", "-seed2")]
    mean = percent(np.mean([run(name).metrics["accuracy"] for name in names]))
    return f"{', '.join(map(cell, names))}, a mean of **{mean}**"


def errors(name: str) -> list[str]:
    return tally.cells(tally.tally(tally.answers_of(run(name))))


def wrong_and_declined(name: str) -> list[str]:
    """Where no class is ill: the wrong answers, and the recordings declined."""
    answers = tally.answers_of(run(name))
    wrong = sum(said not in (truth, None) for truth, said in answers)
    declined = sum(said is None for _, said in answers)
    return [tally.share(count, len(answers)) for count in (wrong, declined)]


def gist_errors() -> str:
    rows = (
        [
            title,
            *errors(loso := f"{name}-loso"),
            cell(loso, lambda m: percent(m["accuracy_answered"])),
            cell(loso, lambda m: percent(m["calibration_error"])),
        ]
        for title, name, _ in MODELS
    )
    return table(["Model", *tally.HEADER, "Right when answered", "Calibration error"], rows)


def other_labs() -> str:
    rows = (
        [f"`{weights}`", lab, *tally.cells(counts)]
        for weights, name in GAIT_WEIGHTS.items()
        for lab, counts in kept(name, "other-labs", partial(robustness.other_labs, name)).items()
    )
    return table(["Weights", "Recordings", *tally.HEADER], rows)


def altered() -> str:
    rows = []
    for model in ("gait-tcn", "fp-gcn", "gait-tcn-2d"):
        name = f"{model}-loso"
        changes = kept(name, "altered", partial(robustness.altered_walks, name))
        title = next(title for title, each, _ in MODELS if each == model)
        rows += [[title, change, *tally.cells(counts)] for change, counts in changes.items()]
    return table(["Model", "Change", *tally.HEADER], rows)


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
    runs = {
        "`gaf_audio`": ("gaf-audio-whole", "gaf-audio-footsteps"),
        "`sound_svm`": ("svm-esc", "svm-footsteps"),
    }
    rows = (
        [title, cell(esc), cell(steps), *wrong_and_declined(steps)]
        for title, (esc, steps) in runs.items()
    )
    return table(["Recipe", "ESC-10", "With footsteps", "Named wrongly", "Declined"], rows)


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


def gaf_ablations() -> str:
    rows = (
        [
            name.replace("-", " "),
            cell(f"gaf-audio-{name}"),
            cell(f"gaf-skeleton-{name}"),
            *errors(f"gaf-skeleton-{name}"),
        ]
        for name in GAF_ABLATIONS
    )
    return table(["Variant", "ESC-10", "GIST, three subjects held out", *tally.HEADER], rows)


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
    *(gist, seeds, gist_errors, altered, other_labs, casia_a),
    *(sound, footsteps, gaf_ablations, two_sensors, composed_tasks),
)

if __name__ == "__main__":
    tables = {make.__name__: make() for make in TABLES}
    template = (ROOT / "benchmarks/results.template.md").read_text()
    write_text(ROOT / "docs/results.md", template.format(machine=machine(), **tables))
