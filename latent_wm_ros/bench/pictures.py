"""How close pictures [n, H, W, 3] are to the true ones, each as a mean over the pictures."""

from functools import cache
from typing import Any

import numpy as np
import timm
import torch
from scipy.ndimage import gaussian_filter

from latent_wm_ros.core import Image
from latent_wm_ros.nn.training import autocast

_NETWORK = 'resnet18.a1_in1k'


def psnr(pictures: Image, truth: Image) -> float:
    """In decibels, of the squared error over the whole clip, so one exact frame cannot lift it."""
    return float(10 * np.log10(255**2 / np.square(pictures - truth.astype(float)).mean()))


def ssim(pictures: Image, truth: Image) -> float:
    """Structural similarity (Wang et al., 2004), in a Gaussian window of 1.5 pixels."""

    def local(values: np.ndarray) -> np.ndarray:
        return np.asarray(gaussian_filter(values, (0, 1.5, 1.5, 0), truncate=3.5))[:, 5:-5, 5:-5]

    x, y = pictures / np.float32(255), truth / np.float32(255)
    product, squares = local(x) * local(y), local(x) ** 2 + local(y) ** 2
    light = (2 * product + 0.01**2) / (squares + 0.01**2)
    structure = (2 * (local(x * y) - product) + 0.03**2) / (local(x**2 + y**2) - squares + 0.03**2)
    return float((light * structure).mean())


@torch.inference_mode()
def perceptual_distance(pictures: Image, truth: Image) -> float:
    """The squared distance of ResNet-18's unit feature vectors, over its five stages.

    This is LPIPS without its learned weights, so the two are on different scales.
    """
    network = _network()
    mean, spread = (torch.tensor(network.pretrained_cfg[key]) for key in ('mean', 'std'))
    inputs = (torch.tensor(np.concatenate([pictures, truth])) / 255 - mean) / spread
    with autocast(inputs.device):
        maps = network(inputs.permute(0, 3, 1, 2))
    stages = (torch.nn.functional.normalize(x.float()) for x in maps)
    return float(np.mean([torch.sub(*x.chunk(2)).square().sum(1).mean() for x in stages]))


@cache
def _network() -> Any:
    return timm.create_model(_NETWORK, pretrained=True, features_only=True).eval()
