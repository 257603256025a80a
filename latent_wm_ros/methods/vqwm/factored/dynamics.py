"""U and P_Q: the moves that play makes, and the codes in which each can be made.

A code is a place for each thing, and a move sets the places of a few. So what the play did to a
drawer with a cube in one spot is known to work with the cube in any other.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from latent_wm_ros.nn.training import draw, fit

from .chronicle import STAY, Events

_FEWEST = 4  # Times that the play must have made a move.
_REJECTED = 0.05  # Of a move's usual chance.
_UNUSUAL, _RARE = 0.3, 20.0  # Costs, in moves: over that share, and over the times it was made.
_SIMPLICITY = 2e-5


class _Odds(nn.Module):
    """Each thing's place only adds to a move's log odds, so nothing can be memorized."""

    def __init__(self, things: int, places: int, counts: Tensor) -> None:
        super().__init__()
        self.weights = nn.Parameter(counts.new_zeros(things, places, len(counts)).float())
        self.bias = nn.Parameter(counts.float().log())

    def forward(self, codes: Tensor) -> Tensor:
        return self.weights[torch.arange(len(self.weights)), codes].sum(1) + self.bias


@dataclass(frozen=True, eq=False)
class Dynamics:
    """The moves [U, T], their durations and counts [U], and their usual chances [U].

    `odds` also knows those too rare to keep. `kept` are its columns for the others.
    """

    moves: Tensor
    durations: Tensor
    counts: Tensor
    usual: Tensor
    odds: _Odds
    kept: Tensor

    def successors(self, codes: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """For each move that is not rejected: its code's number and its own, its end, its cost."""
        shares = (self.odds(codes).softmax(1)[:, self.kept] / self.usual).clamp(max=1)
        sources, made = (shares > _REJECTED).nonzero().T
        ends = torch.where(self.moves[made] == STAY, codes[sources], self.moves[made])
        costs = 1 + _UNUSUAL / shares[sources, made] + _RARE / self.counts[made]
        return sources, made, ends, costs


def train_dynamics(events: Events, places: int, steps: int) -> Dynamics:
    """Learn which move comes next, for things with at most so many places."""
    moves, labels, counts = events.moves.unique(dim=0, return_inverse=True, return_counts=True)
    odds = _Odds(moves.shape[1], places, counts)
    every = torch.arange(len(labels), device=labels.device)

    def loss() -> Tensor:
        some = draw(every, 512)
        wrong = F.cross_entropy(odds(events.places[some]), labels[some])
        return wrong + _SIMPLICITY * odds.weights.square().sum()

    fit(odds, loss, steps, 5e-2, 'Learning the moves')
    kept = (counts >= _FEWEST).nonzero()[:, 0]
    durations, usual = (
        x.new_tensor([x[labels == move].median() for move in kept])
        for x in (events.durations, odds(events.places).softmax(1)[every, labels])
    )
    return Dynamics(moves[kept], durations, counts[kept], usual, odds, kept)
