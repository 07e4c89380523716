"""The Gramian angular field paper's sound features, frame by frame, on torchaudio."""

from functools import cache

import torch
from torch import Tensor
from torchaudio.functional import create_dct, melscale_fbanks

RATE = 22050  # Hz
FRAME = 512  # samples: 23 ms
BANDS = 64  # on the mel scale
LOWEST_PITCH = 20  # Hz
LEAST_POWER = 1e-4  # -40 dB: what silence is raised to
COEFFICIENTS = 16  # of each kind of cepstrum
BLACK_DECIBELS = -35  # in a picture of a spectrogram
GREYS_PER_DECIBEL = 3  # so that white is 50 dB, the loudest that a scaled sound reaches
LEAST_LEVEL = 1e-3  # of an envelope, so that silence has a logarithm
CHANGE_LAGS = (1, 8)  # frames: a click's change, and a footfall's
MFCC_SCALE = 40  # brings coefficients in decibels to the size of the linear predictor's
WHITE_NOISE = 1e-5  # of the power: added so that a pure tone has a stable predictor
LEAST_SCATTER = 1e-4  # of the power: bounds the Rician K of a steady tone
_TINY = 1e-12


def frames_of(wave: Tensor, hop: int) -> Tensor:
    """(..., samples) -> (..., frames, FRAME), a frame starting every `hop` samples."""
    return wave.unfold(-1, FRAME, hop)


def loudest_level(wave: Tensor) -> Tensor:
    """(..., samples) -> (..., 1): the root mean square of the loudest frame."""
    return frames_of(wave, FRAME // 2).std(-1).amax(-1, keepdim=True)


def power_spectra(frames: Tensor) -> Tensor:
    """(..., FRAME) -> (..., FRAME + 1), under a Hann window."""
    # Padded to twice the length: the low mel bands need the bins, and autocorrelation the room.
    spectra = torch.fft.rfft(frames * torch.hann_window(FRAME), 2 * FRAME)
    return spectra.real**2 + spectra.imag**2


@cache
def _mel_filters(bands: int) -> Tensor:
    return melscale_fbanks(FRAME + 1, LOWEST_PITCH, RATE / 2, bands, RATE, mel_scale="slaney")


def log_mel(power: Tensor, bands: int = BANDS) -> Tensor:
    """Decibels (..., bands). A sound scaled to its loudest frame spans about -40 to 50."""
    return 10 * torch.log10(power @ _mel_filters(bands) + LEAST_POWER)


def log_mel_picture(windows: Tensor, size: int) -> Tensor:
    """(N, samples) -> (N, size, size): spectrograms in grey levels, low notes at the bottom."""
    hop = (windows.shape[-1] - FRAME) // (2 * size - 1)
    power = power_spectra(frames_of(windows, hop)[:, : 2 * size])
    decibels = log_mel(power[:, ::2] + power[:, 1::2], size).mT.flip(1)
    return ((decibels - BLACK_DECIBELS) * GREYS_PER_DECIBEL).clamp(0, 255).round()


def mfcc(mel: Tensor) -> Tensor:
    """Mel-frequency cepstral coefficients: the cosine transform of `log_mel`."""
    return mel @ create_dct(COEFFICIENTS, mel.shape[-1], "ortho")


def linear_predictor(power: Tensor, order: int = COEFFICIENTS) -> Tensor:
    """The a of x[n] = sum a[k] x[n-k], by Levinson's recursion on the autocorrelation."""
    r = torch.fft.irfft(power)[..., : order + 1].double()
    a, error = r[..., :0], r[..., :1] * (1 + WHITE_NOISE) + _TINY
    for m in range(1, order + 1):
        k = (r[..., m : m + 1] - (a * r[..., 1:m].flip(-1)).sum(-1, keepdim=True)) / error
        a, error = torch.cat([a - k * a.flip(-1), k], -1), error * (1 - k**2)
    return a.float()


def lpcc(a: Tensor, count: int = COEFFICIENTS) -> Tensor:
    """Linear-prediction cepstrum: c[m] = a[m] + sum over k < m of (k / m) c[k] a[m - k]."""
    a = torch.nn.functional.pad(a, (0, count))
    c = a[..., :1]
    for m in range(2, count + 1):
        earlier = (torch.arange(1, m) / m * c * a[..., : m - 1].flip(-1)).sum(-1, keepdim=True)
        c = torch.cat([c, a[..., m - 1 : m] + earlier], -1)
    return c


def envelope(wave: Tensor) -> Tensor:
    """The magnitude of the analytic signal, by the Hilbert transform."""
    length = wave.shape[-1]
    spectrum = torch.fft.rfft(wave)
    spectrum[..., 1 : (length + 1) // 2] *= 2
    return torch.fft.ifft(spectrum, length).abs()


def skewness_and_kurtosis(frames: Tensor) -> tuple[Tensor, Tensor]:
    """The third and fourth standardised moments of each frame."""
    centred = frames - frames.mean(-1, keepdim=True)
    squares = centred * centred
    variance = squares.mean(-1) + _TINY
    return (squares * centred).mean(-1) / variance**1.5, (squares * squares).mean(-1) / variance**2


def rician_k(envelopes: Tensor) -> Tensor:
    """Steady power over scattered power, by the method of moments; 0 where there is no root."""
    power = envelopes * envelopes
    mean = power.mean(-1)
    root = (2 - ((power * power).mean(-1) + 2 * _TINY) / (mean**2 + _TINY)).clamp(0, 1).sqrt()
    return root / (1 - root).clamp(min=LEAST_SCATTER)


def window_series(windows: Tensor) -> Tensor:
    """(N, samples) -> (N, 12, BANDS): series over frequency, over time and over quefrency.

    A field of a band's course over time drops the spectrum's shape, so six run over frequency.
    """
    hop = (windows.shape[-1] - FRAME) // (2 * BANDS - 1)
    frames = frames_of(windows, hop)[:, : 2 * BANDS]
    power = power_spectra(frames)
    mel = log_mel(power)
    envelopes = frames_of(envelope(windows), hop)[:, : 2 * BANDS]
    skewness, kurtosis = skewness_and_kurtosis(frames)
    level = (envelopes.mean(-1) + LEAST_LEVEL).log()
    peak, mean = mel.amax(1), mel.mean(1)
    changes = [(mel[:, lag:] - mel[:, :-lag]).abs().mean(1) for lag in CHANGE_LAGS]
    over_frequency = [mean, peak, mel.std(1), *changes, peak - peak.mean(1, keepdim=True)]
    # In order of size, so that they say how the sound behaves and not when it began.
    over_time = [
        series.sort().values[:, 1::2]
        for series in (level, kurtosis.log1p(), skewness.tanh(), rician_k(envelopes).log1p())
    ]
    cepstra = torch.cat([mfcc(mel) / MFCC_SCALE, lpcc(linear_predictor(power))], -1)
    over_quefrency = torch.cat([cepstra.mean(1), cepstra.std(1)], -1)
    return torch.stack([*over_frequency, level[:, ::2], *over_time, over_quefrency], 1)
