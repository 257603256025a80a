"""Subgoals from the ODE, begun anew at every look, and the judgement of arrival."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.core import Floats, Guidance, Image, Latent, NoProgressError, Plan, Status
from latent_wm_ros.encoders.patch_layout import Layout, Wish

from .config import TIME_UNIT
from .flow import Flow
from .guides import Guide, cue, subgoal_count, subgoals
from .painter import Painter

# Seconds from the goal, at which an arrival begins and is called off. The second is loose, since a
# policy does not stop at the goal: its demonstrations end there.
_NEAR, _ASTRAY = 0.4, 2.0
_SECONDS_NEAR = 1.5  # That an arrival takes: a door looks shut before it is.
_SECONDS_BETWEEN_PREVIEWS = 1.0


class FlowPlanner:
    """Its subgoals are [n, 3, Z]: ẑ, z₀, and c padded with zeros. It has no codebook.

    Args:
        flow: The world model.
        painter: Draws previews.
        guide: What the policy expects.
        layout: Of the encoder's latents.
        rate: The control rate.
        patience: The frames after which a goal is given up.
    """

    def __init__(
        self,
        flow: Flow,
        painter: Painter,
        guide: Guide,
        layout: Layout,
        rate: float,
        patience: int,
    ) -> None:
        self._flow, self._painter, self._guide, self._layout = flow, painter, guide, layout
        self._rate, self._patience = rate, patience
        self.subgoal_shape = (subgoal_count(guide), 3, flow.config['latent'])
        self.reset()

    @property
    def codebook(self) -> Floats:
        return np.zeros((0, *self._layout.shape), np.float32)

    @property
    def edges(self) -> NDArray[np.int64]:
        return np.zeros((0, 2), np.int64)

    def reset(self) -> None:
        self._wish: Wish | None = None
        self._guidance = Guidance(Status.IDLE)
        self._number, self._frames, self._frames_near, self._longest = -1, 0, 0, 1

    def set_goal(self, goal: Latent) -> None:
        self.reset()
        self._wish = self._layout.wish(goal)

    def step(self, latent: Latent) -> Guidance:
        look = self._layout.look(latent)
        if self._wish and look.number != self._number:
            self._number, self._guidance = (
                look.number,
                self._guide_from(look.patches[0], self._wish),
            )
        self._frames += 1
        bound = _ASTRAY if self._frames_near else _NEAR
        near = self._guidance.frames_left <= bound * self._rate
        self._frames_near = self._frames_near + 1 if near else 0
        if self._wish and self._frames_near > min(_SECONDS_NEAR * self._rate, self._frames - 1):
            return Guidance(Status.REACHED, progress=1.0)
        if self._frames > self._patience:
            seconds = self._patience / self._rate
            error = NoProgressError(
                f'The goal is not reached after {seconds:.0f} s, far longer than any '
                f'demonstration took. Set the scene up as it was then, and try again.'
            )
            return replace(self._guidance, status=Status.FAILED, subgoals=None, error=error)
        return self._guidance

    @torch.inference_mode()
    def plan(self, start: Latent, goal: Latent) -> Plan:
        """The patches [n, P, D] that it expects, a second apart. Their codes are -1."""
        way = self._way(self._layout.wish(start).patches, self._layout.wish(goal))
        left = float(self._flow.seconds_left(*self._flow.ends(*way)))
        left = min(left, self._patience / self._rate)
        count = int(np.ceil(left / _SECONDS_BETWEEN_PREVIEWS)) if left > _NEAR else 0
        seconds = torch.linspace(0, left, count + 1, device=self._flow.device)
        patches = torch.cat([*self._flow.forecast(*way, seconds / TIME_UNIT)])[1:]
        durations = (seconds * self._rate).round().long().diff()
        return Plan(patches.cpu().numpy(), durations.cpu().numpy(), np.full(count, -1))

    def illustrate(self, plan: Plan) -> list[Image]:
        patches = torch.tensor(plan.subgoals, device=self._flow.device)
        return [self._painter.paint(each[None])[0] for each in patches]

    @torch.inference_mode()
    def _guide_from(self, patches: Floats, wish: Wish) -> Guidance:
        z0, aim = self._flow.ends(*self._way(patches, wish))
        ahead = subgoals(self._guide, self._flow, z0, aim)[0]
        c = cue(z0.new_tensor(wish.gist[None]))
        c = torch.nn.functional.pad(c, (0, z0.shape[1] - c.shape[1]))
        tokens = torch.stack(torch.broadcast_tensors(ahead, z0, c), dim=1).cpu().numpy()
        left = round(float(self._flow.seconds_left(z0, aim)) * self._rate)
        self._longest = max(self._longest, left)
        return Guidance(Status.RUNNING, tokens, 1 - left / self._longest, left)

    def _way(self, patches: Floats, wish: Wish) -> tuple[Tensor, Tensor, Tensor]:
        arrays = (patches, wish.patches, wish.gist[1])
        s0, goal, words = (torch.tensor(x[None], device=self._flow.device) for x in arrays)
        return s0, goal, words
