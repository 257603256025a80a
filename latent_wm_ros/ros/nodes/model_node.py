"""What the four nodes that run a part of the model share."""

import numpy as np
import torch

from latent_wm_ros.core import Embodiment, Floats, Observation
from latent_wm_ros.runtime.model import Model

from ..conversion import latents_message, read_latents
from ..messages import Latents
from .base import ManagedNode


class ModelNode(ManagedNode):
    """A node with a model, which takes no latents but those of that model's encoder.

    Attributes:
        arm: The arm that the model drives.
        blank: The latent of a black frame, to warm up on.
    """

    def load(self) -> None:
        torch.set_num_threads(self.settings.threads)
        self.model = Model.load(self.settings.model, device=self.settings.device)
        self.resources.callback(delattr, self, 'model')
        self.arm = self.settings.arm_for(self.model.embodiment)
        self.blank = self.model.encoder.encode(_black_frame(self.model.embodiment))
        self.model.encoder.reset()

    def pack(self, latents: Floats) -> Latents:
        """The message of a latent, or of several."""
        return latents_message(latents, self.model.encoder.identity)

    def unpack(self, message: Latents, like: Floats | None = None) -> Floats:
        """The latents [n, tokens, D] of a message, or `MismatchError`.

        Each has the shape of a state's, or of those in `like`.
        """
        shape = (self.blank if like is None else like).shape[-2:]
        return read_latents(message, self.model.encoder.identity, shape)


def _black_frame(body: Embodiment) -> Observation:
    images = {c.name: np.zeros((c.height, c.width, 3), np.uint8) for c in body.cameras}
    return Observation(images, np.zeros(len(body.state), np.float32))
