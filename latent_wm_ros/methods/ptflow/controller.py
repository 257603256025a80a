"""Runs a policy once for each look, and fades from one chunk of actions into the next."""

import numpy as np
import torch

from latent_wm_ros.core import Floats, Latent
from latent_wm_ros.encoders.patch_layout import Layout, Look

from .policy import Policy

_SECONDS_TO_FADE = 0.07


class ChunkController:
    """Its subgoals [n, 3, Z] are a `FlowPlanner`'s: ẑ, z₀, and c padded with zeros."""

    def __init__(self, policy: Policy, layout: Layout, stride: int, rate: float) -> None:
        self._policy, self._layout, self._stride = policy, layout, stride
        seconds = np.arange(1, policy.horizon + 1, dtype=np.float32)[:, None] / rate
        self._fade = np.exp(-seconds / _SECONDS_TO_FADE)
        self.reset()

    def reset(self) -> None:
        self._number = -1
        self._chunk = np.zeros((0, self._policy.config['actions']), np.float32)

    def act(self, latent: Latent, subgoals: Floats) -> Floats:
        """What is left of the look's chunk."""
        look = self._layout.look(latent)
        if look.number != self._number:
            chunk = self._decide(look, subgoals)
            if look.number > self._number:
                overlap = self._chunk[(look.number - self._number) * self._stride :]
                rows = slice(len(overlap))
                chunk[rows] += self._fade[rows] * (overlap - chunk[rows])
            self._number, self._chunk = look.number, chunk
        return self._chunk[look.age :].copy()

    @torch.inference_mode()
    def _decide(self, look: Look, subgoals: Floats) -> Floats:
        ahead, c = subgoals[:, 0] - subgoals[:, 1], subgoals[0, 2, : 2 * self._layout.gist]
        inputs = (look.patches, look.state, c, ahead)
        batch = (torch.tensor(x[None], device=self._policy.device) for x in inputs)
        actions: Floats = self._policy(*batch)[0].clamp(-1, 1).cpu().numpy()
        return actions
