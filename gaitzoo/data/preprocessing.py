"""From what a user gives to a model's samples. Training and prediction both come this way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.core.parallel import in_parallel
from gaitzoo.data.reading import Job
from gaitzoo.data.traits import Timing, timing_of
from gaitzoo.data.video_poses import each_with_poses, read_for_joints
from gaitzoo.data.views import samples_with_views
from gaitzoo.gait.guesses import is_guessed, request
from gaitzoo.inputs import (
    BodyWindows,
    ColourFrames,
    CycleFeatures,
    Input,
    Samples,
    SkeletonWindows,
    Templates,
    WalkMeasures,
)
from gaitzoo.recordings import Notes, Skeleton

# The inputs that another process can run without torch. Sound needs it, and so may a plugin.
PORTABLE_INPUTS = (
    BodyWindows,
    ColourFrames,
    CycleFeatures,
    SkeletonWindows,
    Templates,
    WalkMeasures,
)


@dataclass
class Alternatives:
    """How a recording looks if its guessed frame rate or aspect is wrong.

    Attributes:
        misfit: Why the guess cannot be right, if it cannot.
        samples: The samples under each other plausible guess, by a phrase such as "at 60 Hz".
        request: The options that would settle it.
    """

    misfit: str | None
    samples: dict[str, Samples]
    request: str


@dataclass
class Outcome:
    """A recording's samples, or why it has none.

    Attributes:
        samples: None if there is a `reason` or an `error`.
        notes: What was repaired, left out or assumed.
        reason: Why a readable recording holds nothing to score.
        error: Why it cannot be read.
        person: Who was followed, if there were several people.
        guessed: Whether its frame rate or aspect was only guessed.
        alternatives: For such a recording, if it is to be answered for.
        skeleton: The recording itself, if it is a skeleton and is to be answered for. A report
            measures it, whether or not it gave any samples.
        timing: Its rate and its length, if it is to be trained on or scored.
    """

    samples: Samples | None = None
    notes: Notes = field(default_factory=Notes)
    reason: str | None = None
    error: str | None = None
    person: str | None = None
    guessed: bool = False
    alternatives: Alternatives | None = None
    skeleton: Skeleton | None = None
    timing: Timing = Timing()


def preprocess(input: Input, job: Job, *, to_answer: bool = False) -> Outcome:
    """Read one recording and make its samples.

    Args:
        input: What the model takes.
        job: The recording, and the options to read it with.
        to_answer: Whether it is for a prediction, not for training. Other frame rates and aspects
            are then tried too, where those were guessed, and a skeleton is kept.

    Returns:
        The samples. What is wrong with the recording is returned here, and not raised.
    """
    skeleton = None
    try:
        recording = read_for_joints(*job, input.pose_dimensions)
        if to_answer and isinstance(recording, Skeleton):
            skeleton = recording
        samples = samples_with_views(input, recording, job)
        timing = Timing() if to_answer else timing_of(recording, samples)
    except NothingToScore as reason:
        return Outcome(reason=str(reason), skeleton=skeleton)
    except (RecordingError, OSError) as error:
        return Outcome(error=str(error), skeleton=skeleton)
    person = getattr(recording, "person", None)
    outcome = Outcome(samples, recording.notes, person=person, skeleton=skeleton, timing=timing)
    if isinstance(recording, Skeleton) and is_guessed(recording):
        outcome.guessed = True
        if to_answer:
            outcome.alternatives = _alternatives(input, recording)
    return outcome


def preprocess_each(
    input: Input, jobs: Sequence[Job], *, to_answer: bool = False
) -> Iterator[Outcome]:
    """`preprocess` each job in order, several at a time where that pays."""
    are_files = all(isinstance(source, str | Path) for source, _ in jobs)
    needs_torch = type(input) not in PORTABLE_INPUTS or any(reading.detector for _, reading in jobs)
    work = partial(preprocess, input, to_answer=to_answer)
    each = each_with_poses if input.pose_dimensions == 2 else in_parallel
    return each(work, jobs, portable=are_files and not needs_torch)


def _alternatives(input: Input, skeleton: Skeleton) -> Alternatives:
    guesses = input.second_guesses(skeleton)
    walks = {}
    for phrase, other in guesses.others.items():
        with suppress(NothingToScore):  # no walk under that guess, so it is not plausible
            samples = input.samples(other)
            if not samples.quality_flag:
                walks[phrase] = samples
    return Alternatives(guesses.misfit, walks, request(skeleton))
