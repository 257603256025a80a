"""The steps between codes, and the search over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

Ints: TypeAlias = NDArray[np.int64]
Edge: TypeAlias = tuple[int, int]

_DOUBT_COST = 2  # In steps: more than a false short cut saves.
_FAILURE_COST = 4  # In steps: about what it takes to try again.


@dataclass(frozen=True, eq=False)
class Routes:
    """From every code to the nearest goal: the cost [Q], infinite if none, and the next code."""

    costs: NDArray[np.float64]
    following: NDArray[np.int32]

    def starting_at(self, code: int) -> list[int]:
        """The codes on the way, both ends included."""
        route = [code]
        while self.costs[route[-1]] > 0:
            route.append(int(self.following[route[-1]]))
        return route


class Graph:
    """Edges [E, 2] between codes, with the controller calls that each takes, and any doubts."""

    def __init__(
        self, size: int, edges: Ints, durations: Ints, doubted: NDArray[np.bool_]
    ) -> None:
        # Stored backwards, since one search from the goals serves every start.
        backwards, shape = (edges[:, 1], edges[:, 0]), (size, size)
        self._durations = csr_matrix((durations, backwards), shape)
        self._costs = csr_matrix((1.0 + _DOUBT_COST * doubted, backwards), shape)

    def search(self, goals: Ints, failures: Mapping[Edge, int]) -> Routes:
        """Breadth first: each step costs one, and more only if it is doubted or has failed."""
        costs = self._costs.copy()
        for (source, target), count in failures.items():
            costs[target, source] += _FAILURE_COST * count**2
        found = dijkstra(costs, indices=goals, min_only=True, return_predecessors=True)
        return Routes(*found[:2])

    def durations(self, route: list[int]) -> Ints:
        """The calls for each step of a route."""
        if len(route) == 1:
            return np.zeros(0, dtype=np.int64)
        return np.asarray(self._durations[route[1:], route[:-1]], dtype=np.int64)[0]
