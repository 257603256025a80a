"""Takes as training reads them: every frame in one row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.core import Floats, Image
from latent_wm_ros.core.progress import progress
from latent_wm_ros.encoders.sight import Sight
from latent_wm_ros.encoders.slow_features import warp
from latent_wm_ros.nn.timeline import Timeline

from .takes import Takes

_PAIRS = 500
_SQUEEZE = 0.4  # A fifth of a channel's range.
_WARPED, _BATCH = 4000, 40


class Footage:
    """Takes laid end to end, on a device.

    Attributes:
        timeline: Where each frame stands in its take.
        state: [N, S].
        actions: [N, A], what was done at each frame. A take's last frame holds.
        holds: [N, A], what would have kept the arm still at each frame.
    """

    def __init__(self, takes: Takes, device: torch.device) -> None:
        self._body, self._takes = takes.embodiment, list(takes.episodes.values())
        actions, holds = self._actions()
        self.timeline = Timeline.of(torch.tensor(list(map(len, self._takes)), device=device))
        self.state, self.actions, self.holds = (
            torch.tensor(np.concatenate(rows), device=device)
            for rows in ([take.state for take in self._takes], actions, holds)
        )

    def picture(self, camera: str, frame: int) -> Image:
        """As it was recorded."""
        take = self._takes[self.timeline.run[frame]]
        return take.images[camera][frame - int(self.timeline.first[frame])]

    def squeezing(self) -> Tensor:
        """[N], the frames in which a channel is far from its target, as fingers on a thing are."""
        space, state = self._body.action_space(), self._body.state
        far = torch.zeros_like(self.state[:, 0], dtype=torch.bool)
        for i, channel in enumerate(space.channels):
            if space.absolute[i] and channel in state:
                measured = (self.state[:, state.index(channel)] - space.offset[i]) / space.scale[i]
                far |= (self.holds[:, i] - measured).abs() > _SQUEEZE
        return far

    def pairs(self) -> dict[str, Sequence[Image]]:
        """Each camera's pictures from all over the play, two by two from one take.

        No seed changes them, so that runs share their cached features.
        """
        rng = np.random.default_rng(0)
        frames = rng.integers(len(self.timeline), size=_PAIRS)
        first, last = (x[frames].cpu().numpy() for x in (self.timeline.first, self.timeline.last))
        both = np.column_stack([frames, rng.integers(first, last + 1)]).ravel().tolist()
        return {c.name: _Pictures(self, c.name, both) for c in self._body.cameras}

    def warp_effects(
        self, sight: Sight, features: NDArray[Any], rng: np.random.Generator
    ) -> Tensor:
        """What a slight warp adds to the features [M, F] of some random frames."""
        frames, effects = np.sort(rng.permutation(len(self.timeline))[:_WARPED]), []
        with progress('Warping frames', len(frames)) as advance:
            for batch in np.split(frames, range(_BATCH, len(frames), _BATCH)):
                warped = [
                    np.stack([warp(view.steady(self.picture(name, t)), rng) for t in batch])
                    for name, view in sight.viewpoints.items()
                ]
                effects.append(sight.features(warped) - features[batch])
                advance(len(batch))
        return torch.from_numpy(np.concatenate(effects)).to(self.state.device)

    def _actions(self) -> tuple[list[Floats], list[Floats]]:
        actions, holds = [], []
        for take in self._takes:
            assert take.actions is not None
            sent = np.vstack([self._body.stay(take.state[0]), take.actions])
            holds.append(self._body.action_space().hold(sent))
            actions.append(np.vstack([take.actions, holds[-1][-1]]))
        return actions, holds


@dataclass(frozen=True, eq=False)
class _Pictures(Sequence[Image]):
    """Decoded one at a time, since large ones would not all fit in memory."""

    footage: Footage
    camera: str
    frames: list[int]

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: Any) -> Any:
        return self.footage.picture(self.camera, self.frames[index])
