"""v: how fast a token moves on the way to a goal, and where that takes it."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torchdiffeq import odeint

Velocity = Callable[[Tensor, Tensor], Tensor]
"""dz/dτ [B, Z], of τ (one, or [B]) and z [B, Z]."""

STEP = 0.125
"""The longest step of the solver, in τ."""

_PITCHES = 16
_USUAL_SPEED = 4.0  # So that the last layer's outputs are near 1.


class Field(nn.Module):
    """A three-layer perceptron, which time enters by FiLM."""

    pitches: Tensor

    def __init__(self, latent: int, hidden: int) -> None:
        super().__init__()
        self.register_buffer('pitches', torch.logspace(-1, 1.3, _PITCHES), persistent=False)
        self.film = nn.Linear(2 * _PITCHES, 4 * hidden)
        self.ends = nn.Linear(2 * latent, hidden)
        self.first = nn.Linear(latent, hidden)
        self.second = nn.Linear(hidden, hidden)
        self.third = nn.Linear(hidden, latent)

    def towards(self, z0: Tensor, goal: Tensor) -> Velocity:
        """The field between first tokens and goals' tokens [B, Z]."""
        ends = self.ends(torch.cat([z0, goal - z0], dim=1))

        def velocity(tau: Tensor, z: Tensor) -> Tensor:
            phases = tau[..., None] * self.pitches
            film = self.film(torch.cat([phases.sin(), phases.cos()], dim=-1)).chunk(4, dim=-1)
            x = nn.functional.silu((self.first(z - z0) + ends) * (1 + film[0]) + film[1])
            x = nn.functional.silu(self.second(x) * (1 + film[2]) + film[3])
            return torch.as_tensor(_USUAL_SPEED * self.third(x).float())

        return velocity


def integrate(velocity: Velocity, z: Tensor, taus: Tensor, since: float = 0.0) -> Tensor:
    """Tokens [n, B, Z] at any times [n], before or after that of z [B, Z], by RK4.

    The solver's steps do not depend on the times asked for, so neither does the path.
    """
    path = z.expand(len(taus), -1, -1).clone()
    for sign in (1, -1):
        chosen = sign * (taus - since) > 0
        if chosen.any():
            spans, order = (sign * (taus[chosen] - since)).unique(return_inverse=True)
            end = STEP * (spans[-1:] / STEP).floor() + STEP
            times = since + sign * torch.cat([spans.new_zeros(1), spans, end])
            options = {'step_size': STEP, 'interp': 'cubic'}
            path[chosen] = odeint(velocity, z, times, method='rk4', options=options)[1:][order]
    return path


def integrate_each(velocity: Velocity, z: Tensor, taus: Tensor, steps: int) -> Tensor:
    """Tokens [B, Z], each taken from τ = 0 to a time of its own [B] in so many steps."""

    def stretched(share: Tensor, z: Tensor) -> Tensor:
        return taus[:, None] * velocity(share * taus, z)

    shares = torch.linspace(0, 1, steps + 1, device=z.device)
    return torch.as_tensor(odeint(stretched, z, shares, method='rk4')[-1])
