"""From a dataset of play to a VQ-WM model over keypoints."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Episode, Image
from latent_wm_ros.core.progress import progress
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.crops import WHOLE, Crop, parse_crops
from latent_wm_ros.encoders.keypoint_encoder import NAMES, KeypointEncoder, fit_scales, in_a_column
from latent_wm_ros.encoders.keypoints import SIZE, Keypoints, train_keypoints
from latent_wm_ros.encoders.viewpoint import Viewpoint
from latent_wm_ros.methods.vqwm.album import Album
from latent_wm_ros.methods.vqwm.clocked.clock import train_clock
from latent_wm_ros.methods.vqwm.clocked.config import HORIZON, PRESETS, Config, frames_a_beat
from latent_wm_ros.methods.vqwm.clocked.controller import train_controller
from latent_wm_ros.methods.vqwm.clocked.footprints import Footprints
from latent_wm_ros.methods.vqwm.clocked.predictor import train_predictor
from latent_wm_ros.methods.vqwm.clocked.roadmap import survey
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import model_fingerprint, read_model, refuse_overwrite
from latent_wm_ros.nn.timeline import Timeline

from .footage import Footage
from .stages import Stages
from .takes import Takes
from .train import TrainingReport, require_enough
from .workers import core_count

_MOST_PICTURES = 600_000  # Held in memory, at 12 kB each.
_BATCH, _MOST_THREADS = 256, 4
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
    reel = _Reel(takes, footage, parse_crops(crops, dataset.embodiment.cameras))
    provenance = {'method': 'vqwm', 'seed': seed, 'dataset': dataset.fingerprint}
    provenance |= {'encoder': encoder, 'crops': list(crops), 'proprioception': proprioception}
    provenance |= {'base': base and model_fingerprint(base), **asdict(config)}
    stages = Stages(out, takes.embodiment, provenance, where)
    if base:
        stages.borrow({role: read_model(base).parts[role] for role in _SHARED})

    with torch.random.fork_rng(devices=[]):
        network = stages.run('keypoints', lambda: reel.learn(config, beat))
        points, timeline = reel.points(network), footage.timeline
        state = footage.state if proprioception else footage.state[:, :0]
        scales = fit_scales(points, state, timeline, motion=encoder == NAMES[1])
        made = stages.run('encoder', lambda: KeypointEncoder(reel.viewpoints, network, scales))
        vars(reel).pop('pictures', None)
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


@dataclass(eq=False)
class _Reel:
    """The pictures of takes, as the keypoints' network sees them."""

    takes: Takes
    footage: Footage
    crops: Mapping[str, Crop]

    @cached_property
    def viewpoints(self) -> dict[str, Viewpoint]:
        pairs = self.footage.pairs().items()
        return {name: Viewpoint.fit(x, self.crops.get(name, WHOLE)) for name, x in pairs}

    @cached_property
    def pictures(self) -> Tensor:
        """Those of the first takes, as many as may be held."""
        cameras = len(self.viewpoints)
        count = min(len(self.footage.timeline), _MOST_PICTURES // cameras)
        held = self.footage.state.new_empty(count, cameras * SIZE, SIZE, 3, dtype=torch.uint8)
        for rows, pictures in zip(held.split(self._lengths(count)), self._decoded(), strict=False):
            rows.copy_(pictures[: len(rows)])
        return held

    def learn(self, config: Config, beat: int) -> Keypoints:
        network = Keypoints(len(self.viewpoints), config.channels, config.depth)
        actions, count = self.footage.actions, len(self.pictures)
        timeline = Timeline.of(torch.tensor(self._lengths(count), device=actions.device))
        sizes = (HORIZON * beat, config.clips, config.encoder_steps)
        return train_keypoints(network, self.pictures, actions, timeline, *sizes)

    @torch.no_grad()
    def points(self, network: Keypoints) -> Tensor:
        """The keypoints of every frame."""
        held = vars(self).get('pictures', ())
        batches = [held] if len(held) == len(self.footage.timeline) else self._decoded()
        return torch.cat([network(x.to(network.device)) for b in batches for x in b.split(_BATCH)])

    def _lengths(self, count: int) -> list[int]:
        return list(self.footage.timeline.run[:count].bincount().tolist())

    def _decoded(self) -> Iterator[Tensor]:
        takes, column = list(self.takes.episodes.values()), partial(_column, self.viewpoints)
        threads, frames = min(core_count(), _MOST_THREADS), len(self.footage.timeline)
        with ThreadPoolExecutor(threads) as pool, progress('Reading frames', frames) as advance:
            for first in range(0, len(takes), threads):
                for pictures in pool.map(column, takes[first : first + threads]):
                    yield torch.from_numpy(pictures)
                    advance(len(pictures))


def _column(viewpoints: Mapping[str, Viewpoint], take: Episode) -> Image:
    """Large pictures are decoded a few at a time."""
    spans = (slice(t, t + _BATCH) for t in range(0, len(take), _BATCH))
    parts = ({name: frames[span] for name, frames in take.images.items()} for span in spans)
    return np.concatenate([in_a_column(part, viewpoints) for part in parts])
