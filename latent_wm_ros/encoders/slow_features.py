"""Finds the directions of a backbone's features that show the scene and not the arm.

Each pass is one eigenproblem: the directions with the least nuisance for their variance.

1. Nuisance is what changes from frame to frame (slow feature analysis), what a slight warp of the
   picture changes, and what the arm's state explains.
2. Each pass tells where the scene stands still, and which frames of other episodes look alike. In
   the next, nuisance is whatever differs between two frames so linked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.core import DatasetError, Image
from latent_wm_ros.nn.timeline import Timeline

from .links import Stretches
from .recipes import Recipe

_COMPONENTS, _EXPLAINED = 1536, 0.996  # The most, and the share of the variance that is enough.
_KEPT, _LINKING = 128, 48
_SAMPLE, _PAIRS = 16_384, 40_000  # Frames enough for the components, and for covariances.
_RIDGE = 3e-6  # Of the total variance: keeps faint directions from being amplified.
_LOOK = 0.004  # Of the same: a direction must change by more than this within takes.
_WARP = 0.012  # Of the picture's width.
_STRESS = 0.75  # The variance that warps are given, against that of a step.


@dataclass(frozen=True, eq=False)
class SlowFeatures:
    """`(features - mean) @ basis` gives K directions of unit variance, the quietest first.

    Attributes:
        mean: [F].
        basis: [F, K].
        weights: [K], near 1 for a direction that shows the scene alone, and 0 for mere nuisance.
        values: [N, K], for the frames that it was fitted on.
        warps: [M, K], what slight warps of a picture add to its values.
        links: [N, 2], for each frame, others that show the same scene.
        partings: [N], for each frame, one near it in time that shows another scene, or itself.
    """

    mean: Tensor
    basis: Tensor
    weights: Tensor
    values: Tensor
    warps: Tensor
    links: Tensor
    partings: Tensor

    def warped(self, values: Tensor) -> Tensor:
        """Values [B, K] as they might be if their pictures were bent by half of a random warp."""
        return values + self.warps[torch.randint(len(self.warps), (len(values),))] / 2


def warp(image: Image, rng: np.random.Generator) -> Image:
    """Bend a picture slightly, as if each thing in it had been put down a little differently."""
    height, width = image.shape[:2]
    field = cv2.resize(rng.normal(0, _WARP * width, (8, 8, 2)), (width, height))
    field += np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1)
    x, y = field.astype(np.float32).transpose(2, 0, 1)
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def fit_slow_features(
    features: NDArray[Any], warp_effects: Tensor, arm: Tensor, timeline: Timeline, recipe: Recipe
) -> SlowFeatures:
    """Fit on features [N, F], the changes [M, F] that `warp` makes, and the arm's state [N, S].

    The state is in units of a typical step.
    """
    mean, components = _principal_components(features, arm.device)
    x = torch.cat([(chunk - mean) @ components for chunk in in_chunks(features, arm.device)])
    t = timeline.continued
    t = t[torch.randperm(len(t))[:_PAIRS]]
    total, steps, looks = _moment(x[t]), _moment(x[t + 1] - x[t]), _arm_looks(x, arm, t)
    ridge = _RIDGE * total.trace() * torch.eye(len(total), device=total.device)
    # Backbones differ widely in how they answer a warp, so it is measured against a step.
    warps = warp_effects @ components
    warps *= (_STRESS * steps.trace() / _moment(warps).trace().clamp(min=1e-12)).sqrt()
    bending = _moment(warps)

    # A take's light is as slow as can be. Unlike a scene, it never changes within the take.
    nuisance = steps + bending / 2 + looks + ridge
    basis = _quietest(nuisance + _LOOK * total, _moment(x[timeline.anywhere(t)] - x[t]))
    basis /= _variances(basis, total).sqrt().clamp(min=1e-6)
    weights = _weights(basis, nuisance)
    *early, (last_hops, last_cut) = recipe.walks
    for hops, cut in early:
        links = Stretches(x @ (basis * weights)[:, :_LINKING], timeline, cut).links(arm, hops)
        nuisance = _moment(x[links[t, 0]] - x[t]) / 2 + bending / 4 + ridge
        basis = _quietest(nuisance + looks / 10, total)
        weights = _weights(basis, nuisance + looks)
    stretches = Stretches(x @ (basis * weights)[:, :_LINKING], timeline, last_cut)
    links, partings = stretches.links(arm, last_hops), stretches.partings()
    values, warps = x @ basis, warps @ basis
    return SlowFeatures(mean, components @ basis, weights, values, warps, links, partings)


def in_chunks(features: NDArray[Any], device: torch.device) -> Iterator[Tensor]:
    """Features that may not fit in memory, a few rows at a time."""
    return (_tensor(features[i : i + 2048], device) for i in range(0, len(features), 2048))


def _principal_components(features: NDArray[Any], device: torch.device) -> tuple[Tensor, Tensor]:
    sample = _tensor(features[torch.randperm(len(features))[:_SAMPLE].sort().values], device)
    mean = sample.mean(0)
    if (sample == sample[0]).all():
        raise DatasetError('The picture never changes in this dataset. Check the camera.')
    sample -= mean
    _, spread, components = torch.svd_lowrank(sample, q=min(_COMPONENTS, *sample.shape))
    needed = (spread.square().cumsum(0) < _EXPLAINED * sample.norm().square()).sum()
    return mean, components[:, : max(int(needed), 2 * _KEPT)]


def _arm_looks(x: Tensor, arm: Tensor, t: Tensor) -> Tensor:
    """The covariance of the part of x that is a smooth function of the arm's state.

    It is fitted to the changes after the frames t. Fitted to the frames themselves, it would take
    in the scene too, since the arm goes where things are.
    """
    centres = arm[torch.randperm(len(arm))[:128]]
    bumps = torch.exp(-torch.cdist(arm, centres).square() / 6)
    moves = bumps[t + 1] - bumps[t]
    gram = _moment(moves)
    gram += 1e-3 * gram.trace() / len(gram) * torch.eye(len(gram), device=x.device)
    looks = torch.linalg.solve(gram, moves.T @ (x[t + 1] - x[t]) / len(t))
    covariance: Tensor = looks.T @ _moment(bumps - bumps.mean(0)) @ looks
    return covariance


def _quietest(nuisance: Tensor, total: Tensor) -> Tensor:
    """The directions, each of unit variance, that hold the least nuisance."""
    whiten = torch.linalg.inv(torch.linalg.cholesky(nuisance.double())).T
    ratios, directions = torch.linalg.eigh(whiten.T @ total.double() @ whiten)
    basis: Tensor = whiten @ directions * ratios.clamp(min=1).rsqrt()
    return basis.flip(1)[:, :_KEPT].float()


def _variances(basis: Tensor, covariance: Tensor) -> Tensor:
    return (basis * (covariance @ basis)).sum(0)


def _weights(basis: Tensor, nuisance: Tensor) -> Tensor:
    """Near 1 for a direction with little nuisance in it, and falling fast."""
    return (1 - _variances(basis, nuisance)).relu() ** 4


def _moment(x: Tensor) -> Tensor:
    return x.T @ x / len(x)


def _tensor(rows: NDArray[Any], device: torch.device) -> Tensor:
    return torch.tensor(rows, device=device).float()
