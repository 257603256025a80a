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

_HASTE = 5.0  # A way that takes a horizon longer is less likely by e to this power.
_RESOLVE = (
    6.0  # The odds are raised to this power. What chance is left frees an arm that is stuck.
)


class ModeController(Network):
    """Draws one of the play's ways to a goal, and takes that way's central action.

    Between errands, play wanders. The median of wandering and of going to work is to stand still.
    Each way comes with the time that it takes, and quick ones are favoured.
    """

    kind = 'vqwm.mode_controller'

    def __init__(self, latent: int, actions: int, width: int) -> None:
        super().__init__(latent=latent, actions=actions, width=width)
        self.mixture = Mixture(latent + PICTURED, width, 3, actions + 1)
        self._chance = torch.Generator()
        self.reset()

    def reset(self) -> None:
        """The same frames give the same actions, on any device."""
        self._chance.manual_seed(0)

    @torch.inference_mode()
    def act(self, latent: Latent, subgoals: Floats) -> Floats:
        z, goal = (torch.tensor(x[0], device=self.device) for x in (latent, subgoals[0]))
        weights, centres, _ = (x.cpu() for x in self.mixture.forward(paired(z, goal)))
        favour = _RESOLVE * (weights - _HASTE * centres[:, -1])
        mode = favour.softmax(0).multinomial(1, generator=self._chance)
        return centres[mode, :-1].clamp(-1, 1).numpy()


def train_controller(play: Footprints, config: Config) -> ModeController:
    """Imitate the play, with its own later frames as goals."""
    controller = ModeController(play.latents.shape[1], play.actions.shape[1], config.width)

    def loss() -> Tensor:
        frames = play.anywhere(config.batch)
        later = play.shifted(frames, 1, play.horizon)
        inputs = paired(play.latents[frames], play.as_goals(later, config.blur))
        time = (later - frames) / play.horizon
        return controller.mixture.loss(inputs, torch.column_stack([play.actions[frames], time]))

    controller.to(play.latents.device)
    fit(controller, loss, config.controller_steps, 2e-3, 'Training the controller', half=True)
    return controller
