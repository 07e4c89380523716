import numpy as np
import pytest
import torch
from helpers import person

from gaitzoo.demo.walker import walk
from gaitzoo.gait.analysis import oriented_walks
from gaitzoo.gait.events import Event, find_events
from gaitzoo.gait.events.candidates import Candidates
from gaitzoo.gait.events.timing import PARTS, shipped_timer, windows_around
from gaitzoo.nets.event_timer import EventTimerNet
from gaitzoo.training.event_examples import MarkedWalk, make_examples
from gaitzoo.training.event_timing import RECIPES, fit_event_timer


@pytest.mark.parametrize("kind", PARTS)
def test_numpy_runs_the_shipped_networks_as_torch_does(kind):
    legs = np.random.default_rng(0).normal(0, 0.01, (80, 2, len(PARTS[kind]), 2)).cumsum(0)
    found = Candidates(np.array([0, 30, 79]), np.array([0, 1, 1]), np.array([True, False, True]))
    timer, windows = shipped_timer(kind), torch.tensor(windows_around(legs, *found[:2]))
    blank = torch.ones(windows.shape[-1])
    nets = torch.nn.ModuleList(
        EventTimerNet(blank.clone(), blank.clone(), RECIPES[kind].width) for _ in timer.members
    )
    nets.load_state_dict({name: torch.tensor(values) for name, values in timer.tensors.items()})
    shifts = torch.stack([net(windows, torch.tensor(found.are_strikes)) for net in nets]).mean(0)
    assert timer.frames(legs, found) == pytest.approx(
        found.frames + shifts.detach().numpy(), abs=1e-3
    )


def test_the_recipe_learns_a_labs_own_marks_and_carries_them_to_another_person():
    late = 0.08  # seconds: far from where the rule, or the shipped network, puts a strike

    def marked(seed):
        take = walk(person(seed), cycles=5, fps=120, seed=seed)
        strikes = take.heel_strikes.items()
        return take.skeleton, [
            Event(side, "strike", t + late) for side, own in strikes for t in own
        ]

    recipe = RECIPES["joints"].model_copy(update={"members": 1, "steps": 300, "width": 16})
    rng, examples = np.random.default_rng(0), []
    for skeleton, marks in map(marked, range(8)):
        (source,) = oriented_walks(skeleton, 120)
        examples += make_examples(MarkedWalk(source, marks), "joints", recipe.variation, 20, rng)
    timer = fit_event_timer(examples, recipe)

    skeleton, marks = marked(9)
    found = find_events(oriented_walks(skeleton)[0], timers=lambda _: timer)
    errors = [min(abs(e.time - mark.time) for e in found if e[:2] == mark[:2]) for mark in marks]
    assert np.median(errors) < 0.015
