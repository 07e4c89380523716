"""From what a user gives to a model's samples. Training and prediction both come this way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from gaitzoo.errors import NothingToScore, RecordingError
from gaitzoo.inputs import Input, Samples
from gaitzoo.parallel import in_parallel
from gaitzoo.readers import Reading, read
from gaitzoo.readers.arrays import from_array
from gaitzoo.recordings import Array, Notes, Recording

Source = str | PathLike[str] | Array | Recording


@dataclass
class Outcome:
    """A recording's samples, or why it has none."""

    samples: Samples | None = None
    notes: Notes = field(default_factory=Notes)
    reason: str | None = None  # it is readable, and holds nothing to score
    error: str | None = None
    person: str | None = None  # who was followed, if there were several people
    guessed: bool = False  # whether its frame rate or aspect was only guessed


def as_recording(source: Source, reading: Reading) -> Recording:
    if isinstance(source, str | PathLike):
        return read(Path(source), reading)
    if isinstance(source, Recording):
        return replace(source, notes=Notes(source.notes))
    return from_array(np.asarray(source), reading)


def preprocess(input: Input, job: tuple[Source, Reading]) -> Outcome:
    try:
        recording = as_recording(*job)
        return Outcome(input.samples(recording), recording.notes)
    except NothingToScore as reason:
        return Outcome(reason=str(reason))
    except (RecordingError, OSError) as error:
        return Outcome(error=str(error))


def preprocess_each(input: Input, jobs: Sequence[tuple[Source, Reading]]) -> Iterator[Outcome]:
    # Another process must not need torch, as a plugin's module, sound and a detector all do.
    own = type(input).__module__ in ("gaitzoo.inputs.pictures", "gaitzoo.inputs.skeletons")
    files = all(isinstance(path, str | Path) and not reading.detector for path, reading in jobs)
    return in_parallel(partial(preprocess, input), jobs, portable=own and files)
