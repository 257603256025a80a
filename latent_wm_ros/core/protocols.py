"""The seams. Nodes and the in-process agent know the parts of a model by these alone."""

from collections.abc import Mapping
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from .embodiment import Embodiment
from .types import (
    Floats,
    Goal,
    Guidance,
    Image,
    Joints,
    Latent,
    Observation,
    Plan,
    Reading,
    Verdict,
)


class Encoder(Protocol):
    """Turns what is seen, or wanted, into a latent."""

    @property
    def identity(self) -> str:
        """Differs between encoders whose latents cannot be mixed."""

    def reset(self) -> None:
        """Forget earlier frames."""

    def encode(self, observation: Observation) -> Latent:
        """The latent of one frame."""

    def encode_goal(self, goal: Goal) -> Latent:
        """The latent of a goal, or `UnfamiliarGoalError`."""


class Predictor(Protocol):
    """Looks ahead in latent space."""

    def predict(self, latent: Latent, actions: Floats) -> Floats:
        """The latents [n, tokens, D] that follow each of the actions [n, A] in turn."""


class Planner(Protocol):
    """Leads to a goal. It alone owns replanning and arrival, and it counts frames."""

    def reset(self) -> None:
        """Drop the goal."""

    def set_goal(self, goal: Latent) -> None:
        """Take a new goal, or raise a `GoalError`."""

    def step(self, latent: Latent) -> Guidance:
        """Answer the next frame. A goal out of reach fails on the first, before any subgoal."""

    def plan(self, start: Latent, goal: Latent) -> Plan:
        """Preview a plan, or raise a `GoalError`. The goal in hand is not disturbed."""

    def illustrate(self, plan: Plan) -> list[Image]:
        """A picture of each subgoal."""

    @property
    def codebook(self) -> Floats:
        """The latents [Q, tokens, D] that a plan's codes stand for."""

    @property
    def edges(self) -> NDArray[np.int64]:
        """The steps [E, 2] that it knows between codes, which may be none."""


class Controller(Protocol):
    """Moves towards subgoals."""

    def reset(self) -> None:
        """Forget earlier frames."""

    def act(self, latent: Latent, subgoals: Floats) -> Floats:
        """Actions [horizon, A] towards subgoals [n, tokens, D]."""


class Imaginer(Protocol):
    """Makes video of what may come."""

    def imagine(self, start: Image, towards: Goal | Floats, seconds: Floats) -> Image:
        """Frames [n, H, W, 3] at times [n] after a start, towards a goal or under actions."""

    def duration(self, start: Image, goal: Goal) -> float:
        """The seconds that it expects the way to a goal to take."""


class Robot(Protocol):
    """An arm's motors, real or simulated. Making one connects to it, and moves nothing.

    No call waits for the arm, and each raises `DriverError` for whatever goes wrong in it.
    """

    def read(self) -> Reading:
        """The newest position of every driven joint."""

    def send(self, targets: Joints) -> Joints:
        """Head for targets, to arrive within a control period. Return what was really sent."""

    def close(self) -> None:
        """Let go of the connection. The arm keeps its last targets, under power."""


class Simulation(Robot, Protocol):
    """A robot with cameras, a task and a judge. Its time stands still between calls to `advance`.

    The stamp of a reading is that time, in nanoseconds.
    """

    @property
    def embodiment(self) -> Embodiment:
        """What it senses and accepts."""

    @property
    def budget(self) -> int:
        """The control periods that this episode may take."""

    def reset(self, seed: int, protocol: str) -> Goal:
        """Begin an episode of a named evaluation protocol."""

    def advance(self, seconds: float) -> None:
        """Let time pass."""

    def pictures(self) -> Mapping[str, Image]:
        """What each camera sees now."""

    def judge(self) -> Verdict:
        """How the episode stands."""

    def film(self) -> Image:
        """A large, well-lit picture for people to watch. Models never see it."""


@runtime_checkable
class Benchmark(Simulation, Protocol):
    """Somebody else's simulation, which is evaluated on its own actions and with no guard."""

    def step(self, action: Floats) -> None:
        """Run one control period."""
