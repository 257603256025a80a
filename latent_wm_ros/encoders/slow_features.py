"""Finds the directions of a backbone's features that show the scene and not the arm.

Each pass is one eigenproblem: the directions with the least nuisance for their variance.

1. Nuisance is what changes from frame to frame (slow feature analysis), what a slight warp of the
   picture changes, and what the arm's state explains.
2. The first pass tells where the scene stands still, and which frames of other episodes look alike.
   Nuisance is now whatever differs between two frames so linked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.core import Image
from latent_wm_ros.nn.neighbours import nearest_elsewhere
from latent_wm_ros.nn.timeline import Timeline

_COMPONENTS, _KEPT, _LINKING = 512, 128, 20
_SAMPLE = 8192  # Frames enough for the components, and for anchors to link episodes by.
_PAIRS = 40_000
_RIDGE = 3e-6  # Of the total variance: keeps faint directions from being amplified.
_STILL_SHARE = 0.7
_HOPS = 3
_WARP = 0.012  # Of the picture's width.


@dataclass(frozen=True, eq=False)
class SlowFeatures:
    """`(features - mean) @ basis` gives K directions of unit variance, the quietest first.

    Attributes:
        mean: [F].
        basis: [F, K].
        values: [N, K], for the frames that it was fitted on.
        warps: [M, K], what slight warps of a picture add to its values.
        links: [N, 2], for each frame, others that show the same scene.
    """

    mean: Tensor
    basis: Tensor
    values: Tensor
    warps: Tensor
    links: Tensor


def warp(image: Image, rng: np.random.Generator) -> Image:
    """Bend a picture slightly, as if each thing in it had been put down a little differently."""
    height, width = image.shape[:2]
    field = cv2.resize(rng.normal(0, _WARP * width, (8, 8, 2)), (width, height))
    field += np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1)
    maps = field.astype(np.float32).transpose(2, 0, 1)
    return np.asarray(cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def fit_slow_features(
    features: NDArray[Any], warp_effects: Tensor, arm: Tensor, timeline: Timeline
) -> SlowFeatures:
    """Fit on features [N, F], the changes [M, F] that `warp` makes, and the arm's state [N, S].

    The state is in units of a typical step.
    """
    mean, components = _principal_components(features, arm.device)
    x = torch.cat([(chunk - mean) @ components for chunk in in_chunks(features, arm.device)])
    warps = warp_effects @ components
    total, bending = _moment(x), _moment(warps)
    t = timeline.continued
    t = t[torch.randperm(len(t))[:_PAIRS]]

    nuisance = _moment(x[t + 1] - x[t]) + bending + 0.1 * _explained(x, arm)
    links = _same_scene(x @ _quietest(nuisance, total, _LINKING), timeline)
    nuisance = _moment(x[links[t, 0]] - x[t]) / 2 + 0.05 * bending
    basis = _quietest(nuisance, total, _KEPT)
    values = x @ basis
    links = _same_scene(values[:, :_LINKING], timeline)
    return SlowFeatures(mean, components @ basis, values, warps @ basis, links)


def in_chunks(features: NDArray[Any], device: torch.device) -> Iterator[Tensor]:
    """Features that may not fit in memory, a few rows at a time."""
    return (_tensor(features[i : i + 2048], device) for i in range(0, len(features), 2048))


def _principal_components(features: NDArray[Any], device: torch.device) -> tuple[Tensor, Tensor]:
    sample = _tensor(features[torch.randperm(len(features))[:_SAMPLE].sort().values], device)
    mean = sample.mean(0)
    sample -= mean
    return mean, torch.svd_lowrank(sample, q=min(_COMPONENTS, *sample.shape))[2]


def _explained(x: Tensor, arm: Tensor) -> Tensor:
    """The covariance of the part of x that a smooth function of the arm's state predicts."""
    centres = arm[torch.randperm(len(arm))[:64]]
    bumps = torch.exp(-torch.cdist(arm, centres).square() / 6)
    axes = torch.linalg.qr(bumps - bumps.mean(0)).Q
    return _moment(axes.T @ x) * axes.shape[1] / len(x)


def _same_scene(scenes: Tensor, timeline: Timeline) -> Tensor:
    """Walk from each frame, along still stretches and across to look-alikes in other episodes."""
    steps = timeline.continued
    change = (scenes[steps + 1] - scenes[steps]).norm(dim=1)
    stretches = timeline.cut(steps[change > change.quantile(_STILL_SHARE)])
    alike = nearest_elsewhere(scenes, timeline.run, k=6, anchors=2 * _SAMPLE)
    frames = timeline.frames[:, None].repeat(1, 2)
    for _ in range(_HOPS):
        frames = alike[stretches.anywhere(frames), torch.randint_like(frames, alike.shape[1])]
    return frames


def _quietest(nuisance: Tensor, total: Tensor, dims: int) -> Tensor:
    """The directions [K, dims], each of unit variance, that hold the least nuisance."""
    ridge = _RIDGE * total.trace() * torch.eye(len(total), device=total.device)
    whiten = torch.linalg.inv(torch.linalg.cholesky((nuisance + ridge).double())).T
    variances, directions = torch.linalg.eigh(whiten.T @ total.double() @ whiten)
    scales = variances[-dims:].clamp(min=1).rsqrt()
    basis: Tensor = (whiten @ directions[:, -dims:] * scales).flip(1).float()
    return basis


def _moment(x: Tensor) -> Tensor:
    return x.T @ x / len(x)


def _tensor(rows: NDArray[Any], device: torch.device) -> Tensor:
    return torch.tensor(rows, device=device).float()
