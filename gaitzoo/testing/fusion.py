"""A conformance check for the authors of fusion strategies."""

import json
from copy import deepcopy
from typing import Any

import numpy as np

from gaitzoo.fusion import Evidence, Fusion
from gaitzoo.fusion.evidence import create_fusion
from gaitzoo.recordings import Array
from gaitzoo.testing.expecting import checking, expect

EVENTS, SOURCES, CLASSES = 30, 2, 3
TOLERANCE = 1e-5  # allows for single precision


def check_fusion(name: str, **settings: Any) -> None:
    """Check that a strategy gives probabilities, ignores absent sources, and survives saving.

    Args:
        name: The strategy's registered name.
        **settings: Its settings.

    Raises:
        AssertionError: If it does not conform. The message says how.
    """
    evidence, labels = _example()
    with checking(f"fusion strategy '{name}'"):
        strategy = create_fusion(name, settings).fit(deepcopy(evidence), labels)
        expect(isinstance(strategy, Fusion), "fit() does not return the strategy")
        given = deepcopy(evidence)
        probabilities, weights = strategy.combine(given)
        is_untouched = np.array_equal(given.probabilities, evidence.probabilities)
        expect(is_untouched, "it changes the evidence that it is given")
        _check_shares("probabilities", probabilities, (EVENTS, CLASSES))
        _check_shares("weights", weights, (EVENTS, SOURCES))
        expect(_agree(weights[~evidence.present], 0), "it gives weight to a source that is absent")

        alone = [strategy.combine(evidence.of_events(np.array([k])))[0][0] for k in range(EVENTS)]
        expect(_agree(alone, probabilities), "an answer depends on other events, or on chance")
        saved = json.loads(strategy.model_dump_json())
        loaded = create_fusion(name, saved).combine(evidence)[0]
        expect(_agree(loaded, probabilities), "it answers otherwise after a save and a load")


def _example() -> tuple[Evidence, Array]:
    """Two sources that are mostly right, each absent from some events, and the true classes."""
    random = np.random.default_rng(0)
    labels = np.arange(EVENTS) % CLASSES
    noise = random.dirichlet(np.ones(CLASSES), (EVENTS, SOURCES))
    probabilities = 0.7 * noise + 0.3 * np.eye(CLASSES)[labels, None]
    probabilities[0::5, 0] = probabilities[1::5, 1] = 0
    strangeness = random.uniform(size=(EVENTS, SOURCES))
    doubted, knows = np.zeros((EVENTS, SOURCES), bool), np.ones((SOURCES, CLASSES), bool)
    return Evidence(probabilities, strangeness, doubted, knows), labels


def _check_shares(what: str, values: Array, shape: tuple[int, int]) -> None:
    expect(values.shape == shape, f"its {what} are shaped {values.shape}, not {shape}")
    are_shares = (values >= -TOLERANCE).all() and _agree(values.sum(1), 1)
    expect(are_shares, f"its {what} are not shares that add up to 1")


def _agree(first: Any, second: Any) -> bool:
    return np.allclose(first, second, atol=TOLERANCE)
