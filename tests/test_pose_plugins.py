"""Pose estimators as plugins: the documented example, and the faults that the check finds."""

import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import save_frames

import gaitzoo
from gaitzoo.core.registry import POSES
from gaitzoo.vision.poses import find_poses, follow, load_estimator

PAGE = (Path(__file__).parents[1] / "docs/plugins.md").read_text()
(EXAMPLE,) = [code for code in re.findall(r"```python\n(.*?)```", PAGE, re.S) if "PATCHES" in code]
COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 255, 255), (255, 0, 255), (255, 255, 0)]
STANDING = np.array([(x, y) for x in (6, 14) for y in (4, 14, 24)])
TRUTH = STANDING + np.arange(8)[:, None, None] * (1, 0)


@pytest.fixture
def patches(monkeypatch):
    """The documented estimator's class, once its example has run on a drawn walk."""
    monkeypatch.setattr(POSES, "registered", {})
    frames = np.full((len(TRUTH), 30, 28, 3), 127, np.uint8)
    for frame, points in zip(frames, TRUTH.tolist(), strict=True):
        for point, colour in zip(points, COLOURS, strict=True):
            cv2.circle(frame, point, 2, colour[::-1], -1)
    save_frames(Path("walk-with-patches"), frames)
    names = {"__name__": "example"}
    exec(EXAMPLE, names)
    return names["Patches"]


def test_the_documented_estimator_is_listed_and_finds_the_joints(patches, cli):
    assert {"blazepose", "patches"} <= set(gaitzoo.list_poses())
    status, out, _ = cli("list", "poses")
    assert status == 0 and "blazepose" in out and "patches" in out
    pictures = gaitzoo.read("walk-with-patches", pictures="colour", fps=8)
    walker = follow(find_poses(pictures, load_estimator("patches")))
    assert walker.positions == pytest.approx(TRUTH)


def changing(change):
    """An `estimate` that gives `change(self, pose)` in place of each pose."""
    return lambda sound: (
        lambda self, frames, masks=False: (
            [change(self, pose) for pose in people] for people in sound(self, frames)
        )
    )


def drifting(self, pose):
    self.seen = getattr(self, "seen", 0) + 1
    return replace(pose, points=pose.points + self.seen / 8)


def masked(mask, corner=(0, 0)):
    estimate = changing(lambda _, pose: replace(pose, mask=mask, corner=corner))
    return {"gives_masks": True, "estimate": estimate}


def moved(move):
    return {"estimate": changing(lambda _, pose: replace(pose, points=move(pose.points)))}


@pytest.mark.parametrize(
    "changes, fault",
    [
        ({"joints": ("LHip",)}, "no joints named"),
        ({"joints": ("nose",)}, "it lacks"),
        ({"identity": property(lambda self: f"x:{id(self)}")}, "identity differs"),
        (moved(lambda points: points / 30), "not the frame's pixels"),
        (moved(lambda points: points * 10), "not the frame's pixels"),
        (moved(lambda points: points[:, ::-1]), "not below its hips"),
        (moved(lambda points: points[:5]), "not shaped"),
        ({"estimate": changing(lambda _, p: replace(p, confidence=100 * p.confidence))}, "0 to 1"),
        ({"estimate": changing(drifting)}, "given again"),
        ({"estimate": lambda sound: lambda s, f, masks=False: sound(s, list(f))}, "ahead"),
        ({"estimate": lambda sound: lambda s, f, masks=False: filter(None, sound(s, f))}, "empty"),
        (masked(None), "a pose has none"),
        (masked(np.ones((30, 28))), "bool"),
        (masked(np.ones((30, 28), bool), (1, 0)), "outside the frame"),
        (masked(np.ones((3, 3), bool)), "not where its joints are"),
    ],
)
def test_the_check_names_each_fault(patches, changes, fault):
    if "estimate" in changes:
        changes = changes | {"estimate": changes["estimate"](patches.estimate)}
    gaitzoo.register_pose_estimator("faulty")(type("Faulty", (patches,), changes))
    with pytest.raises(AssertionError, match=f"'faulty' does not conform: .*{fault}"):
        gaitzoo.testing.check_pose_estimator("faulty", "walk-with-patches")
