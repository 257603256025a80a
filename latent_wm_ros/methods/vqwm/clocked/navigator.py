"""Pursues a goal: straight if it is within reach, and else along the roadmap."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from latent_wm_ros.core import (
    Floats,
    GoalError,
    Guidance,
    Image,
    Latent,
    NoProgressError,
    Plan,
    Status,
    UnreachableGoalError,
)
from latent_wm_ros.encoders.keypoint_encoder import PICTURED

from ..graph import Ints
from .clock import Clock
from .config import HORIZON
from .roadmap import LONGEST_STEP, Roadmap
from .search import Search

_WITHIN_REACH, _OUT_OF_REACH = 0.2, 0.02  # Chances at which to begin, and to stop, going straight.
_STRAIGHT = 2 * HORIZON + 1  # The most beats for that.
_LIKELY, _NO_WAY = 0.5, 1e-3
_PASSED = 3.0  # Beats. A subgoal so near leads the controller nowhere.
_THERE, _STAY = 2.5, 5  # Beats from the goal, and beats in a row to be so near.
_PATIENCE = 12  # Horizons that come no nearer to the goal than ever before.


class Navigator:
    """The `Planner` over keypoints. Latents are `width` wide, and `pictures` shows each code."""

    def __init__(
        self, roadmap: Roadmap, clock: Clock, pictures: Sequence[Image], width: int, beat: int
    ) -> None:
        self._roadmap, self._clock, self._pictures = roadmap, clock, pictures
        self._width, self._beat = width, beat
        self.reset()

    def reset(self) -> None:
        self._journey: _Journey | None = None
        self._guidance, self._frame = Guidance(Status.IDLE), 0

    def set_goal(self, goal: Latent) -> None:
        self.reset()
        self._journey = _Journey(Search(self._roadmap, self._clock, goal))
        self._route: list[int] = []
        self._most_left = 1

    def step(self, latent: Latent) -> Guidance:
        if self._journey is None:
            return self._guidance
        if self._frame % self._beat:
            self._guidance = replace(self._guidance, plan=None)
        else:
            try:
                self._guidance = self._decide(self._journey, latent)
            except GoalError as error:
                self._guidance = Guidance(Status.FAILED, error=error)
        if self._guidance.status is not Status.RUNNING:
            self._journey = None
        self._frame += 1
        return self._guidance

    def plan(self, start: Latent, goal: Latent) -> Plan:
        search = Search(self._roadmap, self._clock, goal)
        return self._plan(search, start, _Journey(search).onward(start))

    @property
    def codebook(self) -> Floats:
        return self._widened(self._roadmap.codes)

    @property
    def edges(self) -> Ints:
        return self._roadmap.edges.astype(np.int64)

    def illustrate(self, plan: Plan) -> list[Image]:
        return [self._pictures[code] for code in plan.codes]

    def _decide(self, journey: '_Journey', latent: Latent) -> Guidance:
        if not (route := journey.onward(latent)):
            return Guidance(Status.REACHED, progress=1.0)
        plan = self._plan(journey.search, latent, route)
        left, is_new = int(plan.durations.sum()), route != self._route[-len(route) :]
        self._route, self._most_left = route, max(self._most_left, left)
        progress = 1 - left / self._most_left
        return Guidance(
            Status.RUNNING, plan.subgoals[:1], progress, left, plan if is_new else None
        )

    def _plan(self, search: Search, latent: Latent, route: list[int]) -> Plan:
        """The last subgoal is the goal itself, under the number of the code nearest to it."""
        subgoals = search.nodes[route]
        beats = search.legs(latent, route).clip(min=1)
        codes = [search.goal_code if node == search.goal else node for node in route]
        durations = np.rint(self._beat * beats).astype(np.int64)
        return Plan(self._widened(subgoals), durations, np.array(codes, np.int64))

    def _widened(self, pictured: Floats) -> Floats:
        return np.pad(pictured, ((0, 0), (0, self._width - PICTURED)))[:, None]


class _Journey:
    """One goal, a beat at a time."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self._beats, self._stayed, self._straight = 0, 0, True
        self._tried: set[int] = set()
        self._least = self._least_ever = np.inf
        self._idle = self._setbacks = 0

    def onward(self, latent: Latent) -> list[int]:
        """The nodes to go through from here, of which there are none once the goal is reached."""
        search = self.search
        passage = search.time(latent, [search.goal])
        self._stayed = (self._stayed + 1) * (float(passage.cost) < _THERE)
        if self._stayed > _STAY or (not self._beats and search.shows_goal(latent)):
            return []
        least_chance = _OUT_OF_REACH if self._beats else _WITHIN_REACH
        self._straight &= float(passage.chance) > least_chance and self._beats < _STRAIGHT
        self._beats += 1
        if self._straight:
            return [search.goal]
        route, left = search.route(latent)
        if not route or (self._beats == 1 and search.time(latent, route[:1]).chance < _NO_WAY):
            raise UnreachableGoalError(
                'The goal is unreachable: the play holds no way to it from the present scene and '
                'pose. Bring the arm to where it played, or record play that joins the two.'
            )
        ahead = self._furthest(latent, route)
        self._take_stock(left, route[: ahead + 2])
        return route[ahead:]

    def _furthest(self, latent: Latent, route: list[int]) -> int:
        """The place in a route of the last node that the controller can be sent straight to."""
        beats, chance = (x.tolist() for x in self.search.time(latent, route[:LONGEST_STEP]))
        for here, following in pairwise(range(len(beats))):
            if chance[following] < _LIKELY or beats[following] > LONGEST_STEP:
                return following if beats[here] < _PASSED else here
        return len(beats) - 1

    def _take_stock(self, left: float, tried: list[int]) -> None:
        """After a horizon with no progress, avoid what was tried in it."""
        self._idle += 1
        self._tried.update(tried)
        if left < self._least - 1:
            self._least, self._idle, self._tried = left, 0, set()
        if left < self._least_ever:
            self._least_ever, self._setbacks = left, 0
        if self._idle > HORIZON:
            self.search.avoid(self._tried - {self.search.goal})
            self._least, self._setbacks = np.inf, self._setbacks + 1
        if self._setbacks > _PATIENCE:
            raise NoProgressError(
                f'No progress: {_PATIENCE} plans in a row came no nearer to the goal. '
                f'Look for something in the way, or record more play of this situation.'
            )
