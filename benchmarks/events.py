"""How well gait events, cadence and stance are found, with each lab left out in turn.

    python benchmarks/events.py           prints the tables
    python benchmarks/events.py --ship    trains the networks on every lab, into gaitzoo/weights

The networks of each fold are trained when first needed, in about a minute, and kept.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from common import real, table
from event_methods import Rule, fitted_rule, networks
from event_scoring import HEADER, Score, Trial, marked_trials, scored_spans, skeleton_of, within
from safetensors.numpy import save_file

import gaitzoo
from gaitzoo.gait.analysis import Analysis, analyse
from gaitzoo.gait.events import Timers
from gaitzoo.gait.events.timing import PARTS, shipped_timer
from gaitzoo.gait.legs import LEG_JOINTS
from gaitzoo.gait.measures import STRIDE_MEASURES, summarise
from gaitzoo.gait.signals import interpolate
from gaitzoo.gait.strides import find_strides, stride_times
from gaitzoo.recordings import Notes, Skeleton
from gaitzoo.weights import EVENT_TIMERS

TRIALS = [trial for trial in marked_trials() if trial.marks]
LABS = sorted({trial.lab for trial in TRIALS})
SENSORS = {"markers": "Markers", "joints": "Hips, knees and ankles at 30 Hz"}
NETWORK = "The network"


def as_sensed(path: str, kind: str) -> Skeleton | None:
    """A file of `mocap` as it is, or as no more than hips, knees and ankles at 30 Hz."""
    skeleton = skeleton_of(path)
    if skeleton is None or kind == "markers":
        return skeleton and replace(skeleton, notes=Notes())
    times = np.arange(0, skeleton.times[-1], 1 / 30)
    legs = interpolate(skeleton.times, skeleton.select(LEG_JOINTS), times)
    return Skeleton(legs, LEG_JOINTS, times)


def analysed(skeleton: Skeleton | None, timers: Timers) -> Analysis | None:
    try:
        return skeleton and analyse(skeleton, timers=timers)
    except gaitzoo.GaitzooError:
        return None


def score(trials: Sequence[Trial], found: dict[str, Analysis | None]) -> Score:
    """A refused file's events all count as missed."""
    total = Score()
    for trial in trials:
        analysis, spans = found[trial.path], scored_spans(skeleton_of(trial.path))
        total.add(analysis.events if analysis else [], trial.marks, spans)
    return total


@cache
def _under_rule(rule: Rule, kind: str) -> dict[str, Analysis | None]:
    return {trial.path: analysed(as_sensed(trial.path, kind), lambda _: rule) for trial in TRIALS}


def _rule(shares: Sequence[float]) -> Callable[[Sequence[Trial], str], Timers]:
    def fit(trials: Sequence[Trial], kind: str) -> Timers:
        rule = fitted_rule(lambda tried: score(trials, _under_rule(tried, kind)).errors, shares)
        return lambda _: rule

    return fit


METHODS: dict[str, Callable[[Sequence[Trial], str], Timers]] = {
    "Zeni's rule": lambda trials, kind: lambda _: Rule(),
    "Zeni's rule, less a learnt delay": _rule([0]),
    "A learnt threshold on the foot's speed": _rule([-0.5, -0.25, 0, 0.25, 0.5, 0.75]),
    NETWORK: lambda trials, kind: networks(trials),
}


@cache
def left_out(method: str, kind: str) -> dict[str, Analysis | None]:
    """Each trial's analysis, by a method that was fitted on the other labs."""
    found = {}
    for lab in LABS:
        timers = METHODS[method]([trial for trial in TRIALS if trial.lab != lab], kind)
        for trial in TRIALS:
            if trial.lab == lab:
                found[trial.path] = analysed(as_sensed(trial.path, kind), timers)
    return found


def groups() -> dict[str, list[Trial]]:
    by_lab = {lab: [trial for trial in TRIALS if trial.lab == lab] for lab in LABS}
    return {"All": TRIALS, "Patients": [trial for trial in TRIALS if trial.is_patient], **by_lab}


def methods_table() -> str:
    rows = [
        [sensor, method, *score(TRIALS, left_out(method, kind)).cells()[1:]]
        for kind, sensor in SENSORS.items()
        for method in METHODS
    ]
    return table(["From", "Method", *HEADER[1:]], rows)


def labs_table(kind: str) -> str:
    found = left_out(NETWORK, kind)
    rows = [[name, *score(trials, found).cells()] for name, trials in groups().items()]
    return table(["Left out", *HEADER], rows)


def measures_table() -> str:
    """Each file's cadence and stance, against those of the same strides from the marks."""
    rows = []
    for kind, sensor in SENSORS.items():
        for name in ("All", "Patients"):
            found = left_out(NETWORK, kind)
            errors = [_measure_errors(trial, found[trial.path]) for trial in groups()[name]]
            cadence, stance = np.abs([each for each in errors if each]).T
            cells = [f"{cadence.mean():.2f}", f"{np.mean(cadence <= 1):.0%}"]
            cells += [f"{stance.mean():.2f}", f"{np.mean(stance <= 1.5):.0%}"]
            rows.append([sensor, name, len(cadence), *cells])
    header = ["From", "People", "Files", "Cadence (%)", "Within 1%", "Stance (points)"]
    return table([*header, "Within 1.5"], rows)


def _measure_errors(trial: Trial, analysis: Analysis | None) -> tuple[float, float] | None:
    true = find_strides([within(trial.marks, scored_spans(skeleton_of(trial.path)))])
    whole = ~np.isnan(true.start)
    if analysis is None or not whole.any():
        return None
    same = abs(analysis.strides["end"] - true.end[whole, None]).argmin(1)
    matched = {name: column[same] for name, column in analysis.strides.items()}
    marked = matched | {name: column[whole] for name, column in stride_times(true).items()}
    no_reasons = dict.fromkeys(STRIDE_MEASURES, "")
    theirs, ours = (
        {name: each.value for name, each in summarise(strides, no_reasons).items()}
        for strides in (marked, matched)
    )
    if ours["cadence"] is None:
        return None
    return 100 * (ours["cadence"] / theirs["cadence"] - 1), ours["stance"] - theirs["stance"]


def poses_table() -> str:
    """Each method, fitted on all of `mocap`, on `pose-events`. The network is the shipped one."""
    trials = marked_trials("pose-events")
    skeletons = [gaitzoo.read(real("pose-events") / trial.path, fps=60) for trial in trials]
    rows = []
    for method, fit in METHODS.items():
        timers = shipped_timer if method == NETWORK else fit(TRIALS, "joints")
        total = Score()
        for trial, skeleton in zip(trials, skeletons, strict=True):
            analysis = analysed(skeleton, timers)
            total.add(analysis.events if analysis else [], trial.marks, scored_spans(skeleton))
        errors = [1000 * np.array(own) for own in total.errors.values()]
        lags = ", ".join(f"{own.mean():+.0f}" for own in errors)
        scatter = ", ".join(f"{abs(own - own.mean()).mean():.0f}" for own in errors)
        rows.append([method, *total.cells(), lags, scatter])
    return table(["Method", *HEADER, "Later than the marks (ms)", "Error less that (ms)"], rows)


if __name__ == "__main__":
    if "--ship" in sys.argv:
        for kind in PARTS:
            save_file(dict(networks(TRIALS)(kind).tensors), EVENT_TIMERS / f"{kind}.safetensors")
    else:
        tables = [methods_table(), *map(labs_table, SENSORS), measures_table(), poses_table()]
        print(*tables, sep="\n\n")
