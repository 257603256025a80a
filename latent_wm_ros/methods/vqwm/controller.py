"""π(z, g): the action that leads from a latent towards a goal at most R steps on."""

import torch
import torch.nn.functional as F
from torch import Tensor

from latent_wm_ros.core import Floats, Latent
from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS
from latent_wm_ros.nn.blocks import Network, Standardize, mlp
from latent_wm_ros.nn.training import fit

from .config import Config
from .play import Play

_BATCH = 512
_BLUR = SAME_SCENE / 2  # The largest deviation; each sample draws its own.
_STILL = 0.2  # Of ε: the deviation of a channel that the play never means to move.


class GoalController(Network):
    """A perceptron on the latent and on its difference from the goal."""

    kind = 'vqwm.controller'
    switches: Tensor

    def __init__(self, latent: int, actions: int, width: int) -> None:
        super().__init__(latent=latent, actions=actions, width=width)
        self.standardize = Standardize(latent)
        self.layers = mlp(2 * latent, width, 3, actions)
        # Channels that the play only ever sets to -1 or 1, as a gripper's often is. Half way,
        # they would take the arm to states that no part of the model has seen.
        self.register_buffer('switches', torch.zeros(actions, dtype=torch.bool))

    def forward(self, z: Tensor, goal: Tensor) -> Tensor:
        """Actions [B, A] for latents and goals [B, D]."""
        actions: Tensor = self.layers(torch.cat([self.standardize(z), goal - z], dim=-1))
        if self.training:
            return actions
        return torch.where(self.switches, actions.sign(), actions.clamp(-1, 1))

    def reset(self) -> None:
        """It keeps no history."""

    @torch.inference_mode()
    def act(self, latent: Latent, subgoals: Floats) -> Floats:
        z, goal = (torch.tensor(x, device=self.device).view(1, -1) for x in (latent, subgoals[0]))
        return self.forward(z, goal).cpu().numpy()


def train_controller(play: Play, config: Config) -> GoalController:
    """Imitate the play, with its own later frames as goals. A goal already met means hold."""
    controller = GoalController(play.latents.shape[1], play.actions.shape[1], config.width)
    controller.to(play.latents.device).standardize.fit(play.latents, floor=play.median_step)
    controller.switches.copy_((play.actions.abs() == 1).all(dim=0))
    incidental = play.latents.std(dim=0) < _STILL * play.tolerance
    incidental[:SCENE_DIMS] = True

    def loss() -> Tensor:
        frames, goals = play.pairs(_BATCH)
        labels = torch.where((goals == frames)[:, None], play.holds[frames], play.actions[frames])
        z, goal = (_blur(x, incidental) for x in (play.latents[frames], play.as_goals(goals)))
        return F.l1_loss(controller(z, goal), labels)

    fit(controller, loss, config.controller_steps, 3e-3, 'Training the controller')
    return controller


def _blur(z: Tensor, channels: Tensor) -> Tensor:
    """Add noise to some channels [D].

    In the scene, it carries what is learned in one over to those like it. In a channel that hardly
    moves, it hides the quirks of one arm's servos, which would else be taken for cues.
    """
    return z + _BLUR * torch.rand_like(z[:, :1]) * torch.randn_like(z) * channels
