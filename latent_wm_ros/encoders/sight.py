"""From the cameras' pictures to one row of features."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from latent_wm_ros.core import Floats, Image
from latent_wm_ros.nn.model_files import Part

from .backbones import Backbone, load_backbone
from .crops import WHOLE, Crop
from .viewpoint import Viewpoint, viewpoints_of, viewpoints_part

_FEATURES = 4096  # For each camera. A large network's own would not fit in memory.
_FEWEST_DIMS = 4
_TOKENS, _BATCH = 16_000, 8  # Enough to find the tokens' principal components by.


@dataclass(frozen=True, eq=False)
class Sight:
    """Each picture is steadied and goes through the backbone, whose tokens are then shortened.

    Attributes:
        backbone: Gives the tokens.
        viewpoints: By camera, in the order that their features are laid side by side.
        squeeze: [dim, k], the principal components of the tokens.
    """

    backbone: Backbone
    viewpoints: Mapping[str, Viewpoint]
    squeeze: Floats

    @classmethod
    def fit(
        cls,
        backbone: Backbone,
        pictures: Mapping[str, Sequence[Image]],
        crops: Mapping[str, Crop],
    ) -> 'Sight':
        """Learn it from each camera's pictures, which come in pairs from one episode."""
        views = {name: Viewpoint.fit(x, crops.get(name, WHOLE)) for name, x in pictures.items()}
        count, dim = backbone.features(next(iter(views.values())).mean[None]).shape[1:]
        kept = max(_FEATURES // count, _FEWEST_DIMS)
        whole = cls(backbone, views, np.eye(dim, dtype=np.float32))
        if dim <= kept:
            return whole
        spread = sum(
            _token_spread(backbone, views[name], x, _TOKENS // count)
            for name, x in pictures.items()
        )
        components = np.linalg.eigh(spread)[1][:, ::-1][:, :kept]
        return replace(whole, squeeze=components.astype(np.float32))

    @cached_property
    def identity(self) -> str:
        """Differs between those whose features differ."""
        part = self.to_part()
        tensors = b''.join(x.tobytes() for _, x in sorted(part.tensors.items()))
        digest = hashlib.sha256(repr(part.config).encode() + tensors).hexdigest()
        return f'{self.backbone.name}#{digest[:12]}'

    def steady(self, pictures: Mapping[str, Image]) -> list[Image]:
        """Each camera's pictures [B, H, W, 3], steadied."""
        return [
            np.stack([view.steady(picture) for picture in pictures[name]])
            for name, view in self.viewpoints.items()
        ]

    def features(self, steady: Sequence[Image]) -> Floats:
        """The rows [B, F] of what `steady` gave."""
        views = [self.backbone.features(pictures) @ self.squeeze for pictures in steady]
        return np.hstack([view.reshape(len(view), -1) for view in views])

    def rows(self, pictures: Mapping[str, Image]) -> Floats:
        """Both steps."""
        return self.features(self.steady(pictures))

    def to_part(self) -> Part:
        """The settings and the tensors that an encoder's part takes in."""
        views = viewpoints_part(self.viewpoints)
        config = {'backbone': self.backbone.name, **views.config}
        return Part('sight', config, {'squeeze': self.squeeze, **views.tensors})

    @classmethod
    def from_part(cls, part: Part, device: str) -> 'Sight':
        """Rebuild it, with its backbone on a device."""
        backbone = load_backbone(part.config['backbone'], device)
        return cls(backbone, viewpoints_of(part), part.tensors['squeeze'])


def _token_spread(
    backbone: Backbone, view: Viewpoint, pictures: Sequence[Image], count: int
) -> Floats:
    """[dim, dim], of how each token differs between pictures. What never changes is left out."""
    times = np.unique(np.linspace(0, len(pictures) - 1, max(count, _BATCH)).astype(int))
    steady = np.stack([view.steady(pictures[t]) for t in times])
    batches = np.split(steady, range(_BATCH, len(steady), _BATCH))
    tokens = np.concatenate([backbone.features(batch) for batch in batches])
    changes = (tokens - tokens.mean(0)).reshape(-1, tokens.shape[2])
    return np.asarray(changes.T @ changes)
