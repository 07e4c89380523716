"""Steady background noise, to mix into training sounds.

Sound libraries hold close, clean recordings, in which only rain, fire and the sea have a steady
hiss. A model that is trained on them alone gives those names to anything in an ordinary room.
"""

import numpy as np

from gaitzoo.recordings import Array

SIGNAL_TO_NOISE = (-3.0, 30.0)  # dB: from a noisy corridor to a quiet room
SLOPES = (0.0, 2.2)  # power falls as 1 / frequency ** slope: white is 0, pink 1 and brown 2
CORNERS = (20.0, 400.0)  # Hz: the spectrum is flat below this
COLOURING = 5.0  # dB: how far a room or a microphone lifts or drops a band
COLOURED_BANDS = 10
HUM_SHARE = 0.3  # of rooms, which have a mains hum or a fan's tone
HUM_PITCHES = (45.0, 130.0)  # Hz
HUM_HARMONICS = 8
HUM_TO_HISS = (-10.0, 20.0)  # dB


def steady_noise(length: int, rate: int, level: float, rng: np.random.Generator) -> Array:
    """Draw one room's noise: a hiss of any colour, and sometimes a hum.

    Args:
        length: How many samples to make.
        rate: The sampling rate, in Hz.
        level: The root mean square of the sound that the noise will be mixed with.
        rng: The source of the noise, and of its colour and loudness.

    Returns:
        The noise as float32, with the sound a random `SIGNAL_TO_NOISE` above it.
    """
    noise = _hiss(length, rate, rng)
    if rng.random() < HUM_SHARE:
        noise += _amplitude(rng.uniform(*HUM_TO_HISS)) * _hum(length, rate, rng)
    loudness = level / _amplitude(rng.uniform(*SIGNAL_TO_NOISE))
    return (loudness * noise / noise.std()).astype(np.float32)


def _hiss(length: int, rate: int, rng: np.random.Generator) -> Array:
    frequencies = np.fft.rfftfreq(length, 1 / rate)
    corner = np.exp(rng.uniform(*np.log(CORNERS)))
    gains = np.maximum(frequencies, corner) ** (-rng.uniform(*SLOPES) / 2)
    bands = np.geomspace(CORNERS[0], rate / 2, COLOURED_BANDS)
    gains *= np.interp(frequencies, bands, _amplitude(rng.normal(0, COLOURING, len(bands))))
    hiss = np.fft.irfft(gains * np.fft.rfft(rng.normal(size=length)), length)
    return hiss / hiss.std()


def _hum(length: int, rate: int, rng: np.random.Generator) -> Array:
    harmonics = np.arange(1, HUM_HARMONICS + 1)
    angles = 2 * np.pi * rng.uniform(*HUM_PITCHES) * np.arange(length) / rate
    phases = rng.uniform(0, 2 * np.pi, HUM_HARMONICS)
    strengths = rng.random(HUM_HARMONICS) / harmonics
    hum = np.sin(np.outer(angles, harmonics) + phases) @ strengths
    return hum / hum.std()


def _amplitude(decibels: float | Array) -> float | Array:
    return 10 ** (decibels / 20)
