"""Held-out play, as a model sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

import cv2
import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import DatasetError, Episode, Floats, Image, Observation
from latent_wm_ros.core.progress import progress
from latent_wm_ros.encoders.projection import ProjectionEncoder
from latent_wm_ros.encoders.scene import SCENE_DIMS
from latent_wm_ros.methods.vqwm.atlas import Atlas
from latent_wm_ros.methods.vqwm.passage import FirstPassage, Policy
from latent_wm_ros.nn.model_files import read_model
from latent_wm_ros.nn.timeline import Timeline
from latent_wm_ros.runtime.model import Model, build_part

MOST_FRAMES = 3000

_CLIP = 100  # Frames. Short clips from all over the play show more scenes than a few long ones.
_THUMBNAIL = 96


@dataclass(frozen=True, eq=False)
class Replay:
    """Clips of episodes laid end to end, on the model's device.

    Attributes:
        model: What is judged.
        atlas: Its codes and steps.
        episodes: All of the held-out play.
        origins: For each frame, its episode and its place there.
        timeline: The clips.
        thumbnails: Each camera's pictures [N, H, W, 3], steadied and small.
        latents: [N, D].
        actions: [N, A], what was done at each frame. An episode's last frame holds.
        holds: [N, A], what would have kept the arm still at each frame.
    """

    model: Model
    atlas: Atlas
    episodes: Sequence[Episode]
    origins: list[tuple[int, int]]
    timeline: Timeline
    thumbnails: list[Image]
    latents: Tensor
    actions: Tensor
    holds: Tensor

    @classmethod
    @torch.no_grad()
    def of(cls, name: str | Path, episodes: Sequence[Episode], device: torch.device) -> 'Replay':
        """Load a model, and encode about `MOST_FRAMES` at most."""
        model, clips = Model.load(name, str(device)), _clips(episodes)
        origins = [(index, t) for index, frames in clips for t in frames]
        commands = {index: _commands(model, episodes[index]) for index, _ in clips}
        encoder, latents, small = cast(ProjectionEncoder, model.encoder), [], []
        with progress('Replaying held-out play', len(origins)) as advance:
            for index, frames in clips:
                episode, span = episodes[index], slice(frames.start, frames.stop)
                steady = encoder.sight.steady({k: x[span] for k, x in episode.images.items()})
                state = torch.tensor(episode.state[span], device=device).float()
                latents.append(encoder.encode_all(encoder.sight.features(steady), state))
                small.append([list(map(_thumbnail, view)) for view in steady])
                advance(len(frames))
        actions, holds = np.stack([commands[index][t] for index, t in origins], axis=1)
        return cls(
            model,
            build_part(read_model(name).parts['atlas'], device),
            episodes,
            origins,
            Timeline.of(torch.tensor([len(frames) for _, frames in clips], device=device)),
            [np.concatenate(view) for view in zip(*small, strict=True)],
            torch.cat(latents),
            *(torch.tensor(x, device=device) for x in (actions, holds)),
        )

    @cached_property
    def passage(self) -> FirstPassage:
        """The model's controller and predictor, for batches."""
        parts = cast(Policy, self.model.controller), cast(Policy, self.model.predictor)
        return FirstPassage(*parts, self.atlas.tolerance, self.atlas.horizon)

    @property
    def scenes(self) -> Tensor:
        """The scene's part of the latents."""
        return self.latents[:, :SCENE_DIMS]

    @property
    def poses(self) -> Tensor:
        """The arm's part of the latents, in which one unit is a typical step."""
        return self.latents[:, SCENE_DIMS:]

    @property
    def takes(self) -> Tensor:
        """Each frame's episode [N]."""
        return self.timeline.run.new_tensor([index for index, _ in self.origins])

    def observe(self, frame: int) -> Observation:
        """The pictures and the state of a frame."""
        index, t = self.origins[frame]
        images = {camera: frames[t] for camera, frames in self.episodes[index].images.items()}
        return Observation(images, self.episodes[index].state[t])

    def latent(self, frame: int) -> Floats:
        """A frame's latent, as the encoder gave it."""
        return self.latents[frame][None].cpu().numpy()

    def followed_by(self, steps: int) -> Tensor:
        """The frames whose clips go on for so many more."""
        return (self.timeline.frames + steps <= self.timeline.last).nonzero()[:, 0]


def _clips(episodes: Sequence[Episode]) -> list[tuple[int, range]]:
    clips = [
        (index, range(start, min(start + _CLIP, len(episode))))
        for index, episode in enumerate(episodes)
        for start in range(0, len(episode) - 1, _CLIP)
    ]
    if not clips:
        raise DatasetError('The held-out play has no two frames in a row. Record some more.')
    count = len(clips) * MOST_FRAMES // max(sum(map(len, episodes)), MOST_FRAMES)
    return [clips[i * len(clips) // count] for i in range(count)]


def _thumbnail(picture: Image) -> Image:
    """Small enough to compare quickly, and to average a sensor's noise away."""
    size = np.ceil(np.array(picture.shape[1::-1]) * _THUMBNAIL / max(picture.shape[:2]))
    return np.asarray(cv2.resize(picture, size.astype(int).tolist(), interpolation=cv2.INTER_AREA))


def _commands(model: Model, episode: Episode) -> Floats:
    """[T, 2, A]: each frame's action, and its hold."""
    if episode.actions is None:
        raise DatasetError('The held-out play has no actions. Use play recorded with commands.')
    sent = np.vstack([model.embodiment.stay(episode.state[0]), episode.actions])
    holds = model.embodiment.action_space().hold(sent)
    return np.stack([np.vstack([episode.actions, holds[-1]]), holds], axis=1).astype(np.float32)
