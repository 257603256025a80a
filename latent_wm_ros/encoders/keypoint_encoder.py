"""The encoder for scenes that change continuously: keypoints, their motion, and the state."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Goal, Image, Latent, Observation, UnfamiliarGoalError
from latent_wm_ros.nn.blocks import Network, Standardize
from latent_wm_ros.nn.model_files import Part
from latent_wm_ros.nn.timeline import Timeline

from .crops import cropped
from .inputs import picture_from, state_of
from .keypoints import COORDINATES, SIZE, Keypoints
from .readers import PoseReader, SceneReader
from .viewpoint import Viewpoint, viewpoints_of, viewpoints_part

NAMES = ('keypoints', 'keypoints+motion', 'pose')

_STRANGE = 1.5  # Times the play's own largest distance from its mean.


class Extras(Network):
    """The part of a latent that no one picture gives, and how usual a picture is."""

    kind = 'keypoints.extras'
    lens: Tensor

    def __init__(self, motion: bool, state: int) -> None:
        super().__init__(motion=motion, state=state)
        self.standardize = Standardize(COORDINATES * motion + state)
        self.register_buffer('lens', torch.eye(COORDINATES))

    def join(self, motion: Tensor, state: Tensor) -> Tensor:
        """The keypoints' change since the last frame, and the state, as far as they are wanted."""
        return torch.cat([motion] * self.config['motion'] + [state[:, : self.config['state']]], 1)

    def strangeness(self, points: Tensor) -> Tensor:
        """[B]. Over 1, a picture is unlike any in the play."""
        return torch.as_tensor((points @ self.lens).norm(dim=1))


@dataclass(eq=False)
class KeypointEncoder:
    """Latents are [1, D]: what the reader makes of a picture, and then the extras.

    The `viewpoints`, by camera, crop and tell a camera that has moved, but steady nothing.
    """

    viewpoints: Mapping[str, Viewpoint]
    keypoints: Keypoints
    reader: SceneReader | PoseReader
    extras: Extras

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
        points, size = self._find(observation.images), self.extras.config['state']
        state = points.new_tensor(state_of(observation, size) if size else [])
        before, self._before = points if self._before is None else self._before, points
        return self._latents(points, before, state[None]).cpu().numpy()

    @torch.inference_mode()
    def encode_goal(self, goal: Goal) -> Latent:
        """Motion and state are left open."""
        points = self._find(goal.images)
        if (strangeness := float(self.extras.strangeness(points))) > 1:
            raise UnfamiliarGoalError(
                f'The picture is unfamiliar: it is {strangeness:.1f} times too far from those in '
                f'the play. Show a scene like them, from the same camera.'
            )
        state = points.new_full([1, self.extras.config['state']], torch.nan)
        return self._latents(points, points * torch.nan, state).cpu().numpy()

    def encode_all(self, points: Tensor, state: Tensor, timeline: Timeline) -> Tensor:
        """The latents [N, D] of play, from its keypoints and states."""
        return self._latents(points, points[timeline.shift(timeline.frames, -1)], state)

    def to_part(self) -> Part:
        """What a model file holds."""
        networks = {'keypoints': self.keypoints, 'reader': self.reader, 'extras': self.extras}
        views = viewpoints_part(self.viewpoints)
        parts = {name: network.to_part() for name, network in networks.items()}
        config = {name: part.config for name, part in parts.items()} | {'reads': self.reader.kind}
        weights = {f'{n}/{key}': x for n, part in parts.items() for key, x in part.tensors.items()}
        return Part(self.kind, views.config | config, views.tensors | weights)

    @classmethod
    def from_part(cls, part: Part, device: torch.device) -> 'KeypointEncoder':
        """Rebuild it on a device."""
        reader = PoseReader if part.config['reads'] == PoseReader.kind else SceneReader
        return cls(
            viewpoints_of(part),
            Keypoints.from_part(part.within('keypoints'), device),
            reader.from_part(part.within('reader'), device),
            Extras.from_part(part.within('extras'), device),
        )

    def _find(self, images: Mapping[str, Image]) -> Tensor:
        pictures = {name: picture_from(images, name)[None] for name in self.viewpoints}
        column = torch.from_numpy(in_a_column(pictures, self.viewpoints))
        return self.keypoints.forward(column.to(self.keypoints.device))

    def _latents(self, points: Tensor, before: Tensor, state: Tensor) -> Tensor:
        extras = self.extras.standardize(self.extras.join(points - before, state))
        return torch.cat([self.reader(points), extras], dim=1)


def in_a_column(pictures: Mapping[str, Image], viewpoints: Mapping[str, Viewpoint]) -> Image:
    """Each camera's pictures [B, H, W, 3], cropped and shrunk, as [B, cameras * SIZE, SIZE, 3]."""

    def small(picture: Image, view: Viewpoint) -> Image:
        part = cropped(picture, view.crop)
        return np.asarray(cv2.resize(part, (SIZE, SIZE), interpolation=cv2.INTER_AREA))

    return np.hstack(
        [[small(x, view) for x in pictures[name]] for name, view in viewpoints.items()]
    )


def fit_extras(points: Tensor, state: Tensor, timeline: Timeline, motion: bool) -> Extras:
    """For the keypoints and the states [N, S] of play. With no columns, no state is used."""
    extras = Extras(motion, state.shape[1]).to(points.device)
    if len(extras.standardize.mean):
        before = points[timeline.shift(timeline.frames, -1)]
        extras.standardize.fit(extras.join(points - before, state), floor=1e-2)
    variances, axes = torch.linalg.eigh(points.T @ points / len(points))
    extras.lens.copy_(axes * (variances + variances.mean() / 100).rsqrt())
    extras.lens /= _STRANGE * extras.strangeness(points).max()
    return extras
