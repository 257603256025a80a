"""d(z, z'): the beats that play takes from one picture to another, if it gets there within R."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from latent_wm_ros.encoders.keypoint_encoder import PICTURED
from latent_wm_ros.nn.blocks import Network, mlp
from latent_wm_ros.nn.training import autocast, fit

from .config import HORIZON, Config
from .footprints import Footprints, paired

_NEVER = HORIZON + 1
_DOUBT_COST = 8  # Beats, for each factor of e by which a passage is less than sure.
_ELSEWHEN = 4  # Horizons.
_BATCH = 8192


class Passage(NamedTuple):
    """The beats that it takes if it can be done, and the chance that it can."""

    beats: Tensor
    chance: Tensor

    @property
    def cost(self) -> Tensor:
        """Both, in beats."""
        return self.beats - _DOUBT_COST * self.chance.log()


class Clock(Network):
    """A classifier, with a class for each number of beats and a last one for too far."""

    kind = 'vqwm.clock'

    def __init__(self, width: int) -> None:
        super().__init__(width=width)
        self.layers = mlp(2 * PICTURED, width, 3, _NEVER + 1)

    def forward(self, z: Tensor, goal: Tensor) -> Tensor:
        """Logits [B, R + 2]."""
        logits: Tensor = self.layers(paired(z[:, :PICTURED], goal))
        return logits.float()

    @torch.no_grad()
    def time(self, starts: Tensor, goals: Tensor) -> Passage:
        """For latents and goals [..., D] that broadcast."""
        starts, goals = torch.broadcast_tensors(starts[..., :PICTURED], goals[..., :PICTURED])
        pairs = zip(*(x.flatten(0, -2).split(_BATCH) for x in (starts, goals)), strict=True)
        with autocast(self.device):
            logits = torch.cat([self.forward(*pair) for pair in pairs])
        logits = logits.unflatten(0, starts.shape[:-1])
        beats = logits[..., :_NEVER].softmax(-1) @ torch.arange(_NEVER).to(logits)
        return Passage(beats, (1 - logits.softmax(-1)[..., _NEVER]).clamp(min=1e-6))


def train_clock(play: Footprints, config: Config) -> Clock:
    """Half of the pairs are at most R apart. The others are drawn by chance.

    Half of those are from one stretch of play, or else a thing that happens to lie in the same
    place would be proof enough.
    """
    clock = Clock(config.width).to(play.latents.device)
    around = _ELSEWHEN * play.horizon

    def loss() -> Tensor:
        frames = play.anywhere(config.batch)
        near, far = frames.chunk(2)
        later, local = play.shifted(near, 0, play.horizon), far.chunk(2)[0]
        others = [play.shifted(local, -around, around), play.anywhere(len(far) - len(local))]
        goals = play.as_goals(torch.cat([later, *others]), config.blur)
        labels = F.pad(-((near - later) // play.beat), (0, len(far)), value=_NEVER)
        return F.cross_entropy(clock(play.latents[frames], goals), labels)

    fit(clock, loss, config.clock_steps, 2e-3, 'Training the clock', half=True)
    return clock
