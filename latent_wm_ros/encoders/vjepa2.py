"""V-JEPA 2's encoder, frozen, as a backbone."""

from typing import Any

from torch import Tensor

from latent_wm_ros.core import ModelError

from .frozen_network import FrozenNetwork

REPOSITORY = 'facebook/vjepa2-vitl-fpc64-256'

_PATCH = 16
_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class VJepa2(FrozenNetwork):
    """The patch tokens of a clip in which the picture stands still for two frames."""

    def __init__(self, size: int, device: str) -> None:
        if size % _PATCH:
            raise ModelError(f'vjepa2 cannot take {size} pixels. Choose a multiple of {_PATCH}.')
        self.name = f'vjepa2@{size}'
        encoder = _encoder(size)
        # The residual stream and the rotary angles take these outputs' type. In bfloat16 they
        # would double the rounding error of the features.
        for name, layer in encoder.named_modules():
            if name.endswith(('patch_embeddings', 'query', 'key')):
                layer.register_forward_hook(lambda _layer, _inputs, output: output.float())
        super().__init__(encoder, size, _MEAN, _STD, device)

    def _tokens(self, inputs: Tensor) -> Tensor:
        tokens: Tensor = self._network(inputs[:, None].expand(-1, 2, -1, -1, -1))[0]
        return tokens


def _encoder(size: int) -> Any:
    from transformers import VJEPA2Model  # Slow to import.

    try:
        # Tokens get their rows and columns from `crop_size`, whatever size the picture has.
        return VJEPA2Model.from_pretrained(
            REPOSITORY, crop_size=size, use_safetensors=True
        ).encoder
    except OSError as error:
        raise ModelError(
            f'The weights of {REPOSITORY} could not be fetched from Hugging Face. '
            f'Check the network, or use the `pixels` encoder, which needs no download.'
        ) from error
