"""VQ-WM's first stages: an encoder for the play, and the play's latents."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.encoders.backbones import Backbone
from latent_wm_ros.encoders.crops import Crop
from latent_wm_ros.encoders.keypoint_encoder import KeypointEncoder, fit_extras
from latent_wm_ros.encoders.keypoints import Keypoints, train_keypoints
from latent_wm_ros.encoders.projection import ProjectionEncoder, fit_encoder
from latent_wm_ros.encoders.readers import (
    PoseReader,
    SceneReader,
    train_pose_reader,
    train_scene_reader,
)
from latent_wm_ros.encoders.scene import SCENE_DIMS
from latent_wm_ros.encoders.sight import Sight
from latent_wm_ros.encoders.viewpoint import Viewpoint
from latent_wm_ros.methods.vqwm.factored.config import Config, frames_a_beat

from .features import take_features
from .footage import Footage
from .reel import Reel
from .stages import Stages
from .takes import Takes


class Embedding(NamedTuple):
    """Latents [N, D], and how many of their leading numbers are the scene's and a picture's.

    `steadying` is the first camera's, if the encoder steadies its pictures.
    """

    latents: Tensor
    scene: int
    pictured: int
    steadying: Viewpoint | None = None


def on_backbone(
    stages: Stages,
    takes: Takes,
    footage: Footage,
    crops: Mapping[str, Crop],
    backbone: Backbone,
    steps: int,
) -> Embedding:
    """Project a frozen backbone's features onto the scene."""

    def fit() -> ProjectionEncoder:
        sight = Sight.fit(backbone, footage.pairs(), crops)
        features = take_features(takes, sight)
        warps = footage.warp_effects(sight, features, np.random.default_rng(torch.initial_seed()))
        state, timeline = footage.state, footage.timeline
        return fit_encoder(sight, takes.embodiment, features, warps, state, timeline, steps)

    encoder = stages.run('encoder', fit)
    latents = encoder.encode_all(take_features(takes, encoder.sight), footage.state)
    view, *_ = encoder.sight.viewpoints.values()
    return Embedding(latents, SCENE_DIMS, SCENE_DIMS, view)


def on_keypoints(
    stages: Stages,
    takes: Takes,
    footage: Footage,
    crops: Mapping[str, Crop],
    name: str,
    config: Config,
    proprioception: bool,
) -> Embedding:
    """Learn keypoints, and what they show."""
    reel, beat = Reel(takes, footage, crops), frames_a_beat(takes.embodiment.rate)
    actions, timeline, steps = footage.actions, footage.timeline, config.reader_steps
    state = footage.state if proprioception else footage.state[:, :0]

    def fit() -> Keypoints:
        network = Keypoints(len(reel.viewpoints), config.channels, config.depth)
        pictures, held = reel.hold()
        sizes = (beat, config.clips, config.encoder_steps)
        return train_keypoints(network, pictures, actions, held, *sizes)

    network = stages.run('keypoints', fit)
    points = reel.points(network)
    reader: PoseReader | SceneReader = (
        stages.run('pose', lambda: train_pose_reader(points, state, steps))
        if name == 'pose'
        else stages.run(
            'scene', lambda: train_scene_reader(points, actions, timeline, beat, steps)
        )
    )
    extras = fit_extras(points, state, timeline, motion=name == 'keypoints+motion')
    made = stages.run('encoder', lambda: KeypointEncoder(reel.viewpoints, network, reader, extras))
    return Embedding(made.encode_all(points, state, timeline), reader.scene, reader.width)
