"""How long the agent and the guard take, on one core."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
import torch

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Status
from latent_wm_ros.core.progress import progress
from latent_wm_ros.runtime import Agent
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.safety import Command, Guard
from latent_wm_ros.sim import SimulationEnv

from . import Row

_STEPS = 30


def speed(model: str, episodes: int) -> list[Row]:
    """Time the start of `random` Hanoi episodes. The simulator's own time is left out.

    `goal_to_plan` runs from the goal picture and the first frame to the first action.
    """
    agent = Agent.load(model, 'cpu')
    plans: list[float] = []
    steps: list[float] = []
    with (
        _one_thread(),
        SimulationEnv(task('hanoi').simulation(like=agent.model.embodiment)) as env,
        progress('Timing', episodes) as advance,
    ):
        agent.model.embodiment.require(env.simulation.embodiment, 'the model', 'the task hanoi')
        for seed in range(episodes):
            observation, info = env.reset(seed=seed)
            with _timed(plans):
                agent.set_goal(info['goal_image'])
                action = agent.act(observation)
            for _ in range(_STEPS):
                observation, *_ = env.step(action)
                with _timed(steps if agent.status is Status.RUNNING else []):
                    action = agent.act(observation)
            advance()
    timings = {'goal_to_plan': plans, 'control_step': steps, 'guard': _guard_times(episodes)}
    return [
        Row(f'{name}_{label}', float(np.quantile(times, share)), 'ms')
        for name, times in timings.items()
        for label, share in (('median', 0.5), ('p99', 0.99))
        if times
    ]


def _guard_times(count: int) -> list[float]:
    """Random steps in shadow mode, some of them large enough to be limited."""
    times: list[float] = []
    with closing(task('hanoi').simulation()) as simulation:
        arm, rate = Arm.load(simulation.embodiment.arm), simulation.embodiment.rate
        guard = Guard(simulation, arm, rate)
        guard.order('shadow')
        start = arm.vector(guard.joints)
        for step in np.random.default_rng(0).normal(0, 0.05, (count * _STEPS, len(start))):
            command = Command(arm.named(start + step))
            with _timed(times):
                guard.send(command)
    return times


@contextmanager
def _timed(milliseconds: list[float]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    milliseconds.append(1000 * (time.perf_counter() - began))


@contextmanager
def _one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
