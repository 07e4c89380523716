"""What the inputs that take a skeleton share: cleaning it, and finding its bouts of walking."""

from collections.abc import Sequence

from pydantic import Field

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait.bouts import BoutSettings, find_bouts
from gaitzoo.gait.cleaning import CleaningSettings, clean_stretches
from gaitzoo.gait.guesses import GuessSettings, SecondGuesses, second_guesses
from gaitzoo.gait.quality import QualitySettings
from gaitzoo.gait.stretches import Stretch
from gaitzoo.inputs.base import Input
from gaitzoo.recordings import NO_JOINTS_IN_MASKS, Pictures, Recording, Skeleton


class SkeletonInput(Input):
    """An input that can be made from a skeleton.

    Attributes:
        cleaning: What is repaired, and what is dropped.
        bouts: What counts as standing and as turning.
        quality: What counts as a walk.
        guesses: Which other frame rates and aspects are tried, where a file states none.
    """

    cleaning: CleaningSettings = Field(default_factory=CleaningSettings)
    bouts: BoutSettings = Field(default_factory=BoutSettings)
    quality: QualitySettings = Field(default_factory=QualitySettings)
    guesses: GuessSettings = Field(default_factory=GuessSettings)

    def find_bouts(
        self, skeleton: Skeleton, joints: Sequence[str], fps: float
    ) -> tuple[list[Stretch], str | None]:
        """Clean a skeleton, and cut out its straight walking.

        Args:
            skeleton: The recording. What was repaired or left out goes in its notes.
            joints: Those that are needed.
            fps: The frame rate that is wanted.

        Returns:
            The bouts in the file's own units, and None; or, if there are none, all that was
            tracked and its quality flag.

        Raises:
            NothingToScore: If too little was tracked.
            RecordingError: If a joint is absent.
        """
        stretches = self.cleaned(skeleton, joints, fps)
        return find_bouts(stretches, self.bouts, self.quality, skeleton.notes)

    def cleaned(self, skeleton: Skeleton, joints: Sequence[str], fps: float) -> list[Stretch]:
        """A skeleton's unbroken stretches, of these joints at this frame rate."""
        return clean_stretches(skeleton, joints, fps, self.cleaning)

    def second_guesses(self, skeleton: Skeleton) -> SecondGuesses:
        """What else a skeleton may be, by this input's own thresholds."""
        return second_guesses(skeleton, self.guesses, self.cleaning, self.quality.least_swing)


def as_skeleton(input: Input, recording: Recording, dimensions: int) -> Skeleton:
    """The recording, or RecordingError if it is no skeleton of at least so many dimensions."""
    if isinstance(recording, Pictures) and recording.are_masks:
        raise RecordingError(f"{input.refuse(recording)}: {NO_JOINTS_IN_MASKS}")
    if not isinstance(recording, Skeleton):
        raise input.refuse(recording)
    if recording.positions.shape[-1] < dimensions:
        raise RecordingError("these poses are 2D: use a 2D model, such as gait-tcn.gist-2d")
    return recording
