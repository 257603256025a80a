"""Where things are, from frame to frame."""

import torch

from latent_wm_ros.core import Latent

from .config import SETTLING
from .things import Things


class Whereabouts:
    """A thing that has not settled counts as being where it last did.

    Attributes:
        seen: The newest frame's scene.
        settled: The scene with each thing where it last settled.
        places: [T], theirs.
    """

    def __init__(self, things: Things, beat: int, first: Latent) -> None:
        self._things, self._enough = things, SETTLING * beat
        self.seen = self.settled = torch.tensor(first[0, : things.config['scene']])
        self.places = things.read(torch.tensor(first))[0][0]
        self._rested = torch.zeros_like(self.places)

    def update(self, latent: Latent) -> None:
        """Take the next frame."""
        z, things, before = torch.tensor(latent), self._things, self.seen
        places, resting = (x[0] for x in things.read(z))
        self.seen = z[0, : len(before)]
        self._rested = (self._rested + 1) * (resting & ~things.apart(self.seen, before))
        moving = self._rested < self._enough
        self.settled = things.mixed(moving, self.settled, self.seen)
        self.places = torch.where(moving, self.places, places)
