"""What passes between the robot and the parts of a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .errors import GoalError

Image: TypeAlias = NDArray[np.uint8]
"""[H, W, 3], RGB, upright."""

Floats: TypeAlias = NDArray[np.float32]

Latent: TypeAlias = NDArray[np.float32]
"""[tokens, D]. In a goal's latent, what the goal leaves open is NaN."""

Joints: TypeAlias = Mapping[str, float]
"""Positions by joint name, in radians or metres."""


@dataclass(frozen=True)
class Reading:
    """An arm's measured joints. The stamp changes when the arm reports anew, and only then."""

    joints: Joints
    stamp: int = 0


@dataclass(frozen=True)
class Observation:
    """What a model sees: pictures by camera name, the arm's state [S], and nanoseconds."""

    images: Mapping[str, Image]
    state: Floats
    stamp: int = 0


@dataclass(frozen=True)
class Goal:
    """Pictures by camera name, an instruction, or both."""

    images: Mapping[str, Image] = field(default_factory=dict)
    text: str = ''


class Status(str, Enum):
    """An agent's own view of its goal."""

    IDLE = 'idle'
    RUNNING = 'running'
    REACHED = 'reached'
    FAILED = 'failed'

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True, eq=False)
class Plan:
    """Subgoals [n, tokens, D], the frames allowed for each [n], and their codes [n]."""

    subgoals: Floats
    durations: NDArray[np.int64]
    codes: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Guidance:
    """A planner's answer to one frame.

    Attributes:
        status: Running, reached or failed.
        subgoals: [n, tokens, D] for the controller, while running.
        progress: From 0 to 1.
        frames_left: The expected number of frames to the goal.
        plan: The new plan, on the frames where one was made.
        error: The reason, once failed.
    """

    status: Status
    subgoals: Floats | None = None
    progress: float = 0.0
    frames_left: int = 0
    plan: Plan | None = None
    error: GoalError | None = None


@dataclass(frozen=True)
class Verdict:
    """A simulator's judgement of an episode so far. Agents never see it.

    Attributes:
        solved: The scene is the goal's.
        broken: A rule of the task has been broken at some point.
        moves: The moves that the arm has made, in the task's own unit.
        fewest_moves: The moves that the shortest solution from the start takes.
        conclusive: A benchmark has counted the episode a success, whatever the agent says.
    """

    solved: bool
    broken: bool
    moves: int
    fewest_moves: int
    conclusive: bool = False
