"""P_Z(z, a), learned from recorded actions."""

import torch
import torch.nn.functional as F
from torch import Tensor

from latent_wm_ros.nn.training import fit

from ..predictor import LatentPredictor
from .config import Config
from .footprints import Footprints

_WIDTH, _UNROLLED = 160, 4


def train_predictor(play: Footprints, config: Config) -> LatentPredictor:
    """It is fed its own predictions for a few steps, so that long rollouts hold together."""
    predictor = LatentPredictor(play.latents.shape[1], play.actions.shape[1], _WIDTH)
    steps = torch.arange(_UNROLLED + 1, device=play.latents.device)[:, None]

    def loss() -> Tensor:
        frames = play.timeline.shift(play.anywhere(config.batch // 2), steps)
        z = [play.latents[frames[0]]]
        for action in play.actions[frames[:-1]]:
            z.append(predictor(z[-1], action))
        return F.smooth_l1_loss(torch.stack(z), play.latents[frames], beta=0.1)

    predictor.to(play.latents.device)
    fit(predictor, loss, config.predictor_steps, 3e-3, 'Training the predictor', half=True)
    return predictor
