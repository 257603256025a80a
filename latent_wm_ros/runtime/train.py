"""From a dataset of play to a VQ-WM model."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from latent_wm_ros.core import DatasetError, LatentWMError
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import load_backbone
from latent_wm_ros.encoders.crops import parse_crops
from latent_wm_ros.encoders.keypoint_encoder import NAMES as KEYPOINTS
from latent_wm_ros.methods.vqwm import config as states
from latent_wm_ros.methods.vqwm.album import Album
from latent_wm_ros.methods.vqwm.factored import config as things
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import model_fingerprint, read_model, refuse_overwrite

from .charting import chart_states, chart_things
from .check import Judgement, judge
from .embedding import on_backbone, on_keypoints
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
    codebook: str | None = None,
    proprioception: bool = True,
    base: str | Path | None = None,
) -> TrainingReport:
    """Train into a new or empty folder. The same call resumes after a kill.

    The `codebook` is of `states` or of `things`. Keypoints need the second, and other encoders
    default to the first. `base` is a model of the same play, whose sight is taken over.
    """
    began, learned = time.monotonic(), encoder in KEYPOINTS
    of_states = (codebook or ('things' if learned else 'states')) == 'states'
    _require_fit(encoder, of_states, preset, proprioception)
    refuse_overwrite(out)
    dataset, where = Dataset.open(data), choose_device(device)
    sizes: Any = (states if of_states else things).PRESETS[preset]
    windows = parse_crops(crops, dataset.embodiment.cameras)
    takes = Takes.of(dataset, arm, rate, whole=learned)
    takes, held_out = takes.hold_out() if of_states else (takes, None)
    _require_enough(takes, dataset)
    footage, body = Footage(takes, where), takes.embodiment
    backbone = None if learned else load_backbone(encoder, str(where))
    encoder = backbone.name if backbone else encoder
    provenance = {'method': 'vqwm', 'seed': seed, 'dataset': dataset.fingerprint}
    provenance |= {'encoder': encoder, 'crops': list(crops), 'proprioception': proprioception}
    provenance |= {'base': base and model_fingerprint(base), **asdict(sizes)}
    stages = Stages(out, body, provenance, where)
    if base:
        parts, roles = read_model(base).parts, ['keypoints', 'scene'] if learned else ['encoder']
        stages.borrow({role: parts[role] for role in roles if role in parts})

    with torch.random.fork_rng(devices=[]):
        if backbone:
            steps = states.PRESETS.get(preset, states.Config()).encoder_steps
            play = on_backbone(stages, takes, footage, windows, backbone, steps)
        else:
            play = on_keypoints(stages, takes, footage, windows, encoder, sizes, proprioception)
        atlas = (
            chart_states(stages, footage, play, sizes)
            if of_states
            else chart_things(stages, footage, play, sizes, body.rate)
        )
        pictures = (footage.picture(body.cameras[0].name, t) for t in atlas.frames.tolist())
        steady = map(play.steadying.steady, pictures) if play.steadying else pictures
        stages.run('album', lambda: Album.of(steady))
    stages.finish(**{'takes': takes.to_part()} if of_states else {})
    judgement = judge(out, held_out, device) if held_out else None
    return TrainingReport(
        episodes=len(dataset),
        frames=len(footage.timeline),
        rate=body.rate,
        actions=body.action_space().kind,
        encoder=encoder,
        codes=len(atlas.codes),
        edges=len(atlas.edges),
        coverage=atlas.coverage,
        seconds=time.monotonic() - began,
        judgement=judgement,
    )


def _require_fit(encoder: str, of_states: bool, preset: str, proprioception: bool) -> None:
    if of_states and (encoder in KEYPOINTS or preset not in states.PRESETS):
        raise LatentWMError(
            'A codebook of states takes neither keypoints nor --preset large. '
            'Use --codebook things.'
        )
    if not proprioception and (encoder not in KEYPOINTS or encoder == 'pose'):
        raise LatentWMError(
            f'The encoder {encoder} needs the joint readings. '
            f'Leave out --images-only, or use --encoder keypoints.'
        )


def _require_enough(takes: Takes, dataset: Dataset) -> None:
    steps = sum(len(take) - 1 for take in takes.episodes.values())
    if len(takes.episodes) < _FEWEST_TAKES or steps < _FEWEST_STEPS:
        raise DatasetError(
            f'{dataset.folder} is too small to learn from: without its pauses and what is held '
            f'out, it has {steps} steps at {takes.embodiment.rate:g} Hz. Record much more play.'
        )
