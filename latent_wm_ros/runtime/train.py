"""From a dataset of play to a VQ-WM model."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import Backbone, load_backbone
from latent_wm_ros.encoders.projection import ProjectionEncoder, fit_encoder
from latent_wm_ros.methods.vqwm.album import Album
from latent_wm_ros.methods.vqwm.atlas import Atlas, chart
from latent_wm_ros.methods.vqwm.config import PRESETS, Config
from latent_wm_ros.methods.vqwm.controller import train_controller
from latent_wm_ros.methods.vqwm.passage import FirstPassage
from latent_wm_ros.methods.vqwm.play import Play
from latent_wm_ros.methods.vqwm.predictor import train_predictor
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import refuse_overwrite

from .features import dataset_features
from .footage import Footage
from .stages import Stages
from .tasks import TASKS

_GENERAL_ENCODER = 'dinov2'


@dataclass(frozen=True)
class TrainingReport:
    """What a run made. `coverage` is the share of frames that have a code."""

    episodes: int
    frames: int
    encoder: str
    codes: int
    edges: int
    coverage: float
    seconds: float


def train_vqwm(
    data: Path,
    out: Path,
    seed: int = 0,
    encoder: str | None = None,
    preset: str = 'default',
    device: str = 'auto',
) -> TrainingReport:
    """Train into a new or empty folder. The same call resumes after a kill."""
    began = time.monotonic()
    refuse_overwrite(out)
    dataset, config, where = Dataset.open(data), PRESETS[preset], choose_device(device)
    footage = Footage(dataset, where)
    backbone = load_backbone(encoder or _default_encoder(dataset), str(where))
    provenance = {'method': 'vqwm', 'seed': seed, 'dataset': dataset.fingerprint}
    provenance |= {'encoder': backbone.name, **asdict(config)}
    stages = Stages(out, dataset.embodiment, provenance, where)

    with torch.random.fork_rng(devices=[]):
        atlas = _train_parts(stages, dataset, footage, backbone, config)
    stages.finish()
    return TrainingReport(
        episodes=len(dataset),
        frames=len(footage.timeline),
        encoder=backbone.name,
        codes=len(atlas.codes),
        edges=len(atlas.edges),
        coverage=atlas.coverage,
        seconds=time.monotonic() - began,
    )


def _train_parts(
    stages: Stages, dataset: Dataset, footage: Footage, backbone: Backbone, config: Config
) -> Atlas:
    features, state, timeline = (
        dataset_features(dataset, backbone),
        footage.state,
        footage.timeline,
    )

    def make_encoder() -> ProjectionEncoder:
        warps = footage.warp_effects(backbone, np.random.default_rng(torch.initial_seed()))
        steps = config.encoder_steps
        return fit_encoder(backbone, dataset.embodiment, features, warps, state, timeline, steps)

    latents = stages.run('encoder', make_encoder).encode_all(features, state)
    stages.seed('play')
    play = Play(latents, footage.actions, footage.holds, timeline, config)
    controller = stages.run('controller', lambda: train_controller(play, config))
    predictor = stages.run('predictor', lambda: train_predictor(play, controller, config))
    passage = FirstPassage(controller, predictor, play.tolerance, play.horizon)
    atlas = stages.run('atlas', lambda: chart(play, passage, config))
    stages.run('album', lambda: Album.of(footage.pictures(f)[0] for f in atlas.frames.tolist()))
    return atlas


def _default_encoder(dataset: Dataset) -> str:
    return TASKS[dataset.task].encoder if dataset.task in TASKS else _GENERAL_ENCODER
