"""The pictures of takes, as the keypoints' network sees them."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Episode, Image
from latent_wm_ros.core.progress import progress
from latent_wm_ros.encoders.crops import WHOLE, Crop
from latent_wm_ros.encoders.keypoint_encoder import in_a_column
from latent_wm_ros.encoders.keypoints import SIZE, Keypoints
from latent_wm_ros.encoders.viewpoint import Viewpoint
from latent_wm_ros.nn.timeline import Timeline

from .footage import Footage
from .takes import Takes
from .workers import core_count

_MOST_PICTURES = 600_000  # Held in memory, at 12 kB each.
_BATCH, _MOST_THREADS = 256, 4


class Reel:
    """Decodes them, crops them by each camera's `viewpoints`, and shrinks them."""

    def __init__(self, takes: Takes, footage: Footage, crops: Mapping[str, Crop]) -> None:
        self._takes, self._timeline = list(takes.episodes.values()), footage.timeline
        pairs = footage.pairs().items()
        self.viewpoints = {name: Viewpoint.fit(x, crops.get(name, WHOLE)) for name, x in pairs}

    def hold(self) -> tuple[Tensor, Timeline]:
        """The first frames, as many as may be held on the device, and their takes."""
        cameras = len(self.viewpoints)
        runs = self._timeline.run[: _MOST_PICTURES // cameras]
        held = runs.new_empty(len(runs), cameras * SIZE, SIZE, 3, dtype=torch.uint8)
        lengths = runs.bincount()
        for rows, pictures in zip(held.split(lengths.tolist()), self._decoded(), strict=False):
            rows.copy_(pictures[: len(rows)])
        return held, Timeline.of(lengths)

    def points(self, network: Keypoints) -> Tensor:
        """The keypoints of every frame."""
        batches = (batch for take in self._decoded() for batch in take.split(_BATCH))
        return torch.cat([network(batch.to(network.device)) for batch in batches])

    def _decoded(self) -> Iterator[Tensor]:
        threads, frames = min(core_count(), _MOST_THREADS), len(self._timeline)
        with ThreadPoolExecutor(threads) as pool, progress('Reading frames', frames) as advance:
            for first in range(0, len(self._takes), threads):
                for pictures in pool.map(self._column, self._takes[first : first + threads]):
                    advance(len(pictures))
                    yield torch.from_numpy(pictures)

    def _column(self, take: Episode) -> Image:
        """Large pictures are decoded a few at a time."""
        spans = (slice(t, t + _BATCH) for t in range(0, len(take), _BATCH))
        parts = ({name: frames[span] for name, frames in take.images.items()} for span in spans)
        return np.concatenate([in_a_column(part, self.viewpoints) for part in parts])
