"""gaitzoo's hip, knee and ankle angles against those that the labs stored in their own files.

    python benchmarks/angles.py

A curve is one joint of one leg through one file, in every frame where both angles are known. Its
offset is the mean of ours less the lab's, and its error is the RMS of what remains. Every curve
that a lab stored is either scored or listed.
"""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from common import real, table

from gaitzoo.core.errors import GaitzooError
from gaitzoo.gait.analysis import analyse
from gaitzoo.gait.angles import joint_angles
from gaitzoo.readers import read
from gaitzoo.readers.mocap import read_points
from gaitzoo.readers.mocap.points import Points
from gaitzoo.recordings import Array, Skeleton
from gaitzoo.recordings.joints import SIDES, both

JOINTS = ("hip", "knee", "ankle")
TARGET = 4  # degrees RMS
NOT_PATIENTS = ("healthy", "unknown")


@dataclass(frozen=True)
class Curve:
    """How one of our curves compares with the lab's, in degrees, or why it could not."""

    walk: dict[str, str]  # its row of walks.csv
    joint: str
    side: str
    error: float = np.nan
    offset: float = np.nan
    unscored: str = ""


def angle_tables() -> str:
    """The errors as Markdown: a table, then the curves that miss the target or have no score."""
    with real("mocap/walks.csv").open(encoding="utf-8") as file:
        walks = list(csv.DictReader(file))
    whole, legs = [], []
    for walk in walks:
        points = read_points(real("mocap") / walk["path"])
        whole += _compared(walk, points, legs_only=False)
        legs += _compared(walk, points, legs_only=True)

    labs = sorted({curve.walk["lab"] for curve in whole})
    groups = {f"`{lab}`": [curve for curve in whole if curve.walk["lab"] == lab] for lab in labs}
    groups["Patients"] = _of_patients(whole)
    groups["**All**"] = whole
    groups["All, from hips, knees and ankles alone"] = legs
    groups["Patients, from those alone"] = _of_patients(legs)
    header = ["Walks", "Files"]
    for joint in JOINTS:
        header += [f"{joint.capitalize()} RMS", "Offset", f"Within {TARGET}°"]
    rows = [_row(title, curves) for title, curves in groups.items()]
    key = (
        "RMS is the mean over curves, in degrees. The offset is ours less the lab's: its mean and "
        "standard deviation. A curve with no score counts as a miss."
    )
    return "\n\n".join([table(header, rows), key, _misses(whole)])


def _stored_angles(points: Points) -> dict[tuple[str, str], Array]:
    """The lab's flexion by joint and side: the first number of a point such as `LKneeAngles`."""
    labels = [label.rpartition(":")[2].lower() for label in points.labels]
    names = {(joint, side): f"{side[0]}{joint}angles" for joint, side in product(JOINTS, SIDES)}
    return {
        curve: points.paths([labels.index(name)])[:, 0, 0]
        for curve, name in names.items()
        if name in labels
    }


def _compared(walk: dict[str, str], points: Points, legs_only: bool) -> Iterator[Curve]:
    stored = _stored_angles(points)
    if legs_only:  # the ankle's angle needs a foot
        stored = {(joint, side): own for (joint, side), own in stored.items() if joint != "ankle"}
    if not stored:
        return
    try:
        times, ours = _our_angles(read(real("mocap") / walk["path"]), legs_only)
    except GaitzooError as error:
        yield from (Curve(walk, *curve, unscored=f"refused: {error}") for curve in stored)
        return
    for (joint, side), theirs in stored.items():
        apart = ours[joint][:, SIDES.index(side)] - np.interp(times, points.times, theirs)
        apart = apart[~np.isnan(apart)]
        if apart.size:
            yield Curve(walk, joint, side, apart.std(), apart.mean())
        else:
            whose = "the lab's" if np.isnan(theirs).all() else "our"
            yield Curve(walk, joint, side, unscored=f"{whose} angle is empty")


def _our_angles(skeleton: Skeleton, legs_only: bool) -> tuple[Array, dict[str, Array]]:
    """The times and angles of all of a recording's stretches, end to end."""
    if legs_only:
        legs = both(*JOINTS)
        skeleton = replace(skeleton, positions=skeleton.select(legs), joints=legs)
    walks = analyse(skeleton).walks
    angles = [joint_angles(walk) for walk in walks]
    times = np.concatenate([walk.stretch.times for walk in walks])
    return times, {joint: np.concatenate([own[joint] for own in angles]) for joint in JOINTS}


def _of_patients(curves: list[Curve]) -> list[Curve]:
    return [curve for curve in curves if curve.walk["population"] not in NOT_PATIENTS]


def _row(title: str, curves: list[Curve]) -> list[object]:
    cells = [title, len({curve.walk["path"] for curve in curves})]
    for joint in JOINTS:
        own = [curve for curve in curves if curve.joint == joint]
        errors, offsets = [curve.error for curve in own], [curve.offset for curve in own]
        if np.isnan(errors).all():
            cells += ["-"] * 3
            continue
        cells += [
            f"{np.nanmean(errors):.1f}",
            f"{np.nanmean(offsets):+.1f} ± {np.nanstd(offsets):.1f}",
            f"{np.less_equal(errors, TARGET).mean():.0%}",
        ]
    return cells


def _misses(curves: list[Curve]) -> str:
    """A list of every curve that is over the target or has no score."""
    lines = [
        f"- `{curve.walk['path']}`, {curve.side} {curve.joint}: {curve.error:.1f}°"
        for curve in curves
        if curve.error > TARGET
    ]
    unscored = Counter((curve.walk["path"], curve.unscored) for curve in curves if curve.unscored)
    lines += [f"- `{path}`, {count} curves: {why}" for (path, why), count in unscored.items()]
    if not lines:
        return f"All {len(curves)} curves are within {TARGET}°."
    return "\n".join([f"Of the {len(curves)} curves, these miss {TARGET}°:", "", *lines])


if __name__ == "__main__":
    print(angle_tables())
