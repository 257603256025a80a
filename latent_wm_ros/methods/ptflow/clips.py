"""Demonstrations as tensors, and the clips that are drawn from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.nn.timeline import Timeline

from .config import TIME_UNIT

_STENCIL = (-2, -1, 1, 2)
_NEAR_GOAL = 4.0  # Seconds.
# How far from its first frame a clip is sampled, at the most, in seconds, and how often.
_REACH, _SHARES = (-1.0, 1.0, 3.5, 30.0), (0.06, 0.44, 0.42, 0.08)


@dataclass(frozen=True, eq=False)
class Clips:
    """Frames' indices.

    Attributes:
        first: [B], s₀.
        last: [B], where the motion stops.
        goal: [B], which is `last`, or the end of another episode with the same instruction.
        now: [B, n], moments of each clip, which may lie before `first` or after `last`.
    """

    first: Tensor
    last: Tensor
    goal: Tensor
    now: Tensor


@dataclass(frozen=True, eq=False)
class Demonstrations:
    """Episodes laid end to end, each of which ends at its goal.

    Attributes:
        features: [N, cameras, P, D], which may be on disk.
        picture: Gives the first camera's pictures [n, H, W, 3] at some frames [n].
        state: [N, S].
        actions: [N, A]. An episode's last is repeated, or a policy would stop just short.
        timeline: Of the episodes.
        rate: In hertz.
        tasks: [episodes], the same for those with the same instruction, and else different.
        gist: [episodes, 2, K], of each one's last picture, and of its instruction or NaN.
    """

    features: NDArray[np.float16]
    picture: Callable[[Tensor], Tensor]
    state: Tensor
    actions: Tensor
    timeline: Timeline
    rate: float
    tasks: Tensor
    gist: Tensor

    def patches(self, frames: Tensor, cameras: int | slice = 0) -> Tensor:
        """[..., P, D] of one camera, or [..., cameras, P, D] of several."""
        rows = torch.from_numpy(self.features[frames.cpu().numpy(), cameras])
        return rows.to(frames.device).float()

    def frames(self, count: int) -> Tensor:
        """Random frames."""
        return torch.randint(len(self.timeline), (count,), device=self.state.device)

    def like_ending(self, frames: Tensor) -> Tensor:
        """For each frame, the last frame of a random episode of its task."""
        ends, tasks = self._ends_by_task
        task = self.tasks[self.timeline.run[frames]]
        first, stop = (torch.searchsorted(tasks, task, right=right) for right in (False, True))
        return ends[first + torch.randint_like(frames, 2**30) % (stop - first)]

    def clips(self, count: int, moments: int) -> Clips:
        """Half end within a few seconds, and half where their episode does."""
        first = self.frames(count)
        kind, share = torch.rand(2, count, device=first.device)
        soon = self.timeline.shift(first, (share * _NEAR_GOAL * self.rate).long())
        last = torch.where(kind < 0.5, soon, self.timeline.last[first])
        goal = torch.where(kind < 0.7, last, self.like_ending(first))
        choice = torch.multinomial(share.new_tensor(_SHARES), count * moments, replacement=True)
        reach = share.new_tensor(_REACH)[choice].view(count, moments) * self.rate
        reach = reach.minimum((last - first)[:, None] * 1.2 + 0.5 * self.rate)
        now = first[:, None] + (torch.rand_like(reach) * reach).round().long()
        return Clips(first, last, goal, now)

    def within(self, clips: Clips, frames: Tensor) -> Tensor:
        """The frames [B, n] that show some moments: before and after, the scene stands still."""
        return frames.clamp(self.timeline.first[clips.first, None], clips.last[:, None])

    def taus(self, clips: Clips) -> Tensor:
        """[B, n], of the clips' moments."""
        return (clips.now - clips.first[:, None]) / (self.rate * TIME_UNIT)

    def rates_of_change(self, clips: Clips) -> Tensor:
        """ds/dτ [B, n, P, D] at the clips' moments: the slope of a line through five frames."""
        slopes = (k * self.patches(self.within(clips, clips.now + k)) for k in _STENCIL)
        return torch.as_tensor(sum(slopes)) * (self.rate * TIME_UNIT / 10)

    @cached_property
    def _ends_by_task(self) -> tuple[Tensor, Tensor]:
        tasks, order = self.tasks.sort()
        return self.timeline.last.unique()[order], tasks
