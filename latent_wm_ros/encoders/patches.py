"""Pictures as grids of frozen patch features, each shortened to its principal components."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latent_wm_ros.core import Floats, Image, ModelError

from .backbones import Backbone


@dataclass(frozen=True, eq=False)
class Patches:
    """Tokens [cameras, P, D], whose numbers have a mean square of 1 over the training pictures.

    Attributes:
        backbone: Gives P tokens of F numbers.
        cameras: In order.
        mean: [cameras, P, F].
        axes: [cameras, F, D].
    """

    backbone: Backbone
    cameras: tuple[str, ...]
    mean: Floats
    axes: Floats

    @classmethod
    def fit(cls, backbone: Backbone, pictures: Mapping[str, Image], dims: int) -> 'Patches':
        """Learn it from some pictures [B, H, W, 3] by each camera."""
        means, axes = [], []
        for batch in pictures.values():
            tokens = backbone.features(batch)
            if math.isqrt(tokens.shape[1]) ** 2 != tokens.shape[1]:
                raise ModelError(f'{backbone.name} gives no square grid. Choose another encoder.')
            means.append(tokens.mean(0))
            rows = (tokens - means[-1]).reshape(-1, tokens.shape[2])
            spread, directions = np.linalg.eigh(rows.T @ rows / len(rows))
            axes.append(directions[:, ::-1][:, :dims] / np.sqrt(spread[-dims:].mean() + 1e-9))
        return cls(backbone, tuple(pictures), np.stack(means), np.stack(axes).astype(np.float32))

    @property
    def shape(self) -> tuple[int, int, int]:
        """Cameras, P and D."""
        return len(self.cameras), self.mean.shape[1], self.axes.shape[2]

    @cached_property
    def identity(self) -> str:
        """Differs between those whose tokens differ."""
        digest = hashlib.sha256(self.mean.tobytes() + self.axes.tobytes()).hexdigest()
        return f'{self.backbone.name}#{digest[:12]}'

    def tokens(self, camera: str, pictures: Image) -> Floats:
        """[B, P, D], of one camera's pictures [B, H, W, 3]."""
        index = self.cameras.index(camera)
        return np.asarray((self.backbone.features(pictures) - self.mean[index]) @ self.axes[index])

    def rows(self, pictures: Mapping[str, Image]) -> Floats:
        """[B, cameras * P * D], of every camera's pictures [B, H, W, 3]."""
        views = [self.tokens(camera, pictures[camera]) for camera in self.cameras]
        return np.stack(views, axis=1).reshape(len(views[0]), -1)
