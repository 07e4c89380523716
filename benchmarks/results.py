"""Writes docs/results.md from the runs in runs.py, training any that are missing."""

import json
from collections.abc import Callable
from typing import Any

import fusion
import numpy as np
import robustness
from common import ROOT, WORK, machine, table
from runs import GAF_ABLATIONS, run

from gaitzoo.files import write_text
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
SKELETON_WEIGHTS = {
    "gait-tcn.gist": "gait-tcn",
    "fp-gcn.gist": "fp-gcn",
    "gait-tcn.gist-2d": "gait-tcn-2d",
    "gaf-adaboost-skeleton.gist": "gaf-skeleton",
}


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


def minutes(name: str) -> str:
    def show(metrics: dict[str, Any]) -> str:
        return f"{metrics['seconds'] / 60:.1f} ({(WORK / name / 'threads').read_text()})"

    return cell(name, show)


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
            minutes(loso),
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
        "Minutes (threads)",
    ]
    return table(header, rows)


def seeds() -> str:
    names = [f"gait-tcn-loso{suffix}" for suffix in ("", "-seed1", "-seed2")]
    mean = percent(np.mean([run(name).metrics["accuracy"] for name in names]))
    each, times = ", ".join(map(cell, names)), ", ".join(map(minutes, names))
    return f"{each}, a mean of **{mean}**; minutes {times}"


def declining() -> str:
    rows = []
    for weights, name in (SKELETON_WEIGHTS | {"icbam-facn.gist": "icbam"}).items():
        loso = f"{name}-loso"
        healthy = kept(loso, "healthy", lambda: robustness.healthy_people(loso, "icbam" in loso))  # noqa: B023
        metrics = run(loso).metrics
        scores = [
            percent(metrics[key]) for key in ("answered", "accuracy_answered", "calibration_error")
        ]
        rows.append(
            [
                f"`{weights}`",
                *scores,
                *(
                    f"{healthy[key]} of {healthy['n']}"
                    for key in ("normal", "declined", "pathology")
                ),
            ]
        )
    header = [
        "Weights",
        "GIST: answered",
        "Right when answered",
        "Calibration error",
        "Other labs: `normal`",
        "Declined",
        "A pathology",
    ]
    return table(header, rows)


def altered() -> str:
    names = ("gait-tcn", "fp-gcn")
    scores = [
        kept(f"{n}-loso", "altered", lambda n=n: robustness.altered_walks(f"{n}-loso"))
        for n in names
    ]
    header = [
        "Change",
        *(
            f"`{n}`: {what}"
            for n in names
            for what in ("accuracy", "pathological walks answered rightly")
        ),
    ]
    return table(
        header,
        (
            [
                title,
                *(percent(s[title][key]) for s in scores for key in ("accuracy", "pathological")),
            ]
            for title in scores[0]
        ),
    )


def casia_a() -> str:
    views = [
        cell("svm-casia-a", lambda m, v=view: percent(m["per_view"][v]["accuracy"]))
        for view in ("00", "45", "90")
    ]
    rows = [
        ["`mobilenet-xception-svm` (MobileNetV2 and ResNet-18)", *views, cell("svm-casia-a")],
        ["`icbam-facn`", cell("icbam-casia-a"), "", "", ""],
    ]
    return table(["Model", "Side", "Oblique", "Front", "All"], rows)


def sound() -> str:
    def recall(metrics: dict[str, Any]) -> str:
        return percent(metrics["per_class"]["footsteps"]["sensitivity"])

    runs = {
        "`gaf_audio`": ("gaf-audio-whole", "gaf-audio-footsteps"),
        "`sound_svm`": ("svm-esc", "svm-footsteps"),
    }
    rows = (
        [title, cell(esc), cell(steps), cell(steps, recall)] for title, (esc, steps) in runs.items()
    )
    return table(["Recipe", "ESC-10", "With footsteps", "Footstep recall"], rows)


def gaf_ablations() -> str:
    rows = (
        [name.replace("-", " "), cell(f"gaf-skeleton-{name}"), cell(f"gaf-audio-{name}")]
        for name in GAF_ABLATIONS
    )
    return table(["Variant", "GIST, three subjects held out", "ESC-10"], rows)


def fused() -> tuple[str, int]:
    errors = kept("gait-tcn-loso", "two-sensors", fusion.two_sensors)
    composed = kept("gaf-audio-footsteps", "composed", fusion.composed_tasks)
    rows = (
        [name, *each.values(), percent(composed[name]) if name in composed else ""]
        for name, each in errors.items()
    )
    return table(["Errors", *errors["Walks"], "Composed tasks: accuracy"], rows), composed["n"]


if __name__ == "__main__":
    parts = {
        make.__name__: make()
        for make in (
            gist,
            seeds,
            declining,
            altered,
            casia_a,
            sound,
            gaf_ablations,
        )
    }
    fusion_table, events = fused()
    template = (ROOT / "benchmarks/results.template.md").read_text()
    write_text(
        ROOT / "docs/results.md",
        template.format(machine=machine(), fusion=fusion_table, events=events, **parts),
    )
