"""gaitzoo beside myogait and gaitkit on the same motion capture: refusals, errors and time.

The peers live in an environment of their own, whose Python is named in GAITZOO_PEERS_PYTHON:

    python -m venv DIR
    DIR/bin/pip install "myogait[c3d]==0.9.2" "gaitkit[c3d]==1.5.0"
    GAITZOO_PEERS_PYTHON=DIR/bin/python python benchmarks/measure_peers.py

It takes about three minutes. measure_runner.py shows how each tool is called. These are the
results of default settings, and not each tool's best: myogait's one call takes a walk to go along
the lab's Y axis, and most of its false events are in walks that do not.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import real, table
from event_scoring import HEADER, Score, Trial, marked_trials, scored_spans, skeleton_of

from gaitzoo.gait.events import Event

PEERS = ("myogait", "gaitkit")
REPEATS = 3
CAUSES_SHOWN = 3
ONE_CORE = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

EventsByPath = Mapping[str, Sequence[Event]]


@dataclass(frozen=True)
class Run:
    """What one tool made of each file, by the file's path within `mocap`."""

    title: str
    events: dict[str, list[Event]]
    seconds: dict[str, float]
    refusals: dict[str, str]


def peer_tables(held_out: EventsByPath | None = None, repeats: int = REPEATS) -> str:
    """Three Markdown tables: the files refused, the errors of the events, and the time.

    Args:
        held_out: gaitzoo's events for each `Trial.path`, from networks that never saw that file's
            lab. Without them, its errors are the shipped network's, and are labelled so.
        repeats: How many times each tool is timed on each file.
    """
    peers_python = os.environ.get("GAITZOO_PEERS_PYTHON")
    if not peers_python:
        sys.exit("Set GAITZOO_PEERS_PYTHON: see the top of benchmarks/measure_peers.py.")
    trials = marked_trials()
    peers = [_run(peers_python, peer, trials, repeats) for peer in PEERS]
    ours = _run(sys.executable, "gaitzoo", trials, repeats)
    runs = [ours, *peers]
    shared = [trial for trial in trials if all(trial.path in run.events for run in runs)]

    if held_out is None:
        found: dict[str, EventsByPath] = {f"{ours.title}, trained on these labs": ours.events}
    else:
        found = {f"{ours.title}, each lab left out": held_out}
    found |= {peer.title: peer.events for peer in peers}
    return "\n\n".join(
        [
            _refusal_table(runs, trials),
            _error_table(found, trials, shared),
            _time_table(runs, shared),
        ]
    )


def _run(python: str, tool: str, trials: list[Trial], repeats: int) -> Run:
    runner = Path(__file__).with_name("measure_runner.py")
    files = [real("mocap") / trial.path for trial in trials]
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "outcomes.json"
        command = [python, runner, tool, str(repeats), out, *files]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | ONE_CORE)
        if done.returncode:
            sys.exit(f"{tool} failed: {done.stderr[-2000:]}")
        written = json.loads(out.read_text())
    run = Run(f"{tool} {written['version']}", {}, {}, {})
    for trial, outcome in zip(trials, written["outcomes"], strict=True):
        if "refusal" in outcome:
            run.refusals[trial.path] = _cause(outcome["refusal"])
        else:
            run.events[trial.path] = [Event(*event) for event in outcome["events"]]
            run.seconds[trial.path] = outcome["seconds"]
    return run


def _cause(message: str) -> str:
    """A message's first sentence without the file's name, so that like causes count together."""
    unnamed = re.sub(r"( in)? ?\S+\w\.(c3d|trc)\b:?", "", message).strip()
    return re.split(r"\.\s|\n", unnamed)[0].removesuffix(".")


def _refusal_table(runs: list[Run], trials: list[Trial]) -> str:
    formats = Counter(Path(trial.path).suffix for trial in trials)
    header = [f"Refused, of {count} {suffix[1:].upper()}" for suffix, count in formats.items()]
    rows = []
    for run in runs:
        refused = Counter(Path(path).suffix for path in run.refusals)
        commonest = Counter(run.refusals.values()).most_common(CAUSES_SHOWN)
        causes = "; ".join(f'"{cause}" ({count})' for cause, count in commonest)
        rows.append([run.title, *(refused[suffix] for suffix in formats), causes or "-"])
    return table(["Tool", *header, "Commonest causes"], rows)


def _error_table(found: dict[str, EventsByPath], trials: list[Trial], shared: list[Trial]) -> str:
    """Every mark in a file that a tool refused counts as missed."""
    groups = {f"All {len(trials)}": trials, f"The {len(shared)} that every tool measured": shared}
    rows = []
    for files, group in groups.items():
        for tool, events in found.items():
            score = Score()
            for trial in group:
                spans = scored_spans(skeleton_of(trial.path))
                score.add(events.get(trial.path, []), trial.marks, spans)
            rows.append([files, tool, *score.cells()])
    return table(["Files", "Tool", *HEADER], rows)


def _time_table(runs: list[Run], shared: list[Trial]) -> str:
    """CPU time from a file to its events and measures, over the files that every tool measured."""
    times = [1000 * np.array([run.seconds[trial.path] for trial in shared]) for run in runs]
    rows = []
    for run, own in zip(runs, times, strict=True):
        cells = [run.title]
        for average in (np.median, np.mean):
            cells += [f"{average(own):.1f}", f"{average(own) / average(times[0]):.1f}x"]
        rows.append(cells)
    median = f"Median of {len(shared)} files (ms)"
    return table(["Tool", median, "Over gaitzoo's", "Mean (ms)", "Over gaitzoo's"], rows)


if __name__ == "__main__":
    print(peer_tables())
