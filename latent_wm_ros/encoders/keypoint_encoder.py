"""The encoder for scenes that change continuously: keypoints, their motion, and the state."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Goal, Image, Latent, Observation
from latent_wm_ros.nn.blocks import Network, Standardize
from latent_wm_ros.nn.model_files import Part
from latent_wm_ros.nn.timeline import Timeline

from .crops import cropped
from .inputs import picture_from, state_of
from .keypoints import KEYPOINTS, SIZE, Keypoints
from .viewpoint import Viewpoint, viewpoints_of, viewpoints_part

NAMES = ('keypoints', 'keypoints+motion')
PICTURED = 2 * KEYPOINTS
"""The leading numbers of a latent, which one picture gives."""


class Scales(Network):
    """Brings each part of a latent to unit variance. A part that is not wanted has no width."""

    kind = 'scales'

    def __init__(self, motion: bool, state: int) -> None:
        super().__init__(motion=motion, state=state)
        self.standardize = Standardize(PICTURED * (1 + motion) + state)

    def join(self, points: Tensor, before: Tensor, state: Tensor) -> Tensor:
        """Unscaled latents [B, D], of keypoints, those of a frame earlier, and states."""
        motion = [points - before] * self.config['motion']
        return torch.cat([points, *motion, state[:, : self.config['state']]], dim=1)


@dataclass(eq=False)
class KeypointEncoder:
    """Latents are [1, D]. Distances between them mean little.

    Attributes:
        viewpoints: By camera. They crop, and tell a camera that has moved, but steady nothing.
        keypoints: The network.
        scales: What else a latent holds, and its units.
    """

    viewpoints: Mapping[str, Viewpoint]
    keypoints: Keypoints
    scales: Scales

    kind = 'keypoints'

    def __post_init__(self) -> None:
        self.reset()

    @cached_property
    def identity(self) -> str:
        return f'keypoints#{self.to_part().digest}'

    def reset(self) -> None:
        self._before: Tensor | None = None

    @torch.inference_mode()
    def encode(self, observation: Observation) -> Latent:
        """The first frame is taken to stand still."""
        points, size = self._find(observation.images), self.scales.config['state']
        state = points.new_tensor(state_of(observation, size) if size else [])
        before, self._before = points if self._before is None else self._before, points
        return self._latent(points, before, state)

    @torch.inference_mode()
    def encode_goal(self, goal: Goal) -> Latent:
        """Motion and state are left open."""
        points = self._find(goal.images)
        state = points.new_full([self.scales.config['state']], torch.nan)
        return self._latent(points, points * torch.nan, state)

    def encode_all(self, points: Tensor, state: Tensor, timeline: Timeline) -> Tensor:
        """The latents [N, D] of play, from its keypoints and states."""
        before = points[timeline.shift(timeline.frames, -1)]
        return torch.as_tensor(self.scales.standardize(self.scales.join(points, before, state)))

    def to_part(self) -> Part:
        """What a model file holds."""
        views = viewpoints_part(self.viewpoints)
        parts = {'keypoints': self.keypoints.to_part(), 'scales': self.scales.to_part()}
        config = views.config | {name: part.config for name, part in parts.items()}
        weights = {f'{n}/{key}': x for n, part in parts.items() for key, x in part.tensors.items()}
        return Part(self.kind, config, views.tensors | weights)

    @classmethod
    def from_part(cls, part: Part, device: torch.device) -> 'KeypointEncoder':
        """Rebuild it on a device."""
        keypoints = Keypoints.from_part(part.within('keypoints'), device)
        return cls(viewpoints_of(part), keypoints, Scales.from_part(part.within('scales'), device))

    def _find(self, images: Mapping[str, Image]) -> Tensor:
        pictures = {name: picture_from(images, name)[None] for name in self.viewpoints}
        column = torch.from_numpy(in_a_column(pictures, self.viewpoints))
        return self.keypoints.forward(column.to(self.keypoints.device))

    def _latent(self, points: Tensor, before: Tensor, state: Tensor) -> Latent:
        latent: Tensor = self.scales.standardize(self.scales.join(points, before, state[None]))
        return latent.cpu().numpy()


def in_a_column(pictures: Mapping[str, Image], viewpoints: Mapping[str, Viewpoint]) -> Image:
    """Each camera's pictures [B, H, W, 3], cropped and shrunk, as [B, cameras * SIZE, SIZE, 3]."""

    def small(picture: Image, view: Viewpoint) -> Image:
        part = cropped(picture, view.crop)
        return np.asarray(cv2.resize(part, (SIZE, SIZE), interpolation=cv2.INTER_AREA))

    return np.hstack(
        [[small(x, view) for x in pictures[name]] for name, view in viewpoints.items()]
    )


def fit_scales(points: Tensor, state: Tensor, timeline: Timeline, motion: bool) -> Scales:
    """For the keypoints and the states [N, S] of play. With no columns, no state is used."""
    scales = Scales(motion, state.shape[1]).to(points.device)
    before = points[timeline.shift(timeline.frames, -1)]
    scales.standardize.fit(scales.join(points, before, state), floor=1e-2)
    return scales
