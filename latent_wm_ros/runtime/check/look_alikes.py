"""Finds frames of different episodes that show the same scene, without asking the projection.

Each frame is paired with the likest steadied picture taken at its arm pose in another episode.
The two are alike if, in equal light, no spot differs.
"""

import cv2
import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Floats, Image

from .replay import Replay

_SAME_POSE = 0.75  # In steps of the arm.
_COARSE = (24, 18)
_SPOT = 0.2  # Of the range from black to white.


def look_alikes(replay: Replay) -> Tensor:
    """Pairs of frames [n, 2]."""
    takes, views = replay.takes, list(map(_inside, replay.thumbnails))
    looks = replay.latents.new_tensor(np.hstack([list(map(_coarse, view)) for view in views]))
    apart = (torch.cdist(replay.poses, replay.poses) > _SAME_POSE) | (takes[:, None] == takes)
    gaps, partners = torch.cdist(looks, looks).masked_fill(apart, torch.inf).min(dim=1)
    pairs = torch.stack([replay.timeline.frames, partners], dim=1)[gaps.isfinite()]
    pairs = pairs.sort(dim=1).values.unique(dim=0)
    alike = [all(_spot(view[a], view[b]) < _SPOT for view in views) for a, b in pairs.tolist()]
    return pairs[torch.tensor(alike, dtype=torch.bool)]


def _inside(pictures: Image) -> Image:
    """Without the rim, which a shifted camera did not see."""
    height, width = pictures.shape[1:3]
    return pictures[:, height // 18 : height - height // 18, width // 24 : width - width // 24]


def _coarse(picture: Image) -> Floats:
    small = cv2.resize(picture, _COARSE, interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.ravel(small / (small.mean((0, 1)) + 1))


def _spot(first: Image, second: Image) -> float:
    """The strongest difference, from 0 to 1, that a pixel's shift and the light do not explain."""
    gain = ((np.array(cv2.mean(first)) + 1) / (np.array(cv2.mean(second)) + 1))[:3]
    a, b = first.astype(np.float32), second * gain.clip(0.5, 2).astype(np.float32)
    return float(cv2.blur(np.maximum(_beyond(a, b), _beyond(b, a)), (3, 3)).max() / 255)


def _beyond(a: Floats, b: Floats) -> Floats:
    """How far each pixel of one lies outside the colours around it in the other."""
    near = np.ones((3, 3), np.uint8)
    return np.asarray(np.maximum(a - cv2.dilate(b, near), cv2.erode(b, near) - a).clip(0))
