from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, domains_of

from gaitzoo.data.dataset import Row
from gaitzoo.inference.bundle import read_config
from gaitzoo.inference.decision import Rule
from gaitzoo.inference.domains import Domains
from gaitzoo.targets.base import Part
from gaitzoo.targets.calibration import Calibration
from gaitzoo.targets.classes import Classes
from gaitzoo.targets.outputs import Outputs, distance_to_class

CALIBRATION = Calibration(temperature=1.0, limit=0.5)
PROTOTYPES = np.eye(3)


def decide(*seconds, classes=("normal", "limp", "lurch"), healthy=("normal",), strength=8):
    """The label and the decision for a walk that is class k for seconds[k], one sample a second."""
    shown = np.repeat(np.arange(len(seconds)) % 3, seconds)
    spans = np.arange(len(shown))[:, None] + [0.0, 1.0]
    counts = np.array([len(shown)])
    logits, embeddings = strength * PROTOTYPES[shown], PROTOTYPES[shown]
    outputs = Outputs.of_samples(
        logits, embeddings, counts, spans, partial(distance_to_class, PROTOTYPES)
    )
    rule = Rule(Classes(classes, healthy), CALIBRATION, Domains())
    (decision,) = rule.decide(outputs, [None], [{}])
    return decision.label, decision


@pytest.mark.parametrize(
    ("share", "shifted", "answered"),
    [(0.7, False, False), (0.9, False, True), (0.9, True, False), (0.97, True, True)],
)
def test_every_class_needs_the_same_proof(share, shifted, answered):
    logits = np.log([[share, 1 - share], [1 - share, share]])
    outputs = Outputs(logits, np.full(2, 0.1), np.zeros((2, 0)))
    domains = Domains(trained={"poses": ["3D"]}, tested={"poses": ["2D"]})
    rule = Rule(Classes(["normal", "limp"], ["normal"]), CALIBRATION, domains)
    decisions = rule.decide(outputs, [None] * 2, [{"poses": "2D" if shifted else "3D"}] * 2)
    assert [each.label for each in decisions] == (["normal", "limp"] if answered else [None, None])


def test_a_walk_that_mostly_limps_gets_that_label_and_the_times():
    label, decision = decide(9, 21)
    assert label == "limp"
    assert decision.parts == [Part("normal", 0, 9), Part("limp", 9, 30)]


@pytest.mark.parametrize(
    ("seconds", "healthy"), [((25, 5), ["normal"]), ((25, 5), []), ((0, 20, 6), ["normal"])]
)
def test_any_other_walk_that_changes_is_declined_with_the_times(seconds, healthy):
    label, decision = decide(*seconds, healthy=healthy)
    assert label is None
    assert decision.reason.startswith("the walk changes")
    assert f" to {sum(seconds):.1f} s" in decision.reason


def test_a_stumble_is_no_change_of_gait():
    label, decision = decide(12, 2, 0, 12)
    assert (label, decision.parts) == ("normal", [])


def test_how_a_label_is_spelt_changes_nothing():
    classes = ("limp", "normal", "healthy")
    assert decide(9, 21, classes=classes, healthy=["limp"])[0] == "normal"


def test_a_few_stray_recordings_do_not_make_a_domain_known():
    domains = domains_of([{"view": "side"}] * 99 + [{"view": "front"}])
    assert domains.reason({"view": "side"}) is None
    assert "film the walk from the side" in domains.reason({"view": "front"})


def test_a_trait_may_ask_for_a_surer_answer_than_other_domains_do():
    trained = {"length": ["full"], "travel": ["past the sensor"]}
    domains = Domains(trained=trained, floors={"length": 0.99, "travel": 0.5})
    assert domains.floor({"length": "full"}, 0.95) == 0
    assert domains.floor({"length": "full", "travel": "in place"}, 0.95) == 0.95
    assert domains.floor({"length": "brief", "travel": "in place"}, 0.95) == 0.99


def test_a_small_labs_kind_of_recording_is_known_beside_a_large_labs():
    large = [Row(Path(f"a{n}"), "walk", f"a{n % 5}", "", lab="a") for n in range(500)]
    small = [Row(Path(f"b{n}"), "walk", f"b{n}", "", lab="b") for n in range(5)]
    unlabelled = [Row(Path("c"), "", "c", "", lab="c")]
    views = [{"view": "side"}] * 500 + [{"view": "front"}] * 5 + [{"view": "above"}]
    domains = Domains.of_training(large + small + unlabelled, views, range(506))
    assert domains.trained == {"view": ["front", "side"]}


def test_format_1_limits_become_the_stricter_one_for_every_class():
    config = read_config(ROOT / "tests/fixtures/format-1/gait-tcn/model")
    assert (config.calibration.limit, config.calibration.floor) == (
        pytest.approx(1.4959, 1e-4),
        0.8,
    )
    assert config.healthy == ["normal"]
    assert config.domains.trained == {"travel": ["past the sensor"], "poses": ["3D"]}
