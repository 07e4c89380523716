"""The Triangulation Topology Aggregation Optimizer (Zhao et al., ESWA 238, 2024)."""

from collections.abc import Callable

import numpy as np

from gaitzoo.recordings import Array


def minimise(
    cost: Callable[[Array], float],
    low: Array,
    high: Array,
    *,
    population: int = 18,
    iterations: int = 25,
    seed: int = 0,
) -> Array:
    """The best point found in the box."""
    rng = np.random.default_rng(seed)
    units, span = population // 3, high - low

    def scored(points: Array) -> tuple[Array, Array]:
        points = points.clip(low, high)
        return points, np.apply_along_axis(cost, -1, points)

    def improved(best: Array, costs: Array, trial: Array) -> tuple[Array, Array]:
        trial, trial_costs = scored(trial)
        return np.where((trial_costs < costs)[:, None], trial, best), np.minimum(trial_costs, costs)

    leaders = rng.uniform(low, high, (units, len(low)))
    for done in np.arange(iterations) / iterations:
        # The paper's 9 is absolute, for boxes 200 wide.
        size = 9 / 200 * span * np.exp(-done)
        angle = rng.uniform(0, np.pi, leaders.shape)
        corners = np.stack(
            [leaders, *(leaders + size * np.cos(angle + a) for a in (0, np.pi / 3))], 1
        )
        inner = rng.dirichlet(np.ones(3), (units, 1)) @ corners
        points, costs = scored(np.concatenate([corners, inner], axis=1))
        order = costs.argsort(1)
        best, second = (points[np.arange(units), order[:, rank]] for rank in (0, 1))
        share, other = (
            rng.uniform(size=best.shape),
            (np.arange(units) + rng.integers(1, units)) % units,
        )
        best, costs = improved(best, costs.min(1), share * best + (1 - share) * best[other])
        best, costs = improved(best, costs, best + (3 - 2 * done) * (best - second))
        fresh, fresh_costs = scored(rng.uniform(low, high, (max(1, population % 3), len(low))))
        leaders = np.concatenate([best, fresh])[np.r_[costs, fresh_costs].argsort()[:units]]
    return leaders[0]
