"""The simulated tasks, by name."""

from collections.abc import Callable
from dataclasses import dataclass

from latent_wm_ros.core import Episode, LatentWMError, Simulation
from latent_wm_ros.sim import hanoi


@dataclass(frozen=True)
class Task:
    """A simulation, its evaluation protocols, its scripted play, and its defaults.

    Attributes:
        name: What users call it.
        simulation: Makes the simulation.
        protocols: What `Simulation.reset` accepts.
        play: Records one episode, from the simulation and a seed.
        episodes: How many to collect.
        encoder: The backbone to train on.
    """

    name: str
    simulation: Callable[[], Simulation]
    protocols: tuple[str, ...]
    play: Callable[..., Episode]
    episodes: int
    encoder: str


_ALL = [Task('hanoi', hanoi.HanoiSimulation, hanoi.PROTOCOLS, hanoi.play, 1500, 'pixels')]
TASKS = {task.name: task for task in _ALL}


def task(name: str) -> Task:
    """Look a task up."""
    if name not in TASKS:
        raise LatentWMError(f'There is no task {name!r}. Choose {", ".join(TASKS)}.')
    return TASKS[name]
