"""Make the gait report's band of healthy walkers, from the `healthy` people of the `mocap` set.

    python benchmarks/healthy_band.py

Run it again whenever events or angles change. Each person counts once, with the mean of their
straight strides on both sides. Only means and standard deviations over people are stored.
"""

import csv
import json
from collections import Counter, defaultdict

import numpy as np
from common import real

import gaitzoo
from gaitzoo.core.files import write_text
from gaitzoo.gait.analysis import Analysis
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES
from gaitzoo.reports.gait_charts import HEALTHY_BAND, JOINTS, straight_curves


def mean_curve(walks: list[Analysis], joint: str) -> Array | None:
    curves = [straight_curves(walk, joint, side) for walk in walks for side in SIDES]
    return np.concatenate(curves).mean(0) if any(map(len, curves)) else None


def mean_measure(walks: list[Analysis], name: str) -> float | None:
    values = [walk.summaries[name].value for walk in walks]
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def over_people(values: list) -> dict:
    known = np.array([value for value in values if value is not None])
    mean, deviation = known.mean(0), known.std(0, ddof=1)
    return {"people": len(known), "mean": mean.round(1).tolist(), "sd": deviation.round(1).tolist()}


def extremes(values: list) -> list[float]:
    known = [value for value in values if value is not None]
    return [round(float(min(known)), 2), round(float(max(known)), 2)]


def main() -> None:
    with real("mocap/walks.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["population"] == "healthy"]
    measurements = gaitzoo.measure([real("mocap") / row["path"] for row in rows])
    people: dict[tuple[str, str], list[Analysis]] = defaultdict(list)
    for row, measured in zip(rows, measurements, strict=True):
        if measured.analysis and mean_curve([measured.analysis], "knee") is not None:
            people[row["repo"], row["subject"]].append(measured.analysis)
        else:
            why = measured.reason or measured.error or "no whole stride"
            print(f"Left out {row['path']}: {why}")

    sources = Counter(repository for repository, _ in people)
    everyone = people.values()
    band = {
        "people": len(people),
        "sources": [
            {"repository": f"github.com/{repository}", "people": count}
            for repository, count in sources.most_common()
        ],
        "speeds": extremes([mean_measure(own, "speed") for own in everyone]),
        "leg_lengths": extremes([own[0].walks[0].stretch.leg_length for own in everyone]),
    }
    for name in ("stance", "double_support"):
        band[name] = over_people([mean_measure(own, name) for own in everyone])
    for joint in JOINTS:
        band[joint] = over_people([mean_curve(own, joint) for own in everyone])
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in band.items()]
    write_text(HEALTHY_BAND, "{\n" + ",\n".join(lines) + "\n}\n")
    print({joint: band[joint]["people"] for joint in JOINTS}, "people; saved in", HEALTHY_BAND)


if __name__ == "__main__":
    main()
