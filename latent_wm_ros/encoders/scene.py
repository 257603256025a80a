"""From a backbone's features to a few numbers that tell scenes apart and ignore all else."""

import torch
from torch import Tensor

from latent_wm_ros.nn.blocks import Network, mlp
from latent_wm_ros.nn.neighbours import nearest
from latent_wm_ros.nn.timeline import Timeline
from latent_wm_ros.nn.training import fit

from .recipes import Recipe
from .slow_features import SlowFeatures

SCENE_DIMS = 16
MARGIN = 1.5
"""Different scenes are pushed this far apart, in a latent whose unit is a step of the arm."""
SAME_SCENE = MARGIN / 3

_BATCH = 384
_NEXT_FRAME_SHARE = 0.3
_LANDMARKS, _LANDMARK_DIMS = 4096, 32


class SceneProjection(Network):
    """Slow features, and a small head that sharpens them.

    The slow features are linear, so they leave scenes close together that differ in a small or
    rarely seen thing. The head parts those.
    """

    kind = 'scene'
    mean: Tensor
    basis: Tensor
    weights: Tensor
    landmarks: Tensor
    familiar: Tensor

    def __init__(self, features: int, slow: int, landmarks: int) -> None:
        super().__init__(features=features, slow=slow, landmarks=landmarks)
        self.register_buffer('mean', torch.zeros(features))
        self.register_buffer('basis', torch.zeros(features, slow))
        self.register_buffer('weights', torch.zeros(slow))
        self.register_buffer('landmarks', torch.zeros(landmarks, min(slow, _LANDMARK_DIMS)))
        self.register_buffer('familiar', torch.ones(()))
        self.head = mlp(slow, 256, 2, SCENE_DIMS)

    def forward(self, features: Tensor) -> Tensor:
        """Scenes [B, SCENE_DIMS] of features [B, F]."""
        return self.sharpen((features - self.mean) @ self.basis)

    def sharpen(self, slow: Tensor) -> Tensor:
        """Scenes of slow features [B, K]."""
        correction: Tensor = self.head(slow)
        return (slow * self.weights)[:, :SCENE_DIMS] / 3 + correction

    def strangeness(self, features: Tensor) -> Tensor:
        """[B], above 1 for pictures unlike any in the play.

        It is judged before the head, which would pull a strange picture into a known scene.
        """
        return self.landmark_gap((features - self.mean) @ self.basis) / self.familiar

    def landmark_gap(self, slow: Tensor) -> Tensor:
        """The distance [B] from slow features [B, K] to the nearest that were kept of the play."""
        slow = (slow * self.weights)[:, :_LANDMARK_DIMS]
        gaps: Tensor = (slow - self.landmarks[nearest(slow, self.landmarks, 1)[:, 0]]).norm(dim=1)
        return gaps


def train_projection(
    slow: SlowFeatures, timeline: Timeline, steps: int, recipe: Recipe
) -> SceneProjection:
    """Pull together frames of the same scene, and push all others apart, up to the margin."""
    x = slow.values
    shuffled = x[torch.randperm(len(x))]
    count = min(_LANDMARKS, len(x) // 2)
    projection = SceneProjection(len(slow.mean), x.shape[1], count).to(x.device)
    projection.mean.copy_(slow.mean)
    projection.basis.copy_(slow.basis)
    projection.weights.copy_(slow.weights)
    projection.landmarks.copy_((shuffled[:count] * slow.weights)[:, :_LANDMARK_DIMS])
    others = slow.warped(shuffled[count : 5 * count])
    projection.familiar.copy_(projection.landmark_gap(others).quantile(0.99))

    def loss() -> Tensor:
        frames = torch.randint(len(x), (_BATCH,), device=x.device)
        linked = slow.links[frames, torch.randint_like(frames, slow.links.shape[1])]
        onward = torch.rand(_BATCH, device=x.device) < _NEXT_FRAME_SHARE
        same = torch.where(onward, timeline.shift(frames, 1), linked)
        soon = slow.partings[frames]
        a, b, c = projection.sharpen(slow.warped(x[torch.cat([frames, same, soon])])).chunk(3)
        crowding = (MARGIN - torch.cdist(a, b)).relu().square().mean()
        # A rare scene seldom meets its nearest neighbour by chance, but the play leads to it.
        blending = (MARGIN - (a - c).norm(dim=1)).relu() * (soon != frames)
        # The logarithm makes the push on each scene the same, whether there are five or 500.
        pushes = recipe.push * (crowding + 1e-4).log() + recipe.parting * blending.mean()
        total: Tensor = (a - b).norm(dim=1).mean() + pushes
        return total

    fit(projection, loss, steps, 3e-3, 'Learning to tell scenes apart')
    return projection
