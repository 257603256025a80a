"""Exact nearest neighbours, in bounded memory."""

import torch
from torch import Tensor

_PAIRS_AT_ONCE = 2**21


def nearest(queries: Tensor, points: Tensor, k: int) -> Tensor:
    """Indices [B, k] of the points [M, D] nearest to each query [B, D], nearest first."""
    squares = points.square().sum(1)
    rows = max(1, _PAIRS_AT_ONCE // len(points))
    found = torch.empty(len(queries), min(k, len(points)), dtype=torch.long, device=points.device)
    for chunk, indices in zip(queries.split(rows), found.split(rows), strict=True):
        scores = torch.addmm(squares, chunk, points.T, alpha=-2)
        indices.copy_(scores.topk(found.shape[1], largest=False).indices)
    return found


def nearest_elsewhere(points: Tensor, groups: Tensor, k: int, anchors: int) -> Tensor:
    """For each point, near points [N, k] of other groups, out of a random set of anchors.

    Where too few are near, the point's own index stands in.
    """
    chosen = torch.randperm(len(points), device=points.device)[:anchors]
    near = chosen[nearest(points, points[chosen], 2 * k)]
    same = groups[near] == groups[:, None]
    near = torch.where(same, torch.arange(len(points), device=points.device)[:, None], near)
    return near.gather(1, same.byte().argsort(dim=1, stable=True))[:, :k]
