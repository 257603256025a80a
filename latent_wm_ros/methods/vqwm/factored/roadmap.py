"""U and P_Q: the moves that play makes, and the scenes in which each can be made.

A code is a place for each thing, and a move sets the places of a few. So what the play did to a
drawer with a cube in one spot is known to work with the cube in any other.
"""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from latent_wm_ros.core import Floats
from latent_wm_ros.nn.model_files import Record
from latent_wm_ros.nn.training import draw, fit

from ..graph import Ints
from .chronicle import STAY, Chronicle, Events
from .config import Config

_FEWEST = 4  # Times that the play must have made a move.
_REJECTED = 0.05  # Of a move's usual chance.
_UNUSUAL, _RARE = 0.3, 20.0  # Costs, in moves: over that share, and over the times it was made.
_SIMPLICITY = 2e-5


@dataclass(frozen=True, eq=False)
class Roadmap(Record):
    """All that planning needs to know of the play.

    Attributes:
        codes: [Q, T], each thing's place.
        frames: [Q], the frame of the play that is most like each code.
        moves: [U, T], each thing's new place, or `STAY`.
        durations: [U], in frames.
        edges: [E, 2], sorted.
        made: [E], each edge's move.
        costs: [E], in moves.
        coverage: The share of the play in which every thing rests.
    """

    codes: Ints
    frames: Ints
    moves: Ints
    durations: Ints
    edges: NDArray[np.int32]
    made: NDArray[np.int32]
    costs: Floats
    coverage: float

    kind = 'vqwm.roadmap'


class _Dynamics(nn.Module):
    """The chance of each move. Each place only adds to its odds, so nothing is memorized."""

    def __init__(self, events: Events, places: int, steps: int) -> None:
        super().__init__()
        moves, labels, counts = events.moves.unique(dim=0, return_inverse=True, return_counts=True)
        self.odds = nn.Parameter(
            events.moves.new_zeros(moves.shape[1], places, len(moves)).float()
        )
        self.bias = nn.Parameter(counts.float().log())
        every = torch.arange(len(labels), device=labels.device)

        def loss() -> Tensor:
            some = draw(every, 512)
            wrong = F.cross_entropy(self.forward(events.places[some]), labels[some])
            return wrong + _SIMPLICITY * self.odds.square().sum()

        fit(self, loss, steps, 5e-2, 'Learning the moves')
        chances = self.forward(events.places).softmax(1)[every, labels]
        common = (counts >= _FEWEST).nonzero()[:, 0]
        self.moves, self._common, self._counts = moves[common], common, counts[common]
        self._usual = chances.new_tensor([chances[labels == u].median() for u in common])
        self.durations = labels.new_tensor(
            [events.durations[labels == u].median() for u in common]
        )

    def forward(self, codes: Tensor) -> Tensor:
        return self.odds[torch.arange(len(self.odds)), codes].sum(1) + self.bias

    def successors(self, codes: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """For each move that is not rejected: its code's number and its own, its end, its cost."""
        shares = (self.forward(codes).softmax(1)[:, self._common] / self._usual).clamp(max=1)
        sources, made = (shares > _REJECTED).nonzero().T
        ends = torch.where(self.moves[made] == STAY, codes[sources], self.moves[made])
        costs = 1 + _UNUSUAL / shares[sources, made] + _RARE / self._counts[made]
        return sources, made, ends, costs


def survey(chronicle: Chronicle, config: Config) -> Roadmap:
    """Chart the codes that the play was in, and then those to which its moves would lead."""
    calm, events = chronicle.resting.all(1), chronicle.events()
    frames = calm.nonzero()[:, 0] if calm.any() else calm.long().argmax()[None]
    seen, owners, counts = chronicle.places[frames].unique(True, True, True, dim=0)
    middles = frames[owners.argsort(stable=True)[counts.cumsum(0) - (counts + 1) // 2]]
    codes, coverage = seen[counts.argsort(descending=True)], float(calm.float().mean())
    if not len(events.moves):  # A move that does nothing keeps the table's shape.
        events = Events(codes[:1], torch.full_like(codes[:1], STAY), counts[:1])
    dynamics = _Dynamics(events, int(chronicle.places.max()) + 1, config.dynamics_steps)
    while len(codes) < config.codes:
        ends = dynamics.successors(codes)[2]
        if not len(new := ends[_numbers(ends, codes) < 0].unique(dim=0)):
            break
        codes = torch.cat([codes, new])
    codes = codes[: config.codes]
    sources, made, ends, costs = dynamics.successors(codes)
    edges = torch.stack([sources, _numbers(ends, codes)], dim=1).cpu().numpy()
    order = costs.argsort().cpu().numpy()
    kept = order[np.unique(edges[order], axis=0, return_index=True)[1]]
    kept = kept[(edges[kept, 1] >= 0) & (edges[kept, 0] != edges[kept, 1])]
    likest = torch.cat([(x[:, None] != seen).sum(2).argmin(1) for x in codes.split(256)])
    return Roadmap(
        codes=codes.cpu().numpy(),
        frames=middles[likest].cpu().numpy(),
        moves=dynamics.moves.cpu().numpy(),
        durations=dynamics.durations.cpu().numpy(),
        edges=edges[kept].astype(np.int32),
        made=made.int().cpu().numpy()[kept],
        costs=costs.cpu().numpy()[kept],
        coverage=coverage,
    )


def _numbers(rows: Tensor, codes: Tensor) -> Tensor:
    """Each row's number among the codes, or -1."""
    _, labels = np.unique(torch.cat([codes, rows]).cpu().numpy(), axis=0, return_inverse=True)
    numbers = np.full(len(labels), -1)
    numbers[labels[: len(codes)]] = np.arange(len(codes))
    return codes.new_tensor(numbers[labels[len(codes) :]])
