"""Episodes of LIBERO-LONG, under each evaluation protocol."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from latent_wm_ros.arm import Arm
from latent_wm_ros.arm.robosuite import RATE, robosuite_panda
from latent_wm_ros.core import (
    Camera,
    Embodiment,
    Floats,
    Goal,
    Image,
    Joints,
    LatentWMError,
    Reading,
    Verdict,
)
from latent_wm_ros.sim.rendering import View

from .cameras import NAMES, Cameras
from .install import root
from .suite import PROBLEMS
from .world import IDLE, World

STEPS = 520
"""The budget, in the benchmark's own steps."""

_PROTOCOLS = ('official', 'paraphrased', 'fresh')
_ENGINES = ('mujoco', 'mujoco-light')
_STEP = round(1e9 / RATE)
_SIZE, _OUR_RATE = 112, 10.0


class LiberoSimulation:
    """The benchmark as a `Benchmark`. A seed's last digit picks the task.

    `official` begins from the benchmark's initial state number `seed // 10`, and `paraphrased`
    does too, with other words. `fresh` draws a new scene, for demonstrations and for tuning.

    Args:
        engine: `mujoco-light` draws coarser meshes, four times as fast.
        variation: Not offered.
        like: Whose cameras, their size, and rate to take.
    """

    def __init__(
        self, engine: str = 'mujoco', variation: bool = False, like: Embodiment | None = None
    ) -> None:
        if engine not in _ENGINES or variation:
            raise LatentWMError(f'LIBERO runs in {" or ".join(_ENGINES)}, without --variation.')
        root()
        self.arm, self._light = Arm.load('panda'), engine == 'mujoco-light'
        self.embodiment = _embodiment(like)
        self._repeats = round(RATE / self.embodiment.rate)
        self.budget = STEPS // self._repeats
        self._world: World | None = None
        self._time = 0  # Nanoseconds. It runs on across episodes, so that stamps never go back.

    @property
    def world(self) -> World:
        """The present task's. Before any episode, that is the first task's."""
        if self._world is None:
            self.reset(0, 'fresh')
        assert self._world is not None
        return self._world

    def reset(self, seed: int, protocol: str = 'official') -> Goal:
        """Begin an episode. Its goal is an instruction."""
        if protocol not in _PROTOCOLS:
            raise LatentWMError(
                f'LIBERO has no protocol {protocol!r}. Choose {", ".join(_PROTOCOLS)}.'
            )
        number, task = divmod(seed, len(PROBLEMS))
        problem = PROBLEMS[task]
        if self._world is None or self._world.problem != problem:
            self.close()
            self._world = World(problem)
            self._cameras = Cameras(self._world, self.embodiment.cameras[0].height, self._light)
            self._audience = View(self._world.model, NAMES['agentview'], 480, 480)
        states = problem.initial_states()
        self._world.lay_out(seed, None if protocol == 'fresh' else states[number % len(states)])
        self._targets: Joints | None = None
        self._action, self._held, self._solved = IDLE, 0, False
        self._time += self._repeats * _STEP
        return Goal(text=problem.paraphrase if protocol == 'paraphrased' else problem.instruction)

    def step(self, action: Floats) -> None:
        """Hold an action for a control period."""
        self._action, self._held, self._targets = action, 0, None
        self.advance(1 / self.embodiment.rate)

    def read(self) -> Reading:
        """The joints."""
        return Reading(self.arm.named(self.world.joints), self._time)

    def pictures(self) -> Mapping[str, Image]:
        """What the cameras see."""
        return {c.name: self._cameras.picture(c.name) for c in self.embodiment.cameras}

    def send(self, targets: Joints) -> Joints:
        """Have the benchmark's controller take the hand to where these joints would put it."""
        self._targets, self._held = targets, self._repeats
        return targets

    def advance(self, seconds: float) -> None:
        """Run the benchmark's steps that fall within some time."""
        before, space = self._time, self.embodiment.action_space()
        self._time += round(seconds * 1e9)
        for _ in range(self._time // _STEP - before // _STEP):
            if self._targets and self._held >= self._repeats:
                self._action = self.arm.twist(space, self.read().joints, self._targets)
                self._held = 0
            self.world.step(np.clip(self._action, -1, 1))
            self._held += 1
            self._solved = self._solved or self.world.solved

    def judge(self) -> Verdict:
        """The benchmark's check, which has to pass after one step only."""
        return Verdict(self._solved, False, 0, 0, conclusive=self._solved)

    def film(self) -> Image:
        """The agent's view, large."""
        return self._audience.render(self.world.data)

    def close(self) -> None:
        """Free the task's scene."""
        if self._world:
            self._cameras.close()
            self._audience.close()
            self._world.env.close()
            self._world = None


def _embodiment(like: Embodiment | None) -> Embodiment:
    """What is not LIBERO's in `like` is left out, for the caller to refuse."""
    cameras = tuple(Camera(name, _SIZE, _SIZE) for name in NAMES)
    if like is None or RATE % like.rate or any(c.name not in NAMES for c in like.cameras):
        return robosuite_panda(cameras, _OUR_RATE)
    side = like.cameras[0].height
    cameras = tuple(replace(camera, height=side, width=side) for camera in like.cameras)
    return robosuite_panda(cameras, like.rate)
