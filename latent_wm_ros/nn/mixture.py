"""A perceptron that gives several answers, for questions that have more than one."""

import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import mlp

_MODES = 8
_NARROWEST = 0.05  # Of a mode. Actions at their bounds would else make it infinitely sharp.


class Mixture(nn.Module):
    """A mixture of Laplace distributions. With one mode of one width, its loss would be L1."""

    def __init__(self, inputs: int, width: int, depth: int, outputs: int) -> None:
        super().__init__()
        self.layers = mlp(inputs, width, depth, _MODES * (1 + 2 * outputs))

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each mode's log weight [..., M], centre and width [..., M, outputs]."""
        modes = self.layers(x).float().unflatten(-1, (_MODES, -1))
        centres, widths = modes[..., 1:].chunk(2, dim=-1)
        return modes[..., 0].log_softmax(-1), centres, _NARROWEST + F.softplus(widths - 1)

    def loss(self, x: Tensor, y: Tensor) -> Tensor:
        """The negative log likelihood of answers [..., outputs], for each number."""
        weights, centres, widths = self.forward(x)
        misses = ((y[..., None, :] - centres).abs() / widths + widths.log()).sum(-1)
        return -(weights - misses).logsumexp(-1).mean() / y.shape[-1]
