"""Scripted play from a simulated task, into a dataset."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from latent_wm_ros.core import DatasetError, Embodiment
from latent_wm_ros.core.progress import progress
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.dataset import MANIFEST

from .tasks import Task
from .workers import run_jobs


def collect(
    task: Task, folder: str | Path, episodes: int, seed: int, workers: int | None = None
) -> Dataset:
    """Play the episodes that a folder lacks. Each depends on the seed and its number alone."""
    with closing(task.simulation()) as simulation:
        embodiment = simulation.embodiment
    dataset = _begin_or_resume(Path(folder), task, embodiment, seed)
    if max(dataset.numbers, default=0) >= episodes:
        raise DatasetError(
            f'{folder} already holds episodes up to number {max(dataset.numbers)}, more than the '
            f'{episodes} asked for. Ask for more, or choose another folder.'
        )
    missing = task.in_order(set(range(episodes)) - set(dataset.numbers))
    with progress('Collecting play', episodes, done=len(dataset)) as advance:
        run_jobs(partial(_player, task, dataset, seed), missing, lambda _: advance(), workers)
    return Dataset.open(folder)


def episode_seed(seed: int, number: int) -> int:
    """63 bits, so that play all but never meets another run's seeds or an evaluation's."""
    sequence = np.random.SeedSequence(seed, spawn_key=[number])
    return int(sequence.generate_state(1, np.uint64)[0]) >> 1


def _begin_or_resume(folder: Path, task: Task, embodiment: Embodiment, seed: int) -> Dataset:
    provenance = {'command': 'collect', 'seed': seed, 'sim': task.sim, 'variation': task.variation}
    if not MANIFEST.path(folder).exists():
        return Dataset.create(folder, embodiment, task.name, provenance)
    dataset = Dataset.open(folder, allow_empty=True)
    wanted = (task.name, provenance, embodiment)
    if (dataset.task, dataset.provenance, dataset.embodiment) != wanted:
        raise DatasetError(
            f'{folder} holds other data than this play of {task.name} in {task.sim} with seed '
            f'{seed}, {"with" if task.variation else "without"} --variation. '
            f'Choose a new or empty folder.'
        )
    return dataset


@contextmanager
def _player(task: Task, dataset: Dataset, seed: int) -> Iterator[Callable[[int], None]]:
    with closing(task.simulation()) as simulation:

        def play(number: int) -> None:
            drawn = episode_seed(seed, number)
            drawn += number % task.problems - drawn % task.problems  # The scenes take turns.
            dataset.add(task.play(simulation, seed=drawn), number=number)

        yield play
