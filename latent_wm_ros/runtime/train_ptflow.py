"""From a dataset of demonstrations to a PT-Flow model."""

import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import Backbone, load_backbone
from latent_wm_ros.encoders.patch_encoder import PatchEncoder
from latent_wm_ros.methods.ptflow.config import PRESETS, Config
from latent_wm_ros.methods.ptflow.guides import Guide
from latent_wm_ros.methods.ptflow.painter import train_painter
from latent_wm_ros.methods.ptflow.policy import train_policy
from latent_wm_ros.methods.ptflow.training import train_flow
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import read_model, refuse_overwrite

from .demonstrations import demonstrations, sample_pictures, whole_takes
from .examples import Examples
from .stages import Stages
from .takes import Takes


@dataclass(frozen=True)
class FlowReport:
    """What a run made, and from how much."""

    episodes: int
    frames: int
    instructions: int
    rate: float
    actions: str
    encoder: str
    guide: str
    seconds: float


def train_ptflow(
    data: Path,
    out: Path,
    seed: int = 0,
    encoder: str | None = None,
    preset: str | Config = 'default',
    device: str = 'auto',
    *,
    guide: Guide = 'sequential',
    most: int | None = None,
    arm: str | None = None,
    rate: float | None = None,
    base: Path | None = None,
) -> FlowReport:
    """Train into a new or empty folder. The same call resumes after a kill.

    A `base`, trained on the same, lends all of its parts but the policy.
    """
    began = time.monotonic()
    refuse_overwrite(out)
    dataset, where = Dataset.open(data), choose_device(device)
    config = PRESETS[preset] if isinstance(preset, str) else preset
    takes = whole_takes(dataset, arm, rate, most)
    backbone = load_backbone(encoder or config.backbone, str(where))
    config = replace(config, backbone=backbone.name)
    provenance = {'method': 'ptflow', 'seed': seed, 'dataset': dataset.fingerprint}
    provenance |= {'guide': guide, 'demonstrations': most, **asdict(config)}
    stages = Stages(out, takes.embodiment, provenance, where)
    lent = read_model(base).parts if base else {}
    stages.borrow({role: part for role, part in lent.items() if role != 'policy'})

    with torch.random.fork_rng(devices=[]):
        made = stages.run('encoder', lambda: fit_encoder(takes, backbone, config))
        shown = demonstrations(takes, made, where)
        flow = stages.run('flow', lambda: train_flow(shown, config))
        stages.run('painter', lambda: train_painter(shown, flow, config))
        stages.run('policy', lambda: train_policy(shown, flow, guide, config))
    stages.finish(examples=Examples.of(takes).to_part())
    return FlowReport(
        episodes=len(takes.episodes),
        frames=len(shown.timeline),
        instructions=len({take.instruction for take in takes.episodes.values()} - {''}),
        rate=takes.embodiment.rate,
        actions=takes.embodiment.action_space().kind,
        encoder=backbone.name,
        guide=guide,
        seconds=time.monotonic() - began,
    )


def fit_encoder(takes: Takes, backbone: Backbone, config: Config) -> PatchEncoder:
    """The encoder for some takes."""
    return PatchEncoder.fit(
        backbone,
        sample_pictures(takes, config.samples),
        [take.instruction for take in takes.episodes.values()],
        dims=config.dims,
        state=len(takes.embodiment.state),
        gist=config.gist,
        stride=max(int(config.look * takes.embodiment.rate + 1e-6), 1),
    )
