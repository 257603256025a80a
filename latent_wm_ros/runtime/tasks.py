"""The simulated tasks, by name."""

from collections.abc import Callable, Iterator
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
        sim: The engine that it runs in.
        variation: Whether each episode has its own light, exposure, camera pose and noise.
    """

    name: str
    simulation: Callable[..., Simulation]
    protocols: tuple[str, ...]
    play: Callable[..., Episode]
    teleoperate: Callable[..., Iterator[Joints]]
    episodes: int
    sittings: int
    sim: str = 'mujoco'
    variation: bool = False


@dataclass(frozen=True)
class _Late:
    """A callable that is imported when called, so that training needs no simulator."""

    name: str

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return resolve_name(f'latent_wm_ros.sim.{self.name}')(*arguments, **options)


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
]
TASKS = {task.name: task for task in _ALL}


def task(name: str, sim: str = 'mujoco', variation: bool = False) -> Task:
    """Look a task up, to run in an engine."""
    if name not in TASKS:
        raise LatentWMError(f'There is no task {name!r}. Choose {", ".join(TASKS)}.')
    simulation = partial(TASKS[name].simulation, sim, variation)
    return replace(TASKS[name], simulation=simulation, sim=sim, variation=variation)
