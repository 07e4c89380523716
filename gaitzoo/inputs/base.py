"""An input turns a recording into what a network takes. Training and prediction share it."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from gaitzoo.errors import GaitzooError, RecordingError, unknown
from gaitzoo.recordings import Array, Recording
from gaitzoo.settings import Settings, validate


@dataclass
class Samples:
    """A recording's cycles, windows or frames, stacked on the first axis."""

    values: Array
    doubt: str | None = None  # why this looks like no walk; a model then declines it
    origin: str = ""  # how it was made. One that no training row had is foreign to a model.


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
