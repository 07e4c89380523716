"""An input turns a recording into what a network takes. Training and prediction share it."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from gaitzoo.core.errors import GaitzooError, RecordingError, unknown
from gaitzoo.core.settings import Settings, validate
from gaitzoo.inputs.domain import Domain
from gaitzoo.recordings import Array, Recording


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
    """Subclasses give `kind` a default, by which recipes and bundles name them."""

    kinds: ClassVar[dict[str, type["Input"]]] = {}
    dtype: ClassVar[str]
    takes: ClassVar[str]  # for messages
    demo: ClassVar[str]  # the simulated set that suits it

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if isinstance(kind := cls.model_fields["kind"].default, str):
            Input.kinds.setdefault(kind, cls)

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of one sample."""

    @abstractmethod
    def samples(self, recording: Recording) -> Samples:
        """At least one sample, of `shape` and `dtype`. What was left out goes in the notes."""

    def mirror(self, samples: Any) -> Any:
        """A NumPy or torch batch with left and right exchanged."""
        return samples

    def for_prediction(self) -> Self:
        """These settings, less whatever is made only to train on. A bundle stores them."""
        return self

    def updated(self, changes: dict[str, Any]) -> "Input":
        """These settings with `changes`; another `kind` starts from its own defaults."""
        same_kind = changes.get("kind", self.kind) == self.kind
        return parse_input({**self.model_dump(), **changes} if same_kind else changes)

    def refuse(self, recording: Recording) -> RecordingError:
        found = type(recording).__name__.lower().replace("images", " images")
        return RecordingError(f"this model takes {self.takes}, not {found}")


def parse_input(values: dict[str, Any]) -> Input:
    if values["kind"] not in Input.kinds:
        raise GaitzooError(unknown("input kind", str(values["kind"]), Input.kinds))
    return validate(Input.kinds[values["kind"]], values, "the input settings")
