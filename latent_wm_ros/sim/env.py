"""A simulation as a Gymnasium environment, behind the guard."""

from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Floats, Goal, Image, Simulation

from .stepper import Stepper, observe

Entries: TypeAlias = dict[str, Any]


class SimulationEnv(gymnasium.Env[Entries, Floats]):
    """Observations are `{'image', 'state'}`, and the reward is 1 while the scene is the goal's.

    `reset` takes `options={'protocol': name}`. An episode is done when the simulator sees the
    goal or a broken rule, and cut at the budget. It can be stepped past either. It is cut too by a
    fault that the guard latches, after which `step` raises `HaltedError`.
    """

    metadata = {'render_modes': ['rgb_array'], 'render_fps': 5}  # noqa: RUF012

    def __init__(self, simulation: Simulation, render_mode: str | None = None) -> None:
        embodiment = simulation.embodiment
        self.simulation = simulation
        self.render_mode = render_mode
        self._arm = Arm.load(embodiment.arm)
        (self._camera,) = embodiment.cameras
        self.action_space = spaces.Box(-1, 1, (len(embodiment.action_space().channels),))
        self.observation_space = spaces.Dict(
            image=spaces.Box(0, 255, (self._camera.height, self._camera.width, 3), np.uint8),
            state=spaces.Box(-np.pi, np.pi, (len(embodiment.state),)),
        )

    def reset(
        self, *, seed: int | None = None, options: Entries | None = None
    ) -> tuple[Entries, Entries]:
        """Begin an episode. The info holds its `goal_image`."""
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        goal = self._begin(seed, **(options or {}))
        self._stepper, self._steps = Stepper(self.simulation, self._arm), 0
        return self._observe(), {'goal_image': goal.images[self._camera.name], **self._info()}

    def step(self, action: Floats) -> tuple[Entries, float, bool, bool, Entries]:
        """Run one control period."""
        self._stepper.act(action)
        self._steps += 1
        verdict = self.simulation.judge()
        done, cut = verdict.solved or verdict.broken, self._is_cut()
        reward = float(verdict.solved and not verdict.broken)
        return self._observe(), reward, done, cut, self._info()

    def render(self) -> Image:
        """The picture for people to watch."""
        return self.simulation.film()

    def close(self) -> None:
        """Free the renderer."""
        self.simulation.close()

    def _begin(self, seed: int, protocol: str = 'random') -> Goal:
        return self.simulation.reset(seed, protocol)

    def _is_cut(self) -> bool:
        return self._steps >= self.simulation.budget or self._stepper.faulted

    def _observe(self) -> Entries:
        seen = observe(self.simulation, self._arm)
        return {'image': seen.images[self._camera.name], 'state': seen.state}

    def _info(self) -> Entries:
        return {'verdict': self.simulation.judge()}
