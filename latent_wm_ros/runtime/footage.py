"""A dataset as training reads it: every frame in one row."""

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import DatasetError, Floats, Image
from latent_wm_ros.core.progress import progress
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import Backbone
from latent_wm_ros.encoders.slow_features import warp
from latent_wm_ros.nn.timeline import Timeline

_FEWEST_EPISODES, _FEWEST_STEPS = 2, 300
_WARPED, _BATCH = 4000, 40


class Footage:
    """Episodes laid end to end, on a device.

    Attributes:
        timeline: Where each frame stands in its episode.
        state: [N, S].
        actions: [N, A], what was done at each frame. An episode's last frame holds.
        holds: [N, A], what would have kept the arm still at each frame.
    """

    def __init__(self, dataset: Dataset, device: torch.device) -> None:
        self._cameras = [camera.name for camera in dataset.embodiment.cameras]
        self._episodes = list(dataset)
        lengths = [len(episode) for episode in self._episodes]
        steps = sum(lengths) - len(lengths)
        if len(lengths) < _FEWEST_EPISODES or steps < _FEWEST_STEPS:
            raise DatasetError(
                f'{dataset.folder} is too small to learn from: {steps} steps in {len(lengths)} '
                f'episodes. Collect at least {_FEWEST_STEPS} steps in {_FEWEST_EPISODES} episodes.'
            )
        actions, holds = self._actions(dataset)
        self.timeline = Timeline.of(torch.tensor(lengths, device=device))
        self.state, self.actions, self.holds = (
            torch.tensor(np.concatenate(rows), device=device)
            for rows in ([episode.state for episode in self._episodes], actions, holds)
        )

    def pictures(self, frame: int) -> list[Image]:
        """One from each camera."""
        episode = self._episodes[self.timeline.run[frame]]
        t = frame - int(self.timeline.first[frame])
        return [episode.images[camera][t] for camera in self._cameras]

    def warp_effects(self, backbone: Backbone, rng: np.random.Generator) -> Tensor:
        """What a slight warp adds to the features [M, F] of some random frames."""
        frames, effects = rng.permutation(len(self.timeline))[:_WARPED], []
        with progress('Warping frames', len(frames)) as advance:
            for batch in np.split(frames, range(_BATCH, len(frames), _BATCH)):
                views = zip(*map(self.pictures, batch.tolist()), strict=True)
                effects.append(np.hstack([_warp_effect(view, backbone, rng) for view in views]))
                advance(len(batch))
        return torch.from_numpy(np.concatenate(effects)).to(self.state.device)

    def _actions(self, dataset: Dataset) -> tuple[list[Floats], list[Floats]]:
        actions, holds = [], []
        for episode in self._episodes:
            if episode.actions is None:
                raise DatasetError(f'{dataset.folder} has no actions, and training needs them.')
            sent = np.vstack([dataset.embodiment.stay(episode.state[0]), episode.actions])
            holds.append(dataset.embodiment.action_space().hold(sent))
            actions.append(np.vstack([episode.actions, holds[-1][-1]]))
        return actions, holds


def _warp_effect(
    pictures: tuple[Image, ...], backbone: Backbone, rng: np.random.Generator
) -> Floats:
    warped = np.stack([warp(picture, rng) for picture in pictures])
    change = backbone.features(warped) - backbone.features(np.stack(pictures))
    return change.reshape(len(pictures), -1)
