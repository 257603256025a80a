"""A dataset's episodes as PT-Flow learns from them."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import DatasetError, Image
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.patch_encoder import PatchEncoder
from latent_wm_ros.encoders.sentences import embed
from latent_wm_ros.methods.ptflow.clips import Demonstrations
from latent_wm_ros.nn.timeline import Timeline

from .features import take_features
from .takes import Takes

_FEWEST_EPISODES, _FEWEST_STEPS = 2, 100
_PIXELS_A_PATCH = 16


def whole_takes(
    dataset: Dataset, arm: str | None = None, rate: float | None = None, most: int | None = None
) -> Takes:
    """Uncut episodes, and of those with one instruction no more than the first `most`."""
    takes, counts, kept = Takes.of(dataset, arm, rate, whole=True), Counter[str](), {}
    for key, take in takes.episodes.items():
        counts[take.instruction] += 1
        if most is None or counts[take.instruction] <= most:
            kept[key] = take
    steps = sum(len(take) - 1 for take in kept.values())
    if len(kept) < _FEWEST_EPISODES or steps < _FEWEST_STEPS:
        raise DatasetError(
            f'{dataset.folder} is too small to learn from: it gives {len(kept)} demonstrations '
            f'with {steps} steps in all. Record many more.'
        )
    return replace(takes, episodes=kept)


def sample_pictures(takes: Takes, count: int) -> dict[str, Image]:
    """Pictures [count, H, W, 3] by each camera, of random frames. Every fourth ends an episode."""
    episodes, rng = list(takes.episodes.values()), np.random.default_rng(torch.initial_seed())
    chosen = [episodes[index] for index in rng.integers(len(episodes), size=count)]
    times = [rng.integers(len(x)) if n % 4 else len(x) - 1 for n, x in enumerate(chosen)]
    return {
        camera.name: np.stack(
            [x.images[camera.name][t] for x, t in zip(chosen, times, strict=True)]
        )
        for camera in takes.embodiment.cameras
    }


def demonstrations(takes: Takes, encoder: PatchEncoder, device: torch.device) -> Demonstrations:
    """Encode the takes, or find their features in the cache."""
    episodes, body = list(takes.episodes.values()), takes.embodiment
    features = np.asarray(take_features(takes, encoder.patches)).reshape(
        -1, *encoder.patches.shape
    )
    line = Timeline.of(torch.tensor([len(take) for take in episodes], device=device))
    recorded = (np.asarray(take.actions) for take in episodes)
    actions = [np.vstack([each, each[-1]]) for each in recorded]
    tasks = [take.instruction or f'\0{n}' for n, take in enumerate(episodes)]
    endings = features[line.last.unique().cpu().numpy(), 0].reshape(len(episodes), -1)
    unsaid = np.full(encoder.layout.gist, np.nan, np.float32)
    words = [
        encoder.words(embed(x.instruction)) if encoder.words and x.instruction else unsaid
        for x in episodes
    ]

    camera = body.cameras[0]
    # The image decoder paints no finer than this, and larger pictures would only slow it down.
    scale = min(
        _PIXELS_A_PATCH * encoder.layout.patches**0.5 / max(camera.height, camera.width), 1
    )

    def picture(frames: Tensor) -> Tensor:
        places = zip(
            line.run[frames].tolist(), (frames - line.first[frames]).tolist(), strict=True
        )
        pictures = [episodes[run].images[camera.name][t] for run, t in places]
        small = [cv2.resize(x, None, None, scale, scale, cv2.INTER_AREA) for x in pictures]
        return torch.tensor(np.stack(small), device=device)

    return Demonstrations(
        features=features,
        picture=picture,
        state=torch.tensor(np.concatenate([take.state for take in episodes]), device=device),
        actions=torch.tensor(np.concatenate(actions), device=device),
        timeline=line,
        rate=body.rate,
        tasks=torch.tensor(np.unique(tasks, return_inverse=True)[1], device=device),
        gist=torch.tensor(np.stack([encoder.pictures(endings), words], axis=1), device=device),
    )
