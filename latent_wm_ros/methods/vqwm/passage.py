"""d(z, z'): the controller calls that it takes, in the predictor's mind, to get from z to z'."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor

Policy: TypeAlias = Callable[[Tensor, Tensor], Tensor]
"""A batched controller (z, goal) -> action, or a batched predictor (z, action) -> z."""

_BATCH = 4096


@dataclass(frozen=True)
class FirstPassage:
    """First-passage times under any controller and predictor.

    Attributes:
        controller: π.
        predictor: P_Z.
        tolerance: ε, the distance that counts as arrival.
        horizon: R, the most calls to try.
    """

    controller: Policy
    predictor: Policy
    tolerance: float
    horizon: int

    @torch.no_grad()
    def __call__(self, starts: Tensor, goals: Tensor, within: int | None = None) -> Tensor:
        """Times [B] for pairs of latents [B, D]. They are infinite past `within`, or past R."""
        limit = self.horizon if within is None else min(within, self.horizon)
        pairs = zip(starts.split(_BATCH), goals.split(_BATCH), strict=True)
        return torch.cat([self._times(z, goal, limit) for z, goal in pairs])

    def _times(self, z: Tensor, goal: Tensor, limit: int) -> Tensor:
        times = torch.full_like(z[:, 0], torch.inf)
        pending = torch.arange(len(z), device=z.device)
        for k in range(limit + 1):
            arrived = (z - goal).norm(dim=1) <= self.tolerance
            if arrived.any():
                times[pending[arrived]] = k
                pending, z, goal = pending[~arrived], z[~arrived], goal[~arrived]
            if k == limit or not len(pending):
                break
            z = self.predictor(z, self.controller(z, goal))
        return times
