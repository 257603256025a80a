"""Runs a pretrained network on pictures, as fast as the device allows."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from latent_wm_ros.core import Floats, Image
from latent_wm_ros.nn.devices import has_bfloat16

_CPU_BATCH = 16  # More spills out of the processor's cache, and is slower.


class FrozenNetwork(ABC):
    """A backbone, but for its name and the call to its network.

    Pictures are squeezed to a square, not cropped, so that nothing at the edge is lost.
    """

    def __init__(
        self, network: Any, size: int, mean: Sequence[float], std: Sequence[float], device: str
    ) -> None:
        self._size, self._device = size, torch.device(device)
        self._network = network.eval().requires_grad_(False).to(device)
        self._mean, self._std = 255 * torch.tensor([mean, std], device=device)[..., None, None]
        self._half = has_bfloat16(self._device)
        for layer in network.modules():
            # Autocast would convert these weights again at every call.
            if self._half and isinstance(layer, nn.Linear | nn.Conv2d | nn.Conv3d):
                layer.bfloat16()
        # One pass already fills every core, and two at once would double the memory.
        self._one_at_a_time = threading.Lock()

    @torch.inference_mode()
    def features(self, images: Image) -> Floats:
        """Features [B, tokens, dim] of pictures [B, H, W, 3], row by row."""
        pictures = torch.from_numpy(images.copy()).permute(0, 3, 1, 2)
        squares = functional.interpolate(pictures, self._size, mode='bicubic', antialias=True)
        batches = squares.split(_CPU_BATCH) if self._device.type == 'cpu' else [squares]
        with self._one_at_a_time:
            return torch.cat([self._run(batch) for batch in batches]).float().cpu().numpy()

    def _run(self, squares: Tensor) -> Tensor:
        inputs = (squares.to(self._device) - self._mean) / self._std
        if not self._half:
            return self._tokens(inputs)
        with torch.autocast(self._device.type, torch.bfloat16):
            return self._tokens(inputs)

    @abstractmethod
    def _tokens(self, inputs: Tensor) -> Tensor:
        """Tokens [B, tokens, dim] of normalised pictures [B, 3, size, size]."""
