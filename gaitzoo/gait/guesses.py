"""Second guesses: the other frame rates and picture shapes at which a skeleton is a walk.

A file with no clock is read at a guessed rate, and coordinates from 0 to 1 at a guessed aspect.
An answer may be given only if it does not hang on the guess.
"""

from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait.cleaning import ANKLES, HIPS, KNEES, clean_stretches, norm
from gaitzoo.gait.quality import LEAST_SWING
from gaitzoo.recordings import Array, Notes, Skeleton

USUAL_RATES = (25, 30, 50, 60, 100, 120, 240)
USUAL_ASPECTS = (16 / 9, 4 / 3, 1, 3 / 4, 9 / 16)
# From a brisk 150 steps a minute to a halting 48.
STRIDE_SECONDS = (0.8, 2.5)
# The share of the ankles' swing that lies near one frequency. A walk has most of it there.
LEAST_RHYTHM = 0.4
# At the true aspect, a bone keeps its length as it swings. Another aspect is plausible if its bones
# stretch at most this much more, which allows for a tracker's own errors.
MOST_STRETCH = 1.25


@dataclass
class SecondGuesses:
    """What else a recording may be.

    Attributes:
        misfit: Why the first guess cannot be right, if it cannot.
        others: The recording under each other plausible guess, by a phrase such as "at 60 Hz".
    """

    misfit: str | None = None
    others: dict[str, Skeleton] = field(default_factory=dict)


def is_guessed(recording: object) -> bool:
    """Whether a recording was read at a guessed frame rate or aspect."""
    return isinstance(recording, Skeleton) and bool(
        recording.guessed_fps or recording.guessed_aspect
    )


def request(skeleton: Skeleton) -> str:
    """The options that would settle what was guessed."""
    wanted = []
    if skeleton.guessed_fps:
        wanted.append("its frame rate with --fps")
    if skeleton.guessed_aspect:
        wanted.append("its picture's shape with --aspect, such as 16:9")
    return "give " + " and ".join(wanted)


def second_guesses(skeleton: Skeleton) -> SecondGuesses:
    """Check the guesses behind a skeleton against how people walk."""
    guesses = SecondGuesses()
    try:
        stretches = clean_stretches(_copy(skeleton), (), skeleton.guessed_fps or 30)
    except RecordingError:
        return guesses
    track = max(stretches, key=len).track
    # Without a rhythm it is no walk, whatever the rate and the aspect.
    if (stride_frames := _stride_frames(track)) is None:
        return guesses
    if skeleton.guessed_aspect:
        _weigh_aspects(skeleton, track, guesses)
    if skeleton.guessed_fps:
        _weigh_rates(skeleton, stride_frames, guesses)
    return guesses


def _weigh_rates(skeleton: Skeleton, stride_frames: float, guesses: SecondGuesses) -> None:
    assert skeleton.guessed_fps
    guess, (quickest, slowest) = skeleton.guessed_fps, STRIDE_SECONDS
    if not quickest <= stride_frames / guess <= slowest:
        guesses.misfit = f"at {guess:g} Hz, a stride would take {stride_frames / guess:.1f} s"
    for rate in USUAL_RATES:
        if rate != guess and quickest <= stride_frames / rate <= slowest:
            guesses.others[f"at {rate} Hz"] = _copy(skeleton, times=skeleton.times * guess / rate)


def _weigh_aspects(skeleton: Skeleton, track: Array, guesses: SecondGuesses) -> None:
    assert skeleton.guessed_aspect
    guess = skeleton.guessed_aspect
    stretching = {a: _stretching(track * [a / guess, 1]) for a in {guess, *USUAL_ASPECTS}}
    most = MOST_STRETCH * min(stretching.values())
    if stretching[guess] > most:
        guesses.misfit = f"at {_ratio(guess)}, the legs would change length as they swing"
    for aspect in USUAL_ASPECTS:
        if aspect != guess and stretching[aspect] <= most:
            positions = skeleton.positions * [aspect / guess, 1]
            guesses.others[f"at {_ratio(aspect)}"] = _copy(skeleton, positions=positions)


def _stride_frames(track: Array) -> float | None:
    """The frames in one stride, from the strongest rhythm of one ankle about the other."""
    left, right = track[:, ANKLES].transpose(1, 0, 2)
    apart = left - right
    apart = apart - apart.mean(0)
    if np.sqrt(apart.var(0).sum()) < LEAST_SWING:
        return None
    padded = 4 * len(apart)  # for a finer spectrum
    power = (abs(np.fft.rfft(apart, padded, axis=0)) ** 2).sum(1)
    peak = max(int(power.argmax()), 1)
    near = power[int(0.7 * peak) : int(1.3 * peak) + 2].sum()
    return padded / peak if near > LEAST_RHYTHM * power.sum() else None


def _stretching(track: Array) -> float:
    """How much the thighs and shins vary in length, as a share of it."""
    thighs, shins = track[:, HIPS] - track[:, KNEES], track[:, KNEES] - track[:, ANKLES]
    lengths = norm(np.concatenate([thighs, shins], axis=1))
    return float(abs(lengths / np.median(lengths, axis=0) - 1).mean())


def _ratio(aspect: float) -> str:
    fraction = Fraction(aspect).limit_denominator(16)
    return f"{fraction.numerator}:{fraction.denominator}"


def _copy(skeleton: Skeleton, **changes: Array) -> Skeleton:
    """With notes of its own, so that trying a guess adds nothing to the recording's."""
    return replace(skeleton, notes=Notes(), **changes)  # type: ignore[arg-type]
