"""g: a frame's patches again, from its token and the first frame's patches."""

import torch
from torch import Tensor, nn

from latent_wm_ros.nn.blocks import FeedForward

from .reader import HEADS

_SKETCH = 16  # The numbers that the token hands straight to each patch.
_SLICES = 4  # Attention to a single key would be no choice, so the token is spread over several.


class Rebuilder(nn.Module):
    """The first frame's patches attend to the token, and say how they have changed."""

    def __init__(self, patches: int, dims: int, latent: int, width: int, layers: int) -> None:
        super().__init__()
        self.sketch = nn.Linear(latent, patches * _SKETCH)
        self.embed = nn.Linear(dims + _SKETCH, width)
        self.place = nn.Parameter(0.3 * torch.randn(patches, width))
        self.layers = nn.ModuleList(_Layer(latent, width) for _ in range(layers))
        self.change = nn.Linear(width, dims)

    def forward(self, z: Tensor, s0: Tensor, which: Tensor | slice = slice(None)) -> Tensor:
        """Patches [B, P, D], or only some, of tokens [B, Z]."""
        sketch = self.sketch(z).unflatten(1, (-1, _SKETCH))[:, which]
        tokens = self.embed(torch.cat([s0[:, which], sketch], dim=2)) + self.place[which]
        for layer in self.layers:
            tokens = layer(tokens, z)
        return torch.as_tensor(s0[:, which] + self.change(tokens))


class _Layer(nn.Module):
    def __init__(self, latent: int, width: int) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.memory = nn.Linear(latent, 2 * _SLICES * width)
        self.feed = FeedForward(width)

    def forward(self, tokens: Tensor, z: Tensor) -> Tensor:
        queries = self.query(tokens).unflatten(2, (HEADS, -1)).transpose(1, 2)
        keys, values = self.memory(z).unflatten(1, (2, HEADS, _SLICES, -1)).unbind(1)
        weights = (keys @ queries.mT / queries.shape[3] ** 0.5).softmax(dim=2)
        return torch.as_tensor(
            self.feed(tokens + (weights.mT @ values).transpose(1, 2).flatten(2))
        )
