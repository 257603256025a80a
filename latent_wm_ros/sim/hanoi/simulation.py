"""Episodes of the puzzle, under each evaluation protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from latent_wm_ros.arm import STATE, Arm, Array
from latent_wm_ros.core import (
    Camera,
    Embodiment,
    Goal,
    Image,
    Joints,
    LatentWMError,
    Reading,
    Verdict,
)
from latent_wm_ros.sim.variation import Look

from . import layout, rules
from .referee import Referee
from .world import open_world

STEP = 0.025

_PROTOCOLS = ('random', 'tower', 'disturbed', 'move')
_CAMERA = Camera('front', 96, 128)
_RATE = 5.0
_PERIOD = round(1e9 / _RATE)
_SLACK = 0.003  # How far off centre a disk is laid, on each axis.
_SECONDS_PER_MOVE = 10  # The budget: about twice what the scripted player takes.
_PAUSE = 16  # About the frames from one disk's release to the next one's grasp.
_ELBOW_UP = (0, 1.5, 1.2, -1.2, 0, 0, 0)
_HAND_REACH = 0.085  # An open hand nearer than this to a peg is in the way of its disks.


class HanoiSimulation:
    """The puzzle as a `Simulation`.

    `random` draws a start and a goal 1 to 15 moves apart. `tower` moves the whole stack to another
    peg. `disturbed` is `tower`, but once, at a random moment, a bystander makes a legal move.
    `move` asks for one legal move, and pictures the hand as that move would leave it.

    Args:
        engine: The simulator.
        variation: Whether each episode has a look of its own.
        like: Whose actions, rate and first camera's name and size to take.
    """

    def __init__(
        self, engine: str = 'mujoco', variation: bool = False, like: Embodiment | None = None
    ) -> None:
        self.arm = arm = Arm.load('widowx_ai')
        actions = arm.cartesian_steps(STEP)
        body = Embodiment(arm.name, arm.joints, (_CAMERA,), STATE, actions, _RATE)
        if like:
            first = like.cameras[0]
            camera = replace(first, width=round(first.height * _CAMERA.width / _CAMERA.height))
            body = replace(body, cameras=(camera,), actions=like.actions, rate=like.rate)
        self.embodiment, self._variation = body, variation
        self.world = open_world(engine, arm, body.cameras[0], 1 / body.rate)
        self._look: Look | None = None
        self._time = 0  # Nanoseconds. It runs on across episodes, so that stamps never go back.
        self._due: tuple[int, int] | None = None  # The moves, then frames, to a disturbance.
        self.stage((0,) * rules.DISKS, (0,) * rules.DISKS, np.random.default_rng(0))

    @property
    def budget(self) -> int:
        """The control periods that this episode may take."""
        return round(_SECONDS_PER_MOVE * self.embodiment.rate * (self.judge().fewest_moves + 2))

    def reset(
        self,
        seed: int,
        protocol: str = 'random',
        start: Sequence[int] | None = None,
        goal: Sequence[int] | None = None,
    ) -> Goal:
        """Begin an episode. `start` and `goal` replace the boards that the protocol draws."""
        rng = np.random.default_rng(seed)
        drawn = _draw_boards(protocol, rng)
        first = drawn[0] if start is None else _checked(start)
        last = drawn[1] if goal is None else _checked(goal)
        self.vary(rng)
        pose = self._pose_after(first, last) if protocol == 'move' else self._goal_pose(last, rng)
        self._arrange(last, pose, rng)
        pictures = self.pictures()
        self.stage(first, last, rng)
        if protocol == 'disturbed':
            moves = max(self.judge().fewest_moves, 1)
            self._due = (int(rng.integers(moves)), int(rng.integers(_PAUSE)))
        return Goal(pictures)

    def vary(self, rng: np.random.Generator) -> None:
        """Draw the next episode's look, if it has one. The episode's other draws stay the same."""
        if self._variation:
            self._look = Look.draw(rng.spawn(1)[0])
            self.world.restage(self._look)

    def stage(self, start: rules.Board, goal: rules.Board, rng: np.random.Generator) -> None:
        """Lay out a board, with the hand somewhere above it."""
        position = rng.uniform([0.24, -0.15, layout.CLEAR_HEIGHT], [0.34, 0.15, 0.15])
        self._arrange(start, self._pose(position, rng.uniform(0, 1)), rng)
        self.referee = Referee(start, goal)
        self._rng = rng
        self._due = None
        self._time += _PERIOD

    def read(self) -> Reading:
        """The joints."""
        return Reading(self.world.joints, self._time)

    def pictures(self) -> Mapping[str, Image]:
        """What the camera sees."""
        (camera,), picture = self.embodiment.cameras, self.world.picture()
        return {camera.name: self._look.expose(picture) if self._look else picture}

    def send(self, targets: Joints) -> Joints:
        """Aim the servos."""
        self.world.aim(targets)
        return targets

    def advance(self, seconds: float) -> None:
        """Run the steps of the physics that fall within some time."""
        before, step = self._time, round(self.world.timestep * 1e9)
        self._time += round(seconds * 1e9)
        self.world.run(self._time // step - before // step)
        self.referee.watch(self.world.disks, gripping=self.world.gripping)
        if self._time // _PERIOD > before // _PERIOD:
            self._disturb()

    def judge(self) -> Verdict:
        """How the episode stands."""
        return self.referee.verdict

    def film(self) -> Image:
        """A large picture from the side, with shadows."""
        return self.world.film()

    def close(self) -> None:
        """Free the engine."""
        self.world.close()

    def _arrange(self, board: rules.Board, joints: Joints, rng: np.random.Generator) -> None:
        self.world.arrange(np.array([_centre(board, i, rng) for i in range(rules.DISKS)]), joints)

    def _disturb(self) -> None:
        """Wait for some moves, then some frames. Only one disk may move at a time."""
        if self._due is None or not self.referee.settled or self.judge().moves < self._due[0]:
            return
        self._due = (self._due[0], self._due[1] - 1)
        if self._due[1] >= 0 and self.judge().moves == self._due[0]:
            return
        tip = self.arm.state(self.world.joints)
        near = np.linalg.norm(layout.PEG_XY - tip[:2], axis=1) < _HAND_REACH
        blocked = near & (tip[2] < layout.PEG_TOP)
        board = self.referee.board
        moves = [m for m in rules.legal_moves(board) if not blocked[[m.source, m.target]].any()]
        if moves:
            move = moves[self._rng.integers(len(moves))]
            self.referee.board = rules.after(board, move)
            self.world.lay(move.disk, _centre(self.referee.board, move.disk, self._rng))
            self._due = None

    def _goal_pose(self, board: rules.Board, rng: np.random.Generator) -> Joints:
        """Where a goal picture finds the arm: folded, down at a peg, or anywhere above."""
        chance = rng.uniform()
        if chance < 0.1:
            return dict.fromkeys(self.arm.limits, 0.0)
        if chance < 0.4:
            peg = int(rng.integers(rules.PEGS))
            lowest = layout.resting_height(max(board.count(peg) - 1, 0))
            return self._pose([*layout.PEG_XY[peg], rng.uniform(lowest, layout.PEG_TOP)], 1)
        return self._pose(rng.uniform([0.2, -0.2, 0.1], [0.36, 0.2, 0.17]), rng.uniform(0, 1))

    def _pose_after(self, start: rules.Board, goal: rules.Board) -> Joints:
        """Open, above the peg of the smallest disk that has moved."""
        peg = next((new for old, new in zip(start, goal, strict=True) if old != new), 0)
        return self._pose([*layout.PEG_XY[peg], layout.CLEAR_HEIGHT], 1)

    def _pose(self, position: Sequence[float] | np.ndarray, open_share: float) -> Joints:
        near = dict(zip(self.arm.limits, _ELBOW_UP, strict=True))
        return self.arm.reach(np.array(position), open_share * self.arm.widest_opening, near)


def _centre(board: rules.Board, disk: int, rng: np.random.Generator) -> Array:
    xy = layout.PEG_XY[board[disk]] + rng.uniform(-_SLACK, _SLACK, 2)
    return np.array([*xy, layout.resting_height(rules.level(board, disk))])


def _draw_boards(protocol: str, rng: np.random.Generator) -> tuple[rules.Board, rules.Board]:
    if protocol not in _PROTOCOLS:
        raise LatentWMError(f'Hanoi has no protocol {protocol!r}. Choose {", ".join(_PROTOCOLS)}.')
    if protocol == 'random':
        return rules.random_pair(rng)
    if protocol == 'move':
        start = rules.BOARDS[rng.integers(len(rules.BOARDS))]
        moves = rules.legal_moves(start)
        return start, rules.after(start, moves[rng.integers(len(moves))])
    source, target = rng.permutation(rules.PEGS)[:2].tolist()
    return (source,) * rules.DISKS, (target,) * rules.DISKS


def _checked(board: Sequence[int]) -> rules.Board:
    if tuple(board) not in rules.BOARDS:
        raise LatentWMError(f'{board!r} is no board. Give the peg, 0 to 2, of each of four disks.')
    return tuple(map(int, board))
