"""Which measures drove the answers of a model that takes measures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gaitzoo.inference.predictor import Predictor
from gaitzoo.recordings import Array

MOST_SAMPLES = 500  # of a fold, evenly spaced: enough for a mean
NO_SHARE = 1e-4  # a measure with less of the influence has only rounding errors


def effects(predictor: Predictor, samples: Array) -> Array:
    """How far each measure moves the outputs from where they would be if it were unknown.

    It needs no gradient, so it serves a linear head, a forest and an export alike.

    Args:
        predictor: A model whose input is `measures`.
        samples: (N, measures).

    Returns:
        (N, measures, outputs): in the score's unit or, for each class, in calibrated log odds
        against the mean class.
    """
    count, measures = samples.shape
    without_each = np.where(np.eye(measures, dtype=bool), np.nan, samples[:, None])
    lacking = predictor.forward(without_each.reshape(-1, measures)).logits
    moves = predictor.forward(samples).logits[:, None] - lacking.reshape(count, measures, -1)
    if predictor.config.target == "score":
        return moves
    return (moves - moves.mean(-1, keepdims=True)) / predictor.config.calibration.temperature


def influences(
    titles: Sequence[str], outputs: Sequence[str], samples: Array, moves: Array
) -> list[dict[str, Any]]:
    """The measures that drove some answers, from the strongest.

    Args:
        titles: Of the measures.
        outputs: The classes; none for a score.
        samples: (N, measures).
        moves: Their `effects`.

    Returns:
        For each `measure` that had any effect, its `share` of all effects, and what a `higher`
        value speaks for.
    """
    sizes = np.abs(moves).mean((0, 2))
    shares = sizes / (sizes.sum() or 1)
    known = np.ma.masked_invalid(samples)
    about_the_mean = (known - known.mean(0)).filled(0)
    trends = np.einsum("nm,nmo->mo", about_the_mean, moves)

    def higher(trend: Array) -> str:
        if outputs:
            return outputs[int(trend.argmax())]
        return "a higher score" if trend[0] > 0 else "a lower score"

    return [
        {"measure": titles[at], "share": float(shares[at]), "higher": higher(trends[at])}
        for at in np.argsort(-shares)
        if shares[at] > NO_SHARE
    ]
