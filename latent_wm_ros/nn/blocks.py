"""Building blocks of networks."""

from itertools import pairwise
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from .model_files import Part

_N = TypeVar('_N', bound='Network')


class Network(nn.Module):
    """A module that is stored as its constructor's arguments and its weights."""

    kind: str
    stored_as = torch.float32

    def __init__(self, **config: Any) -> None:
        super().__init__()
        self.config = config

    @property
    def device(self) -> torch.device:
        """Where its weights are."""
        return next(self.parameters()).device

    def to_part(self) -> Part:
        """What a model file holds."""
        weights = {
            name: x.to('cpu', self.stored_as if x.is_floating_point() else None).numpy()
            for name, x in self.state_dict().items()
        }
        return Part(self.kind, self.config, weights)

    @classmethod
    def from_part(cls: type[_N], part: Part, device: torch.device) -> _N:
        """Rebuild it, frozen."""
        network = cls(**part.config)
        network.load_state_dict({name: torch.tensor(x) for name, x in part.tensors.items()})
        return network.to(device).eval().requires_grad_(False)


class Standardize(nn.Module):
    """Centres and scales inputs by statistics that are stored with the weights."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer('mean', torch.zeros(width))
        self.register_buffer('scale', torch.ones(width))

    def fit(self, samples: Tensor, floor: float) -> None:
        """Take the statistics of samples [N, width]. The floor keeps constant inputs small."""
        self.mean.copy_(samples.mean(0))
        self.scale.copy_(samples.std(0).clamp(min=floor))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.mean) / self.scale


class FeedForward(nn.Module):
    """A transformer block's second half, with its norm and its residual."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.GELU(),
            nn.Linear(2 * width, width),
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.as_tensor(x + self.layers(x))


def mlp(inputs: int, width: int, depth: int, outputs: int) -> nn.Sequential:
    """A perceptron with `depth` hidden layers."""
    layers: list[nn.Module] = []
    for a, b in pairwise([inputs] + [width] * depth):
        layers += [nn.Linear(a, b), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Linear(width, outputs))
