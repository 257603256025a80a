"""A small network that finds things in pictures, and how it learns which things matter."""

from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from latent_wm_ros.nn.blocks import Network, mlp
from latent_wm_ros.nn.mixture import Mixture
from latent_wm_ros.nn.timeline import Timeline
from latent_wm_ros.nn.training import fit

SIZE = 64
KEYPOINTS = 32

_PATCH = 4
_CLIP = 4  # Frames. Each is encoded once, and serves in three pairs.
_TINT = 2.0  # Grey levels. A stored JPEG is that far from the picture that a camera gives.
_PAINTING, _NAMING = 6.0, 0.3  # Weights, against that of the actions.


class Keypoints(Network):
    """Each keypoint is the mean place of a learned map. Cameras' pictures stand in a column."""

    kind = 'keypoints.network'
    background: Tensor
    palette: Tensor
    places: Tensor

    def __init__(self, cameras: int, channels: int, depth: int) -> None:
        super().__init__(cameras=cameras, channels=channels, depth=depth)
        layers: list[nn.Module] = [nn.Conv2d(3, channels, _PATCH, _PATCH), nn.ReLU(True)]
        for _ in range(depth):
            layers += [nn.Conv2d(channels, channels, 3, padding=1), nn.ReLU(True)]
        self.maps = nn.Sequential(*layers, nn.Conv2d(channels, KEYPOINTS, 1))
        rows, columns = (torch.linspace(-n, n, n * SIZE // _PATCH) for n in (cameras, 1))
        self.register_buffer('places', torch.cartesian_prod(rows, columns).T.contiguous())
        self.register_buffer('background', torch.zeros(cameras * SIZE, SIZE, 3))
        self.register_buffer('palette', torch.eye(3))
        # Where each keypoint is usually found.
        self.haunts = nn.Parameter(torch.zeros(len(rows) * len(columns), KEYPOINTS))
        self.centre = nn.BatchNorm1d(2 * KEYPOINTS, eps=1e-2, affine=False)

    def forward(self, pictures: Tensor) -> Tensor:
        """Coordinates [B, 2 * KEYPOINTS] of pictures [B, cameras * SIZE, SIZE, 3]."""
        x = pictures.float().sub_(self.background).flatten(2)
        if self.training:
            x += _TINT * torch.randn_like(x[:, :1, :3]).repeat(1, 1, SIZE)
        stem, *rest = cast(list[nn.Conv2d], self.maps)
        # The palette goes into the first weights, which spares a pass over every pixel.
        weights = torch.einsum('ochw,ic->oihw', stem.weight, self.palette)
        maps = F.conv2d(x.view(pictures.shape).permute(0, 3, 1, 2), weights, stem.bias, _PATCH)
        for layer in rest:
            maps = layer(maps)
        maps = maps.permute(0, 2, 3, 1).flatten(1, 2) + (4 * self.haunts).to(maps.dtype)
        with torch.autocast(x.device.type, enabled=False):
            return torch.as_tensor(self.centre((self.places @ maps.float().softmax(1)).flatten(1)))

    def thumbnails(self, pictures: Tensor) -> Tensor:
        """[B, F], how each patch's colour differs from the background's."""
        changes = (pictures - self.background).permute(0, 3, 1, 2)
        return (F.avg_pool2d(changes, _PATCH).permute(0, 2, 3, 1) @ self.palette).flatten(1)


def train_keypoints(
    network: Keypoints,
    pictures: Tensor,
    actions: Tensor,
    timeline: Timeline,
    horizon: int,
    clips: int,
    steps: int,
) -> Keypoints:
    """Keep what tells the action towards a later frame, redraws a picture, and names a clip.

    `pictures` and `actions` are those of each frame. The arm's state plays no part.
    """
    device, width = actions.device, 2 * KEYPOINTS
    network.to(device).maps.to(memory_format=torch.channels_last)
    sample = pictures[:: 1 + len(pictures) // 2000]
    network.background.copy_(sample.float().mean(0))
    network.palette.copy_(_whitening((sample - network.background).reshape(-1, 3)))
    spread = network.thumbnails(sample).std(0)
    spread += spread.mean()
    thumbnails = torch.cat([(network.thumbnails(x) / spread).half() for x in pictures.split(1024)])
    actor = Mixture(2 * width, 256, 2, actions.shape[1]).to(device)
    painter = mlp(width, 256, 2, len(spread)).to(device)
    namer = mlp(width, 128, 1, 32).to(device)
    earlier, later = torch.triu_indices(_CLIP, _CLIP, 1, device=device)

    def loss() -> Tensor:
        first = torch.randint(len(pictures), (clips, 1), device=device)
        gaps = (torch.rand(clips, _CLIP - 1, device=device).square() * horizon / 2).ceil()
        frames = timeline.shift(first, F.pad(gaps, (1, 0)).cumsum(1).long())
        z = network(pictures[frames.flatten()]).unflatten(0, frames.shape)
        start, goal = z.index_select(1, earlier), z.index_select(1, later)
        acting = actor.loss(torch.cat([start, goal - start], dim=-1), actions[frames[:, earlier]])
        painting = F.mse_loss(painter(z).float(), thumbnails[frames].float())
        names = namer(z).float()
        likeness = -(names[:, None, 0] - names[None, :, -1]).square().sum(-1)
        naming = F.cross_entropy(likeness, torch.arange(clips, device=device))
        return acting + _PAINTING * painting + _NAMING * naming

    together = nn.ModuleList([network, actor, painter, namer])
    fit(together, loss, steps, 4e-3, 'Finding keypoints', half=True, clip=1.0)
    return network


def _whitening(colours: Tensor) -> Tensor:
    """[3, 3]. Most change is in brightness, which would drown a small thing of a rare colour."""
    variances, axes = torch.linalg.eigh(colours.T @ colours / len(colours))
    return torch.as_tensor(axes * (variances + _TINT**2).rsqrt() / 2)
