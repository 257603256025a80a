"""Finds the directions of a backbone's features that show the scene and not the arm.

Each pass is one eigenproblem: the directions with the least nuisance for their variance.

1. Nuisance is what changes from frame to frame (slow feature analysis), what a slight warp of the
   picture changes, and what the arm's state explains.
2. The first pass tells where the scene stands still, and which frames of other episodes look
   alike. Nuisance is now whatever differs between two frames so linked.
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
from latent_wm_ros.nn.neighbours import nearest_elsewhere
from latent_wm_ros.nn.timeline import Timeline

_COMPONENTS, _KEPT, _LINKING = 512, 128, 36
_SAMPLE = 8192  # Frames enough for the components, and for anchors to link episodes by.
_PAIRS = 40_000
_RIDGE = 3e-6  # Of the total variance: keeps faint directions from being amplified.
_HOPS = (4, 40)  # Of each pass's walks. Short ones stay among frames that are lit alike.
_STILL, _FREE_HOPS = 3, 3  # The steps of a still stretch, and the hops that may leave one.
_POSE = 0.4  # The weight of the arm's state in a likeness: a carried thing is not one put down.
_WARP, _STRESS = 0.012, 1.6  # Of the picture's width, and how much its effect is overstated.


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
        stretches: The runs of frames in which the scene seems to stand still.
    """

    mean: Tensor
    basis: Tensor
    weights: Tensor
    values: Tensor
    warps: Tensor
    links: Tensor
    stretches: Timeline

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
    features: NDArray[Any], warp_effects: Tensor, arm: Tensor, timeline: Timeline
) -> SlowFeatures:
    """Fit on features [N, F], the changes [M, F] that `warp` makes, and the arm's state [N, S].

    The state is in units of a typical step.
    """
    mean, components = _principal_components(features, arm.device)
    x = torch.cat([(chunk - mean) @ components for chunk in in_chunks(features, arm.device)])
    warps = _STRESS * warp_effects @ components
    total, bending = _moment(x), _moment(warps)
    t = timeline.continued
    t = t[torch.randperm(len(t))[:_PAIRS]]
    looks = _arm_looks(x, arm, t)
    ridge = _RIDGE * total.trace() * torch.eye(len(total), device=total.device)

    nuisance = _moment(x[t + 1] - x[t]) + bending + looks + ridge
    basis = _quietest(nuisance, total)
    scenes = x @ (basis * _weights(basis, nuisance))[:, :_LINKING]
    links = _same_scene(scenes, timeline, arm, _HOPS[0])

    nuisance = _moment(x[links[t, 0]] - x[t]) / 2 + 0.05 * bending + ridge
    basis = _quietest(nuisance + 0.1 * looks, total)
    weights = _weights(basis, nuisance + looks)
    scenes = x @ (basis * weights)[:, :_LINKING]
    links, stretches = _same_scene(scenes, timeline, arm, _HOPS[1]), _stretches(scenes, timeline)
    values, warps = x @ basis, warps @ basis
    return SlowFeatures(mean, components @ basis, weights, values, warps, links, stretches)


def in_chunks(features: NDArray[Any], device: torch.device) -> Iterator[Tensor]:
    """Features that may not fit in memory, a few rows at a time."""
    return (_tensor(features[i : i + 2048], device) for i in range(0, len(features), 2048))


def _principal_components(features: NDArray[Any], device: torch.device) -> tuple[Tensor, Tensor]:
    sample = _tensor(features[torch.randperm(len(features))[:_SAMPLE].sort().values], device)
    mean = sample.mean(0)
    if (sample == sample[0]).all():
        raise DatasetError('The picture never changes in this dataset. Check the camera.')
    sample -= mean
    return mean, torch.svd_lowrank(sample, q=min(_COMPONENTS, *sample.shape))[2]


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


def _same_scene(scenes: Tensor, timeline: Timeline, arm: Tensor, hops: int) -> Tensor:
    """Walk from each frame, along still stretches and across to look-alikes in other episodes.

    A long walk keeps to the still stretches, or it would creep from scene to scene.
    """
    stretches = _stretches(scenes, timeline)
    alike = nearest_elsewhere(torch.cat([scenes, _POSE * arm], 1), timeline.run, k=6, anchors=2 * _SAMPLE)
    frames = timeline.frames[:, None].repeat(1, 2)
    still = stretches.last - stretches.first >= _STILL
    for hop in range(hops):
        onward = alike[stretches.anywhere(frames), torch.randint_like(frames, alike.shape[1])]
        frames = torch.where(still[onward] & still[frames] | (hop < _FREE_HOPS), onward, frames)
    return frames


def _stretches(scenes: Tensor, timeline: Timeline) -> Timeline:
    change = timeline.step_lengths(scenes)
    return timeline.cut(timeline.continued[change > change.mean() / 2])


def _quietest(nuisance: Tensor, total: Tensor) -> Tensor:
    """The directions, each of unit variance, that hold the least nuisance."""
    whiten = torch.linalg.inv(torch.linalg.cholesky(nuisance.double())).T
    ratios, directions = torch.linalg.eigh(whiten.T @ total.double() @ whiten)
    basis: Tensor = whiten @ directions * ratios.clamp(min=1).rsqrt()
    return basis.flip(1)[:, :_KEPT].float()


def _weights(basis: Tensor, nuisance: Tensor) -> Tensor:
    """Near 1 for a direction with little nuisance in it, and falling fast."""
    return (1 - (basis * (nuisance @ basis)).sum(0)).relu() ** 4


def _moment(x: Tensor) -> Tensor:
    return x.T @ x / len(x)


def _tensor(rows: NDArray[Any], device: torch.device) -> Tensor:
    return torch.tensor(rows, device=device).float()
