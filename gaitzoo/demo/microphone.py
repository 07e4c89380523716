"""The walker as a microphone would hear it."""

import numpy as np

from gaitzoo.demo.walker import Gait, Person, Walk
from gaitzoo.recordings import Array

RATE = 16000


def footsteps(person: Person, gait: Gait, walk: Walk, rng: np.random.Generator) -> Array:
    """A thud at each heel strike, over the room's hiss. The affected foot has its own sound."""
    sound = rng.normal(0, 0.002, round(walk.skeleton.times[-1] * RATE))
    after = np.arange(RATE // 4) / RATE
    for side, strikes in walk.heel_strikes.items():
        own = gait if side == person.affected else Gait()
        for start in (strikes * RATE).astype(int):
            noise = rng.normal(size=len(after))
            pitch = (90 - 2 * own.lurch + 8 * abs(own.sway)) / person.girth
            thud = (np.sin(2 * np.pi * pitch * after) + 0.3 * noise) * np.exp(-after / 0.025)
            slap = (
                own.foot_drop / 60 * np.diff(noise, prepend=0) * np.exp(-abs(after - 0.08) / 0.008)
            )
            scrape = own.circumduction / 300 * noise
            step = 0.25 * ((1 - 6 * own.hurry) * thud + slap + scrape)
            sound[start : start + len(step)] += step[: len(sound) - start]
    return sound.clip(-1, 1)
