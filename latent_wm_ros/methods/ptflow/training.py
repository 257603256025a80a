"""How a flow learns: from video and instructions, with no actions and no ODE solved."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from latent_wm_ros.nn.training import autocast, fit

from .clips import Clips, Demonstrations
from .config import Config
from .flow import Flow

MOMENTS = 2
WORD_NOISE = 0.5
"""On an instruction's gist, so that other words for it lead the same way."""

_LAG, _STRAY = 1.0, 0.6  # Nudges along a token's change and along another's, as shares of them.
# How fast a nudged token is drawn back, for each unit of τ: while f learns, and afterwards.
_FIRM, _GENTLE = 14.0, 4.0
_FIELD_BATCH = 256
_STEPS_A_DRAW = 4  # Of v alone, for each batch of clips that is read for it.

Speed = Callable[[Flow, Demonstrations, Clips, Tensor, Tensor], Tensor]
"""The target of v at some clips' moments, given their patches and their first frames'."""


class _Moments(NamedTuple):
    """What v learns from: τ [n], and z₀, z_goal, z - z₀ and dz/dτ, each [n, Z]."""

    tau: Tensor
    z0: Tensor
    goal: Tensor
    change: Tensor
    speed: Tensor


def true_speed(flow: Flow, shown: Demonstrations, clips: Clips, s: Tensor, s0: Tensor) -> Tensor:
    """The Jacobian of f times the patches' rate of change."""
    slopes = shown.rates_of_change(clips).flatten(0, 1)
    with warnings.catch_warnings():
        warnings.filterwarnings('ignore', '`torch.jit.script`')  # Of torch's own use of it.
        return torch.as_tensor(torch.func.jvp(lambda s: flow.read(s, s0), (s,), (slopes,))[1])


def train_flow(
    shown: Demonstrations, config: Config, anchored: bool = True, speed: Speed = true_speed
) -> Flow:
    """All of it together, and then v alone. The last two arguments are for baselines."""
    flow = Flow.sized_for(shown, config, anchored)

    def loss() -> Tensor:
        moments, z, s, s0, goal_loss = _draw(flow, shown, config.batch, speed)
        return _rebuilding_loss(flow, z, s, s0) + _field_loss(flow, moments, _FIRM) + goal_loss

    fit(flow, loss, config.flow_steps, 0.2 / config.width, 'Learning the flow', half=True, clip=1)
    return polish(flow, shown, config, speed) if config.field_steps else flow


def polish(flow: Flow, shown: Demonstrations, config: Config, speed: Speed = true_speed) -> Flow:
    """Train v on tokens that are read once. It is cheap, and needs more steps than f and g."""
    with torch.no_grad(), autocast(flow.device):
        count = config.field_steps // _STEPS_A_DRAW
        draws = [_draw(flow, shown, config.batch, speed)[0] for _ in range(count)]
    pool = [torch.cat(column).float() for column in zip(*draws, strict=True)]

    def loss() -> Tensor:
        rows = torch.randint(len(pool[0]), (_FIELD_BATCH,), device=flow.device)
        return _field_loss(flow, _Moments(*(column[rows] for column in pool)), _GENTLE)

    field = flow.field.requires_grad_(True)
    fit(field, loss, config.field_steps, 1 / config.hidden, 'Polishing the field', half=True)
    return flow


def _draw(
    flow: Flow, shown: Demonstrations, count: int, speed: Speed
) -> tuple[_Moments, Tensor, Tensor, Tensor, Tensor]:
    """Moments of random clips; their z, s and s₀; and the loss of what concerns their goals."""
    clips = shown.clips(count, MOMENTS)
    first, last = shown.patches(clips.first), shown.patches(clips.goal)
    s = shown.patches(shown.within(clips, clips.now)).flatten(0, 1)
    s0 = first.repeat_interleave(MOMENTS, dim=0)
    tokens = flow.read(torch.cat([first, last, s]), torch.cat([first, first, s0]))
    z0, goal, z = tokens.split([count, count, len(s)])
    with torch.no_grad():
        target = speed(flow, shown, clips, s, s0)
    goal, goal_loss = _aim(flow, shown, clips, z0, goal)
    z0, goal = (each.repeat_interleave(MOMENTS, dim=0) for each in (z0, goal))
    moments = _Moments(shown.taus(clips).flatten(), z0, goal, (z - z0).detach(), target)
    return moments, z, s, s0, goal_loss


def _field_loss(flow: Flow, moments: _Moments, pull: float) -> Tensor:
    """A field that has seen only true tokens would let a solver's errors pile up."""
    tau, z0, goal, change, speed = moments
    lag, stray = torch.rand_like(change[:, :1]), torch.randn_like(change[:, :1])
    nudge = _STRAY * stray * change.roll(1, dims=0) - _LAG * lag * change
    wanted = speed - pull * nudge
    velocity = flow.field.towards(z0, goal)(tau, z0 + change + nudge)
    return (velocity - wanted).square().mean() / wanted.square().mean().clamp(min=0.1)


def _rebuilding_loss(flow: Flow, z: Tensor, s: Tensor, s0: Tensor) -> Tensor:
    """As a share of the change. Patches are rebuilt apart, so half of them will do."""
    which = torch.randperm(s.shape[1], device=s.device)[::2]
    error = (flow.rebuild(z, s0, which) - s[:, which]).square().mean()
    return error / (s - s0).square().mean().clamp(min=1e-6)


def _aim(
    flow: Flow, shown: Demonstrations, clips: Clips, z0: Tensor, goal: Tensor
) -> tuple[Tensor, Tensor]:
    """The goals, some now from words, and the losses of the interpreter and of the clock."""
    words = shown.gist[shown.timeline.run[clips.first], 1]
    spoken = (clips.last == shown.timeline.last[clips.first]) & ~words[:, 0].isnan()
    meant = flow.interpret(words.nan_to_num() + WORD_NOISE * torch.randn_like(words), z0)
    misread = (spoken[:, None] * (meant - goal.detach()).square()).mean()
    chosen = spoken & (torch.rand_like(z0[:, 0]) < 0.3)
    goal = torch.where(chosen[:, None], meant, goal)
    left = ((clips.last - clips.first) / shown.rate).log1p()
    return goal, 0.3 * misread + 0.3 * (flow.log_time(z0, goal) - left).abs().mean()
