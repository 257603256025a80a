"""The part of a camera's picture that a model uses."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from latent_wm_ros.core import Camera, Image, SetupError
from latent_wm_ros.core.settings import require_known

Crop: TypeAlias = tuple[float, ...]
"""Left, top, right and bottom, from 0 to 1, so that it suits a picture of any size."""

WHOLE: Crop = (0.0, 0.0, 1.0, 1.0)

_SMALLEST = 8  # Pixels.


def parse_crops(texts: Sequence[str], cameras: Sequence[Camera]) -> dict[str, Crop]:
    """Read `[CAMERA=]X,Y,WIDTH,HEIGHT` in pixels, for the first camera if none is named."""
    known, crops = {camera.name: camera for camera in cameras}, {}
    for text in texts:
        name, _, numbers = text.rpartition('=')
        name = name.strip() or cameras[0].name
        require_known('camera', name, known)
        if name in crops:
            raise SetupError(f'{name} has two crops. Name the camera of each, as CAMERA=X,Y,W,H.')
        crops[name] = _parse(numbers, known[name])
    return crops


def cropped(picture: Image, crop: Crop) -> Image:
    """At least one pixel of it."""
    height, width = picture.shape[:2]
    left, top, right, bottom = np.rint(np.array(crop) * (width, height, width, height)).astype(int)
    left, top = min(left, width - 1), min(top, height - 1)
    return picture[top : max(bottom, top + 1), left : max(right, left + 1)]


def _parse(text: str, camera: Camera) -> Crop:
    if numbers := re.fullmatch(','.join([r'\s*(\d{1,6})\s*'] * 4), text):
        x, y, width, height = map(int, numbers.groups())
        crop = np.array([x, y, x + width, y + height]) / (2 * [camera.width, camera.height])
        if crop.max() <= 1 and min(width, height) >= _SMALLEST:
            return tuple(crop.tolist())
    raise SetupError(
        f'{text!r} is no crop of {camera.name}. Give X,Y,WIDTH,HEIGHT in pixels from the top '
        f'left, within {camera.width}x{camera.height} and at least {_SMALLEST} across.'
    )
