"""One environment: its play, and the trial of a policy by stable-worldmodel's evaluator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple, Protocol

import gymnasium
import numpy as np

from latent_wm_ros import core
from latent_wm_ros.core import Channel, Embodiment, Episode, Floats, Image, LatentWMError

from .camera import SIZE, Camera, Look
from .install import swm
from .window import Moment, Window

RATE = 20.0
CAMERA = 'front'

Step = tuple[Floats, Any, Mapping[str, Any]]
"""An action, and the observation and the info that came of it."""


class Policy(Protocol):
    """What stable-worldmodel asks of one."""

    def set_env(self, env: Any) -> None: ...

    def get_action(self, info: Mapping[str, Any]) -> Floats: ...


class Rules(NamedTuple):
    """The steps from a held-out start to its goal, and those that a policy gets."""

    offset: int
    budget: int


class Arena(ABC):
    """Play and trials have an environment each, since OGBench judges them differently."""

    name: ClassVar[str]
    robot: ClassVar[str]
    view: ClassVar[str]
    readings: ClassVar[tuple[Channel, ...]]
    commands: ClassVar[tuple[str, ...]]
    protocols: ClassVar[Mapping[str, Rules]]
    restoring: ClassVar[Sequence[Any]] = ()
    steps: ClassVar[int] = 200

    def __init__(self, sim: str = 'mujoco', variation: bool = False) -> None:
        if sim != 'mujoco' or variation:
            raise LatentWMError(f'{self.name} runs as it is. Leave out --sim and --variation.')
        self._swm = swm()
        self._camera: Camera | None = None
        self._blind = False
        self._ends = lru_cache(1)(self._find_ends)  # Policies are compared on one trial.
        self.embodiment = Embodiment(
            arm=self.robot,
            joints=(),
            cameras=(core.Camera(CAMERA, SIZE, SIZE),),
            state=self.readings,
            actions=core.ActionSpace.opaque(tuple(Channel(name, '') for name in self.commands)),
            rate=RATE,
        )

    def rehearse(self, seed: int) -> tuple[list[Moment], Floats]:
        """An episode of play, undrawn, and its actions."""
        moments, actions = [], []
        for action, observation, info in self._perform(self._player, np.random.default_rng(seed)):
            proprio = self._proprio(observation, info)
            moments.append(Moment(self._look(self._player), proprio, self._truth(info)))
            actions.append(action)
        return moments, np.array(actions[1:], np.float32)

    def trial(self, policy: Policy, seed: int, protocol: str, blind: bool = False) -> bool:
        """Whether the evaluator counts a success. A `blind` policy is spared the drawing."""
        self._world.set_policy(policy)
        self._blind = blind
        try:
            return bool(self._evaluate(seed, protocol)['episode_successes'][0])
        finally:
            self._blind = False

    def draw(self, look: Look) -> Image:
        """A picture, once an environment has been reset."""
        assert self._camera
        return np.zeros((SIZE, SIZE, 3), np.uint8) if self._blind else self._camera.draw(look)

    def close(self) -> None:
        """Free the renderer."""
        if self._camera:
            self._camera.close()

    def _evaluate(self, seed: int, protocol: str) -> Any:
        offset, budget = self.protocols[protocol]
        ends = self._ends(seed, protocol)
        return self._world.evaluate(
            dataset=Window(ends, [self.draw(end.look) for end in ends]),
            episodes_idx=[0],
            start_steps=[0],
            goal_offset=offset,
            eval_budget=budget,
            callables=self.restoring,
        )

    def _find_ends(self, seed: int, protocol: str) -> list[Moment]:
        """A start and a goal, from an episode that no dataset holds."""
        offset, rng = self.protocols[protocol].offset, np.random.default_rng(seed)
        while True:
            moments, _ = self.rehearse(int(rng.integers(2**63)))
            if starts := self._starts(moments, protocol):
                return moments[rng.choice(starts) :][: offset + 1 : offset]

    def _starts(self, moments: Sequence[Moment], protocol: str) -> Sequence[int]:
        """The frames at which a trial may begin."""
        return range(len(moments) - self.protocols[protocol].offset)

    @cached_property
    def _player(self) -> Any:
        env = gymnasium.make(self.name, disable_env_checker=True, **self._options(playing=True))
        return self._lighten(env).unwrapped

    @cached_property
    def _world(self) -> Any:
        return self._swm.World(
            self.name,
            num_envs=1,
            image_shape=(SIZE, SIZE),
            max_episode_steps=max(rules.budget for rules in self.protocols.values()),
            pre_wrappers=[self._lighten, self._judged, lambda env: _Felt(env, self._proprio)],
            disable_env_checker=True,  # It would start the environment's own renderer.
            **self._options(playing=False),
        )

    def _lighten(self, env: Any) -> Any:
        """Draw with our camera, and keep the model that the first reset compiles."""
        inner = env.unwrapped

        def render(camera: str = self.view) -> Image:
            return self.draw(self._look(inner))

        inner.render = render
        inner.reset(seed=0)
        inner.modify_mjcf_model = lambda model: model
        return env

    def _look(self, env: Any) -> Look:
        model, data = self._physics(env)
        self._camera = self._camera or Camera(model, self.view)
        return Look.of(model, data)

    def _judged(self, env: Any) -> Any:
        """An environment that ends its episode at the goal."""
        return env

    @abstractmethod
    def _options(self, playing: bool) -> dict[str, Any]:
        """For `gymnasium.make`."""

    @abstractmethod
    def _physics(self, env: Any) -> tuple[Any, Any]:
        """MuJoCo's model and data."""

    @abstractmethod
    def _perform(self, env: Any, rng: np.random.Generator) -> Iterator[Step]:
        """Reset, with any action, and play one episode."""

    @abstractmethod
    def _proprio(self, observation: Any, info: Mapping[str, Any]) -> Floats:
        """The `readings`."""

    def _truth(self, info: Mapping[str, Any]) -> dict[str, Any]:
        """The columns that `restoring` names."""
        return {'qpos': info['qpos'], 'qvel': info['qvel']}


class _Felt(gymnasium.Wrapper):
    """Adds the robot's own readings to each info, as `proprio`."""

    def __init__(self, env: Any, read: Callable[[Any, Mapping[str, Any]], Floats]) -> None:
        super().__init__(env)
        self._read = read

    def reset(self, **options: Any) -> Any:
        observation, info = self.env.reset(**options)
        return observation, info | {'proprio': self._read(observation, info)}

    def step(self, action: Any) -> Any:
        observation, *flags, info = self.env.step(action)
        return observation, *flags, info | {'proprio': self._read(observation, info)}


def play(arena: Arena, seed: int) -> Episode:
    """One episode, drawn."""
    moments, actions = arena.rehearse(seed)
    return Episode(
        images={CAMERA: np.stack([arena.draw(moment.look) for moment in moments])},
        state=np.stack([moment.proprio for moment in moments]),
        stamps=np.arange(len(moments)) * round(1e9 / RATE),
        actions=actions,
        truth={name: np.stack([m.truth[name] for m in moments]) for name in moments[0].truth},
    )
