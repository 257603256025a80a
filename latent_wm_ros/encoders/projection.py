"""The encoder: what the cameras see, its projection onto the scene, and the arm's state."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.core import (
    DatasetError,
    Embodiment,
    Floats,
    Goal,
    Image,
    Latent,
    Observation,
    UnfamiliarGoalError,
)
from latent_wm_ros.nn.model_files import Part
from latent_wm_ros.nn.timeline import Timeline

from .inputs import picture_from, state_of
from .recipes import recipe_for
from .scene import SceneProjection, train_projection
from .sight import Sight
from .slow_features import fit_slow_features, in_chunks

_SMALLEST_STEP = {'m': 0.001, 'rad': 0.05}  # Floors, for channels that hardly move.


@dataclass(frozen=True, eq=False)
class ProjectionEncoder:
    """Latents are [1, D]: the scene, then the arm. A typical frame moves the arm by one unit.

    Attributes:
        sight: Gives the features.
        projection: From those features to the scene.
        state_step: [S], one latent unit in each state channel's own unit.
    """

    sight: Sight
    projection: SceneProjection
    state_step: Floats

    kind = 'projection'

    @cached_property
    def identity(self) -> str:
        return f'{self.sight.backbone.name}#{self.to_part().digest}'

    def reset(self) -> None:
        """It keeps no history."""

    @torch.inference_mode()
    def encode(self, observation: Observation) -> Latent:
        state = state_of(observation, len(self.state_step))
        return _joined(
            self.projection(self._features(observation.images)), state / self.state_step
        )

    @torch.inference_mode()
    def encode_goal(self, goal: Goal) -> Latent:
        """The arm's part is left open, so that the arm may be anywhere in the picture."""
        features = self._features(goal.images)
        if (strangeness := float(self.projection.strangeness(features))) > 1:
            raise UnfamiliarGoalError(
                f'The picture is unfamiliar: it is {strangeness:.1f} times too far from any scene '
                f'in the play. Show a scene like those, from the same camera.'
            )
        return _joined(self.projection(features), np.full_like(self.state_step, np.nan))

    def encode_all(self, features: NDArray[Any], state: Tensor) -> Tensor:
        """The latents [N, D] of a dataset's features [N, F] and states [N, S]."""
        scenes = torch.cat([self.projection(x) for x in in_chunks(features, state.device)])
        return torch.cat([scenes, state / state.new_tensor(self.state_step)], dim=1)

    def to_part(self) -> Part:
        """What a model file holds."""
        sight, projection = self.sight.to_part(), self.projection.to_part()
        weights = {f'projection/{name}': x for name, x in projection.tensors.items()}
        return Part(
            self.kind,
            {**sight.config, 'sizes': projection.config},
            {**sight.tensors, **weights, 'state_step': self.state_step},
        )

    @classmethod
    def from_part(cls, part: Part, device: torch.device) -> 'ProjectionEncoder':
        """Rebuild it on a device."""
        groups = {name.partition('/')[::2]: x for name, x in part.tensors.items()}
        weights = {name: x for (group, name), x in groups.items() if group == 'projection'}
        projection = SceneProjection.from_part(Part('', part.config['sizes'], weights), device)
        return cls(Sight.from_part(part, str(device)), projection, part.tensors['state_step'])

    def _features(self, images: Mapping[str, Image]) -> Tensor:
        """[1, F], of one picture from each camera."""
        pictures = {name: picture_from(images, name)[None] for name in self.sight.viewpoints}
        features = self.sight.features(self.sight.steady(pictures))
        return torch.from_numpy(features).to(self.projection.device)


def fit_encoder(
    sight: Sight,
    embodiment: Embodiment,
    features: NDArray[Any],
    warp_effects: Tensor,
    state: Tensor,
    timeline: Timeline,
    steps: int,
) -> ProjectionEncoder:
    """Fit on a dataset's features [N, F], what `warp` adds to some [M, F], and states [N, S]."""
    recipe = recipe_for(sight.backbone)
    step = _state_step(embodiment, state, timeline)
    slow = fit_slow_features(features, warp_effects, state / step, timeline, recipe)
    projection = train_projection(slow, timeline, steps, recipe)
    return ProjectionEncoder(sight, projection, step.cpu().numpy())


def _joined(scene: Tensor, arm: Floats) -> Latent:
    return np.concatenate([scene[0].cpu().numpy(), arm])[None]


def _state_step(embodiment: Embodiment, state: Tensor, timeline: Timeline) -> Tensor:
    """The length of a typical step. Channels of one unit share it, which keeps space round."""
    if timeline.typical_step(state) == 0:
        raise DatasetError('The arm never moves in this dataset. Check its joint readings.')
    step = torch.empty_like(state[0])
    for unit in {channel.unit for channel in embodiment.state}:
        shared = [i for i, channel in enumerate(embodiment.state) if channel.unit == unit]
        step[shared] = max(timeline.typical_step(state[:, shared]), _SMALLEST_STEP.get(unit, 1e-3))
    return step
