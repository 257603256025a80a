"""The way to one goal, from any latent."""

from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from torch import Tensor

from latent_wm_ros.core import Floats, Latent, UnfamiliarGoalError
from latent_wm_ros.encoders.keypoint_encoder import PICTURED

from ..graph import Routes
from .clock import Clock, Passage
from .roadmap import Roadmap

_RIVALS = 96  # Codes that compete for a state.
_LEEWAY = 3.0  # Beats: a route may begin, or end, at any code that is so near to being the best.
_ENTRANCE_WEIGHT = 2  # The way onto the roadmap is the clock's guess. The rest, play has made.
_IDENTICAL = 0.3  # Through the lens, in which a beat of play is several units.
_TOLL = 4.0  # Beats.


class Search:
    """The goal is one more node, numbered after the codes.

    Attributes:
        nodes: [Q + 1, PICTURED].
        goal: Its number.
        goal_code: The code that looks most like it.
    """

    def __init__(self, roadmap: Roadmap, clock: Clock, goal: Latent) -> None:
        self._roadmap, self._clock = roadmap, clock
        self.nodes, self.goal = np.vstack([roadmap.codes, goal[:, :PICTURED]]), len(roadmap.codes)
        self._lens = self._tensor(roadmap.lens)
        self._seen = self._tensor(roadmap.codes) @ self._lens
        self._tolls = np.zeros(len(self.nodes))
        gap, self.goal_code = (x.item() for x in self._gaps(goal).min(0))
        if (strangeness := gap / roadmap.familiar) > 1:
            raise UnfamiliarGoalError(
                f'The picture is unfamiliar: it is {strangeness:.1f} times too far from any in '
                f'the play. Show a scene like those, from the same camera.'
            )

    def time(self, latent: Latent, nodes: list[int]) -> Passage:
        """From a latent straight to each of some nodes."""
        return self._clock.time(self._tensor(latent), self._tensor(self.nodes[nodes]))

    def shows_goal(self, latent: Latent) -> bool:
        """Whether a frame is all but the goal's own picture."""
        gap = (latent[0, :PICTURED] - self.nodes[self.goal]) @ self._roadmap.lens
        return bool(np.linalg.norm(gap) < _IDENTICAL)

    def legs(self, latent: Latent, route: list[int]) -> Floats:
        """The beats to each node of a route from the one before."""
        stops = self._tensor(np.vstack([latent[:, :PICTURED], self.nodes[route]]))
        return self._clock.time(stops[:-1], stops[1:]).beats.cpu().numpy()

    def route(self, latent: Latent) -> tuple[list[int], float]:
        """The nodes from a latent's own code to the goal, and the cost. There may be none."""
        near = self._near(latent)
        onward = self._routes.costs[near]
        there = self.time(latent, near).cost.cpu().numpy() + self._tolls[near]
        there[np.isinf(onward)] = np.inf
        # Only the nearest may compete. A far one would win by skipping all that is hard.
        totals = np.where(there < there.min() + _LEEWAY, _ENTRANCE_WEIGHT * there + onward, np.inf)
        best = int(totals.argmin())
        found = np.isfinite(totals[best])
        return self._routes.starting_at(near[best]) if found else [], float(totals[best])

    def avoid(self, codes: set[int]) -> None:
        """Make it dearer to go through some codes, and twice as dear each time."""
        self._tolls[list(codes)] += self._tolls[list(codes)] + _TOLL
        vars(self).pop('_routes', None)

    @cached_property
    def _routes(self) -> Routes:
        goal = self.nodes[-1:]
        near = np.array(self._near(goal))
        last = self._clock.time(self._tensor(self.nodes[near]), self._tensor(goal)).cost.cpu()
        exits = (last < last.min() + _LEEWAY).numpy()
        sources = np.concatenate([self._roadmap.edges[:, 0], near[exits]])
        targets = np.concatenate([self._roadmap.edges[:, 1], np.full(exits.sum(), self.goal)])
        costs = np.concatenate([self._roadmap.costs, 1 + last.numpy()[exits]])
        # Backwards, since one search from the goal serves every start.
        graph = csr_matrix((costs + self._tolls[targets], (targets, sources)), 2 * [self.goal + 1])
        return Routes(*dijkstra(graph, indices=self.goal, return_predecessors=True))

    def _near(self, latent: Latent) -> list[int]:
        return list(self._gaps(latent).topk(min(_RIVALS, self.goal), largest=False)[1].tolist())

    def _gaps(self, latent: Latent) -> Tensor:
        seen = self._tensor(latent[:, :PICTURED]) @ self._lens
        return torch.as_tensor((self._seen - seen).norm(dim=1))

    def _tensor(self, values: Latent) -> Tensor:
        return torch.tensor(values, device=self._clock.device)
