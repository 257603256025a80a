"""From a dataset of play to a VQ-WM model."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch

from latent_wm_ros.core import DatasetError
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import Backbone, load_backbone
from latent_wm_ros.encoders.crops import Crop, parse_crops
from latent_wm_ros.encoders.projection import ProjectionEncoder, fit_encoder
from latent_wm_ros.encoders.sight import Sight
from latent_wm_ros.methods.vqwm.album import Album
from latent_wm_ros.methods.vqwm.atlas import Atlas, chart
from latent_wm_ros.methods.vqwm.config import PRESETS, Config
from latent_wm_ros.methods.vqwm.controller import train_controller
from latent_wm_ros.methods.vqwm.passage import FirstPassage
from latent_wm_ros.methods.vqwm.play import Play
from latent_wm_ros.methods.vqwm.predictor import train_predictor
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import refuse_overwrite

from .check import Judgement, judge
from .features import take_features
from .footage import Footage
from .stages import Stages
from .takes import Takes

_FEWEST_TAKES, _FEWEST_STEPS = 2, 300


@dataclass(frozen=True)
class TrainingReport:
    """What a run made. `frames` are those learned from, and `coverage` the share with a code."""

    episodes: int
    frames: int
    rate: float
    actions: str
    encoder: str
    codes: int
    edges: int
    coverage: float
    seconds: float
    judgement: Judgement | None = None


def train_vqwm(
    data: Path,
    out: Path,
    seed: int = 0,
    encoder: str = 'pixels',
    preset: str = 'default',
    device: str = 'auto',
    *,
    arm: str | None = None,
    rate: float | None = None,
    crops: Sequence[str] = (),
) -> TrainingReport:
    """Train into a new or empty folder. The same call resumes after a kill."""
    began = time.monotonic()
    refuse_overwrite(out)
    dataset, config, where = Dataset.open(data), PRESETS[preset], choose_device(device)
    windows = parse_crops(crops, dataset.embodiment.cameras)
    takes, held_out = Takes.of(dataset, arm, rate).hold_out()
    require_enough(takes, dataset)
    footage, backbone = Footage(takes, where), load_backbone(encoder, str(where))
    provenance = {'method': 'vqwm', 'seed': seed, 'dataset': dataset.fingerprint}
    provenance |= {'encoder': backbone.name, 'crops': list(crops), **asdict(config)}
    stages = Stages(out, takes.embodiment, provenance, where)

    with torch.random.fork_rng(devices=[]):
        made = stages.run('encoder', lambda: _encoder(takes, footage, backbone, windows, config))
        atlas = _train_planning(stages, takes, footage, made, config)
    stages.finish(takes=takes.to_part())
    judgement = judge(out, held_out, device)
    return TrainingReport(
        episodes=len(dataset),
        frames=len(footage.timeline),
        rate=takes.embodiment.rate,
        actions=takes.embodiment.action_space().kind,
        encoder=backbone.name,
        codes=len(atlas.codes),
        edges=len(atlas.edges),
        coverage=atlas.coverage,
        seconds=time.monotonic() - began,
        judgement=judgement,
    )


def require_enough(takes: Takes, dataset: Dataset) -> None:
    """Refuse takes that are too few to learn from."""
    steps = sum(len(take) - 1 for take in takes.episodes.values())
    if len(takes.episodes) < _FEWEST_TAKES or steps < _FEWEST_STEPS:
        raise DatasetError(
            f'{dataset.folder} is too small to learn from: without its pauses and what is held '
            f'out, it has {steps} steps at {takes.embodiment.rate:g} Hz. Record much more play.'
        )


def _encoder(
    takes: Takes, footage: Footage, backbone: Backbone, crops: Mapping[str, Crop], config: Config
) -> ProjectionEncoder:
    sight = Sight.fit(backbone, footage.pairs(), crops)
    features = take_features(takes, sight)
    warps = footage.warp_effects(sight, features, np.random.default_rng(torch.initial_seed()))
    state, timeline, steps = footage.state, footage.timeline, config.encoder_steps
    return fit_encoder(sight, takes.embodiment, features, warps, state, timeline, steps)


def _train_planning(
    stages: Stages, takes: Takes, footage: Footage, encoder: ProjectionEncoder, config: Config
) -> Atlas:
    latents = encoder.encode_all(take_features(takes, encoder.sight), footage.state)
    stages.seed('play')
    play = Play(latents, footage.actions, footage.holds, footage.timeline, config)
    controller = stages.run('controller', lambda: train_controller(play, config))
    predictor = stages.run('predictor', lambda: train_predictor(play, controller, config))
    passage = FirstPassage(controller, predictor, play.tolerance, play.horizon)
    atlas = stages.run('atlas', lambda: chart(play, passage, footage.squeezing(), config))
    camera, view = next(iter(encoder.sight.viewpoints.items()))
    pictures = (view.steady(footage.picture(camera, t)) for t in atlas.frames.tolist())
    stages.run('album', lambda: Album.of(pictures))
    return atlas
