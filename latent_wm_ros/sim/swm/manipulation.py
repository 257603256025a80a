"""A UR5e with a cube; and with two buttons besides, which lock a drawer and a window."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from latent_wm_ros.core import Channel, Floats

from .arena import Arena, Rules, Step
from .camera import SIZE
from .oracles import errands
from .window import Moment, call

_TOLERANCE = 0.04  # Metres: the environments' own.
_GRIPPED = 0.5  # Of the fingers' contact: the oracle's own.


class _Manipulation(Arena):
    robot = 'ogbench_ur5e'
    view = 'front_pixels'
    readings = (
        *(Channel(axis, 'm') for axis in 'xyz'),
        *(Channel(name, 'turn') for name in ('yaw_cos', 'yaw_sin')),
        *(Channel(name, 'share') for name in ('closure', 'contact')),
    )
    commands = ('x', 'y', 'z', 'yaw', 'closure')

    def _options(self, playing: bool) -> dict[str, Any]:
        mode = 'data_collection' if playing else 'task'
        return {'mode': mode, 'width': SIZE, 'height': SIZE, 'visualize_info': False}

    def _physics(self, env: Any) -> tuple[Any, Any]:
        return env.model, env.data

    def _perform(self, env: Any, rng: np.random.Generator) -> Iterator[Step]:
        # Left alone, stable-worldmodel keeps one start for the arm and one target for the cube.
        varied = ['agent.ee_start_position'] + [
            f'cube.{end}_{what}' for end in ('start', 'goal') for what in ('position', 'yaw')
        ]
        space = env.variation_space

        def scatter() -> None:
            space.seed(int(rng.integers(2**31)))
            space.update(varied)

        scatter()
        values = {name: space[name.split('.')[0]][name.split('.')[1]].value for name in varied}
        env.np_random = rng  # Cube's reset drops its seed.
        observation, info = env.reset(options={'variation_values': values})
        yield np.zeros(len(self.commands), np.float32), observation, info
        yield from islice(errands(env, info, rng, scatter), self.steps)

    def _proprio(self, observation: Any, info: Mapping[str, Any]) -> Floats:
        yaw = info['proprio/effector_yaw']
        fingers = (info[f'proprio/gripper_{name}'] for name in ('opening', 'contact'))
        parts = [info['proprio/effector_pos'], np.cos(yaw), np.sin(yaw), *fingers]
        return np.concatenate(parts, dtype=np.float32)

    def _truth(self, info: Mapping[str, Any]) -> dict[str, Any]:
        return super()._truth(info) | {'cube': info['privileged/block_0_pos']}


class Cube(_Manipulation):
    """`easy` begins anywhere, solved or not. `hard` is centred on a grasp, and never solved."""

    name = 'swm/OGBCube-v0'
    protocols: ClassVar = {'easy': Rules(25, 50), 'hard': Rules(20, 30)}
    restoring = (
        call('set_state', qpos='qpos', qvel='qvel'),
        call('set_target_pos', {'cube_id': 0}, target_pos='goal_cube'),
    )

    def _starts(self, moments: Sequence[Moment], protocol: str) -> Sequence[int]:
        anywhere = super()._starts(moments, protocol)
        if protocol == 'easy':
            return anywhere
        offset = self.protocols[protocol].offset
        gripped = np.array([moment.proprio[-1] > _GRIPPED for moment in moments])
        cube = np.array([moment.truth['cube'] for moment in moments])
        return [
            t
            for t in anywhere
            if gripped[t:].argmax() == offset // 2
            and np.linalg.norm(cube[t + offset] - cube[t]) > _TOLERANCE
        ]


class Scene(_Manipulation):
    """The cube, both buttons, the drawer and the window must all match."""

    name = 'swm/OGBScene-v0'
    protocols: ClassVar = {'offset': Rules(50, 100)}
    restoring = (
        call(
            'set_state',
            qpos='qpos',
            qvel='qvel',
            button_state_0='button_0',
            button_state_1='button_1',
        ),
        call('set_cube_target_pos', {'cube_id': 0}, target_pos='goal_cube'),
        call('set_target_button_state', {'button_id': 0}, target_state='goal_button_0'),
        call('set_target_button_state', {'button_id': 1}, target_state='goal_button_1'),
        call('set_target_drawer_pos', target_pos='goal_drawer'),
        call('set_target_window_pos', target_pos='goal_window'),
    )

    def _truth(self, info: Mapping[str, Any]) -> dict[str, Any]:
        buttons = {f'button_{n}': state for n, state in enumerate(info['button_states'])}
        slides = {name: info[f'privileged/{name}_pos'][0] for name in ('drawer', 'window')}
        return super()._truth(info) | buttons | slides


class VisualScene(Scene):
    """OGBench's own environment, with its see-through arm. A seed's remainder picks the goal."""

    name = 'visual-scene-v0'
    protocols: ClassVar = {'official': Rules(0, 750)}
    steps = 1000

    def rehearse(self, seed: int) -> tuple[list[Moment], Floats]:
        """As in OGBench's datasets, play that loses the cube from sight is done again."""
        rng = np.random.default_rng(seed)
        while True:
            moments, actions = super().rehearse(int(rng.integers(2**63)))
            _, y, z = np.array([moment.truth['cube'] for moment in moments]).T
            if not ((y >= 0.29) | (y <= -0.3) & (abs(z - 0.07) > 0.01)).any():
                return moments, actions

    def _options(self, playing: bool) -> dict[str, Any]:
        return {'mode': 'data_collection'} if playing else {}

    def _perform(self, env: Any, rng: np.random.Generator) -> Iterator[Step]:
        env.compute_observation = lambda: None  # It would be a picture.
        observation, info = env.reset(seed=int(rng.integers(2**31)))
        yield np.zeros(len(self.commands), np.float32), observation, info
        yield from islice(errands(env, info, rng, lambda: None), self.steps)

    def _evaluate(self, seed: int, protocol: str) -> Any:
        options = {'task_id': seed % 5 + 1}
        return self._world.evaluate(episodes=1, seed=seed, options=options, reset_mode='wait')
