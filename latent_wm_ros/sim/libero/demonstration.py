"""A script's episodes. Its hand is pushed about, and its own commands are what is stored."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from latent_wm_ros.core import Episode, Floats, LatentWMError

from .scripts import advise
from .simulation import LiberoSimulation
from .suite import PROBLEMS
from .wobble import wobble

_MOST_TRIES = 20


def demonstrate(simulation: LiberoSimulation, seed: int) -> Episode:
    """A success at the task of a seed, in a fresh scene. A failure is tried again in another."""
    rng = np.random.default_rng(seed)
    for _ in range(_MOST_TRIES):
        scene = len(PROBLEMS) * int(rng.integers(2**32, 2**59)) + seed % len(PROBLEMS)
        instruction = simulation.reset(scene, 'fresh').text
        readings, views, actions = [simulation.read()], [simulation.pictures()], []
        for action in _perform(simulation, wobble(rng, simulation.embodiment.rate)):
            actions.append(action)
            readings.append(simulation.read())
            views.append(simulation.pictures())
        if simulation.world.solved and advise(simulation.world).finished:
            return Episode(
                images={name: np.stack([view[name] for view in views]) for name in views[0]},
                state=np.stack([simulation.arm.state(reading.joints) for reading in readings]),
                stamps=np.array([reading.stamp - readings[0].stamp for reading in readings]),
                actions=np.stack(actions),
                instruction=instruction,
            )
    raise LatentWMError(f'The script cannot {instruction}. Reinstall LIBERO.')


def demonstrator_succeeds(simulation: LiberoSimulation, seed: int, protocol: str) -> bool:
    """Put the script, pushed about as ever, on the trial that a model gets."""
    simulation.reset(seed, protocol)
    pushes = wobble(np.random.default_rng(seed), simulation.embodiment.rate)
    return any(simulation.judge().solved for _ in _perform(simulation, pushes))


def _perform(simulation: LiberoSimulation, pushes: Iterator[Floats]) -> Iterator[Floats]:
    """Yield each command once it has run."""
    for push in islice(pushes, simulation.budget):
        advice = advise(simulation.world)
        if advice.finished:
            return
        simulation.step(advice.action + advice.room * push)
        yield advice.action
