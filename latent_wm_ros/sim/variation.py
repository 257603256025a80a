"""A camera that is not perfect: each episode has its own light, exposure, mounting and noise."""

from dataclasses import dataclass

import numpy as np

from latent_wm_ros.arm import Array
from latent_wm_ros.core import Image

_BRIGHTNESS, _TINT = 0.25, 0.06
_SHIFT, _TURN = 0.01, np.radians(1)
_SLANT = 0.7  # Of the light, along x and along y, for each unit that it falls.
_NOISE = (1, 5)  # Grey levels.


@dataclass(frozen=True, eq=False)
class Look:
    """How one episode looks.

    Attributes:
        sunlight: [3], the way that it shines.
        shift: [3], of the camera, in metres.
        turn: [3], of the camera, as a rotation vector.
        gains: [3], of red, green and blue.
        noise: Its deviation, in grey levels.
        rng: Draws the noise.
    """

    sunlight: Array
    shift: Array
    turn: Array
    gains: Array
    noise: float
    rng: np.random.Generator

    @classmethod
    def draw(cls, rng: np.random.Generator) -> 'Look':
        """Each number is uniform within its bounds, on each axis."""
        light, shift, turn, tint = rng.uniform(-1, 1, (4, 3))
        gains = (1 + _BRIGHTNESS * rng.uniform(-1, 1)) * (1 + _TINT * tint)
        sunlight = np.append(_SLANT * light[:2], -1)
        return cls(sunlight, _SHIFT * shift, _TURN * turn, gains, rng.uniform(*_NOISE), rng)

    def expose(self, picture: Image) -> Image:
        """What the sensor makes of a perfect picture."""
        noise = self.noise * self.rng.standard_normal(picture.shape, np.float32)
        exposed = picture * self.gains.astype(np.float32) + noise
        return np.asarray(exposed.round().clip(0, 255), np.uint8)
