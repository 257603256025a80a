"""Any pretrained timm model, frozen, as a backbone."""

from typing import Any

import timm
from timm.layers.patch_embed import PatchEmbed
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor

from latent_wm_ros.core import ModelError

from .frozen_network import FrozenNetwork


class TimmBackbone(FrozenNetwork):
    """A transformer's patch tokens, or the cells of a convolutional network's last map."""

    def __init__(self, model: str, size: int | None, device: str, blocks: int = 0) -> None:
        config = _pretrained_config(model)
        model = f'{model.partition(".")[0]}.{config.tag}' if config.tag else model
        size = size or config.input_size[-1]
        self.name = f'timm:{model}@{size}'
        network = _create(model, {'img_size': size} if config.fixed_input_size else {})
        _require_whole_patches(network, model, size)
        if blocks:
            if not isinstance(network, VisionTransformer) or blocks > len(network.blocks):
                raise ModelError(f'{model} has no first {blocks} blocks to keep. Leave that out.')
            network.blocks, self.name = network.blocks[:blocks], f'{self.name}/{blocks}'
        super().__init__(network, size, config.mean, config.std, device)

    def _tokens(self, inputs: Tensor) -> Tensor:
        maps: Tensor = self._network.forward_features(inputs)
        if maps.ndim == 3:
            return maps[:, getattr(self._network, 'num_prefix_tokens', 0) :]
        if getattr(self._network, 'output_fmt', 'NCHW') == 'NHWC':
            return maps.flatten(1, 2)
        return maps.flatten(2).transpose(1, 2)


def _pretrained_config(model: str) -> Any:
    try:
        config = timm.get_pretrained_cfg(model, allow_unregistered=False)
    except RuntimeError:
        config = None
    if config is None or not config.has_weights:
        raise ModelError(
            f'timm has no pretrained model {model!r}. `timm.list_pretrained()` gives the names.'
        )
    return config


def _create(model: str, options: dict[str, Any]) -> Any:
    try:
        return timm.create_model(model, pretrained=True, num_classes=0, **options)
    except OSError as error:
        raise ModelError(
            f'The weights of {model} could not be fetched from Hugging Face. '
            f'Check the network, or use the `pixels` encoder, which needs no download.'
        ) from error


def _require_whole_patches(network: Any, model: str, size: int) -> None:
    """A transformer silently drops the pixels beyond its last whole patch."""
    embedding = getattr(network, 'patch_embed', None)
    if isinstance(embedding, PatchEmbed) and size % (patch := embedding.patch_size[0]):
        raise ModelError(f'{model} cannot take {size} pixels. Choose a multiple of {patch}.')
