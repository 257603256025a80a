"""A controller that tries its ways in the predictor's mind before it takes one."""

from dataclasses import dataclass

import torch

from latent_wm_ros.core import Floats, Latent
from latent_wm_ros.nn.training import autocast

from ..predictor import LatentPredictor
from .controller import ModeController

_WAYS, _BEATS = 64, 4
_DARING = 0.8  # The largest deviation of a way's actions from the controller's.
_DELAY_COST, _DARING_COST = 0.12, 0.1  # In distance: of a beat, and of a squared deviation.


@dataclass(frozen=True)
class Rehearser:
    """Takes the first action of the rollout that passes nearest to the goal.

    It finds poses that the play struck only by accident. It needs latents between which
    distances mean something, as a robot's own readings are.
    """

    controller: ModeController
    predictor: LatentPredictor
    beat: int

    def reset(self) -> None:
        self.controller.reset()

    @torch.inference_mode()
    def act(self, latent: Latent, subgoals: Floats) -> Floats:
        controller, device = self.controller, self.controller.device
        z, goal = (torch.tensor(x, device=device).expand(_WAYS, -1) for x in (latent, subgoals[0]))
        shape = (_BEATS * self.beat, _WAYS, controller.config['actions'])
        noise = torch.randn(shape, generator=controller.chance)
        noise = (noise * torch.linspace(0, _DARING, _WAYS)[:, None]).to(device)
        actions, misses = [], []
        with autocast(device):
            for frame, deviation in enumerate(noise):
                actions.append((controller.forward(z, goal) + deviation).clamp(-1, 1))
                z = self.predictor.forward(z, actions[-1])
                miss = (z - goal).nan_to_num().norm(p=4, dim=1)
                misses.append(miss + _DELAY_COST * frame / self.beat)
        costs = torch.stack(misses).amin(0) + _DARING_COST * noise.square().mean((0, 2))
        return actions[0][costs.argmin(), None].cpu().numpy()
