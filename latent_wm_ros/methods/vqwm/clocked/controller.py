"""π(z, g): an action that the play took on its way from a latent to a goal at most R on."""

import torch
from torch import Tensor

from latent_wm_ros.core import Floats, Latent
from latent_wm_ros.encoders.keypoint_encoder import PICTURED
from latent_wm_ros.nn.blocks import Network
from latent_wm_ros.nn.mixture import Mixture
from latent_wm_ros.nn.training import fit

from .config import Config
from .footprints import Footprints, paired


class ModeController(Network):
    """Draws one of the play's ways to a goal, and takes that way's central action.

    Between errands, play wanders. The median of wandering and of going to work is to stand still.
    """

    kind = 'vqwm.mode_controller'

    def __init__(self, latent: int, actions: int, width: int) -> None:
        super().__init__(latent=latent, actions=actions, width=width)
        self.mixture = Mixture(latent + PICTURED, width, 3, actions)
        self._chance = torch.Generator()
        self.reset()

    def reset(self) -> None:
        """The same frames give the same actions, on any device."""
        self._chance.manual_seed(0)

    @torch.inference_mode()
    def act(self, latent: Latent, subgoals: Floats) -> Floats:
        z, goal = (torch.tensor(x[0], device=self.device) for x in (latent, subgoals[0]))
        weights, centres, _ = (x.cpu() for x in self.mixture.forward(paired(z, goal)))
        mode = weights.exp().multinomial(1, generator=self._chance)
        return centres[mode].clamp(-1, 1).numpy()


def train_controller(play: Footprints, config: Config) -> ModeController:
    """Imitate the play, with its own later frames as goals."""
    controller = ModeController(play.latents.shape[1], play.actions.shape[1], config.width)

    def loss() -> Tensor:
        frames = play.anywhere(config.batch)
        goals = play.as_goals(play.shifted(frames, 1, play.horizon), config.blur)
        return controller.mixture.loss(paired(play.latents[frames], goals), play.actions[frames])

    controller.to(play.latents.device)
    fit(controller, loss, config.controller_steps, 2e-3, 'Training the controller', half=True)
    return controller
