"""The planner over things and their moves."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from latent_wm_ros.core import Floats, Guidance, Image, Latent, Plan, Status

from ..graph import Ints
from ..shell import PlannerShell
from .clock import Clock
from .journey import Journey
from .roadmap import Roadmap
from .things import Things


class Navigator(PlannerShell):
    """A `Planner` for latents that are `width` wide. `pictures` shows each code."""

    def __init__(
        self,
        things: Things,
        roadmap: Roadmap,
        clock: Clock,
        pictures: Sequence[Image],
        width: int,
        beat: int,
    ) -> None:
        super().__init__(pictures)
        self._things, self._roadmap, self._width = things.cpu(), roadmap, width
        self._journey = partial(Journey, self._things, roadmap, clock, beat)

    def plan(self, start: Latent, goal: Latent) -> Plan:
        none = np.zeros(0, np.int64)
        return self._journey(goal).onward(start) or Plan(start[None][:0], none, none)

    @property
    def codebook(self) -> Floats:
        scenes = self._things.scene_of(torch.tensor(self._roadmap.codes)).numpy()
        return np.pad(scenes, ((0, 0), (0, self._width - scenes.shape[1])))[:, None]

    @property
    def edges(self) -> Ints:
        return self._roadmap.edges.astype(np.int64)

    def _pursue(self, goal: Latent) -> '_Pursuit':
        return _Pursuit(self._journey(goal))


class _Pursuit:
    def __init__(self, journey: Journey) -> None:
        self._journey, self._most_left = journey, 1
        self._codes: list[int] = []

    def step(self, latent: Latent) -> Guidance:
        if not (plan := self._journey.onward(latent)):
            return Guidance(Status.REACHED, progress=1.0)
        left, codes = int(plan.durations.sum()), plan.codes.tolist()
        is_new = codes != self._codes[-len(codes) :]
        self._codes, self._most_left = codes, max(self._most_left, left)
        progress = 1 - left / self._most_left
        return Guidance(
            Status.RUNNING, plan.subgoals[:1], progress, left, plan if is_new else None
        )
