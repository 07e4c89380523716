"""Run one gait tool over files for measure_peers.py, in whichever Python has that tool.

    python benchmarks/measure_runner.py TOOL REPEATS OUT.json FILE...

Every tool is called as its own quick start says, with default settings, and is timed by this same
code. None of them reads the events that a file lists.
"""

import json
import statistics
import sys
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

Events = list[tuple[str, str, float]]  # side, "strike" or "off", seconds from the first frame


def with_gaitzoo(gaitzoo: ModuleType, path: str) -> Events:
    """Events, strides, measures and angle curves."""
    measurement = gaitzoo.measure(path)
    if measurement.analysis is None:
        raise ValueError(measurement.reason)
    return measurement.analysis.events


def with_myogait(myogait: ModuleType, path: str) -> Events:
    """Events, cycles, measures and angle curves."""
    return _from_lists(myogait.run_pipeline(path)["data"]["events"])


def with_gaitkit(gaitkit: ModuleType, path: str) -> Events:
    """Events, and the times of each cycle, which are all that it measures."""
    result = gaitkit.detect(path)
    _ = result.cycles  # made only when asked for
    return _from_lists(vars(result))


def _from_lists(lists: dict[str, Any]) -> Events:
    """Both peers keep a list for each side and kind, such as `left_hs`."""
    return [
        (side, kind, float(event["time"]))
        for side in ("left", "right")
        for kind, short in (("strike", "hs"), ("off", "to"))
        for event in lists[f"{side}_{short}"]
    ]


TOOLS = {"gaitzoo": with_gaitzoo, "myogait": with_myogait, "gaitkit": with_gaitkit}


def outcome(tool: str, path: str, repeats: int) -> dict[str, Any]:
    """A file's `events` and median CPU `seconds`, or the `refusal` that the tool gave."""
    module, run = import_module(tool), TOOLS[tool]
    try:
        events = run(module, path)  # not timed: it makes any imports that the tool put off
    except Exception as error:  # a crash leaves a user with as little as a refusal does
        return {"refusal": str(error) or type(error).__name__}
    if not events:
        return {"refusal": "no error, and no events"}
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        run(module, path)
        seconds.append(time.process_time() - start)
    return {"events": events, "seconds": statistics.median(seconds)}


if __name__ == "__main__":
    tool, repeats, out, *paths = sys.argv[1:]
    outcomes = [outcome(tool, path, int(repeats)) for path in paths]
    Path(out).write_text(json.dumps({"version": version(tool), "outcomes": outcomes}))
