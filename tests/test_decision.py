import numpy as np
import pytest

from gaitzoo.zoo.calibration import Calibration, fit_temperature


def test_a_known_temperature_is_recovered():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (5000, 4))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    assert fit_temperature(3 * logits, labels) == pytest.approx(3, rel=0.08)


def test_a_small_flawless_validation_set_does_not_claim_certainty():
    calibration = Calibration.fit(np.eye(2)[[0, 1] * 4], np.array([0, 1] * 4), np.zeros(8))
    assert calibration.probabilities(np.eye(2))[0, 0] == pytest.approx(9 / 10, abs=0.01)
