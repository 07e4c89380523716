"""Second guesses: the other frame rates and picture shapes at which a skeleton is a walk.

A file with no clock is read at a guessed rate, and coordinates from 0 to 1 at a guessed aspect.
An answer may be given only if it does not hang on the guess.
"""

from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.settings import Settings
from gaitzoo.gait.body_axes import ankles_apart
from gaitzoo.gait.cleaning import CleaningSettings, clean_stretches
from gaitzoo.gait.cycles import stride_frames
from gaitzoo.gait.signals import norm
from gaitzoo.gait.stretches import ANKLES, HIPS, KNEES, TRUNK_JOINTS
from gaitzoo.recordings import DEFAULT_FPS, Array, Notes, Skeleton

LARGEST_RATIO_TERM = 16  # as in 9:16


class GuessSettings(Settings):
    """Which other readings of a skeleton are plausible.

    Attributes:
        rates: The frame rates that cameras and trackers usually have, in Hz.
        aspects: The usual widths of a picture, over its height.
        quickest_stride: Seconds: a brisk 150 steps a minute.
        slowest_stride: Seconds: a halting 48 steps a minute.
        least_rhythm: The share of the ankles' swing that lies near one frequency. A walk has most
            of it there.
        most_stretch: At the true aspect, a bone keeps its length as it swings. Another aspect is
            plausible if its bones stretch at most this many times as much, which allows for a
            tracker's own errors.
    """

    rates: tuple[PositiveFloat, ...] = (25.0, 30.0, 50.0, 60.0, 100.0, 120.0, 240.0)
    aspects: tuple[PositiveFloat, ...] = (16 / 9, 4 / 3, 1.0, 3 / 4, 9 / 16)
    quickest_stride: PositiveFloat = 0.8
    slowest_stride: PositiveFloat = 2.5
    least_rhythm: NonNegativeFloat = 0.4
    most_stretch: float = Field(1.25, ge=1)


@dataclass
class SecondGuesses:
    """What else a recording may be.

    Attributes:
        misfit: Why the first guess cannot be right, if it cannot.
        others: The recording under each other plausible guess, by a phrase such as "at 60 Hz".
    """

    misfit: str | None = None
    others: dict[str, Skeleton] = field(default_factory=dict)


def is_guessed(skeleton: Skeleton) -> bool:
    """Whether a skeleton was read at a guessed frame rate or aspect."""
    return bool(skeleton.guessed_fps or skeleton.guessed_aspect)


def request(skeleton: Skeleton) -> str:
    """The options that would settle what was guessed."""
    wanted = []
    if skeleton.guessed_fps:
        wanted.append("its frame rate with --fps")
    if skeleton.guessed_aspect:
        wanted.append("its picture's shape with --aspect, such as 16:9")
    return "give " + " and ".join(wanted)


def second_guesses(
    skeleton: Skeleton, settings: GuessSettings, cleaning: CleaningSettings, least_swing: float
) -> SecondGuesses:
    """Check the guesses behind a skeleton against how people walk.

    Args:
        skeleton: The recording, as it was read. Its notes are left alone.
        settings: What is plausible.
        cleaning: How to clean it first.
        least_swing: Of one ankle about the other, in leg lengths. With less, it stands still.

    Returns:
        The other plausible guesses. What has no rhythm is no walk under any, and so has none.
    """
    try:
        fps = skeleton.guessed_fps or DEFAULT_FPS
        stretches = clean_stretches(_copy(skeleton), (), fps, cleaning, optional=TRUNK_JOINTS)
    except RecordingError:
        return SecondGuesses()
    poses = max(stretches, key=len).normalised_poses
    swing = ankles_apart(poses)
    stride = stride_frames(swing, settings.least_rhythm)
    if stride is None or np.sqrt(swing.var(0).sum()) < least_swing:
        return SecondGuesses()
    aspects = _other_aspects(skeleton, poses, settings)
    rates = _other_rates(skeleton, stride, settings)
    return SecondGuesses(rates.misfit or aspects.misfit, aspects.others | rates.others)


def _other_rates(skeleton: Skeleton, stride: float, settings: GuessSettings) -> SecondGuesses:
    """The rates at which a stride of so many frames takes as long as people's do."""

    def fits(rate: float) -> bool:
        return settings.quickest_stride <= stride / rate <= settings.slowest_stride

    guesses, guess = SecondGuesses(), skeleton.guessed_fps
    if not guess:
        return guesses
    if not fits(guess):
        guesses.misfit = f"at {guess:g} Hz, a stride would take {stride / guess:.1f} s"
    for rate in settings.rates:
        if rate != guess and fits(rate):
            times = skeleton.times * guess / rate
            guesses.others[f"at {rate:g} Hz"] = replace(_copy(skeleton), times=times)
    return guesses


def _other_aspects(skeleton: Skeleton, poses: Array, settings: GuessSettings) -> SecondGuesses:
    """The aspects at which the legs keep their length about as well as at any."""
    guesses, guess = SecondGuesses(), skeleton.guessed_aspect
    if not guess:
        return guesses
    stretching = {
        aspect: _stretching(poses * [aspect / guess, 1]) for aspect in {guess, *settings.aspects}
    }
    most = settings.most_stretch * min(stretching.values())
    if stretching[guess] > most:
        guesses.misfit = f"at {_ratio(guess)}, the legs would change length as they swing"
    for aspect in settings.aspects:
        if aspect != guess and stretching[aspect] <= most:
            positions = skeleton.positions * [aspect / guess, 1]
            guesses.others[f"at {_ratio(aspect)}"] = replace(_copy(skeleton), positions=positions)
    return guesses


def _stretching(poses: Array) -> float:
    """How much the thighs and shins vary in length, as a share of it."""
    thighs, shins = poses[:, HIPS] - poses[:, KNEES], poses[:, KNEES] - poses[:, ANKLES]
    lengths = norm(np.concatenate([thighs, shins], axis=1))
    return float(abs(lengths / np.median(lengths, axis=0) - 1).mean())


def _ratio(aspect: float) -> str:
    fraction = Fraction(aspect).limit_denominator(LARGEST_RATIO_TERM)
    return f"{fraction.numerator}:{fraction.denominator}"


def _copy(skeleton: Skeleton) -> Skeleton:
    """With notes of its own, so that trying a guess adds nothing to the recording's."""
    return replace(skeleton, notes=Notes())
