"""The time from pictures to a chunk of actions."""

import time
from collections.abc import Iterator

import numpy as np
import torch

from latent_wm_ros.bench import Row
from latent_wm_ros.core import Goal, Observation
from latent_wm_ros.runtime.agent import Agent

from .workshop import PROBLEMS, Workshop


def latency(workshop: Workshop) -> Iterator[Row]:
    """Both cameras through the encoder, the ODE and the policy, on the frames of ten episodes."""
    agent, dataset = Agent.load(workshop.model(), workshop.device), workshop.demonstrations()
    model, times = agent.model, []
    for number in range(PROBLEMS):
        episode = dataset[number]
        for t in range(0, len(episode) // 2, 2):
            seen = Observation({k: x[t] for k, x in episode.images.items()}, episode.state[t])
            agent.set_goal(Goal(text=episode.instruction))  # So that it takes a new look.
            began = time.perf_counter()
            agent.act(seen)
            times.append(1000 * (time.perf_counter() - began))
    note = f'{torch.get_num_threads()} threads, {len(model.embodiment.cameras)} cameras'
    for name, share in [('median', 0.5), ('p99', 0.99)]:
        yield Row(f'chunk_{name}', float(np.quantile(times, share)), 'ms', note)
