"""One goal, a frame at a time: straight if it is within reach, and else a move at a time."""

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Latent, Plan

from ..graph import Ints
from ..refusals import no_progress, unreachable
from .chronicle import STAY
from .clock import Clock, Passage
from .config import HORIZON
from .roadmap import Roadmap
from .search import Search
from .things import RADIUS, STIR, Things
from .whereabouts import Whereabouts

_LIKELY, _WITHIN_REACH, _NO_WAY = 0.5, 0.01, 1e-3  # The clock's chances.
_STRAIGHT, _ATTEMPT = 2 * HORIZON, 1.25 * HORIZON  # Beats for going straight, and for a move.
_OVERDUE = 11  # Beats.
_THERE, _STAY = 2.5, 5  # Beats from the goal, and beats in a row to be so near.
_IDENTICAL = 0.05  # The root mean square of a difference between pictures.
_CLEARLY = 1.4  # Radii.
_PATIENCE = 12  # Attempts that come no nearer to the goal than ever before.


class Journey:
    """`things` must be on the CPU."""

    def __init__(
        self, things: Things, roadmap: Roadmap, clock: Clock, beat: int, goal: Latent
    ) -> None:
        self._things, self._roadmap, self._clock, self._beat = things, roadmap, clock, beat
        self._goal, self._scene = goal, things.config['scene']
        self._shows_arm = things.config['pictured'] > self._scene
        self._wanted = Whereabouts(things, beat, goal)
        self._search = Search(roadmap, self._wanted.places.numpy())
        self._frame = self._stayed = self._spent = self._setbacks = self._straight = 0
        self._fewest, self._away = np.inf, torch.tensor(True)
        self._move: int | None = None
        self._route: list[int] = []

    def onward(self, latent: Latent) -> Plan | None:
        """The subgoals from here, or none once the goal is reached."""
        passage = self._clock.time(latent, self._goal)
        if not self._frame:
            if np.nanmean((latent - self._goal) ** 2) < _IDENTICAL**2:
                return None
            self._now = Whereabouts(self._things, self._beat, latent)
            if self._shows_arm and passage.chance > _WITHIN_REACH:
                self._straight = _STRAIGHT * self._beat
        self._now.update(latent)
        self._stayed = (self._stayed + 1) * self._is_there(passage)
        if self._stayed > _STAY * self._beat:
            return None
        if self._frame >= self._straight:
            route = self._search.route(self._places(), self._move)
            hopeless = not self._shows_arm or passage.chance < _NO_WAY
            if route is None and hopeless and not self._frame:
                raise unreachable()
            # A scene that is misread for a moment may have no way on. The last route still does.
            self._route = self._route if route is None else route
            self._take_stock(self._route)
        self._frame += 1
        return self._plan(self._route, round(self._beat * max(passage.beats, 1)))

    def _is_there(self, passage: Passage) -> bool:
        now, wanted = self._now, self._wanted
        if not self._shows_arm:  # An arm in the goal's picture may put its scene a little off.
            leeway = torch.where(now.places == wanted.places, _CLEARLY * RADIUS, STIR)
            return not self._things.apart(now.settled, wanted.seen, leeway).any()
        near = passage.beats < _THERE and passage.chance > _LIKELY
        return near and not self._amiss(now.seen).any()

    def _amiss(self, scene: Tensor) -> Tensor:
        """[T], the things that are not where the goal has them."""
        return self._things.apart(scene, self._wanted.seen)

    def _places(self) -> Ints:
        """A thing that is all but at its goal counts as there, until it is clearly away again.

        The border of a place may run between the two, and a reading may flicker across it.
        """
        leeway = torch.where(self._away, RADIUS, _CLEARLY * RADIUS)
        self._away = self._things.apart(self._now.settled, self._wanted.seen, leeway)
        return self._now.places.where(self._away, self._wanted.places).numpy()

    def _take_stock(self, route: list[int]) -> None:
        """Avoid a move that takes too long, and give up after too many attempts."""
        move = int(self._roadmap.made[route[0]]) if route else None
        self._spent = (self._spent + 1) * (move == self._move)
        if self._spent > _ATTEMPT * self._beat:
            self._spent = 0
            if move is not None:
                self._search.avoid(move)
        self._move, self._setbacks = move, self._setbacks + 1
        if len(route) < self._fewest:
            self._fewest, self._setbacks = len(route), 0
        if self._setbacks > _PATIENCE * _ATTEMPT * self._beat:
            raise no_progress(_PATIENCE)

    def _plan(self, route: list[int], frames: int) -> Plan:
        """A subgoal for each move, with the arm left open. With none, it is the goal itself."""
        roadmap = self._roadmap
        if not route:
            return Plan(
                self._last_subgoal()[None], np.array([frames]), np.array([self._search.goal])
            )
        subgoals = np.full((len(route), *self._goal.shape), np.nan, np.float32)
        scene, made = self._now.settled, roadmap.made[route]
        for subgoal, move in zip(subgoals, torch.tensor(roadmap.moves[made]), strict=True):
            scene = self._after(scene, move)
            subgoal[0, : self._scene] = scene.numpy()
        return Plan(subgoals, roadmap.durations[made], roadmap.edges[route, 1].astype(np.int64))

    def _last_subgoal(self) -> Latent:
        """Once things are overdue, the arm is left open. It would else pose, and forget them."""
        goal, late = self._goal.copy(), self._frame > _OVERDUE * self._beat
        if late and self._amiss(self._now.seen).any():
            goal[:, self._scene :] = np.nan
        return goal

    def _after(self, scene: Tensor, move: Tensor) -> Tensor:
        """What a move leaves alone stays exactly as it is. The goal's places are exact too."""
        things, wanted = self._things, self._wanted
        ends = things.mixed(move == wanted.places, wanted.seen, things.scene_of(move))
        return things.mixed(move != STAY, ends, scene)
