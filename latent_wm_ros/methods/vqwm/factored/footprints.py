"""Play in latent space, and the pairs of a state and a goal that are drawn from it."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from latent_wm_ros.nn.timeline import Timeline
from latent_wm_ros.nn.training import draw

from .config import HORIZON


@dataclass(frozen=True, eq=False)
class Footprints:
    """Every frame of a dataset.

    Attributes:
        latents: [N, D].
        actions: [N, A], what was done at each frame.
        timeline: The takes.
        beat: In frames.
        scene: How many of a latent's leading numbers tell of things, and not of the arm.
        pictured: How many a goal's picture gives. They include the scene's.
    """

    latents: Tensor
    actions: Tensor
    timeline: Timeline
    beat: int
    scene: int
    pictured: int

    @property
    def horizon(self) -> int:
        """R, in frames."""
        return HORIZON * self.beat

    @property
    def scenes(self) -> Tensor:
        """[N, scene]."""
        return self.latents[:, : self.scene]

    @property
    def pictures(self) -> Tensor:
        """[N, pictured]."""
        return self.latents[:, : self.pictured]

    def anywhere(self, count: int) -> Tensor:
        """Random frames, at most of which something happens."""
        return draw(self._pool, count)

    def shifted(self, frames: Tensor, least: int, most: int) -> Tensor:
        """For each frame, one so many later in its take."""
        return self.timeline.shift(frames, torch.randint_like(frames, least, most + 1))

    @cached_property
    def _pool(self) -> Tensor:
        chance = torch.Generator(self.latents.device).manual_seed(0)  # Whichever stage asks first.
        return self.timeline.lively(self.latents, 3 * self.beat, chance)


def blurred(goals: Tensor, most: Tensor | float) -> Tensor:
    """With noise of a random strength: a goal is never quite where an episode leads."""
    return goals + most * torch.rand_like(goals[:, :1]) * torch.randn_like(goals)


def paired(z: Tensor, goal: Tensor) -> Tensor:
    """A network's input: latents, what goals change in them, and whether the arm is open."""
    changes = (goal - z[..., : goal.shape[-1]]).nan_to_num()
    return torch.cat([z, changes, goal[..., -1:].isnan()], dim=-1)
