"""What frees an arm that is stuck: a beat of one random action.

Imitation cannot. Play that was stuck went on as before, and so does a controller that copies it.
"""

from collections import deque

import torch
from torch import Tensor

from .footprints import Footprints

_WATCH = 4  # Beats.
_STUCK = 0.35  # Of the usual motion, the arm's own.
_ARRIVED = 0.25  # Of the same, its distance from the goal.


class Escape:
    """Watches the latents of one goal."""

    def __init__(self, beat: int, actions: int, chance: torch.Generator) -> None:
        self._beat, self._actions, self._chance = beat, actions, chance
        self._seen: deque[Tensor] = deque(maxlen=_WATCH * beat + 1)
        self._pending: list[Tensor] = []

    def action(self, z: Tensor, goal: Tensor, usual: Tensor) -> Tensor | None:
        """[1, A], if the arm is stuck short of the goal or still getting free."""
        self._seen.append(z)
        full = len(self._seen) == self._seen.maxlen
        away = (goal - z).nan_to_num().norm() > _ARRIVED * usual
        if full and away and _motion(torch.stack(list(self._seen))) < _STUCK * usual:
            way = 2 * torch.rand(1, self._actions, generator=self._chance) - 1
            self._pending = self._beat * [way]
            self._seen.clear()
        return self._pending.pop() if self._pending else None


def usual_motion(play: Footprints) -> Tensor:
    """How far play's latents spread in the time that an arm is watched."""
    span = torch.arange(_WATCH * play.beat + 1, device=play.latents.device)[:, None]
    return _motion(play.latents[play.timeline.shift(play.anywhere(2000), span)]).median()


def _motion(latents: Tensor) -> Tensor:
    """[B], of stretches [T, B, D]."""
    return torch.as_tensor(latents.std(0).norm(dim=1))
