"""Finds frames of different episodes that show the same scene, without asking the model.

Each frame is paired with the likest picture taken at its arm pose in another episode, once the
episodes' views are laid over each other. The two are alike if, in equal light, no spot differs.
"""

from contextlib import suppress

import cv2
import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Floats, Image
from latent_wm_ros.methods.vqwm.graph import Ints

from .replay import Replay

_SAME_POSE = 0.75  # In steps of the arm.
_WIDTH, _COARSE = 96, (24, 18)
_BORDER = 5  # Pixels that a shifted camera may not have seen.
_SPOT = 0.16  # Of the range from black to white.
_ALIGNING = (cv2.MOTION_EUCLIDEAN, (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-4))


def look_alikes(replay: Replay) -> Tensor:
    """Pairs of frames [n, 2]."""
    takes = replay.takes
    seen = [
        [_thumbnail(picture) for picture in replay.observe(frame).images.values()]
        for frame in range(len(takes))
    ]
    views = [_steadied(np.array(view), takes.cpu().numpy()) for view in zip(*seen, strict=True)]
    looks = replay.latents.new_tensor(np.hstack([list(map(_coarse, view)) for view in views]))
    apart = (torch.cdist(replay.poses, replay.poses) > _SAME_POSE) | (takes[:, None] == takes)
    gaps, partners = torch.cdist(looks, looks).masked_fill(apart, torch.inf).min(dim=1)
    pairs = torch.stack([replay.timeline.frames, partners], dim=1)[gaps.isfinite()]
    pairs = pairs.sort(dim=1).values.unique(dim=0)
    alike = [all(_spot(view[a], view[b]) < _SPOT for view in views) for a, b in pairs.tolist()]
    return pairs[torch.tensor(alike, dtype=torch.bool)]


def _thumbnail(picture: Image) -> Image:
    """Small enough to compare quickly, and to average a sensor's noise away."""
    height = np.clip(round(_WIDTH * picture.shape[0] / picture.shape[1]), 4 * _BORDER, _WIDTH)
    return np.asarray(cv2.resize(picture, (_WIDTH, height), interpolation=cv2.INTER_AREA))


def _steadied(pictures: Image, takes: Ints) -> Image:
    """Pictures [N, H, W, 3], each take's moved so that its background lies over the first's."""
    backgrounds = {
        take: np.median(pictures[takes == take][::5], axis=0).mean(2, dtype=np.float32)
        for take in set(takes)
    }
    shifts = {take: _shift(backgrounds[takes[0]], each) for take, each in backgrounds.items()}
    size, flags = pictures.shape[2:0:-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for picture, take in zip(pictures, takes, strict=True):
        picture[:] = cv2.warpAffine(picture, shifts[take], size, None, flags, cv2.BORDER_REPLICATE)
    return pictures[:, _BORDER:-_BORDER, _BORDER:-_BORDER]


def _shift(reference: Floats, picture: Floats) -> Floats:
    still = np.eye(2, 3, dtype=np.float32)
    with suppress(cv2.error):  # Blank pictures, or ones with nothing in common.
        _, shift = cv2.findTransformECC(reference, picture, still.copy(), *_ALIGNING)
        # A longer way has matched one thing in the scene with another.
        if np.abs(shift[:, 2]).max() <= 2 * _BORDER:
            return np.asarray(shift)
    return still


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
