"""Play in latent space, and the pairs of a state and a goal that are drawn from it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from latent_wm_ros.encoders.keypoint_encoder import PICTURED
from latent_wm_ros.nn.timeline import Timeline

from .config import HORIZON


@dataclass(frozen=True, eq=False)
class Footprints:
    """Every frame's latent [N, D] and action [N, A], and the frames in a beat."""

    latents: Tensor
    actions: Tensor
    timeline: Timeline
    beat: int

    @property
    def horizon(self) -> int:
        """R, in frames."""
        return HORIZON * self.beat

    def anywhere(self, count: int) -> Tensor:
        """Random frames."""
        return torch.randint(len(self.latents), (count,), device=self.latents.device)

    def shifted(self, frames: Tensor, least: int, most: int) -> Tensor:
        """For each frame, one so many later in its take."""
        return self.timeline.shift(frames, torch.randint_like(frames, least, most + 1))

    def as_goals(self, frames: Tensor, blur: float) -> Tensor:
        """What their pictures give, with noise: a code is never quite where an episode leads."""
        goals = self.latents[frames, :PICTURED]
        return goals + blur * torch.rand_like(goals[:, :1]) * torch.randn_like(goals)


def paired(z: Tensor, goal: Tensor) -> Tensor:
    """A network's input: latents, and what a goal's picture changes in them."""
    return torch.cat([z, goal[..., :PICTURED] - z[..., :PICTURED]], dim=-1)
