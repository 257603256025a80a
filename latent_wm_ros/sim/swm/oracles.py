"""OGBench's closed-loop oracles, one errand after another, with stable-worldmodel's noise."""

from collections.abc import Callable, Iterator, Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np

from .arena import Step

_LEAST_SPEED, _MOST_NOISE = 0.4, 0.1
_NOISE_SCALES = np.array([1, 1, 1, 3, 10])


def errands(
    env: Any, info: Mapping[str, Any], rng: np.random.Generator, scatter: Callable[[], None]
) -> Iterator[Step]:
    """Play for ever, from a reset's info. `scatter` is called before each new target is drawn."""
    np.random.seed(rng.integers(2**32))  # noqa: NPY002  The oracles draw from it.
    noise = rng.uniform(0, _MOST_NOISE) * _NOISE_SCALES
    while True:
        thing = info['privileged/target_task']
        name = f'ogbench.manipspace.oracles.markov.{thing}_markov:{thing.title()}MarkovOracle'
        oracle = resolve_name(name)(env=env, min_norm=_LEAST_SPEED)
        oracle.reset(None, info)
        while not oracle.done:
            action = np.clip(oracle.select_action(None, info) + rng.normal(0, noise), -1, 1)
            observation, *_, info = env.step(action)
            yield action, observation, info
        scatter()
        _, info = env.set_new_target(p_stack=0)
