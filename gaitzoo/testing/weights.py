"""A conformance check for those who publish weights."""

import math
from pathlib import Path
from typing import Any

from gaitzoo.core.registry import WEIGHTS
from gaitzoo.inference.bundle import FUSED
from gaitzoo.inference.loading import load
from gaitzoo.testing.expecting import checking, expect

TOLERANCE = 1e-3  # allows for probabilities that are rounded


def check_weights(name: str, example: str | Path | dict[str, Any], **reading: Any) -> None:
    """Check that weights are named after their model, open, and score a recording repeatably.

    Args:
        name: Their registered name, such as `gait-tcn.ours`.
        example: A recording of the kind that they take; for a fused model, one for each source.
        **reading: Any reading options that the example needs, such as `fps=25`.

    Raises:
        AssertionError: If they do not conform. The message says how.
    """
    with checking(f"weights entry '{name}'"):
        WEIGHTS.get(name)  # `load` would take a folder of this name too
        model = load(name)  # which checks every checksum
        prefix = f"{model.config.model}."
        is_tagged = name.startswith(prefix) and name != prefix
        expect(is_tagged or model.config.model == FUSED, f"its name is not '{prefix}' and a tag")
        if model.config.target == "identity":
            one, other = model.embed_to_match(model.jobs([example] * 2, reading))
            expect(one.embedding is not None, f"it does not embed its example: {one.reason}")
            is_alike = abs(one.embedding - other.embedding).max() <= TOLERANCE
            expect(is_alike, "its embedding depends on chance")
            return
        first, second = (model.predict(example, **reading) for _ in range(2))
        if model.config.target == "score":
            expect(first.value is not None, f"it does not answer its example: {first.reason}")
            repeats = math.isclose(first.value, second.value, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
            expect(repeats, "its answer depends on chance")
            return
        shares = first.probabilities
        expect(shares, f"it does not score its example: {first.reason}")
        expect(set(shares) == set(model.classes), "it does not score each of its classes")
        adds_up = math.isclose(sum(shares.values()), 1, abs_tol=TOLERANCE)
        expect(adds_up, "its probabilities do not add up to 1")
        differences = [abs(shares[label] - second.probabilities[label]) for label in shares]
        expect(max(differences) <= TOLERANCE, "its answer depends on chance")
