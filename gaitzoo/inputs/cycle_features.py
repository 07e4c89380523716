"""Geometric features over each gait cycle, for models that make Gramian angular fields of them."""

from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from gaitzoo.gait.body_axes import in_body_axes
from gaitzoo.gait.bouts import in_pieces
from gaitzoo.gait.cycles import Cycle, Step, pair_steps, steps_between, steps_of_knees
from gaitzoo.gait.events import Event, strikes_in
from gaitzoo.gait.features import FEATURES, JOINTS, cycle_features, knee_lead
from gaitzoo.gait.signals import low_pass
from gaitzoo.gait.stretches import Stretch
from gaitzoo.inputs.base import Samples
from gaitzoo.inputs.domain import tracker_of
from gaitzoo.inputs.skeletons import SkeletonInput, as_skeleton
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
        marks: What divides one step from the next: the "knees" passing each other, as in the
            paper, or the feet's "strikes", as `gaitzoo measure` finds them.
        shortest_step: Seconds. Marks that come again sooner have only wavered.
    """

    dtype = "float16"
    takes = "skeletons"
    demo = "gist"

    kind: str = "cycles"
    phases: int = Field(10, ge=2, le=120, multiple_of=2)
    cutoff: float = Field(2, gt=0, lt=FPS / 2)
    marks: Literal["knees", "strikes"] = "knees"
    shortest_step: NonNegativeFloat = 0.25

    @property
    def shape(self) -> tuple[int, ...]:
        """(features, phases)."""
        return (len(FEATURES), self.phases)

    @property
    def pose_dimensions(self) -> int:
        """3: its features include sideways leans and areas."""
        return 3

    def mirror(self, samples: Any) -> Any:
        """The sides trade places, and so do the cycle's two steps."""
        steps = np.roll(np.arange(self.phases), self.phases // 2).tolist()
        mirrored = samples[:, opposites(FEATURES)][:, :, steps]
        mirrored[:, MIRRORED] *= -1
        return mirrored

    def samples(self, recording: Recording) -> Samples:
        """A sample for the cycle that starts at each step; or one, flagged, if there is none."""
        skeleton = as_skeleton(self, recording, self.pose_dimensions)
        bouts, quality_flag = self.find_bouts(skeleton, JOINTS, FPS)
        pieces = in_pieces(bouts, self.bouts.piece_seconds)
        poses = [low_pass(in_body_axes(piece, JOINTS), self.cutoff, FPS) for piece in pieces]
        if self.marks == "knees":
            steps = [steps_of_knees(knee_lead(own), FPS) for own in poses]
        else:
            strikes = [strike for bout in bouts for strike in strikes_in(bout)]
            steps = [_steps_in(piece, strikes) for piece in pieces]
        cycles = [pair_steps(own, self.shortest_step) for own in steps]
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


def _steps_in(piece: Stretch, strikes: list[Event]) -> list[Step]:
    """The steps between the strikes that lie in a piece, in seconds from its first frame."""
    first, last = piece.times[[0, -1]]
    own = [strike for strike in strikes if first <= strike.time <= last]
    return steps_between([each.time - first for each in own], [each.side == "left" for each in own])


def _two_halves(poses: Array) -> list[Cycle]:
    """A stand-in for a cycle, whose steps are the first half of the poses and the second."""
    end = (len(poses) - 1) / FPS
    return pair_steps(steps_between([0, end / 2, end]))
