"""Writes docs/measure-accuracy.md. See measure_peers.py for the environment that it needs."""

import numpy as np
from angles import angle_tables
from common import ROOT, machine, table, write_page
from events import NETWORK, labs_table, left_out, measures_table, methods_table, poses_table
from measure_peers import peer_tables
from views import views_table

from gaitzoo.demo.walker import GAITS, Person, walk
from gaitzoo.gait.analysis import analyse

SIMULATED_PEOPLE = 10


def lengths_table() -> str:
    """Errors in percent of the simulator's truth, which is its pelvis's travel in whole cycles."""
    errors: dict[str, list[float]] = {"speed": [], "stride_length": [], "step_length": []}
    for seed in range(SIMULATED_PEOPLE):
        for gait in GAITS:
            take = walk(Person.random(np.random.default_rng(seed)), gait, cycles=6, seed=seed)
            travel = take.skeleton.positions[:, 0, 0]
            stride = np.interp(5 * take.cycle, take.skeleton.times, travel) / 5
            found = analyse(take.skeleton).summaries
            for name, true in zip(errors, (stride / take.cycle, stride, stride / 2), strict=True):
                errors[name].append(abs(found[name].value / true - 1))
    rows = [
        [f"`{name}`", len(own), f"{np.mean(own):.1%}", f"{max(own):.1%}"]
        for name, own in errors.items()
    ]
    return table(["Measure", "Simulated walks", "Mean error", "Largest"], rows)


if __name__ == "__main__":
    held_out = {path: each.events for path, each in left_out(NETWORK, "markers").items() if each}
    tables = {
        "methods": methods_table(),
        "markers": labs_table("markers"),
        "joints": labs_table("joints"),
        "poses": poses_table(),
        "measures": measures_table(),
        "lengths": lengths_table(),
        "views": views_table(),
        "angles": angle_tables(),
        "peers": peer_tables(held_out),
    }
    write_page("measure_accuracy", ROOT / "docs/measure-accuracy.md", tables, machine())
