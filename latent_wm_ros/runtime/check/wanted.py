"""The held-out situations that the model knows least, which are those to record more of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, connected_components
from torch import Tensor

from latent_wm_ros.core import Image, Latent
from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS
from latent_wm_ros.methods.vqwm.atlas import Atlas
from latent_wm_ros.methods.vqwm.graph import Ints

from .reach import Cover, Outcome, Trip
from .replay import Replay

_MOST = 8
_ADVICE = {
    'new scene': 'Play with things set out like this.',
    'cut off': 'Play on from other scenes into this one, and out again.',
    'no way in': 'Play on from other scenes into this one.',
    'no way out': 'Start here, and play on into other scenes.',
    'gets stuck': 'Repeat the moves that begin here.',
    'new pose': 'Move the arm through this pose, in this scene.',
    'unfamiliar goal': 'Play with this scene, in this light and view.',
}


@dataclass(frozen=True, eq=False)
class Situation:
    """A kind of lack, the held-out seconds that have it in one scene, and a frame of them."""

    kind: str
    seconds: float
    images: Mapping[str, Image]

    @property
    def advice(self) -> str:
        """What to record."""
        return _ADVICE[self.kind]


def wanted_situations(
    replay: Replay, cover: Cover, trips: list[Trip], ends: list[Latent | None]
) -> list[Situation]:
    """The commonest few. A frame counts towards the first kind of lack that it has."""
    entered, left = (_shown_by(replay, codes) for codes in _joined_codes(replay.atlas))
    refused = torch.zeros_like(cover.coded)
    refused[[trip.goal for trip in trips if trip.outcome is Outcome.REFUSED]] = True
    lacks = [
        ~cover.familiar,
        ~entered & ~left,
        ~entered,
        ~left,
        _around(replay, ends),
        ~cover.coded,
        refused,
    ]
    free, found = torch.ones_like(refused), []
    for kind, lack in zip(_ADVICE, lacks, strict=True):
        found += [(count, frame, kind) for count, frame in _groups(replay.scenes, lack & free)]
        free &= ~lack
    return [
        Situation(kind, count / replay.model.embodiment.rate, replay.observe(frame).images)
        for count, frame, kind in sorted(found, reverse=True)[:_MOST]
    ]


def _joined_codes(atlas: Atlas) -> list[Ints]:
    """The codes that the graph's largest strongly connected part leads to, and those to it."""
    size = len(atlas.codes)
    graph = csr_matrix((np.ones(len(atlas.edges)), tuple(atlas.edges.T)), (size, size))
    _, parts = connected_components(graph, connection='strong')
    hub = np.argmax(parts == np.bincount(parts).argmax())
    return [breadth_first_order(way, hub, return_predecessors=False) for way in (graph, graph.T)]


def _shown_by(replay: Replay, codes: Ints) -> Tensor:
    """[N], the frames whose scene one of these codes shows."""
    scenes = replay.scenes.new_tensor(replay.atlas.codes[codes, :SCENE_DIMS])
    return torch.cdist(replay.scenes, scenes).amin(dim=1) <= SAME_SCENE


def _around(replay: Replay, ends: list[Latent | None]) -> Tensor:
    """[N], the frames that lie nearest to where rehearsals got stuck."""
    near = torch.zeros_like(replay.latents[:, 0], dtype=torch.bool)
    for end in (end for end in ends if end is not None):
        gaps = (replay.latents - replay.latents.new_tensor(end)).norm(dim=1)
        near |= gaps <= gaps.min() + replay.atlas.tolerance
    return near


def _groups(scenes: Tensor, chosen: Tensor) -> Iterator[tuple[int, int]]:
    """The size and the central frame of the largest groups of chosen frames with one scene."""
    frames = chosen.nonzero()[:, 0]
    near = torch.cdist(scenes[frames], scenes[frames]) <= SAME_SCENE
    for _ in range(_MOST):
        if not len(frames):
            return
        centre = near.sum(dim=1).argmax()
        yield int(near[centre].sum()), int(frames[centre])
        rest = ~near[centre]
        frames, near = frames[rest], near[rest][:, rest]
