"""φ: a scene as a few things, each with a small codebook of the places where it rests."""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse.csgraph import connected_components
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from latent_wm_ros.nn.blocks import Network, mlp
from latent_wm_ros.nn.training import fit

from ..codebook import greedy_cover
from .config import Config
from .footprints import Footprints

RADIUS = 0.6
"""Of a place, in the scene's units. What moves by less than `STIR` has stayed where it was."""

STIR = 2 / 3 * RADIUS

_TOGETHER = 0.2  # The correlation at which two numbers change as one thing.
_REST = 6  # Beats. A thing that is carried may look still, but not for so long.
_SAMPLES, _CANDIDATES, _RAREST = 40_000, 2000, 0.001
_SHARPEST, _ROUNDS = 0.05, 15
_CHUNK = 8192


class Things(Network):
    """Tells each thing's place, or that it is on its way to another.

    Attributes:
        members: [T, scene], the numbers of the scene that each thing has.
        places: [T, P, scene], with zeros for other things' numbers.
    """

    kind = 'vqwm.things'
    members: Tensor
    places: Tensor

    def __init__(self, pictured: int, scene: int, things: int, places: int, width: int) -> None:
        super().__init__(pictured=pictured, scene=scene, things=things, places=places, width=width)
        self.layers = mlp(pictured, width, 2, things * (places + 1))
        self.register_buffer('members', torch.zeros(things, scene))
        self.register_buffer('places', torch.zeros(things, places, scene))

    def forward(self, z: Tensor) -> Tensor:
        """Logits [B, T, P + 1]."""
        logits: Tensor = self.layers(z[:, : self.config['pictured']])
        return logits.float().unflatten(1, (len(self.members), -1))

    def read(self, z: Tensor) -> tuple[Tensor, Tensor]:
        """Each thing's likeliest place [B, T], and whether it rests."""
        places, resting = [], []
        for chunk in z.split(_CHUNK):
            chances = self.forward(chunk).softmax(2)
            places.append(chances[..., :-1].argmax(2))
            resting.append(chances[..., -1] < 0.5)
        return torch.cat(places), torch.cat(resting)

    def scene_of(self, places: Tensor) -> Tensor:
        """The scenes [..., scene] in which things are at places [..., T]."""
        return self.places[torch.arange(len(self.places)), places].sum(-2)

    def apart(self, a: Tensor, b: Tensor, by: Tensor | float = STIR) -> Tensor:
        """[..., T], whether each thing has moved between two scenes."""
        return (a - b).square() @ self.members.T > by**2

    def mixed(self, chosen: Tensor, a: Tensor, b: Tensor) -> Tensor:
        """A scene with the chosen things [..., T] as in one, and all else as in another."""
        return torch.where(chosen.float() @ self.members > 0, a, b)


def find_things(play: Footprints, config: Config) -> Things:
    """Group the scene's numbers, cover each group's rests with places, and learn to tell them.

    A rest shows only in hindsight. The network tells it from one picture, in which it sees the
    hand too. A scene in which nothing rests is one thing with one place.
    """
    frames, members, centres, labels = play.anywhere(_SAMPLES), [], [], []
    for member in _groups(play, frames):
        values, resting = _rests(play.scenes * member, play)
        sample = values[frames[resting[frames]]]
        if 2 * len(sample) > len(frames) and len(first := _cover(sample)) > 1:
            means, sharpness = _settle(sample, first)
            members.append(member)
            centres.append(means)
            labels.append(torch.where(resting, _likeliest(values, means, sharpness), -1))
    count = max(map(len, centres), default=1)
    things = Things(play.pictured, play.scene, max(len(members), 1), count, config.width)
    things.to(frames.device)
    truth = torch.zeros_like(play.timeline.frames[:, None])
    if members:
        things.members.copy_(torch.stack(members))
        things.places.copy_(pad_sequence(centres, batch_first=True))
        truth = torch.stack(labels, dim=1) % (count + 1)

    def loss() -> Tensor:
        batch = play.anywhere(config.batch)
        return F.cross_entropy(things(play.latents[batch]).mT, truth[batch])

    fit(things, loss, config.things_steps, 4e-3, 'Telling things apart', half=True)
    return things


def _groups(play: Footprints, frames: Tensor) -> Tensor:
    """[T, scene], the numbers that change together."""
    if not play.scene:
        return play.scenes[:0]
    changes = play.scenes[play.timeline.shift(frames, 3 * play.beat)] - play.scenes[frames]
    linked = torch.corrcoef((changes / STIR).square().clamp(max=1).T) > _TOGETHER
    labels = torch.tensor(connected_components(linked.cpu().numpy())[1])
    return F.one_hot(labels.long()).T.to(changes)


def _rests(values: Tensor, play: Footprints) -> tuple[Tensor, Tensor]:
    """Values [N, D] with each rest at its median, and whether each frame is in one."""
    timeline, span = play.timeline, torch.arange(_REST * play.beat + 1, device=values.device)
    steadied, resting = values.clone(), torch.zeros_like(values[:, 0], dtype=torch.bool)
    for starts in timeline.frames[:: -(-play.beat // 2)].split(_CHUNK):
        windows = timeline.shift(starts[:, None], span)
        seen = values[windows[:, :: play.beat]]
        medians = seen.median(1, keepdim=True).values
        still = (seen - medians).norm(dim=2).amax(1) < STIR
        steadied[windows[still]], resting[windows[still]] = medians[still], True
    return steadied, resting


def _cover(values: Tensor) -> Tensor:
    """Some of the values [M, D], that between them are near to all but the rarest."""
    near = (torch.cdist(rows, values) < RADIUS for rows in values[:_CANDIDATES].split(256))
    regions = [np.flatnonzero(row) for rows in near for row in rows.cpu().numpy()]
    return values[greedy_cover(regions, len(values), 1 + int(_RAREST * len(values)))]


def _settle(values: Tensor, means: Tensor) -> tuple[Tensor, Tensor]:
    """Each place's mean and inverse variance [P, D].

    Out of sight, a thing has one exact value, which may lie amid those of places in plain view.
    Only its sharpness keeps such a place from taking in its neighbours.
    """
    sharpness = torch.ones_like(means)
    for _ in range(_ROUNDS):
        _, owners, counts = _likeliest(values, means, sharpness).unique(True, True, True)
        moments = values.new_zeros(len(counts), 2 * values.shape[1])
        moments.index_add_(0, owners, torch.cat([values, values**2], dim=1))
        means, squares = (moments / counts[:, None]).chunk(2, dim=1)
        sharpness = 1 / (squares - means**2 + _SHARPEST**2)
    return means, sharpness


def _likeliest(values: Tensor, means: Tensor, sharpness: Tensor) -> Tensor:
    weights = torch.cat([sharpness, -2 * means * sharpness], dim=1).T
    offsets = (means**2 * sharpness - sharpness.log()).sum(1)
    costs = (torch.cat([x**2, x], dim=1) @ weights + offsets for x in values.split(_CHUNK))
    return torch.cat([cost.argmin(1) for cost in costs])
