"""The way to one code, from any other."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ..graph import Ints
from .roadmap import Roadmap

_TOLL, _HABIT = 1.0, 0.5  # In moves: for a failure, and in favour of the move under way.


class Search:
    """Its `goal` is the number of a code."""

    def __init__(self, roadmap: Roadmap, places: Ints) -> None:
        self._roadmap, self._tolls = roadmap, np.zeros(len(roadmap.moves))
        self._firsts = np.searchsorted(roadmap.edges[:, 0], np.arange(len(roadmap.codes) + 1))
        self.goal = self._code(places)

    def route(self, places: Ints, habit: int | None = None) -> list[int] | None:
        """The edges from where things are to the goal, if any lead there. `habit` is a move."""
        roadmap, code, route = self._roadmap, self._code(places), []
        if np.isinf(self._left[code]):
            return None
        while code != self.goal:
            leaving = slice(*self._firsts[code : code + 2])
            totals = self._costs[leaving] + self._left[roadmap.edges[leaving, 1]]
            totals -= _HABIT * (roadmap.made[leaving] == habit)
            route.append(int(leaving.start + totals.argmin()))
            code, habit = roadmap.edges[route[-1], 1], None
        return route

    def avoid(self, move: int) -> None:
        """Make a move dearer, wherever it is made."""
        self._tolls[move] += _TOLL
        for name in ('_costs', '_left'):
            vars(self).pop(name, None)

    @cached_property
    def _costs(self) -> NDArray[np.float64]:
        return np.asarray(self._roadmap.costs + self._tolls[self._roadmap.made])

    @cached_property
    def _left(self) -> NDArray[np.float64]:
        """Each code's cost to the goal. One search backwards serves every start."""
        shape = 2 * [len(self._roadmap.codes)]
        graph = csr_matrix((self._costs, self._roadmap.edges[:, 1], self._firsts), shape)
        return np.asarray(dijkstra(graph.T, indices=self.goal))

    def _code(self, places: Ints) -> int:
        return int((self._roadmap.codes != places).sum(1).argmin())
