"""Inputs for networks that listen. Unlike the others, they need torch."""

from abc import abstractmethod
from typing import Any

import numpy as np
from pydantic import Field

from gaitzoo.errors import NothingToScore
from gaitzoo.inputs.base import Input, Samples
from gaitzoo.readers.sound import read_sound
from gaitzoo.recordings import Array, Pictures, Recording, Sound, count
from gaitzoo.transforms.body_frame import window_starts

SILENCE = 1e-5  # of full scale
QUIET = 0.1  # of the loudest window's level
SHORTEST_SOUND = 0.25  # seconds


class _Windows(Input):
    """Windows of a sound, scaled to its loudest moment. A shorter sound is repeated to fill one."""

    takes = "sound, or video with a sound track"
    demo = "footsteps"

    seconds: float = Field(2.0, ge=0.5, le=30)
    stride: float = Field(0.5, ge=0.05)  # seconds

    @abstractmethod
    def describe(self, windows: Any) -> Array: ...

    def samples(self, recording: Recording) -> Samples:
        import torch
        from torchaudio.functional import resample

        from gaitzoo.transforms.sound_features import FRAME, RATE

        sound = self.sound(recording)
        wave = resample(
            torch.tensor(sound.samples - sound.samples.mean()).float(), sound.rate, RATE
        )
        loudest = float(wave.unfold(0, FRAME, FRAME // 2).std(1).max())
        length = round(self.seconds * RATE)
        wave = wave.repeat(-(-length // len(wave)))[: max(length, len(wave))] / max(
            loudest, SILENCE
        )
        windows = [
            wave[at : at + length]
            for at in window_starts(len(wave), length, round(self.stride * RATE))
        ]
        levels = np.array([float(window.std()) for window in windows])
        heard = [windows[index] for index in np.flatnonzero(levels >= QUIET * levels.max())]
        count(recording.notes, "quiet windows left out", len(windows) - len(heard))
        parts = [self.describe(torch.stack(heard[at : at + 32])) for at in range(0, len(heard), 32)]
        doubt = "silence: nothing can be heard" if loudest < SILENCE else None
        return Samples(np.concatenate(parts).astype(self.dtype), doubt)

    def sound(self, recording: Recording) -> Sound:
        sound = (
            read_sound(recording.path)
            if isinstance(recording, Pictures) and recording.path
            else recording
        )
        if not isinstance(sound, Sound):
            raise self.refuse(recording)
        if len(sound.samples) < SHORTEST_SOUND * sound.rate:
            raise NothingToScore(f"too short: under {SHORTEST_SOUND} s of sound")
        return sound


class SoundSeries(_Windows):
    """(12, 64): series of log-mel, envelope, moment, Rician K and cepstral features."""

    dtype = "float16"

    kind: str = "sound"

    @property
    def shape(self) -> tuple[int, ...]:
        return (12, 64)

    def describe(self, windows: Any) -> Array:
        from gaitzoo.transforms.sound_features import window_series

        return window_series(windows).numpy()


class LogMel(_Windows):
    """(size, size, 1): a log-mel spectrogram as a picture, low notes at the bottom."""

    dtype = "uint8"

    kind: str = "log-mel"
    size: int = Field(128, ge=32, le=224)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size, self.size, 1)

    def describe(self, windows: Any) -> Array:
        from gaitzoo.transforms.sound_features import FRAME, frames_of, log_mel, power_spectra

        hop = (windows.shape[-1] - FRAME) // (2 * self.size - 1)
        power = power_spectra(frames_of(windows, hop)[:, : 2 * self.size])
        decibels = log_mel(power[:, ::2] + power[:, 1::2], self.size).mT.flip(1)
        return ((decibels + 35) * 3).clamp(0, 255).round().numpy()[..., None]
