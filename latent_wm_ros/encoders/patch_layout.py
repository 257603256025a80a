"""What stands where in a latent of patch features."""

import math
from dataclasses import dataclass

import numpy as np

from latent_wm_ros.core import Floats, Latent


@dataclass(frozen=True, eq=False)
class Look:
    """One look at the scene, which serves for a few control periods.

    Attributes:
        patches: [cameras, P, D].
        state: [S].
        number: Of the look, since the encoder was reset.
        age: The control periods since it was taken.
    """

    patches: Floats
    state: Floats
    number: int = 0
    age: int = 0


@dataclass(frozen=True, eq=False)
class Wish:
    """A goal. What it leaves open is NaN.

    Attributes:
        patches: [P, D], of the first camera.
        gist: [2, K], of that picture and of the instruction.
    """

    patches: Floats
    gist: Floats


@dataclass(frozen=True)
class Layout:
    """The cameras' patches come first, and the other numbers fill the tokens after them."""

    cameras: int
    patches: int
    dims: int
    state: int
    gist: int

    @property
    def shape(self) -> tuple[int, int]:
        """Of a latent."""
        others = math.ceil(max(self.state + 2, 2 * self.gist) / self.dims)
        return self.cameras * self.patches + others, self.dims

    def pack_look(self, look: Look) -> Latent:
        """The latent of a frame."""
        return self._pack(look.patches, np.append(look.state, [look.number, look.age]), 0)

    def pack_wish(self, wish: Wish) -> Latent:
        """The latent of a goal."""
        return self._pack(wish.patches, wish.gist, np.nan)

    def look(self, latent: Latent) -> Look:
        """The reverse of `pack_look`."""
        patches, others = self._unpack(latent)
        number, age = others[self.state : self.state + 2]
        return Look(patches, others[: self.state], int(number), int(age))

    def wish(self, latent: Latent) -> Wish:
        """The reverse of `pack_wish`. Of a frame's latent, the patches alone make sense."""
        patches, others = self._unpack(latent)
        return Wish(patches[0], others[: 2 * self.gist].reshape(2, -1))

    def _pack(self, patches: Floats, others: Floats, blank: float) -> Latent:
        numbers = np.full(math.prod(self.shape), blank, np.float32)
        numbers[: patches.size] = patches.ravel()
        numbers[self.cameras * self.patches * self.dims :][: others.size] = others.ravel()
        return numbers.reshape(self.shape)

    def _unpack(self, latent: Latent) -> tuple[Floats, Floats]:
        patches, others = np.split(latent.copy(), [self.cameras * self.patches])
        return patches.reshape(self.cameras, self.patches, self.dims), others.ravel()
