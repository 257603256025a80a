"""From a dataset of play to a VQ-WM model over keypoints."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.crops import parse_crops
from latent_wm_ros.encoders.keypoint_encoder import NAMES, KeypointEncoder, fit_scales
from latent_wm_ros.encoders.keypoints import Keypoints, train_keypoints
from latent_wm_ros.methods.vqwm.album import Album
from latent_wm_ros.methods.vqwm.clocked.clock import train_clock
from latent_wm_ros.methods.vqwm.clocked.config import HORIZON, PRESETS, Config, frames_a_beat
from latent_wm_ros.methods.vqwm.clocked.controller import train_controller
from latent_wm_ros.methods.vqwm.clocked.footprints import Footprints
from latent_wm_ros.methods.vqwm.clocked.predictor import train_predictor
from latent_wm_ros.methods.vqwm.clocked.roadmap import survey
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import model_fingerprint, read_model, refuse_overwrite

from .footage import Footage
from .reel import Reel
from .stages import Stages
from .takes import Takes
from .train import TrainingReport, require_enough

_SHARED = ('keypoints', 'clock', 'roadmap', 'album')  # These never see the arm's state.


def train_on_keypoints(
    data: Path,
    out: Path,
    seed: int = 0,
    encoder: str = NAMES[0],
    preset: str | Config = 'default',
    device: str = 'auto',
    *,
    arm: str | None = None,
    rate: float | None = None,
    crops: Sequence[str] = (),
    proprioception: bool = True,
    base: Path | None = None,
) -> TrainingReport:
    """Train into a new or empty folder. The same call resumes after a kill.

    `base` is a model of the same play, whose keypoints and roadmap are taken over.
    """
    began = time.monotonic()
    refuse_overwrite(out)
    dataset, where = Dataset.open(data), choose_device(device)
    config = PRESETS[preset] if isinstance(preset, str) else preset
    takes = Takes.of(dataset, arm, rate, whole=True)
    require_enough(takes, dataset)
    footage, beat = Footage(takes, where), frames_a_beat(takes.embodiment.rate)
    reel = Reel(takes, footage, parse_crops(crops, dataset.embodiment.cameras))
    provenance = {'method': 'vqwm', 'seed': seed, 'dataset': dataset.fingerprint}
    provenance |= {'encoder': encoder, 'crops': list(crops), 'proprioception': proprioception}
    provenance |= {'base': base and model_fingerprint(base), **asdict(config)}
    stages = Stages(out, takes.embodiment, provenance, where)
    if base:
        stages.borrow({role: read_model(base).parts[role] for role in _SHARED})

    with torch.random.fork_rng(devices=[]):
        network = stages.run('keypoints', lambda: _keypoints(reel, footage, config, beat))
        points, timeline = reel.points(network), footage.timeline
        state = footage.state if proprioception else footage.state[:, :0]
        scales = fit_scales(points, state, timeline, motion=encoder == NAMES[1])
        made = stages.run('encoder', lambda: KeypointEncoder(reel.viewpoints, network, scales))
        play = Footprints(
            made.encode_all(points, state, timeline), footage.actions, timeline, beat
        )
        stages.run('controller', lambda: train_controller(play, config))
        stages.run('predictor', lambda: train_predictor(play, config))
        clock = stages.run('clock', lambda: train_clock(play, config))
        roadmap = stages.run('roadmap', lambda: survey(play, clock, config))
        camera = takes.embodiment.cameras[0].name
        stages.run('album', lambda: Album.of(footage.picture(camera, t) for t in roadmap.frames))
    stages.finish()
    return TrainingReport(
        episodes=len(dataset),
        frames=len(timeline),
        rate=takes.embodiment.rate,
        actions=takes.embodiment.action_space().kind,
        encoder=encoder,
        codes=len(roadmap.codes),
        edges=len(roadmap.edges),
        coverage=roadmap.coverage,
        seconds=time.monotonic() - began,
    )


def _keypoints(reel: Reel, footage: Footage, config: Config, beat: int) -> Keypoints:
    network = Keypoints(len(reel.viewpoints), config.channels, config.depth)
    pictures, timeline = reel.hold()
    sizes = (HORIZON * beat, config.clips, config.encoder_steps)
    return train_keypoints(network, pictures, footage.actions, timeline, *sizes)
