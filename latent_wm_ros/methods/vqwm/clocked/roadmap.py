"""Codes whose regions of attraction cover the play, and the steps that it made between them."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csc_matrix
from torch import Tensor

from latent_wm_ros.core import DatasetError, Floats
from latent_wm_ros.core.progress import progress
from latent_wm_ros.encoders.keypoint_encoder import PICTURED
from latent_wm_ros.nn.model_files import Record
from latent_wm_ros.nn.neighbours import nearest
from latent_wm_ros.nn.timeline import Timeline

from ..codebook import NO_CODE, greedy_cover
from .clock import Clock
from .config import HORIZON, Config
from .footprints import Footprints

LONGEST_STEP = 8
"""In beats."""

_REGION = 5.0  # The cost within which a code attracts a state.
_CANDIDATES, _RIVALS = 3, 32  # For each code, and for each state.
_CONTEXT, _SPLICE = 2, 0.4  # Beats either way, and the least chance across them.
_TRIPS, _IMPOSSIBLE = 128, 0.02  # Tried through each code, and the chance of a false one.
_TWO_FACED = 1000  # Beats, if every trip is false.
_FEWEST = 2
_CHUNK = 2048
_STRANGE = 1.5  # Times the play's own largest distance from the codebook.


@dataclass(frozen=True, eq=False)
class Roadmap(Record):
    """All that planning needs to know of the play.

    Attributes:
        codes: [Q, PICTURED].
        frames: [Q], the frame of the play that each code is.
        edges: [E, 2].
        costs: [E], in beats.
        lens: [PICTURED, PICTURED]. Through it, near latents are those worth asking the clock of.
        familiar: Through the lens, the furthest that a goal may be from every code.
        coverage: The share of the play that has a code.
    """

    codes: Floats
    frames: NDArray[np.int64]
    edges: NDArray[np.int32]
    costs: Floats
    lens: Floats
    familiar: float
    coverage: float

    kind = 'vqwm.roadmap'


def survey(play: Footprints, clock: Clock, config: Config) -> Roadmap:
    """Cover one frame of each beat with codes, and join those that the play passed in turn."""
    timeline = play.timeline
    frames = timeline.frames[(timeline.frames - timeline.first) % play.beat == 0]
    z, beats = play.latents[frames, :PICTURED], Timeline.of(timeline.run[frames].bincount())
    lens = _lens(z, beats)
    chosen, assigned = _cover(z, beats, lens, clock, config.codes)
    codes, edges = z[chosen], _steps(assigned, beats)
    if not len(edges):
        raise DatasetError('The play too seldom repeats itself to be charted. Collect more of it.')
    gaps = ((z - codes[nearest(z @ lens, codes @ lens, 1)[:, 0]]) @ lens).norm(dim=1)
    return Roadmap(
        codes=codes.cpu().numpy(),
        frames=frames[chosen].cpu().numpy(),
        edges=edges.int().cpu().numpy(),
        costs=price(codes, edges, clock).cpu().numpy(),
        lens=lens.cpu().numpy(),
        familiar=_STRANGE * float(gaps.max()),
        coverage=float((assigned != NO_CODE).float().mean()),
    )


def price(codes: Tensor, edges: Tensor, clock: Clock) -> Tensor:
    """The cost [E] of each of some sorted edges. Those into a code with two faces are dear.

    Such a code joins states that only look alike. It shows in trips through it that take less than
    R, and whose ends the clock holds to be out of each other's reach.
    """
    passage, (sources, targets) = clock.time(*codes[edges.T]), edges.T
    arriving = targets.argsort()[_draws(targets, len(codes))]
    leaving = _draws(sources, len(codes))
    trips = (targets[arriving] == sources[leaving]) & (
        passage.beats[arriving] + passage.beats[leaving] < HORIZON
    )
    ends = zip(sources[arriving].split(_CHUNK), targets[leaving].split(_CHUNK), strict=True)
    chance = torch.cat([clock.time(codes[start], codes[end]).chance for start, end in ends])
    false = (trips & (chance < _IMPOSSIBLE)).sum(1) / trips.sum(1).clamp(min=1)
    return torch.as_tensor(1 + passage.cost + _TWO_FACED * false[targets])


def _draws(codes: Tensor, count: int) -> Tensor:
    """[count, _TRIPS]: for each code, random places that it has once the codes are sorted."""
    sizes = codes.bincount(minlength=count)[:, None]
    within = (torch.rand(count, _TRIPS, device=codes.device) * sizes).long()
    return (sizes.cumsum(0) - sizes + within).clamp(max=len(codes) - 1)


def _lens(z: Tensor, beats: Timeline) -> Tensor:
    """It whitens the changes over a step, and so enlarges what is slow to change."""
    changes = z[beats.shift(beats.frames, LONGEST_STEP // 2)] - z
    variances, directions = torch.linalg.eigh(changes.T @ changes / len(z))
    return torch.as_tensor(directions * (variances + variances.mean() / 20).rsqrt())


def _cover(
    z: Tensor, beats: Timeline, lens: Tensor, clock: Clock, most: int
) -> tuple[Tensor, Tensor]:
    """The states [Q] that serve as codes, and φ: the code [N] that each state reaches soonest."""
    candidates = torch.randperm(len(z), device=z.device)[: _CANDIDATES * most]
    rivals, costs = candidates[nearest(z @ lens, z[candidates] @ lens, _RIVALS)], []
    with progress('Finding regions of attraction', len(z)) as advance:
        for states, near in zip(z.split(_CHUNK), rivals.split(_CHUNK), strict=True):
            costs.append(clock.time(states[:, None], z[near]).cost)
            advance(len(states))
    cost = torch.cat(costs)
    inside = cost < _REGION
    pairs = torch.stack([inside.nonzero()[:, 0], rivals[inside]])
    spliced = _spliced(z, beats, clock, pairs)
    inside[inside.clone()] = spliced
    members, owners = pairs[:, spliced].cpu().numpy()
    table = csc_matrix((np.ones(len(members)), (members, owners)), (len(z), len(z)))
    regions = np.split(table.indices, table.indptr[1:-1])
    chosen = rivals.new_tensor(greedy_cover(regions, len(z), _FEWEST)[:most])
    numbers = rivals.new_full([len(z)], NO_CODE)
    numbers[chosen] = torch.arange(len(chosen), device=z.device)
    offers = torch.where(inside, numbers[rivals], NO_CODE)
    best = cost.masked_fill(offers == NO_CODE, torch.inf).argmin(1, keepdim=True)
    return chosen, offers.gather(1, best)[:, 0]


def _spliced(z: Tensor, beats: Timeline, clock: Clock, pairs: Tensor) -> Tensor:
    """[M]: whether the past of each state of a pair [2, M] leads to the future of the other.

    A thing that the hand hides for a moment looks like one that has been put away. That would make
    a short cut which no arm can take.
    """
    past, future = beats.shift(pairs, -_CONTEXT), beats.shift(pairs, _CONTEXT).flip(0)
    chunks = zip(*(x.split(_CHUNK * _RIVALS, dim=1) for x in (past, future)), strict=True)
    return torch.cat([clock.time(z[a], z[b]).chance.amin(0) > _SPLICE for a, b in chunks])


def _steps(assigned: Tensor, beats: Timeline) -> Tensor:
    """Pairs [E, 2] of codes that came within the longest step of each other."""
    later = [assigned[beats.shift(beats.frames, gap + 1)] for gap in range(LONGEST_STEP)]
    pairs = torch.stack([assigned.repeat(LONGEST_STEP), torch.cat(later)], dim=1)
    real = (pairs != NO_CODE).all(dim=1) & (pairs[:, 0] != pairs[:, 1])
    return torch.as_tensor(pairs[real].unique(dim=0))
