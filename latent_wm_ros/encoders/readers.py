"""What keypoints show: the things in a scene, or the robot's own pose."""

from itertools import count

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from latent_wm_ros.nn.blocks import Network, Standardize, mlp
from latent_wm_ros.nn.timeline import Timeline
from latent_wm_ros.nn.training import draw, fit

from .keypoints import COORDINATES, misplacement

_NOISE = 0.1  # On the scene, when the keypoints are redrawn from it. This sets its unit.
_STILLNESS, _JUMP = 0.54, 0.3  # What a change costs, and the size past which that grows slowly.
_SPREAD = 0.6  # A number with less is enlarged. A lamp needs little room, but matters no less.
_LASTING, _LAG = 0.5, 6  # A thing's least correlation with itself, so many beats later.


class SceneReader(Network):
    """Gives the scene, the keypoints themselves, and the hand's place."""

    kind = 'keypoints.scene'
    scene = 16
    gains: Tensor

    def __init__(self, actions: int) -> None:
        super().__init__(actions=actions)
        self.width = self.scene + COORDINATES + actions
        self.standardize = Standardize(COORDINATES)
        self.hand = mlp(COORDINATES, 128, 2, actions)
        self.hand_units = Standardize(actions)
        self.things = mlp(COORDINATES, 128, 2, self.scene)
        self.register_buffer('gains', torch.ones(self.scene))

    def forward(self, points: Tensor) -> Tensor:
        z = self.standardize(points)
        return torch.cat([self.things(z) * self.gains, z, self.hand_units(self.hand(z))], dim=1)


class PoseReader(Network):
    """Guesses the robot's readings. What a picture tells badly, as speed, counts for less."""

    kind = 'keypoints.pose'
    scene = 0
    trust: Tensor

    def __init__(self, width: int) -> None:
        super().__init__(width=width)
        self.width = width
        self.standardize = Standardize(COORDINATES)
        self.layers = mlp(COORDINATES, 256, 2, width)
        self.register_buffer('trust', torch.ones(width))

    def forward(self, points: Tensor) -> Tensor:
        return torch.as_tensor(self.layers(self.standardize(points)) * self.trust)


def train_scene_reader(
    points: Tensor, actions: Tensor, timeline: Timeline, beat: int, steps: int
) -> SceneReader:
    """The scene is what it takes, besides the hand's place, to redraw the keypoints.

    Each of its numbers pays for every change. Play moves one thing at a time, so the cheapest
    way is to give each thing numbers of its own. Those that flicker, as where the hand hides
    something, are dropped.
    """
    reader = SceneReader(actions.shape[1]).to(points.device)
    reader.standardize.fit(points, floor=1e-2)
    z, travel = reader.standardize(points), timeline.running_sum(actions)
    pool, turns = timeline.lively(z, 3 * beat), count(1)

    def pairs(size: int) -> Tensor:
        frames = draw(pool, size)
        later = timeline.shift(frames, torch.randint_like(frames, 1, 4 * beat + 1))
        return torch.stack([frames, later], dim=1)

    def misplaced() -> Tensor:
        frames = pairs(512)
        return misplacement(reader.hand(z[frames]), travel[frames])

    fit(reader.hand, misplaced, steps // 2, 4e-3, 'Finding the hand', half=True)
    places = reader.hand(z)
    reader.hand_units.fit(places, floor=1e-2)
    hands = reader.hand_units(places)
    painter = mlp(reader.scene + hands.shape[1], 192, 2, COORDINATES).to(z.device)

    def loss() -> Tensor:
        frames = pairs(256)
        now, later = reader.things(z[frames]).float().unbind(1)
        cues = torch.cat([2 * (now + _NOISE * torch.randn_like(now)), hands[frames[:, 0]]], dim=1)
        error = F.l1_loss(painter(cues).float(), z[frames[:, 0]])
        change = _JUMP * ((later - now).abs() / _JUMP).log1p().sum(1).mean()
        return error.log() + _STILLNESS * min(2 * next(turns) / steps, 1) * change

    fit(nn.ModuleList([reader.things, painter]), loss, steps, 4e-3, 'Finding things', half=True)
    frames = draw(pool, 20_000)
    now, later = (reader.things(z[t]) for t in (frames, timeline.shift(frames, _LAG * beat)))
    lasts = (later - now).square().mean(0) < 2 * (1 - _LASTING) * now.var(0)
    reader.gains.copy_(lasts * (_SPREAD / now.std(0)).clamp(1, 2))
    return reader


def train_pose_reader(points: Tensor, state: Tensor, steps: int) -> PoseReader:
    """From the keypoints and the readings [N, S] of play."""
    reader, units = PoseReader(state.shape[1]).to(points.device), Standardize(state.shape[1])
    reader.standardize.fit(points, floor=1e-2)
    units.to(state.device).fit(state, floor=1e-2)
    table = torch.cat([points, units(state)], dim=1)

    def errors(size: int) -> Tensor:
        seen, truth = draw(table, size).tensor_split([COORDINATES], dim=1)
        return torch.as_tensor((reader(seen) - truth).abs().mean(0))

    fit(reader, lambda: errors(512).mean(), 2 * steps, 4e-3, 'Reading the pose', half=True)
    reader.trust.copy_((1 - errors(10_000) / 0.3).clamp(min=0))
    return reader
