"""A place in three dimensions for each code."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from latent_wm_ros.arm import Array

_PIVOTS = 200
_ROUNDS = 100
_RELIEF = 0.03
_TINY = 1e-9


def project(codes: Array, edges: NDArray[np.int64]) -> Array:
    """Points [Q, 3] for codes [Q, D], centred in a cube of side 1, widest along the first axis.

    The codes' principal axes mostly show where the arm is. So where there are edges [E, 2], the
    first two axes space the codes by the steps between them, which shows the task.
    """
    points = _fitted(_principal(codes))
    if len(edges):
        chart = _fitted(_principal(_by_steps(len(codes), edges)))
        points = np.column_stack([chart[:, :2], _RELIEF * points[:, 0]])
    return points


def _fitted(points: Array) -> Array:
    low, high = points.min(axis=0), points.max(axis=0)
    return np.asarray((points - (low + high) / 2) / ((high - low).max() + _TINY))


def _by_steps(count: int, edges: NDArray[np.int64]) -> Array:
    """Stress majorization against a few pivots, so that the cost is linear in the codes."""
    graph = csr_matrix((np.ones(len(edges)), tuple(edges.T)), shape=(count, count))
    pivots = np.linspace(0, count - 1, min(count, _PIVOTS)).astype(int)
    steps = shortest_path(graph, 'D', directed=False, unweighted=True, indices=pivots).T
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1
    weights = (steps + 1) ** -2
    weights /= weights.sum(axis=1, keepdims=True)
    points = _principal(steps)[:, :2]  # Given depth, a graph curls up and hides itself.
    points *= steps.mean() / (cdist(points, points[pivots]).mean() + _TINY)
    for _ in range(_ROUNDS):
        pushes = weights * steps / (cdist(points, points[pivots]) + _TINY)
        points = (weights - pushes) @ points[pivots] + pushes.sum(axis=1, keepdims=True) * points
    return points


def _principal(rows: Array) -> Array:
    centred = rows - rows.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:3]
    return np.pad(centred @ axes.T, ((0, 0), (0, 3 - len(axes))))
