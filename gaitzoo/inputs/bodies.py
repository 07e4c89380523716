"""Windows of joint positions that keep the body's size, for telling people apart."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field, NonNegativeFloat

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait.bouts import find_bouts
from gaitzoo.gait.quality import FROZEN_LEG, NOISE, SITTING, STANDING
from gaitzoo.gait.scale import leg_in_metres
from gaitzoo.gait.stretches import Stretch
from gaitzoo.inputs.base import Samples
from gaitzoo.inputs.windows import LEGS_AND_TRUNK, SkeletonWindows
from gaitzoo.recordings import Notes, Recording, Skeleton
from gaitzoo.recordings.joints import both

# A walk that turns, or whose legs the tracker confuses, still shows the body. These do not.
UNUSABLE = (FROZEN_LEG, NOISE, SITTING, STANDING)
NO_UNIT = (
    "the legs have no human length in metres, centimetres or millimetres, and this model needs "
    "the body's true size"
)


class BodyWindows(SkeletonWindows):
    """(frames, joints, 3) about the pelvis, in metres along forward, up and left.

    Size tells people apart better than movement does, so it is kept. The file's unit is the one
    that gives a leg of human length. Turns are kept too, and the pelvis's own path is dropped.
    """

    takes = "3D skeletons"

    kind: str = "body"
    joints: tuple[str, ...] = (*LEGS_AND_TRUNK, *both("elbow", "wrist"))
    dimensions: Literal[3] = 3
    takes_2d: Literal[False] = False
    frames: int = Field(24, ge=8, le=1024)
    stride: int = Field(6, ge=1)
    most_sway: NonNegativeFloat = 0.0

    def samples(self, recording: Recording) -> Samples:
        """Windows that cover all that was tracked."""
        if isinstance(recording, Skeleton) and recording.positions.shape[-1] < 3:
            raise RecordingError("these poses are 2D, so they do not show the body's size")
        samples = super().samples(recording)
        # Whether the sensor follows the walker makes no difference without the pelvis's path.
        return replace(samples, domain={"length": samples.domain["length"]})

    def find_bouts(
        self, skeleton: Skeleton, joints: Sequence[str], fps: float
    ) -> tuple[list[Stretch], str | None]:
        """All the tracked stretches, flagged if none of them shows someone who moves about."""
        stretches = self.cleaned(skeleton, joints, fps)
        _, flag = find_bouts(stretches, self.bouts, self.quality, Notes())
        return stretches, flag if flag in UNUSABLE else None

    def leg_in_samples(self, skeleton: Skeleton, leg_length: float) -> float:
        """In metres.

        Raises:
            RecordingError: If the file's unit cannot be told.
        """
        metres = leg_in_metres(skeleton, leg_length, height=None)
        if metres is None:
            raise RecordingError(NO_UNIT)
        return metres
