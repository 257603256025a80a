"""d(z, z'): the beats that play takes from one picture to another, if it gets there within R."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from latent_wm_ros.core import Latent
from latent_wm_ros.nn.blocks import Network, mlp
from latent_wm_ros.nn.training import fit

from .config import HORIZON, Config
from .footprints import Footprints, blurred, paired

_NEVER = HORIZON + 1
_ELSEWHEN = 4  # Horizons.


class Passage(NamedTuple):
    """The beats that it takes if it can be done, and the chance that it can."""

    beats: float
    chance: float


class Clock(Network):
    """A classifier, with a class for each number of beats and a last one for too far."""

    kind = 'vqwm.clock'

    def __init__(self, pictured: int, width: int) -> None:
        super().__init__(pictured=pictured, width=width)
        self.layers = mlp(2 * pictured + 1, width, 3, _NEVER + 1)

    def forward(self, z: Tensor, goal: Tensor) -> Tensor:
        """Logits [B, R + 2], for what two pictures give."""
        logits: Tensor = self.layers(paired(z, goal))
        return logits.float()

    @torch.inference_mode()
    def time(self, latent: Latent, goal: Latent) -> Passage:
        """From one to the other."""
        ends = (x[:, : self.config['pictured']] for x in (latent, goal))
        logits = self.forward(*(torch.tensor(x, device=self.device) for x in ends))[0].cpu()
        beats = logits[:_NEVER].softmax(0) @ torch.arange(float(_NEVER))
        return Passage(float(beats), 1 - float(logits.softmax(0)[_NEVER]))


def train_clock(play: Footprints, config: Config) -> Clock:
    """Half of the pairs are at most R apart. The others are drawn by chance.

    Half of those are from one stretch of play, or else a thing that happens to lie in the same
    place would be proof enough.
    """
    clock = Clock(play.pictured, config.width).to(play.latents.device)
    around = _ELSEWHEN * play.horizon

    def loss() -> Tensor:
        frames = play.anywhere(config.batch)
        near, far = frames.chunk(2)
        later, local = play.shifted(near, 0, play.horizon), far.chunk(2)[0]
        others = [play.shifted(local, -around, around), play.anywhere(len(far) - len(local))]
        goals = blurred(play.pictures[torch.cat([later, *others])], config.blur)
        labels = F.pad(-((near - later) // play.beat), (0, len(far)), value=_NEVER)
        return F.cross_entropy(clock(play.pictures[frames], goals), labels)

    fit(clock, loss, config.clock_steps, 2e-3, 'Training the clock', half=True)
    return clock
