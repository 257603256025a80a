"""π(z, g): an action that the play took on its way from a latent to a goal at most R on."""

import torch
from torch import Tensor

from latent_wm_ros.core import Floats, Latent
from latent_wm_ros.nn.blocks import Network, Standardize
from latent_wm_ros.nn.mixture import Mixture
from latent_wm_ros.nn.training import fit

from .chronicle import Chronicle
from .config import Config
from .escape import Escape, usual_motion
from .footprints import Footprints, paired
from .lessons import Lessons

_HASTE = 5.0  # A way that takes a horizon longer is less likely by e to this power.
_RESOLVE = 6.0  # The odds are raised to this power.


class ModeController(Network):
    """Draws one of the play's ways to a goal, and takes that way's central action.

    Between errands, play wanders. The median of wandering and of going to work is to stand still.
    Each way comes with the time that it takes, and quick ones are favoured.
    """

    kind = 'vqwm.mode_controller'
    motion: Tensor

    def __init__(self, latent: int, pictured: int, actions: int, width: int, beat: int) -> None:
        super().__init__(latent=latent, pictured=pictured, actions=actions, width=width, beat=beat)
        self.standardize = Standardize(latent + pictured + 1)
        self.mixture = Mixture(latent + pictured + 1, width, 3, actions + 1)
        self.register_buffer('motion', torch.ones(()))
        self.chance = torch.Generator()
        self.reset()

    def forward(self, z: Tensor, goal: Tensor) -> Tensor:
        """Actions [B, A] for latents and goals [B, D]."""
        inputs = self.standardize(paired(z, goal[:, : self.config['pictured']]))
        weights, centres, _ = self.mixture.forward(inputs)
        odds = (_RESOLVE * (weights - _HASTE * centres[..., -1])).softmax(1)
        modes = odds.cpu().multinomial(1, generator=self.chance)[:, 0]
        return centres[torch.arange(len(z)), modes, :-1].clamp(-1, 1)

    def reset(self) -> None:
        """The same frames give the same actions, on any device."""
        self.chance.manual_seed(0)
        self._escape = Escape(self.config['beat'], self.config['actions'], self.chance)

    @torch.inference_mode()
    def act(self, latent: Latent, subgoals: Floats) -> Floats:
        z, goal = (torch.tensor(x, device=self.device) for x in (latent, subgoals[0]))
        action = self._escape.action(z, goal, self.motion)
        return (self.forward(z, goal) if action is None else action).cpu().numpy()


def train_controller(play: Footprints, chronicle: Chronicle, config: Config) -> ModeController:
    """Imitate the play."""
    sizes = (play.latents.shape[1], play.pictured, play.actions.shape[1], config.width)
    controller = ModeController(*sizes, play.beat).to(play.latents.device)
    controller.motion, lessons = usual_motion(play), Lessons(play, chronicle, config.blur)

    def loss() -> Tensor:
        inputs, answers = lessons.draw(config.batch)
        return controller.mixture.loss(controller.standardize(inputs), answers)

    controller.standardize.fit(lessons.draw(10_000)[0], floor=0.2)
    fit(controller, loss, config.controller_steps, 2e-3, 'Training the controller', half=True)
    return controller
