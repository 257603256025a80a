"""A goal's picture or words in a few numbers, and whether the model has met their like."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from latent_wm_ros.core import Floats

_MOST_KEPT = 512
_FAINTEST = 0.05  # Of the strongest direction's spread. Whitening stops there.


@dataclass(frozen=True, eq=False)
class Gist:
    """The principal components of some long vectors.

    Attributes:
        mean: [F].
        axes: [F, K], of unit length, or zero where the vectors span fewer than K.
        spread: [K], along each.
        known: [n, K], some of the vectors along the axes.
    """

    mean: Floats
    axes: Floats
    spread: Floats
    known: Floats

    @classmethod
    def fit(cls, vectors: Floats, size: int) -> 'Gist':
        """Learn it from vectors [n, F]."""
        mean = vectors.mean(0)
        _, lengths, directions = np.linalg.svd(vectors - mean, full_matrices=False)
        count = int((lengths[:size] > 1e-4 * max(lengths[0], 1)).sum())
        axes, spread = np.zeros((len(mean), size), np.float32), np.ones(size, np.float32)
        axes[:, :count] = directions[:count].T
        spread[:count] = np.maximum(lengths[:count], _FAINTEST * lengths[0]) / len(vectors) ** 0.5
        return cls(mean, axes, spread, ((vectors - mean) @ axes)[:_MOST_KEPT])

    def __call__(self, vectors: Floats) -> Floats:
        """[..., K], whitened, then with a mean square of 1: other words give a weaker echo."""
        gist = (vectors - self.mean) @ self.axes / self.spread
        return np.asarray(gist / np.sqrt((gist**2).mean(-1, keepdims=True) + 1e-9))

    def strangeness(self, vectors: Floats) -> Floats:
        """About how far each of the vectors [n, F] is from the nearest known one."""
        along = (vectors - self.mean) @ self.axes
        aside = ((vectors - self.mean) ** 2).sum(1) - (along**2).sum(1)
        nearest = cdist(along, self.known, 'sqeuclidean').min(1)
        return np.asarray(np.sqrt(np.maximum(aside, 0) + nearest))
