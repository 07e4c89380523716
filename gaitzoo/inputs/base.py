"""An input turns a recording into what a network takes. Training and prediction share it."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from gaitzoo.core.errors import RecordingError, check_known
from gaitzoo.core.settings import Settings, validate
from gaitzoo.gait.cleaning import CleaningSettings
from gaitzoo.gait.guesses import GuessSettings, SecondGuesses, second_guesses
from gaitzoo.gait.quality import QualitySettings
from gaitzoo.inputs.domain import Domain
from gaitzoo.recordings import Array, Recording, Skeleton


@dataclass
class Samples:
    """A recording's cycles, windows or frames.

    Attributes:
        values: The samples, stacked on the first axis.
        quality_flag: Why this looks like no walk. A model then declines it.
        domain: How the recording was made. A model declines a kind that it has never met.
        times: (samples, 2), each one's start and end in seconds, if the samples follow a walk
            through time. They let a model say when the walk changes class.
    """

    values: Array
    quality_flag: str | None = None
    domain: Domain = field(default_factory=dict)
    times: Array | None = None

    @property
    def spans(self) -> Array:
        """The seconds that each sample stands for, or NaN. Two that overlap share the time."""
        if self.times is None:
            return np.full((len(self.values), 2), np.nan)
        starts, ends = np.array(self.times, float).T
        overlaps = (ends[:-1] - starts[1:]).clip(0)
        starts[1:] += overlaps / 2
        ends[:-1] -= overlaps / 2
        return np.stack([starts, ends], axis=1)


class Input(Settings):
    """A kind of preprocessing, and its settings.

    A bundle stores the fields, so whatever changes an answer belongs among them.

    Attributes:
        kind: Each subclass gives it a default, by which recipes and bundles name that subclass.
        kinds: Every subclass, by its `kind`.
        dtype: Of the samples, as NumPy names it.
        takes: The recordings that it takes, in words for a message.
        demo: The simulated data set that suits it.
    """

    kinds: ClassVar[dict[str, type[Input]]] = {}
    dtype: ClassVar[str]
    takes: ClassVar[str]
    demo: ClassVar[str]

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        kind = cls.model_fields["kind"].default
        if isinstance(kind, str):
            Input.kinds.setdefault(kind, cls)

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of one sample."""

    @property
    def pose_dimensions(self) -> int | None:
        """For an input that takes only skeletons, the coordinates that each joint must have.

        With 2, it is given a video's poses in place of its pictures.
        """
        return None

    @abstractmethod
    def samples(self, recording: Recording) -> Samples:
        """Make a recording's samples.

        Args:
            recording: What a reader returned. What was repaired or left out goes in its notes.

        Returns:
            At least one sample, of `shape` and `dtype`.

        Raises:
            NothingToScore: If the recording holds no sample.
            RecordingError: If it is not of a kind that this input takes.
        """

    def second_guesses(self, skeleton: Skeleton) -> SecondGuesses:
        """What else a skeleton may be, if it was read at a guessed frame rate or aspect."""
        least_swing = QualitySettings().least_swing
        return second_guesses(skeleton, GuessSettings(), CleaningSettings(), least_swing)

    def mirror(self, samples: Any) -> Any:
        """A NumPy or torch batch with left and right exchanged."""
        return samples

    def for_prediction(self) -> Self:
        """These settings, less whatever is made only to train on. A bundle stores them."""
        return self

    def updated(self, changes: dict[str, Any]) -> Input:
        """Change some settings, and keep the rest, in nested groups too.

        Args:
            changes: Such as `{"quality": {"least_swing": 0.1}}`. Another `kind` starts from its
                own defaults.

        Returns:
            The new input.

        Raises:
            GaitzooError: If a key or a value is not valid.
        """
        same_kind = changes.get("kind", self.kind) == self.kind
        return parse_input(merged(self.model_dump(), changes) if same_kind else changes)

    def refuse(self, recording: Recording) -> RecordingError:
        """The error to raise for a kind of recording that this input does not take."""
        found = type(recording).__name__.lower().replace("images", " images")
        return RecordingError(f"this model takes {self.takes}, not {found}")


def merged(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`settings` with `changes`. A nested group keeps the keys that the changes do not name."""
    result = dict(settings)
    for key, change in changes.items():
        old = result.get(key)
        both_groups = isinstance(old, dict) and isinstance(change, dict)
        result[key] = merged(result[key], change) if both_groups else change
    return result


def parse_input(values: dict[str, Any]) -> Input:
    """Build an input from a bundle's or a recipe's settings.

    Args:
        values: Its `kind`, and any of its settings. The others get their defaults.

    Returns:
        The input.

    Raises:
        GaitzooError: If the kind, a key or a value is not valid.
    """
    check_known("input kind", [str(values["kind"])], Input.kinds)
    return validate(Input.kinds[values["kind"]], values, "the input settings")
