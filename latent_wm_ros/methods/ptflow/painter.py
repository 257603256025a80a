"""The image decoder: patch features as a picture."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from latent_wm_ros.core import Image
from latent_wm_ros.nn.blocks import Network
from latent_wm_ros.nn.training import fit

from .clips import Demonstrations
from .config import Config
from .field import integrate_each
from .flow import LEG, Flow

_CLIPS, _MOMENTS = 8, 3
_PIXELS = 7  # Painted along each side of a patch.


class Reference(NamedTuple):
    """A picture [B, 3, H, W] from 0 to 1, its patches [B, P, D], and whether to use it [B]."""

    picture: Tensor
    patches: Tensor
    given: Tensor


class Painter(Network):
    """Paints what has moved, and copies the rest from the start or the goal picture, if given."""

    kind = 'ptflow.painter'
    stored_as = torch.float16

    def __init__(self, patches: int, dims: int, width: int, size: Sequence[int]) -> None:
        super().__init__(patches=patches, dims=dims, width=width, size=list(size))
        self.grid, self.size = math.isqrt(patches), tuple(size)
        self.embed = nn.Conv2d(3 * dims + 2, width, 1)
        self.place = nn.Parameter(0.3 * torch.randn(width, self.grid, self.grid))
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.GroupNorm(1, width),
                nn.Conv2d(width, width, 3, padding=1),
                nn.GELU(),
                nn.Conv2d(width, width, 1),
            )
            for _ in range(3)
        )
        self.spread = nn.Sequential(nn.Conv2d(width, 6 * _PIXELS**2, 1), nn.PixelShuffle(_PIXELS))

    def forward(self, patches: Tensor, references: Sequence[Reference]) -> Tensor:
        """Pictures [B, 3, H, W], of the size of the two references."""
        clues = [patches]
        for reference in references:
            given = reference.given[:, None, None].expand(-1, patches.shape[1], 1)
            clues += [given * (patches - reference.patches), given]
        grid = torch.cat(clues, dim=2).unflatten(1, (self.grid, -1)).permute(0, 3, 1, 2)
        x = self.embed(grid) + self.place
        for block in self.blocks:
            x = x + block(x)
        paint, votes = self.spread(x).float().contiguous().chunk(2, dim=1)
        usable = torch.stack(
            [torch.ones_like(references[0].given), *(r.given for r in references)]
        )
        shares = votes.masked_fill(~usable.T[..., None, None], -torch.inf).softmax(dim=1)
        layers = torch.cat([shares[:, :1] * (paint + 0.5), shares[:, 1:]], dim=1)
        size = references[0].picture.shape[2:]
        paint, first, second = F.interpolate(layers, size, mode='bilinear').split([3, 1, 1], dim=1)
        return torch.as_tensor(
            paint + first * references[0].picture + second * references[1].picture
        )

    @torch.inference_mode()
    def paint(self, patches: Tensor, *known: tuple[Image, Tensor]) -> Image:
        """Pictures [B, H, W, 3], helped by the start's, then the goal's, with their patches."""
        given = patches.new_ones(len(patches), dtype=torch.bool)
        references = [
            Reference(as_floats(torch.tensor(picture[None], device=self.device)), its, given)
            for picture, its in known
        ]
        size = known[0][0].shape[:2] if known else self.size
        references += [Reference(patches.new_zeros(1, 3, *size), patches, ~given)] * (
            2 - len(known)
        )
        pictures = (255 * self(patches, references)).round().clamp(0, 255).byte()
        painted: Image = pictures.permute(0, 2, 3, 1).contiguous().cpu().numpy()
        return painted


def as_floats(pictures: Tensor) -> Tensor:
    """[B, 3, H, W] from 0 to 1, of bytes [B, H, W, 3]."""
    return pictures.permute(0, 3, 1, 2).contiguous() / 255


def train_painter(shown: Demonstrations, flow: Flow, config: Config) -> Painter:
    """Learn to paint true patches, and also the flow's forecasts, which are vaguer."""
    size = shown.picture(shown.frames(1)).shape[1:3]
    count, dims = shown.features.shape[2:]
    painter = Painter(count, dims, config.hidden * 5 // 16, size).to(flow.device)

    def reference(frames: Tensor, given: Tensor) -> Reference:
        parts = (as_floats(shown.picture(frames)), shown.patches(frames), given)
        return Reference(*(part.repeat_interleave(_MOMENTS, dim=0) for part in parts))

    def loss() -> Tensor:
        clips = shown.clips(_CLIPS, _MOMENTS)
        now, taus = shown.within(clips, clips.now).flatten(), shown.taus(clips).flatten()
        with_start, with_goal = torch.rand(2, _CLIPS, device=now.device) < 0.9
        start, goal = (
            reference(clips.first, with_start),
            reference(clips.goal, with_start & with_goal),
        )
        ends = flow.ends(start.patches[::_MOMENTS], goal.patches[::_MOMENTS])
        z0, aim = (each.repeat_interleave(_MOMENTS, dim=0) for each in ends)
        z = integrate_each(flow.field.towards(z0, aim), z0, taus.clamp(max=LEG), steps=10)
        foreseen = (torch.rand_like(taus) < 0.85) & (taus < LEG)
        patches = flow.rebuild(z, start.patches).where(foreseen[:, None, None], shown.patches(now))
        errors = (painter(patches, [start, goal]) - as_floats(shown.picture(now))).square()
        return torch.as_tensor((errors.mean((1, 2, 3)) + 1e-3).log().mean())

    fit(painter, loss, config.painter_steps, 1 / config.hidden, 'Learning to paint', half=True)
    return painter
