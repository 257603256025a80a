"""Whether this machine gets from a picture to an action within the control period."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from latent_wm_ros.core import GoalError

from .findings import Bars, Criterion, Finding, Limits
from .replay import Replay

_SAMPLES = 15

LATENCY = Criterion(
    'latency',
    'Is this machine quick enough for the control rate?',
    'of the control period',
    Limits(warn=0.5, fail=1.0),
    'Run the model on a GPU or an idle machine, or train with a smaller `--encoder`.',
)


def judge_latency(replay: Replay) -> Finding:
    """Time the slowest kind of step, which is one with a new plan."""
    model = replay.model
    frames = np.random.default_rng(0).integers(len(replay.origins), size=(_SAMPLES, 2)).tolist()
    pairs = [(replay.latent(start), replay.latent(goal)) for start, goal in frames]
    parts = {
        'encode': _median_ms(
            [partial(model.encoder.encode, replay.observe(t)) for t, _ in frames]
        ),
        'plan': _median_ms([partial(model.planner.plan, z, goal) for z, goal in pairs]),
        'control': _median_ms([partial(model.controller.act, z, goal[None]) for z, goal in pairs]),
    }
    step, period = sum(parts.values()), 1000 / model.embodiment.rate
    return Finding(
        LATENCY,
        step / period,
        f'A step with a new plan takes {step:.1f} ms, of a period of {period:.0f} ms.',
        Bars('Median time', ' ms', {'whole step': step, **parts}, ('period', period)),
        {f'{name}_ms': ms for name, ms in {**parts, 'period': period}.items()},
    )


def _median_ms(calls: Sequence[Callable[[], object]]) -> float:
    seconds = []
    for call in calls:
        began = time.perf_counter()
        with suppress(GoalError):
            call()
        seconds.append(time.perf_counter() - began)
    return 1000 * float(np.median(seconds))
