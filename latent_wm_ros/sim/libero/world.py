"""One LIBERO task's physics, controller and success check, as the benchmark has them."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from latent_wm_ros.arm import Array
from latent_wm_ros.core import Floats
from latent_wm_ros.sim.rendering import mujoco

from .install import control_env
from .suite import Problem

IDLE = np.array([0, 0, 0, 0, 0, 0, -1], np.float32)
"""Stay, with the hand open."""

_SETTLING_STEPS = 10


class World:
    """Actions are robosuite's: a step and a turn of the hand [6], then -1 to open or 1 to shut.

    Attributes:
        problem: The task.
        env: LIBERO's own environment.
        model: MuJoCo's.
        data: Likewise.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.env = control_env()(
            str(problem.definition),
            use_camera_obs=False,
            has_offscreen_renderer=False,
            hard_reset=False,
            ignore_done=True,
        )
        self.model, self.data = self.env.sim.model._model, self.env.sim.data._data

    @property
    def joints(self) -> Array:
        """The arm's seven, then half of the opening between the fingers."""
        positions = self.data.qpos
        return np.append(positions[:7], (positions[7] - positions[8]) / 2)

    @property
    def solved(self) -> bool:
        """The benchmark's success check."""
        return bool(self.env.check_success())

    def lay_out(self, seed: int, state: Array | None = None) -> None:
        """Draw a scene. An initial state replaces all of it but where the furniture stands."""
        with _seeded(seed):
            self.env.reset()
        gripper = self.env.robots[0].gripper
        gripper.current_action = np.zeros(gripper.dof)  # Only a rebuilt scene resets it.
        if state is not None:
            self.env.set_init_state(state)
        for _ in range(_SETTLING_STEPS):
            self.step(IDLE)

    def step(self, action: Floats) -> None:
        """One control period: robosuite's, bit for bit, with each forward pass made only once."""
        task, robot, action64 = self.env.env, self.env.robots[0], np.asarray(action, float)
        with patch.object(task.sim, 'forward', lambda: None):
            for substep in range(int(task.control_timestep / task.model_timestep)):
                mujoco.mj_step1(self.model, self.data)
                robot.control(action64, policy_step=substep == 0)
                mujoco.mj_step2(self.model, self.data)
        task._post_process()


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """LIBERO draws from NumPy's global generator."""
    shared = np.random.mtrand._rand
    before = shared.get_state()
    shared.set_state(np.random.RandomState(np.random.MT19937(seed)).get_state())
    try:
        yield
    finally:
        shared.set_state(before)
