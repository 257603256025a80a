"""The steps between codes, and the search over them."""

from collections import Counter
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
_BRIDGE_COST, _RETRIES = 150, 2  # For each further failure on one bridge between scenes.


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
    """Edges [E, 2] between codes, with the controller calls that each takes, and any doubts.

    `scenes` [Q] labels the codes. The edges from one scene to another make a bridge. A scene that
    is misread, even once, makes a false bridge, and that can be a very long short cut.
    """

    def __init__(
        self, scenes: Ints, edges: Ints, durations: Ints, doubted: NDArray[np.bool_]
    ) -> None:
        # Stored backwards, since one search from the goals serves every start.
        self._backwards, self._shape = (edges[:, 1], edges[:, 0]), (len(scenes), len(scenes))
        self._durations = csr_matrix((durations, self._backwards), self._shape)
        self._scenes, self._bridges = scenes, _bridges(scenes[edges])
        self._weights = 1.0 + _DOUBT_COST * doubted

    def search(self, goals: Ints, failures: Mapping[Edge, int]) -> Routes:
        """Breadth first: each step costs one, and more only if it is doubted or has failed."""
        failed = np.array(list(failures), np.int64).reshape(-1, 2)
        bridges = _bridges(self._scenes[failed]).repeat(list(failures.values()))
        weights = self._weights.copy()
        for bridge, count in Counter(bridges[bridges >= 0].tolist()).items():
            weights[self._bridges == bridge] += _BRIDGE_COST * max(count - _RETRIES, 0)
        costs = csr_matrix((weights, self._backwards), self._shape)
        for (source, target), count in failures.items():
            costs[target, source] += _FAILURE_COST * count**2
        found = dijkstra(costs, indices=goals, min_only=True, return_predecessors=True)
        return Routes(*found[:2])

    def durations(self, route: list[int]) -> Ints:
        """The calls for each step of a route."""
        if len(route) == 1:
            return np.zeros(0, dtype=np.int64)
        return np.asarray(self._durations[route[1:], route[:-1]], dtype=np.int64)[0]


def _bridges(scenes: Ints) -> Ints:
    """A number [E] for each pair of scenes [E, 2], or -1 if they are one."""
    return np.where(scenes[:, 0] == scenes[:, 1], -1, scenes[:, 0] << 32 | scenes[:, 1])
