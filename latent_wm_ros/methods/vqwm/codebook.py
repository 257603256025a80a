"""Q: recorded states whose regions of attraction, between them, cover the play."""

import heapq

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.core.progress import progress
from latent_wm_ros.encoders.scene import SCENE_DIMS
from latent_wm_ros.nn.neighbours import nearest

from .passage import FirstPassage
from .play import Play

NO_CODE = -1

_POOL = 150_000  # Frames to cover, in whole takes. More would shrink each region's neighbourhood.
_ROLLOUTS = 16_000 * 96  # Candidates, times the neighbours of each.
_FEWEST = 4  # A code must cover this many new frames: one stray visit makes no landmark.
_CHUNK = 512
_SCENE_WEIGHT = 3


def build_codebook(play: Play, passage: FirstPassage, region: int, neighbours: int) -> Tensor:
    """The frames [Q] that serve as codes. A region is what reaches a code in `region` calls."""
    z, takes = play.latents, play.timeline.run
    pool = (torch.rand(len(z), device=z.device)[takes] < _POOL / len(z)).nonzero()[:, 0]
    candidates, pooled = pool[torch.randperm(len(pool))[: _ROLLOUTS // neighbours]], z[pool]
    earlier = -torch.arange(region + 2, device=z.device)
    regions: list[NDArray[np.int64]] = []
    with progress('Finding regions of attraction', len(candidates)) as advance:
        for chunk in candidates.split(_CHUNK):
            before = play.timeline.shift(chunk[:, None], earlier)
            near = torch.cat([pool[nearest(z[chunk], pooled, neighbours)], before], dim=1)
            goals = z[chunk].repeat_interleave(near.shape[1], dim=0)
            inside = passage(z[near.flatten()], goals, region).isfinite().view_as(near)
            rows = zip(near.cpu().numpy(), inside.cpu().numpy(), strict=True)
            regions += [np.unique(frames[keep]) for frames, keep in rows]
            advance(len(chunk))
    return candidates[greedy_cover(regions, len(z), _FEWEST)]


def greedy_cover(regions: list[NDArray[np.int64]], size: int, fewest: int = 1) -> list[int]:
    """Take the region that covers most of what is left, until none covers `fewest` more."""
    left = np.ones(size, dtype=bool)
    # Gains only fall, so a region is counted again only when it comes to the top.
    heap = [(-len(region), i) for i, region in enumerate(regions)]
    heapq.heapify(heap)
    chosen = []
    while heap and -heap[0][0] >= fewest:
        stale, i = heapq.heappop(heap)
        gain = int(left[regions[i]].sum())
        if gain == -stale:
            chosen.append(i)
            left[regions[i]] = False
        else:
            heapq.heappush(heap, (-gain, i))
    return chosen


def assign(
    latents: Tensor, codes: Tensor, passage: FirstPassage, within: int, among: int
) -> tuple[Tensor, Tensor]:
    """φ: the code [B] that each latent reaches soonest, `among` its nearest, and the time [B].

    Ties go to the nearer code. A latent that reaches none `within` the calls gets `NO_CODE`.
    """
    # Moving the arm is quick and changing the scene is not, so rivals are sought in the scene.
    weights = torch.ones_like(codes[0])
    weights[:SCENE_DIMS] = _SCENE_WEIGHT
    near = nearest(latents * weights, codes * weights, among)
    times = passage(latents, codes[near[:, 0]], within=0)
    chosen = near[:, 0].clone()
    far = times.isinf()
    starts = latents[far].repeat_interleave(near.shape[1], dim=0)
    rivals = passage(starts, codes[near[far].flatten()], within).view(-1, near.shape[1])
    times[far], soonest = rivals.min(dim=1)
    chosen[far] = near[far].gather(1, soonest[:, None])[:, 0]
    return torch.where(times.isinf(), NO_CODE, chosen), times
