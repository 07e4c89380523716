"""The walker as a microphone would hear it."""

import numpy as np

from gaitzoo.demo.walker import Gait, Person, Walk
from gaitzoo.recordings import Array

RATE = 16000  # Hz
HISS, LOUDNESS = 0.002, 0.25  # of the room and of a step, as shares of full scale
# In seconds:
STEP_LENGTH = 0.25
THUD_DECAY = 0.025
SLAP_DELAY, SLAP_DECAY = 0.08, 0.008  # a dropped foot slaps down just after its heel


def footsteps(person: Person, gait: Gait, walk: Walk, rng: np.random.Generator) -> Array:
    """A thud at each heel strike, over the room's hiss. The affected foot has its own sound."""
    sound = rng.normal(0, HISS, round(walk.skeleton.times[-1] * RATE))
    after = np.arange(int(RATE * STEP_LENGTH)) / RATE
    slap_envelope = np.exp(-abs(after - SLAP_DELAY) / SLAP_DECAY)
    for side, strikes in walk.heel_strikes.items():
        own = gait if side == person.affected else Gait()
        for start in (strikes * RATE).astype(int):
            noise = rng.normal(size=len(after))
            # These factors are not measured. They only make each gait sound unlike the others.
            pitch = (90 - 2 * own.lurch + 8 * abs(own.sway)) / person.girth
            thud = (np.sin(2 * np.pi * pitch * after) + 0.3 * noise) * np.exp(-after / THUD_DECAY)
            slap = own.foot_drop / 60 * np.diff(noise, prepend=0) * slap_envelope
            scrape = own.circumduction / 300 * noise
            step = LOUDNESS * ((1 - 6 * own.hurry) * thud + slap + scrape)
            sound[start : start + len(step)] += step[: len(sound) - start]
    return sound.clip(-1, 1)
