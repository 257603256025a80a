"""Any pretrained timm model, frozen, as a backbone."""

import threading
from typing import Any

import timm
import torch
from timm.layers.patch_embed import PatchEmbed
from torch.nn import functional

from latent_wm_ros.core import Floats, Image, ModelError


class TimmBackbone:
    """A transformer's patch tokens, or the cells of a convolutional network's last map.

    Pictures are squeezed to a square, not cropped, so that nothing at the edge is lost.
    """

    def __init__(self, model: str, size: int | None, device: str) -> None:
        config = _pretrained_config(model)
        model = f'{model.partition(".")[0]}.{config.tag}' if config.tag else model
        self._size = size or config.input_size[-1]
        self.name = f'timm:{model}@{self._size}'
        options = {'img_size': self._size} if config.fixed_input_size else {}
        self._network = _create(model, options).eval().requires_grad_(False).to(device)
        _require_whole_patches(self._network, model, self._size)
        self._mean = torch.tensor(config.mean, device=device).view(-1, 1, 1)
        self._std = torch.tensor(config.std, device=device).view(-1, 1, 1)
        # One pass already fills every core, and two at once would double the memory.
        self._one_at_a_time = threading.Lock()

    @torch.inference_mode()
    def features(self, images: Image) -> Floats:
        """Features [B, tokens, dim] of pictures [B, H, W, 3], row by row."""
        with self._one_at_a_time:
            pictures = torch.tensor(images.copy(), device=self._mean.device).permute(0, 3, 1, 2)
            square = functional.interpolate(
                pictures / 255, (self._size, self._size), mode='bicubic', antialias=True
            )
            maps = self._network.forward_features((square - self._mean) / self._std)
            return self._tokens(maps).contiguous().cpu().numpy()

    def _tokens(self, maps: torch.Tensor) -> torch.Tensor:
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
