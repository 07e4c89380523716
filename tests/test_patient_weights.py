"""The weights that saw real patients, on what people will give them. The walks are simulated."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import skeleton, without

import gaitzoo

GAITS = {"normal": "typical", "hemiplegic": "atypical", "parkinsonian": "atypical"}
UNSURE = ("unfamiliar", "the file does not say enough")


@pytest.fixture(scope="module")
def multilab():
    return gaitzoo.load("gait-tcn.multilab")


def from_the_side(walk):
    along = np.ptp(walk.positions[:, 0], axis=0).argmax()
    return replace(walk, positions=walk.positions[..., [along, 1]] * [400, -400] + 500)


CHANGES = {
    "whole": lambda walk: walk,
    "from the side": from_the_side,
    "no head or feet": lambda walk: without(walk, "head", "foot"),
    "legs alone": lambda walk: without(walk, "head", "neck", "shoulder", "foot"),
}


def is_taken(said, truth):
    """The network scores it, and the answer is right or withheld as unsure."""
    is_unsure = said.label is None and said.strangeness > 1
    return said.label == truth or (is_unsure and said.reason.startswith(UNSURE))


@pytest.mark.parametrize("change", CHANGES)
def test_multilab_calls_a_normal_walk_typical_with_any_joints(multilab, change):
    assert multilab.predict(CHANGES[change](skeleton())).label == "typical"


@pytest.mark.parametrize("change", ["whole", "from the side", "no head or feet"])
def test_multilab_calls_a_parkinsonian_walk_atypical(multilab, change):
    assert multilab.predict(CHANGES[change](skeleton("parkinsonian"))).label == "atypical"


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("gait", ["hemiplegic", "parkinsonian", "steppage"])
def test_multilab_never_calls_these_gaits_typical(multilab, gait, change):
    assert is_taken(multilab.predict(CHANGES[change](skeleton(gait))), "atypical")


@pytest.mark.parametrize("gait", GAITS)
def test_multilab_takes_one_cycle_and_leans_the_right_way(multilab, gait):
    said = multilab.predict(skeleton(gait, cycles=1))
    assert is_taken(said, GAITS[gait])
    assert said.probabilities[GAITS[gait]] > 0.5


def test_multilab_takes_an_hour(multilab):
    walk = skeleton(cycles=3400, fps=15)
    assert walk.times[-1] > 3000
    assert multilab.predict(walk).label == "typical"


@pytest.mark.parametrize(
    "name",
    ["gait-tcn.multilab", "gait-tcn.koa-pd-nm", "gait-tcn.gist-2d", "gait-tcn.gist", "fp-gcn.gist"],
)
def test_a_walk_gives_the_same_answer_at_30_and_at_50_hz(name):
    model = gaitzoo.load(name)
    seen = from_the_side if model.input.pose_dimensions == 2 else lambda walk: walk
    for gait in ("normal", "antalgic", "parkinsonian"):
        slow, fast = (model.predict(seen(skeleton(gait, cycles=6, fps=fps))) for fps in (30, 50))
        assert slow.label == fast.label
        assert slow.probabilities == pytest.approx(fast.probabilities, abs=0.03)


@pytest.mark.parametrize("name", ["gait-tcn.gist", "gait-tcn.gist-2d", "fp-gcn.gist"])
def test_the_gist_weights_take_one_cycle_and_no_head(name):
    model = gaitzoo.load(name)
    one_cycle = model.predict(skeleton(cycles=1))
    assert is_taken(one_cycle, "normal") and one_cycle.probabilities["normal"] > 0.9
    assert model.predict(without(skeleton(), "head")).label == "normal"


@pytest.mark.parametrize("file", ["one-cycle.xlsx", "legs-only.csv"])
def test_multilab_takes_a_real_cycle_and_real_legs(multilab, real, file):
    said = multilab.predict(real / "cases" / file)
    assert is_taken(said, "typical")
    assert said.probabilities["typical"] > 0.5


def test_the_card_of_koa_pd_nm_gives_its_limits():
    config = gaitzoo.load("gait-tcn.koa-pd-nm").config
    assert config.classes == ["healthy", "knee_osteoarthritis", "parkinsons"]
    for limit in ("11 people with Parkinson's", "younger", "diagnoses nobody"):
        assert limit in config.card.limits
