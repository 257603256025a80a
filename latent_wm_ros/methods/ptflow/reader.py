"""f: a frame's patches, beside the first frame's, read into one token."""

import torch
from torch import Tensor, nn

from latent_wm_ros.nn.blocks import FeedForward

HEADS = 4

_SKETCH = 16  # The numbers of each patch that the token starts from.


class Reader(nn.Module):
    """The token starts as a linear map of the patches, which trains sooner than a learned one."""

    def __init__(self, patches: int, dims: int, latent: int, width: int, layers: int) -> None:
        super().__init__()
        self.embed = nn.Linear(2 * dims, width)
        self.place = nn.Parameter(0.3 * torch.randn(patches, width))
        self.sketch = nn.Linear(width, _SKETCH)
        self.start = nn.Linear(patches * _SKETCH, latent)
        self.layers = nn.ModuleList(_Layer(latent, width) for _ in range(layers))
        self.norm = nn.LayerNorm(latent, elementwise_affine=False)

    def forward(self, s: Tensor, s0: Tensor) -> Tensor:
        """Tokens [B, Z] of patches [B, P, D]."""
        tokens = nn.functional.gelu(self.embed(torch.cat([s - s0, s0], dim=2)) + self.place)
        z: Tensor = self.start(self.sketch(tokens).flatten(1)).float()
        for layer in self.layers:
            z = layer(z, tokens)
        return torch.as_tensor(self.norm(z))


class _Layer(nn.Module):
    """With one query, keys and values can be projected on its side: once, not for each patch."""

    def __init__(self, latent: int, width: int) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.LayerNorm(latent), nn.Linear(latent, HEADS * width))
        self.answer = nn.Linear(HEADS * width, latent)
        self.feed = FeedForward(latent)

    def forward(self, z: Tensor, tokens: Tensor) -> Tensor:
        queries = self.query(z).unflatten(1, (HEADS, -1))
        weights = (queries @ tokens.mT / tokens.shape[2] ** 0.5).softmax(dim=2)
        return torch.as_tensor(self.feed(z + self.answer((weights @ tokens).flatten(1))))
