"""Frozen networks, or plain pixels, that turn pictures into features.

pixels[:WxH]       the picture itself, shrunk to 32x24 by default; needs no download
dinov2[@SIZE]      DINOv2-small, at 112 pixels by default
vjepa2[@SIZE]      V-JEPA 2 ViT-L, at 128 pixels by default
timm:NAME[@SIZE]   any pretrained timm model, at its own size by default

After a timm transformer, DINOv2 too, `/N` keeps only its first N blocks.
"""

import re
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from latent_wm_ros.core import Floats, Image, ModelError

_DINOV2 = 'vit_small_patch14_dinov2.lvd142m'
_SIZES = {'dinov2': 112, 'vjepa2': 128}
_PIXELS = re.compile(r'pixels(:(?P<width>[1-9]\d{0,2})x(?P<height>[1-9]\d{0,2}))?')
_NETWORK = re.compile(
    r'(timm:(?P<timm>[\w.-]+)|(?P<named>\w+))(@(?P<size>[1-9]\d{0,3}))?(/(?P<blocks>[1-9]\d?))?'
)


class Backbone(Protocol):
    """A fixed function of pictures. Several threads may call it at once."""

    @property
    def name(self) -> str:
        """What `load_backbone` rebuilds it from, with every default spelled out."""

    def features(self, images: Image) -> Floats:
        """Features [B, tokens, dim] of pictures [B, H, W, 3] of any size."""


@dataclass(frozen=True)
class Pixels:
    """Each token is the mean colour, from 0 to 1, of one cell of a grid."""

    width: int = 32
    height: int = 24

    @property
    def name(self) -> str:
        """What `load_backbone` rebuilds it from."""
        return f'pixels:{self.width}x{self.height}'

    def features(self, images: Image) -> Floats:
        """Colours [B, height * width, 3], row by row."""
        cells = np.empty((len(images), self.height, self.width, 3), np.float32)
        size = (self.width, self.height)
        for grid, image in zip(cells, images, strict=True):
            # Averaging in floats keeps the movements that are smaller than a grey level.
            grid[:] = cv2.resize(image.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        return cells.reshape(len(images), self.height * self.width, 3) / np.float32(255)


def load_backbone(name: str, device: str = 'cpu') -> Backbone:
    """Build a backbone by name, on a torch device if it is a network."""
    if pixels := _PIXELS.fullmatch(name):
        return Pixels(int(pixels['width']), int(pixels['height'])) if pixels[1] else Pixels()
    network = _NETWORK.fullmatch(name)
    known = network and (network['timm'] or network['named'] in _SIZES)
    if not network or not known or (network['blocks'] and network['named'] == 'vjepa2'):
        raise ModelError(
            f'There is no encoder {name!r}. '
            f'Choose pixels[:WxH], dinov2[@SIZE], vjepa2[@SIZE] or timm:NAME[@SIZE], '
            f'or for VQ-WM keypoints or keypoints+motion.'
        )
    from .timm_backbone import TimmBackbone  # Pixels need neither timm nor torch.
    from .vjepa2 import VJepa2

    size = int(network['size'] or _SIZES.get(network['named'], 0))
    if network['named'] == 'vjepa2':
        return VJepa2(size, str(device))
    blocks = int(network['blocks'] or 0)
    return TimmBackbone(network['timm'] or _DINOV2, size or None, str(device), blocks)
