"""Geometric features over each gait cycle, for models that make Gramian angular fields of them."""

from typing import Any

import numpy as np
from pydantic import Field, NonNegativeFloat

from gaitzoo.gait.body_axes import in_body_axes
from gaitzoo.gait.bouts import in_pieces
from gaitzoo.gait.cycles import Cycle, cycles_of_knees, pair_steps, steps_between
from gaitzoo.gait.features import FEATURES, JOINTS, cycle_features, knee_lead
from gaitzoo.gait.signals import low_pass
from gaitzoo.inputs.base import Samples
from gaitzoo.inputs.domain import tracker_of
from gaitzoo.inputs.skeletons import SkeletonInput
from gaitzoo.recordings import Array, Recording
from gaitzoo.recordings.joints import opposites

FPS = 30
# These change sign in a mirror.
MIRRORED = [FEATURES.index("sideways_trunk_lean"), FEATURES.index("sideways_shoulder_tilt")]


class CycleFeatures(SkeletonInput):
    """(features, phases): angles, distances and areas of a 3D skeleton through a gait cycle.

    Scale and travel are dropped.

    Attributes:
        phases: The moments of a cycle that are sampled: half in the left step, half in the right.
        cutoff: Hz. Quicker movement is filtered out first.
        shortest_step: Seconds. Knees that pass each other again sooner have only wavered.
    """

    dtype = "float16"
    takes = "skeletons"
    demo = "gist"

    kind: str = "cycles"
    phases: int = Field(10, ge=2, le=120, multiple_of=2)
    cutoff: float = Field(2, gt=0, lt=FPS / 2)
    shortest_step: NonNegativeFloat = 0.25

    @property
    def shape(self) -> tuple[int, ...]:
        """(features, phases)."""
        return (len(FEATURES), self.phases)

    def mirror(self, samples: Any) -> Any:
        """The sides trade places, and so do the cycle's two steps."""
        steps = np.roll(np.arange(self.phases), self.phases // 2).tolist()
        mirrored = samples[:, opposites(FEATURES)][:, :, steps]
        mirrored[:, MIRRORED] *= -1
        return mirrored

    def samples(self, recording: Recording) -> Samples:
        """A sample for the cycle that starts at each step; or one, flagged, if there is none."""
        skeleton = self._as_skeleton(recording, dimensions=3)
        bouts, quality_flag = self.find_bouts(skeleton, JOINTS, FPS)
        pieces = in_pieces(bouts, self.bouts.piece_seconds)
        poses = [low_pass(in_body_axes(piece, JOINTS), self.cutoff, FPS) for piece in pieces]
        cycles = [cycles_of_knees(knee_lead(own), FPS, self.shortest_step) for own in poses]
        if not any(cycles):
            quality_flag = quality_flag or "too short: no whole gait cycle"
            cycles[0] = _two_halves(poses[0])

        values, times = [], []
        for piece, own_poses, own_cycles in zip(pieces, poses, cycles, strict=True):
            if own_cycles:
                values.append(cycle_features(own_poses, FPS, own_cycles, self.phases))
                times.append(piece.start + np.array([cycle.span for cycle in own_cycles]))
        # Angles and areas depend on where a tracker puts its joints.
        domain = tracker_of(skeleton)
        features = np.concatenate(values).astype(self.dtype)
        return Samples(features, quality_flag, domain, np.concatenate(times))


def _two_halves(poses: Array) -> list[Cycle]:
    """A stand-in for a cycle, whose steps are the first half of the poses and the second."""
    end = (len(poses) - 1) / FPS
    return pair_steps(steps_between([0, end / 2, end]))
