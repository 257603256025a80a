"""A small network that finds things in pictures, and how it learns which things matter."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from latent_wm_ros.nn.blocks import Network, mlp
from latent_wm_ros.nn.mixture import Mixture
from latent_wm_ros.nn.timeline import Timeline
from latent_wm_ros.nn.training import draw, fit

SIZE = 64
KEYPOINTS = 32
COORDINATES = 2 * KEYPOINTS

_PATCH = 4
_CLIP = 4  # Frames. Each is encoded once, and serves in three pairs.
_TINT = 2.0  # Grey levels. A stored JPEG is that far from the picture that a camera gives.
_PAINTING = 12.0  # Its weight, against that of the actions.
_STRIDE = 4  # Full actions, to a unit of the hand's place.


class Keypoints(Network):
    """Each keypoint is the mean place of a learned map, nudged by what is seen there.

    The cameras' pictures stand in a column.
    """

    kind = 'keypoints.network'
    background: Tensor
    palette: Tensor
    places: Tensor

    def __init__(self, cameras: int, channels: int, depth: int) -> None:
        super().__init__(cameras=cameras, channels=channels, depth=depth)
        self.stem = nn.Conv2d(3, channels, _PATCH, _PATCH)
        self.layers = nn.Sequential(nn.ReLU(True))
        for _ in range(depth):
            self.layers.extend([nn.Conv2d(channels, channels, 3, padding=1), nn.ReLU(True)])
        self.detectors = nn.Linear(channels, KEYPOINTS, bias=False)
        self.nudges = nn.Parameter(torch.zeros(KEYPOINTS, channels, 2))
        rows, columns = (torch.linspace(-n, n, n * SIZE // _PATCH) for n in (cameras, 1))
        self.register_buffer('places', torch.cartesian_prod(rows, columns))
        self.register_buffer('background', torch.zeros(cameras * SIZE, SIZE, 3))
        self.register_buffer('palette', torch.eye(3))
        # Where each keypoint is usually found.
        self.haunts = nn.Parameter(torch.zeros(KEYPOINTS, len(self.places)))
        self.centre = nn.BatchNorm1d(COORDINATES, eps=1e-2, affine=False)

    def forward(self, pictures: Tensor) -> Tensor:
        """Coordinates [B, COORDINATES] of pictures [B, cameras * SIZE, SIZE, 3]."""
        features = self._features(pictures).permute(0, 2, 3, 1).flatten(1, 2)
        detectors = self.detectors.weight.expand(len(features), -1, -1)
        maps = torch.baddbmm(4 * self.haunts, detectors, features.mT).softmax(-1)
        nudges = ((features.mT @ maps.mT).mT[..., None] * self.nudges).sum(2)
        with torch.autocast(maps.device.type, enabled=False):
            points = maps.float() @ self.places + nudges / 10
            return torch.as_tensor(self.centre(points.flatten(1)))

    def thumbnails(self, pictures: Tensor) -> Tensor:
        """[B, F], how each patch's colour differs from the background's."""
        changes = (pictures - self.background).permute(0, 3, 1, 2)
        return (F.avg_pool2d(changes, _PATCH).permute(0, 2, 3, 1) @ self.palette).flatten(1)

    def _features(self, pictures: Tensor) -> Tensor:
        kind = torch.bfloat16 if torch.is_autocast_enabled(self.device.type) else torch.float32
        x = pictures.to(kind).sub_(self.background.to(kind)).flatten(2)
        if self.training:
            x += _TINT * torch.randn_like(x[:, :1, :3]).repeat(1, 1, SIZE)
        # The palette goes into the first weights, which spares a pass over every pixel.
        weights = torch.einsum('ochw,ic->oihw', self.stem.weight, self.palette)
        x = F.conv2d(x.view(pictures.shape).permute(0, 3, 1, 2), weights, self.stem.bias, _PATCH)
        return torch.as_tensor(self.layers(x))


def train_keypoints(
    network: Keypoints,
    pictures: Tensor,
    actions: Tensor,
    timeline: Timeline,
    beat: int,
    clips: int,
    steps: int,
) -> Keypoints:
    """Keep what tells the action towards a later frame, places the hand, and redraws a picture.

    `pictures` and `actions` are those of each frame. The arm's state plays no part.
    """
    device, width = actions.device, COORDINATES
    network.to(device).to(memory_format=torch.channels_last)
    sample = pictures[:: 1 + len(pictures) // 2000]
    network.background.copy_(sample.float().mean(0).round())
    network.palette.copy_(_whitening((sample - network.background).reshape(-1, 3)))
    spread = network.thumbnails(sample).std(0)
    spread += spread.mean()
    thumbnails = torch.cat([(network.thumbnails(x) / spread).half() for x in pictures.split(1024)])
    actor = Mixture(2 * width, 256, 2, actions.shape[1]).to(device)
    painter = mlp(width, 256, 2, len(spread)).to(device)
    hand = mlp(width, 128, 1, actions.shape[1]).to(device)
    pool, travel = timeline.lively(thumbnails, 3 * beat), timeline.running_sum(actions)
    earlier, later = torch.triu_indices(_CLIP, _CLIP, 1, device=device)

    def loss() -> Tensor:
        first = draw(pool, clips)[:, None]
        gaps = (torch.rand(clips, _CLIP - 1, device=device).square() * 6 * beat).ceil()
        frames = timeline.shift(first, F.pad(gaps, (1, 0)).cumsum(1).long())
        z = network(pictures[frames.flatten()]).unflatten(0, frames.shape)
        start, goal = z.index_select(1, earlier), z.index_select(1, later)
        acting = actor.loss(torch.cat([start, goal - start], dim=-1), actions[frames[:, earlier]])
        painting = F.mse_loss(painter(z).float(), thumbnails[frames].float())
        return acting + misplacement(hand(z), travel[frames]) + _PAINTING * painting

    together = nn.ModuleList([network, actor, hand, painter])
    fit(together, loss, steps, 4e-3, 'Finding keypoints', half=True, clip=1.0)
    return network


def misplacement(hands: Tensor, travel: Tensor) -> Tensor:
    """How badly the hand's places [B, T, A] tell the running sums of the actions [B, T, A].

    It forgives large errors, which are those of a hand that something holds back.
    """
    return (_STRIDE * hands.float() - travel).diff(dim=1).abs().mul(10).log1p().mean()


def _whitening(colours: Tensor) -> Tensor:
    """[3, 3]. Most change is in brightness, which would drown a small thing of a rare colour."""
    variances, axes = torch.linalg.eigh(colours.T @ colours / len(colours))
    return torch.as_tensor(axes * (variances + _TINT**2).rsqrt() / 2)
