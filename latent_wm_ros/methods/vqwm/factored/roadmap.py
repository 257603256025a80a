"""The table of P_Q, as a model stores it."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.core import Floats
from latent_wm_ros.nn.model_files import Record

from ..graph import Ints
from .chronicle import STAY, Chronicle, Events
from .config import Config
from .dynamics import train_dynamics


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


def survey(chronicle: Chronicle, config: Config) -> Roadmap:
    """Chart the codes that the play was in, and then those to which its moves would lead."""
    calm, events = chronicle.resting.all(1), chronicle.events()
    frames = calm.nonzero()[:, 0] if calm.any() else calm.long().argmax()[None]
    seen, owners, counts = chronicle.places[frames].unique(True, True, True, dim=0)
    middles = frames[owners.argsort(stable=True)[counts.cumsum(0) - (counts + 1) // 2]]
    codes, coverage = seen[counts.argsort(descending=True)], float(calm.float().mean())
    if not len(events.moves):  # A move that does nothing keeps the table's shape.
        events = Events(codes[:1], torch.full_like(codes[:1], STAY), counts[:1])
    dynamics = train_dynamics(events, int(chronicle.places.max()) + 1, config.dynamics_steps)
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
