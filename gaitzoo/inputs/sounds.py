"""Inputs for networks that listen. Unlike the others, they need torch."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
import xxhash
from pydantic import Field, PositiveFloat

from gaitzoo.core.errors import NothingToScore
from gaitzoo.core.settings import Settings
from gaitzoo.inputs.base import Input, Samples
from gaitzoo.readers.media.sound import read_sound
from gaitzoo.recordings import Array, Pictures, Recording, Sound, count
from gaitzoo.recordings.windows import window_starts
from gaitzoo.sound.resampling import resample
from gaitzoo.sound.room_noise import steady_noise

WINDOWS_AT_ONCE = 32  # bounds the memory that a long sound needs
SERIES = 12  # of features, for each window
SERIES_LENGTH = 64


class SoundChecks(Settings):
    """What is too quiet or too short to score.

    Attributes:
        silence: Of full scale: less than the smallest step of a 16-bit recording.
        quiet: Of the loudest window's level. A quieter window is a pause, and is left out.
        shortest_sound: Seconds: about one footfall.
    """

    silence: PositiveFloat = 1e-5
    quiet: float = Field(0.1, ge=0, le=1)
    shortest_sound: float = Field(0.25, ge=0.05)


class _Windows(Input):
    """Windows of a sound, scaled to its loudest moment. A shorter sound is repeated to fill one.

    Attributes:
        seconds: The length of a window.
        stride: The most seconds from one window's start to the next.
        checks: What is too quiet or too short.
    """

    takes = "sound, or video with a sound track"
    demo = "footsteps"

    seconds: float = Field(2.0, ge=0.5, le=30)
    stride: float = Field(0.5, ge=0.05)
    checks: SoundChecks = Field(default_factory=SoundChecks)

    @abstractmethod
    def describe(self, windows: Any) -> Array:
        """The samples for a tensor of windows (N, length)."""

    def samples(self, recording: Recording) -> Samples:
        """Describe each window of a sound in which something can be heard."""
        import torch

        from gaitzoo.sound.features import RATE, loudest_level

        sound = self.sound(recording)
        wave = torch.from_numpy(resample(sound.samples - sound.samples.mean(), sound.rate, RATE))
        loudest = float(loudest_level(wave))
        wave = wave / max(loudest, self.checks.silence)
        length = round(self.seconds * RATE)
        if len(wave) < length:
            wave = wave.repeat(length // len(wave) + 1)[:length]

        starts = window_starts(len(wave), length, round(self.stride * RATE))
        windows = [wave[start : start + length] for start in starts]
        levels = np.array([float(window.std()) for window in windows])
        loud_enough = levels >= self.checks.quiet * levels.max()
        heard = [windows[index] for index in np.flatnonzero(loud_enough)]
        count(recording.notes, "quiet windows left out", len(windows) - len(heard))

        parts = [
            self.describe(torch.stack(heard[start : start + WINDOWS_AT_ONCE]))
            for start in range(0, len(heard), WINDOWS_AT_ONCE)
        ]
        flag = "silence: nothing can be heard" if loudest < self.checks.silence else None
        return Samples(np.concatenate(parts).astype(self.dtype), flag)

    def sound(self, recording: Recording) -> Sound:
        """The recording itself, or a video's sound track.

        Raises:
            NothingToScore: If it is too short.
            RecordingError: If the recording has no sound.
        """
        if isinstance(recording, Pictures) and recording.path:
            recording = read_sound(recording.path)
        if not isinstance(recording, Sound):
            raise self.refuse(recording)
        if len(recording.samples) < self.checks.shortest_sound * recording.rate:
            raise NothingToScore(f"too short: under {self.checks.shortest_sound} s of sound")
        return recording


class SoundSeries(_Windows):
    """(12, 64): series of log-mel, envelope, moment, Rician K and cepstral features.

    Each of the `noisy_copies` adds 12 more series, of the same window mixed with another room's
    steady noise. A model trains on any of the copies, and scores only the sound as it was recorded.
    """

    dtype = "float16"

    kind: str = "sound"
    noisy_copies: int = Field(0, ge=0, le=8)

    @property
    def shape(self) -> tuple[int, ...]:
        """(series, length)."""
        return (SERIES * (1 + self.noisy_copies), SERIES_LENGTH)

    def for_prediction(self) -> Self:
        """These settings without the noisy copies."""
        return self.model_copy(update={"noisy_copies": 0})

    def describe(self, windows: Any) -> Array:
        """The series of each window, followed by those of its noisy copies."""
        from gaitzoo.sound.features import window_series

        copies = [windows, *(self._in_noise(windows, copy) for copy in range(self.noisy_copies))]
        return np.concatenate([window_series(copy).numpy() for copy in copies], axis=1)

    def _in_noise(self, windows: Any, copy: int) -> Any:
        """Each window in a noise of its own, which is the same on every run."""
        import torch

        from gaitzoo.sound.features import RATE, loudest_level

        rng = np.random.default_rng([xxhash.xxh3_64_intdigest(windows.numpy().tobytes()), copy])
        noise = [steady_noise(len(window), RATE, float(window.std()), rng) for window in windows]
        mixed = windows + torch.from_numpy(np.stack(noise))
        # A recording is scaled to its loudest moment, noise and all.
        return mixed * loudest_level(windows) / loudest_level(mixed).clamp(min=self.checks.silence)


class LogMel(_Windows):
    """(size, size, 1): a log-mel spectrogram as a picture, low notes at the bottom."""

    dtype = "uint8"

    kind: str = "log-mel"
    size: int = Field(128, ge=32, le=224)

    @property
    def shape(self) -> tuple[int, ...]:
        """(height, width, 1)."""
        return (self.size, self.size, 1)

    def describe(self, windows: Any) -> Array:
        """The spectrogram of each window."""
        from gaitzoo.sound.features import log_mel_picture

        return log_mel_picture(windows, self.size).numpy()[..., None]
