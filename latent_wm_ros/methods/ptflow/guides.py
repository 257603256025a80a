"""What each policy is told of the way ahead."""

from typing import Literal, TypeAlias

import torch
from torch import Tensor

from .field import integrate
from .flow import Flow

Guide: TypeAlias = Literal['sequential', 'single', 'velocity', 'none', 'blind']
"""The last two are baselines: no guidance, and neither guidance nor cameras."""

_TAUS = {'sequential': [0.05 * i for i in range(1, 6)], 'single': [0.25]}
_STRIDE = 0.25  # The τ over which a velocity is laid out, so that it is as long as a subgoal.


def subgoal_count(guide: Guide) -> int:
    """How many tokens ahead a planner gives."""
    return len(_TAUS.get(guide, [0]))


def subgoals(guide: Guide, flow: Flow, z0: Tensor, goal: Tensor) -> Tensor:
    """Tokens [B, n, Z] ahead of z₀ [B, Z]. A baseline gets z₀ itself."""
    velocity = flow.field.towards(z0, goal)
    if guide in _TAUS:
        return integrate(velocity, z0, z0.new_tensor(_TAUS[guide])).transpose(0, 1)
    if guide == 'velocity':
        return (z0 + _STRIDE * velocity(z0.new_zeros(()), z0))[:, None]
    return z0[:, None]


def cue(gist: Tensor) -> Tensor:
    """The paper's c [B, 2K], of gists [B, 2, K]. What a goal leaves open is zero."""
    return torch.nan_to_num(gist).flatten(1)
