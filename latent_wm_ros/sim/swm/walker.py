"""A planar walker, which must strike a pose that play struck later."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import gymnasium
import numpy as np

from latent_wm_ros.core import Channel, Floats

from .arena import Arena, Rules, Step
from .expert import Expert
from .window import call

_JOINTS = [f'{side}_{joint}' for side in ('right', 'left') for joint in ('hip', 'knee', 'ankle')]
_LINKS = ['torso'] + [
    f'{s}_{link}' for s in ('right', 'left') for link in ('thigh', 'leg', 'foot')
]
_POSE = [0, 2, 3, 4, 5, 6, 7, 8]  # Height, pitch and the joints: all but the way walked.
_TOLERANCE, _NOISE = 0.3, 0.2


class Walker(Arena):
    """Its readings are the environment's own observation."""

    name = 'swm/WalkerDMControl-v0'
    robot = 'dm_control_walker'
    view = 'side'
    readings = (
        *(Channel(f'{link}_{axis}', 'turn') for link in _LINKS for axis in ('cos', 'sin')),
        Channel('height', 'm'),
        *(Channel(f'{axis}_speed', 'm/s') for axis in ('rising', 'forward')),
        *(Channel(f'{joint}_speed', 'rad/s') for joint in ('pitch', *_JOINTS)),
    )
    commands = tuple(_JOINTS)
    protocols: ClassVar = {'offset': Rules(50, 100)}
    restoring = (call('pose', qpos='qpos', qvel='qvel', goal='goal_qpos'),)

    def _options(self, playing: bool) -> dict[str, Any]:
        return {}

    def _physics(self, env: Any) -> tuple[Any, Any]:
        return env.dmc_env.physics.model.ptr, env.dmc_env.physics.data.ptr

    def _judged(self, env: Any) -> Any:
        return _PoseGoal(env)

    def _perform(self, env: Any, rng: np.random.Generator) -> Iterator[Step]:
        expert, action = Expert(), np.zeros(len(_JOINTS), np.float32)
        observation, info = env.reset(seed=int(rng.integers(2**31)))
        yield action, observation, info
        for _ in range(self.steps):
            action = np.clip(expert.act(observation) + rng.normal(0, _NOISE, len(action)), -1, 1)
            observation, *_, info = env.step(action)
            yield action, observation, info

    def _proprio(self, observation: Any, info: Mapping[str, Any]) -> Floats:
        return np.asarray(observation, np.float32)


class _PoseGoal(gymnasium.Wrapper):
    """Ends the episode in the goal's pose. The environment has no goal of its own."""

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        env.unwrapped.pose = self._pose  # The evaluator looks for its methods there.
        self._restore, self._goal = env.unwrapped.set_state, np.inf

    def _pose(self, qpos: Floats, qvel: Floats, goal: Any) -> None:
        self._restore(qpos, qvel)
        self._goal = goal

    def step(self, action: Any) -> Any:
        observation, reward, _, cut, info = self.env.step(action)
        met = (abs(info['qpos'] - self._goal)[_POSE] < _TOLERANCE).all()
        return observation, reward, bool(met), cut, info
