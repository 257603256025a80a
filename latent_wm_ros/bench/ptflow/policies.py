"""Success on the benchmark's initial states."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import get_args

from latent_wm_ros.bench import Row
from latent_wm_ros.bench.results import kept, rate
from latent_wm_ros.core.progress import progress
from latent_wm_ros.methods.ptflow.guides import Guide
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.runtime.workers import run_jobs

from .workshop import LIGHT, PROBLEMS, TASK, Workshop

_FEW = 10


def policies(workshop: Workshop) -> Iterator[Row]:
    """The sequential policy on the benchmark's own pictures, then every guide on light ones."""
    ours = workshop.successes(workshop.model(), sim='mujoco')
    scripts = kept(
        workshop.folder, f'demonstrator-{workshop.episodes}', lambda: _scripted(workshop)
    )
    for name, successes in [('libero_long', ours), ('demonstrator', scripts)]:
        yield rate(name, successes)
        yield from (rate(f'{name}_task_{n}', successes[n::PROBLEMS]) for n in range(PROBLEMS))
    for guide in get_args(Guide):
        yield rate(guide, workshop.halved.successes(workshop.model(guide)))


def few_demonstrations(workshop: Workshop) -> Iterator[Row]:
    """With ten of each task, for the flow and the policy alike."""
    guided = rate('few_sequential', workshop.successes(workshop.model('sequential', _FEW)))
    plain = rate('few_none', workshop.successes(workshop.model('none', _FEW)))
    yield from (guided, plain)
    if plain.value < 1:
        yield Row('fewer_failures', 1 - (1 - guided.value) / (1 - plain.value), 'fraction')


def language(workshop: Workshop) -> Iterator[Row]:
    """Words that the model has never met, and no goal picture."""
    yield rate('paraphrased', workshop.halved.successes(workshop.model(), 'paraphrased'))


def _scripted(workshop: Workshop) -> list[bool]:
    results: dict[int, bool] = {}
    with progress('Evaluating the demonstrator', len(workshop.seeds)) as advance:

        def record(result: tuple[int, bool]) -> None:
            results.update([result])
            advance()

        run_jobs(_demonstrator, task(TASK).in_order(workshop.seeds), record)
    return [results[seed] for seed in workshop.seeds]


@contextmanager
def _demonstrator() -> Iterator[Callable[[int], tuple[int, bool]]]:
    from latent_wm_ros.sim.libero import LiberoSimulation, demonstrator_succeeds

    with closing(LiberoSimulation(LIGHT)) as simulation:
        yield lambda seed: (seed, demonstrator_succeeds(simulation, seed, 'official'))
