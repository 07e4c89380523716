"""Draws docs/walk.png, the README's picture: a simulated C3D file's walk, measures and answer."""

import json

import numpy as np
from common import ROOT

import gaitzoo
from gaitzoo.demo.cohorts import cached_cohort
from gaitzoo.gait.stretches import FRAME_JOINTS
from gaitzoo.inputs import SkeletonWindows
from gaitzoo.reports.figures import INK, figure
from gaitzoo.reports.previews import show_poses

SHOWN = ("cadence", "speed", "stride_length", "double_support", "knee_range")

if __name__ == "__main__":
    path = cached_cohort("lab") / "march.c3d"
    measured, answer = gaitzoo.measure(path), gaitzoo.load("gait-tcn.multilab").predict(path)
    input = SkeletonWindows(joints=(*FRAME_JOINTS, "left_foot", "right_foot"), frames=24)
    drawn = figure(10, 4.6)
    panels = drawn.subplot_mosaic([["poses", "poses"], ["knee", "words"]], height_ratios=[1, 1.2])

    show_poses(panels["poses"], input.samples(gaitzoo.read(path)).values[0], input.joints)
    panels["poses"].set_title(f"{path.name}, a simulated walk")
    knee = np.nanmean(measured.analysis.curves["knee"], axis=0)
    healthy = json.loads((ROOT / "gaitzoo/reports/healthy_band.json").read_text())["knee"]
    mean, spread = np.array(healthy["mean"]), np.array(healthy["sd"])
    panels["knee"].fill_between(
        range(len(mean)), mean - spread, mean + spread, color="0.88", label="Healthy walkers"
    )
    panels["knee"].plot(knee, color=INK, label="This walk")
    panels["knee"].set(xlabel="Percent of the gait cycle", ylabel="Knee flexion, degrees")
    panels["knee"].legend(frameon=False, loc="upper left")
    lines = [
        f"{name.replace('_', ' ').capitalize():16}{row.value:5.3g} {row.unit}"
        for name, row in measured.measures.loc[list(SHOWN)].iterrows()
    ]
    text = "\n".join([*lines, "", f"{'Gait':16}{answer}"])
    panels["words"].text(0.05, 0.5, text, family="monospace", size=12, va="center", linespacing=1.5)
    panels["words"].set_axis_off()
    drawn.savefig(ROOT / "docs/walk.png")
