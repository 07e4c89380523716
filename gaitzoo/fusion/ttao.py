"""The Triangulation Topology Aggregation Optimizer (TTAO; Zhao et al., ESWA 238, 2024).

It searches a box with a population of small triangles, and needs no gradient.
"""

from collections.abc import Callable

import numpy as np

from gaitzoo.recordings import Array

CORNERS = 3
# A triangle's first size, as a share of the box. The paper's 9 is absolute, for boxes 200 wide.
FIRST_SIZE = 9 / 200
FIRST_STRIDE, LAST_STRIDE = 3, 1  # onward from a triangle's second-best point through its best


def minimise(
    cost: Callable[[Array], float],
    low: Array,
    high: Array,
    *,
    population: int = 18,
    iterations: int = 25,
    seed: int = 0,
) -> Array:
    """The point of least cost that is found in a box.

    Args:
        cost: Of a point (D,).
        low: The box's lower corner (D,).
        high: Its upper corner (D,).
        population: Three for each triangle, of which there must be two at least.
        iterations: Over which the triangles shrink.
        seed: Of the search's random numbers.
    """
    rng = np.random.default_rng(seed)
    triangles, spare = divmod(population, CORNERS)
    each = np.arange(triangles)

    def scored(points: Array) -> tuple[Array, Array]:
        points = points.clip(low, high)
        return points, np.apply_along_axis(cost, -1, points)

    def improved(best: Array, costs: Array, trial: Array) -> tuple[Array, Array]:
        trial, trial_costs = scored(trial)
        return np.where((trial_costs < costs)[:, None], trial, best), np.minimum(trial_costs, costs)

    leaders = rng.uniform(low, high, (triangles, len(low)))
    for progress in np.arange(iterations) / iterations:
        size = FIRST_SIZE * (high - low) * np.exp(-progress)
        points, costs = scored(_triangles(leaders, size, rng))
        order = costs.argsort(1)
        best, second = points[each, order[:, 0]], points[each, order[:, 1]]

        # The paper's generic aggregation: cross each best point with another triangle's.
        share = rng.uniform(size=best.shape)
        other = (each + rng.integers(1, triangles)) % triangles
        best, costs = improved(best, costs.min(1), share * best + (1 - share) * best[other])

        # Its local aggregation: go on in the direction that improved.
        stride = FIRST_STRIDE - (FIRST_STRIDE - LAST_STRIDE) * progress
        best, costs = improved(best, costs, best + stride * (best - second))

        # Spare members are drawn afresh, and the best of all lead the next triangles.
        fresh, fresh_costs = scored(rng.uniform(low, high, (max(1, spare), len(low))))
        ranking = np.concatenate([costs, fresh_costs]).argsort()
        leaders = np.concatenate([best, fresh])[ranking[:triangles]]
    return leaders[0]


def _triangles(leaders: Array, size: Array, rng: np.random.Generator) -> Array:
    """(triangles, 4, D): each leader, two more corners at a random angle, and a point inside."""
    angle = rng.uniform(0, np.pi, leaders.shape)
    second, third = leaders + size * np.cos(angle), leaders + size * np.cos(angle + np.pi / 3)
    corners = np.stack([leaders, second, third], axis=1)
    inside = rng.dirichlet(np.ones(CORNERS), (len(leaders), 1)) @ corners
    return np.concatenate([corners, inside], axis=1)
