"""P_Z(z, a): the latent that follows an action."""

import torch
import torch.nn.functional as F
from torch import Tensor

from latent_wm_ros.core import Floats, Latent
from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS
from latent_wm_ros.nn.blocks import Network, Standardize, mlp
from latent_wm_ros.nn.training import draw, fit

from .config import Config
from .passage import Policy
from .play import Play

_BATCH = 512  # Of recorded steps, and as many again from rollouts.
_ROLLOUTS = 512
_REPEATS = 3


class LatentPredictor(Network):
    """A perceptron that gives the change in the latent."""

    kind = 'vqwm.predictor'

    def __init__(self, latent: int, actions: int, width: int) -> None:
        super().__init__(latent=latent, actions=actions, width=width)
        self.standardize = Standardize(latent)
        self.layers = mlp(latent + actions, width, 3, latent)

    def forward(self, z: Tensor, action: Tensor) -> Tensor:
        """The next latents, from latents [B, D] and actions [B, A]."""
        change: Tensor = self.layers(torch.cat([self.standardize(z), action], dim=-1))
        return z + change

    @torch.inference_mode()
    def predict(self, latent: Latent, actions: Floats) -> Floats:
        latents = [torch.tensor(latent, device=self.device).view(1, -1)]
        for action in torch.tensor(actions, device=self.device).float():
            latents.append(self.forward(latents[-1], action[None]))
        return torch.stack(latents)[1:].cpu().numpy()


def train_predictor(play: Play, controller: Policy, config: Config) -> LatentPredictor:
    """Learn from closed-loop rollouts, and from recorded steps, which keep actions honest."""
    predictor = LatentPredictor(play.latents.shape[1], play.actions.shape[1], config.width)
    predictor.to(play.latents.device).standardize.fit(play.latents, floor=play.median_step)
    steps = _recorded_steps(play)
    pending: list[Tensor] = []

    def loss() -> Tensor:
        if not pending:
            pending.extend(_rollouts(play, controller, predictor).split(_BATCH))
        t = draw(steps, _BATCH)
        recorded = torch.cat([play.latents[t], play.actions[t], play.latents[t + 1]], dim=1)
        width = play.latents.shape[1]
        z, action, target = torch.cat([recorded, pending.pop()]).tensor_split([width, -width], 1)
        return F.smooth_l1_loss(predictor(z, action), target, beta=0.05 * play.median_step)

    fit(predictor, loss, config.predictor_steps, 3e-3, 'Training the predictor')
    return predictor


def _recorded_steps(play: Play) -> Tensor:
    """Frames to learn from. Those in which the scene changes are few and hard, so they repeat."""
    change = play.timeline.step_lengths(play.latents[:, :SCENE_DIMS])
    return play.timeline.continued.repeat_interleave(1 + _REPEATS * (change > SAME_SCENE / 2))


@torch.no_grad()
def _rollouts(play: Play, controller: Policy, predictor: Policy) -> Tensor:
    """Shuffled rows of a rolled-out latent, the controller's action there, and what should follow.

    With the goal r frames ahead, step k should arrive at the frame min(k, r) ahead.
    """
    frames, goals = play.pairs(_ROLLOUTS)
    z, goal = play.latents[frames], play.latents[goals]
    rows = []
    for k in range(1, play.horizon + 1):
        action = controller(z, goal)
        row = torch.cat([z, action, play.latents[torch.minimum(frames + k, goals)]], dim=1)
        rows.append(row[frames + k <= goals + 1])  # One step of holding teaches enough.
        z = predictor(z, action)
    table = torch.cat(rows)
    return table[torch.randperm(len(table))]
