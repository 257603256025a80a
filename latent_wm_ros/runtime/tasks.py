"""The simulated tasks, by name."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pkgutil import resolve_name
from typing import Any

from latent_wm_ros.core import Episode, Joints, LatentWMError, Simulation


@dataclass(frozen=True)
class Task:
    """A simulation, its evaluation protocols, its scripted play, and its defaults.

    Attributes:
        name: What users call it.
        simulation: Makes the simulation. It takes `like`, the embodiment of a model to suit.
        protocols: What `Simulation.reset` accepts.
        play: Records one episode, from the simulation and a seed.
        teleoperate: Drives one sitting, from the same, and yields each command once it has run.
        episodes: How many to collect.
        sittings: How many bags to collect.
        problems: How many scenes it has. A seed's remainder picks one, and changing is slow.
        play_sim: The engine that `collect` uses unless told otherwise.
        encoder: The one that `train vqwm` uses on its play unless told otherwise.
        swm: Whether it is stable-worldmodel's. Then `simulation` makes an `Arena`.
        sim: The engine that it runs in.
        variation: Whether each episode has its own light, exposure, camera pose and noise.
    """

    name: str
    simulation: Callable[..., Simulation]
    protocols: tuple[str, ...]
    play: Callable[..., Episode]
    teleoperate: Callable[..., Iterator[Joints]] | None
    episodes: int
    sittings: int
    problems: int = 1
    play_sim: str = 'mujoco'
    encoder: str = 'pixels'
    swm: bool = False
    sim: str = 'mujoco'
    variation: bool = False

    def in_order(self, seeds: Iterable[int]) -> list[int]:
        """Seeds, or episodes' numbers, with those of each scene together."""
        return sorted(seeds, key=lambda seed: (seed % self.problems, seed))


@dataclass(frozen=True)
class _Late:
    """A callable that is imported when called, so that training needs no simulator."""

    name: str

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return resolve_name(f'latent_wm_ros.sim.{self.name}')(*arguments, **options)


def _swm(name: str, arena: str, protocols: tuple[str, ...], **settings: Any) -> Task:
    simulation, play = _Late(f'swm:{arena}'), _Late('swm:play')
    settings.setdefault('encoder', 'keypoints')
    return Task(name, simulation, protocols, play, None, sittings=0, swm=True, **settings)


_ALL = [
    Task(
        name='hanoi',
        simulation=_Late('hanoi:HanoiSimulation'),
        protocols=('random', 'tower', 'disturbed'),
        play=_Late('hanoi:play'),
        teleoperate=_Late('hanoi:teleoperate'),
        episodes=1500,
        sittings=150,
    ),
    Task(
        name='hanoi-move',
        simulation=_Late('hanoi:HanoiSimulation'),
        protocols=('move',),
        play=_Late('hanoi:play_one_move'),
        teleoperate=None,
        episodes=1500,
        sittings=0,
    ),
    Task(
        name='libero-10',
        simulation=_Late('libero:LiberoSimulation'),
        protocols=('official', 'paraphrased', 'fresh'),
        play=_Late('libero:demonstrate'),
        teleoperate=None,
        episodes=500,
        sittings=0,
        problems=10,
        play_sim='mujoco-light',
    ),
    _swm('cube', 'Cube', ('easy', 'hard'), episodes=1000),
    _swm('scene', 'Scene', ('offset',), episodes=1000),
    _swm('visual-scene', 'VisualScene', ('official',), episodes=300, problems=5),
    _swm('walker', 'Walker', ('offset',), episodes=1500, encoder='pose'),
]
TASKS = {task.name: task for task in _ALL}


def task(name: str, sim: str | None = 'mujoco', variation: bool = False) -> Task:
    """Look a task up, to run in an engine. With none, it is the one for collecting."""
    if name not in TASKS:
        raise LatentWMError(f'There is no task {name!r}. Choose {", ".join(TASKS)}.')
    sim = sim or TASKS[name].play_sim
    simulation = partial(TASKS[name].simulation, sim, variation)
    return replace(TASKS[name], simulation=simulation, sim=sim, variation=variation)


def encoder_for(name: str | None, proprioception: bool = True) -> str:
    """The default for play of a task, or of none."""
    encoder = TASKS[name].encoder if name in TASKS else Task.encoder
    return 'keypoints+motion' if encoder == 'pose' and not proprioception else encoder
