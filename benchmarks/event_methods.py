"""The ways of timing gait events that are compared: three rules, and the networks.

Each is fitted on some labs' trials, and gives the `timers` that `find_events` takes.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from common import WORK
from event_scoring import Trial, skeleton_of
from safetensors.numpy import load_file, save_file

from gaitzoo import GaitzooError
from gaitzoo.gait.analysis import oriented_walks
from gaitzoo.gait.events import Timers
from gaitzoo.gait.events.timing import FPS, PARTS, EventTimer
from gaitzoo.gait.signals import smoothed
from gaitzoo.training.event_examples import MarkedWalk, make_examples
from gaitzoo.training.event_timing import RECIPES, fit_event_timer

SOURCE_FPS = 120  # of the walks that copies are made from
SEARCHED = np.arange(-9, 10)  # frames around a candidate


@dataclass(frozen=True)
class Rule:
    """A foot strikes, and comes off, as its speed about the pelvis passes a share of its least.

    With a share of 0 that is Zeni's rule: the farthest reach of the heel, and of the toe.
    """

    shares: tuple[float, float] = (0, 0)  # for offs and for strikes
    delays: tuple[float, float] = (0, 0)  # frames, likewise

    def frames(self, legs, found):
        reach = legs[..., 0] - legs[:, :, 0, 0].mean(1)[:, None, None]
        toe, heel = (-1, -2) if legs.shape[2] == len(PARTS["markers"]) else (-1, -1)
        speeds = np.gradient(smoothed(np.nan_to_num(reach), 1), axis=0)
        frames = []
        for frame, side, is_strike in zip(*found, strict=True):
            kind, speed = int(is_strike), speeds[:, side, heel if is_strike else toe]
            near = (frame + SEARCHED).clip(0, len(legs) - 1)
            over = speed[near] - self.shares[kind] * np.quantile(speed, 0.25)
            over = over if is_strike else -over
            falls = np.flatnonzero((over[:-1] > 0) & (over[1:] <= 0))
            crossings = near[falls] + over[falls] / (over[falls] - over[falls + 1])
            nearest = min(crossings, key=lambda at: abs(at - frame), default=frame)
            is_lost = np.isnan(reach[near]).any()
            frames.append(np.nan if is_lost else nearest + self.delays[kind])
        return np.array(frames)


def fitted_rule(errors_of: Callable[[Rule], dict[str, list[float]]], shares: Sequence[float]):
    """The share and the delay, for each kind of event, that err least in `errors_of` a rule."""
    tried = [(share, errors_of(Rule((share, share)))) for share in shares]
    best = []
    for kind in ("off", "strike"):
        share, errors = min(tried, key=lambda each: _mean_deviation(each[1][kind]))
        best.append((share, -np.median(errors[kind]) * FPS))
    return Rule(*zip(*best, strict=True))


def _mean_deviation(errors: Sequence[float]) -> float:
    return np.mean(abs(errors - np.median(errors)))


def networks(trials: Sequence[Trial]) -> Timers:
    """The recipes' networks, trained on these trials when first asked for, and then kept."""
    paths = [trial.path for trial in trials if trial.marks]

    @cache
    def timer(kind: str) -> EventTimer:
        name = hashlib.sha256(repr((paths, RECIPES[kind])).encode()).hexdigest()[:12]
        file = WORK / "events" / f"{kind}-{name}.safetensors"
        if not file.exists():
            examples = [
                each for trial in trials for each in _examples(trial.path, tuple(trial.marks), kind)
            ]
            file.parent.mkdir(parents=True, exist_ok=True)
            save_file(dict(fit_event_timer(examples, RECIPES[kind]).tensors), file)
        return EventTimer(load_file(file))

    return timer


@cache
def _examples(path: str, marks: tuple, kind: str) -> list:
    skeleton, recipe = skeleton_of(path), RECIPES[kind]
    try:
        walks = oriented_walks(skeleton, SOURCE_FPS) if skeleton and marks else []
    except GaitzooError:
        return []
    rng = np.random.default_rng(list(path.encode()))
    return [
        examples
        for walk in walks
        for examples in make_examples(
            MarkedWalk(walk, marks), kind, recipe.variation, recipe.copies, rng
        )
    ]
