"""Scripted play: three random legal moves, made with noise, missed grasps and retries."""

from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.core import Episode, Floats
from latent_wm_ros.sim.stepper import Stepper

from . import layout, rules
from .referee import pegs_of
from .simulation import STEP, HanoiSimulation

MOVES = 3

_MOST_FRAMES = 200
_MISS_CHANCE = 0.2
_NOISE = 0.05  # Of a full step, on every action.
_SHOVE, _SHOVE_CHANCE = 0.5, 0.1  # Now and then, while the hand has room.
_BITE = 0.003  # How far below a disk's centre the fingertips go.
_OPEN, _SHUT = 1.0, -1.0


def play(simulation: HanoiSimulation, seed: int, moves: int = MOVES) -> Episode:
    """One episode from a random board. Whatever goes wrong in it is kept."""
    rng = np.random.default_rng(seed)
    set_board(simulation, rng)
    arm, space = simulation.arm, simulation.embodiment.action_space()
    stepper = Stepper(simulation, arm)
    readings, views, disks = [simulation.read()], [simulation.pictures()], [simulation.world.disks]
    actions = []
    for action in islice(Player(simulation, rng).actions(moves), _MOST_FRAMES):
        stepper.step(arm.targets(space, action, readings[-1].joints))
        actions.append(action)
        readings.append(simulation.read())
        views.append(simulation.pictures())
        disks.append(simulation.world.disks)
        if stepper.faulted:
            break
    return Episode(
        images={name: np.stack([view[name] for view in views]) for name in views[0]},
        state=np.stack([arm.state(reading.joints) for reading in readings]),
        stamps=np.array([reading.stamp - readings[0].stamp for reading in readings]),
        actions=np.stack(actions),
        truth={'pegs': np.array([pegs_of(centres) for centres in disks], dtype=np.int8)},
    )


def play_one_move(simulation: HanoiSimulation, seed: int) -> Episode:
    """A demonstration of a single move."""
    return play(simulation, seed, moves=1)


def set_board(simulation: HanoiSimulation, rng: np.random.Generator) -> None:
    """Begin from a random board."""
    board = rules.BOARDS[rng.integers(len(rules.BOARDS))]
    simulation.vary(rng)
    simulation.stage(board, board, rng)


class Player:
    """Each method yields the actions of one gesture, and sees their effects as it goes."""

    def __init__(self, simulation: HanoiSimulation, rng: np.random.Generator) -> None:
        self._simulation, self._world, self._rng = simulation, simulation.world, rng

    def actions(self, moves: int) -> Iterator[Floats]:
        """Cartesian steps for some random moves. A disk left out of place ends them."""
        for _ in range(moves):
            legal = rules.legal_moves(self._simulation.referee.board)
            move = legal[self._rng.integers(len(legal))]
            yield from self._pick(move)
            yield from self._place(move)
            if not self._simulation.referee.settled:
                return

    def _pick(self, move: rules.Move) -> Iterator[Floats]:
        xy = layout.PEG_XY[move.source]
        yield from self._travel(xy, _OPEN)
        miss = self._rng.uniform() < _MISS_CHANCE
        while not (yield from self._grasp(move, miss=miss)):
            miss = False
            yield from self._work_fingers(self._tip(), _OPEN)
        yield from self._slide(xy, layout.CLEAR_HEIGHT, _SHUT, within=0.01)

    def _grasp(self, move: rules.Move, *, miss: bool) -> Generator[Floats, None, bool]:
        xy = layout.PEG_XY[move.source]
        height = self._world.disks[move.disk, 2] - _BITE
        height += self._rng.uniform(0.014, 0.024) if miss else 0
        yield from self._slide(xy, height, _OPEN, within=0.003)
        yield from self._work_fingers(np.array([*xy, height]), _SHUT)
        if not self._world.gripping and self._rng.uniform() < 0.5:  # It notices late.
            yield from self._slide(xy, height + 0.03, _SHUT, within=0.01)
        return self._world.gripping

    def _place(self, move: rules.Move) -> Iterator[Floats]:
        xy = layout.PEG_XY[move.target]
        level = self._simulation.referee.board.count(move.target)
        height = layout.resting_height(level) - _BITE + 0.001
        yield from self._travel(xy, _SHUT)
        yield from self._slide(xy, height, _SHUT, within=0.003)
        yield from self._work_fingers(np.array([*xy, height]), _OPEN)
        yield from self._slide(xy, layout.CLEAR_HEIGHT, _OPEN, within=0.01)

    def _travel(self, xy: NDArray[np.float64], grip: float) -> Iterator[Floats]:
        """Go over the pegs, until above one."""
        target = np.array([*xy, layout.CLEAR_HEIGHT])
        while np.abs(self._tip()[:2] - xy).max() > 0.003:
            shoved = self._rng.uniform() < _SHOVE_CHANCE
            shove = self._rng.normal(0, _SHOVE, 3) * shoved
            shove[2] = abs(shove[2])
            yield self._towards(target, grip, shove)

    def _slide(
        self, xy: NDArray[np.float64], height: float, grip: float, within: float
    ) -> Iterator[Floats]:
        """Go up or down a peg."""
        while abs(self._tip()[2] - height) > within:
            yield self._towards(np.array([*xy, height]), grip)

    def _work_fingers(self, at: NDArray[np.float64], grip: float) -> Iterator[Floats]:
        """Open or shut the hand for as long as that can take."""
        for _ in range(2):
            yield self._towards(at, grip)

    def _towards(
        self, target: NDArray[np.float64], grip: float, shove: NDArray[np.float64] | float = 0
    ) -> Floats:
        step = np.clip((target - self._tip()) / STEP, -1, 1)
        step += shove + self._rng.normal(0, _NOISE, 3)
        return np.array([*np.clip(step, -1, 1), grip], dtype=np.float32)

    def _tip(self) -> NDArray[np.float64]:
        return self._simulation.arm.state(self._world.joints)[:3].astype(float)
