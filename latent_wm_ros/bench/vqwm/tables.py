"""The agent and the baselines on the same trials, as stable-worldmodel's evaluator counts them."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, cast

from latent_wm_ros.bench import Row
from latent_wm_ros.bench.results import kept, rate
from latent_wm_ros.core import Floats
from latent_wm_ros.nn.model_files import model_fingerprint
from latent_wm_ros.runtime import Agent
from latent_wm_ros.runtime.journal import run_resumably
from latent_wm_ros.runtime.swm import AgentPolicy
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.sim.swm import Arena

from .baselines import Blind, CrossEntropy, controller_alone
from .workshop import Workshop


class Contest(NamedTuple):
    """A task and protocol, and its row's name with each of the inputs.

    The baselines get one in `theirs` of the episodes.
    """

    task: str
    protocol: str
    proprio: str
    images: str
    theirs: int = 1


CONTESTS = {
    'cube-easy': Contest('cube', 'easy', 'cube_easy', 'cube_easy_images'),
    'cube-hard': Contest('cube', 'hard', 'cube_hard', 'cube_hard_images'),
    'scene': Contest('scene', 'offset', 'scene', 'scene_images'),
    'walker': Contest('walker', 'offset', 'walker_proprio', 'walker_images'),
    # Its trials are ten times as long, and a baseline uses up every step.
    'visual-scene': Contest(
        'visual-scene', 'official', 'visual_scene_proprio', 'visual_scene', 15
    ),
}

Results = dict[str, tuple[bool, float]]
"""By row, one trial's success, and the seconds from its pictures to its first action."""


def table(workshop: Workshop, name: str) -> Iterator[Row]:
    """One contest's rates, each with its median time for a plan."""
    contest = CONTESTS[name]
    models = {
        contest.proprio: workshop.model(contest.task, proprioception=True),
        contest.images: workshop.model(contest.task, proprioception=False),
    }
    key = '-'.join([name, *(model_fingerprint(m)[:8] for m in models.values())])
    run = partial(_run, name, models, workshop.episodes, key)
    trials = kept(workshop.folder, f'{key}-{workshop.episodes}', run)
    for row in trials[0]:
        successes, seconds = zip(*(trial[row] for trial in trials if row in trial), strict=True)
        yield rate(row, successes)
        yield Row(f'{row}_plan', 1e3 * median(seconds), 'ms')
        if row in models and (problems := task(contest.task).problems) > 1:
            for n in range(min(problems, len(successes))):
                yield rate(f'{row}_task_{n + 1}', successes[n::problems])


def _run(name: str, models: Mapping[str, Path], episodes: int, key: str) -> list[Results]:
    seeds = range(episodes)
    worker = partial(_examiner, name, models, episodes)
    trials = run_resumably(worker, seeds, f'Evaluating {name}', (key, episodes))
    return [trials[seed] for seed in seeds]


@contextmanager
def _examiner(
    name: str, models: Mapping[str, Path], episodes: int
) -> Iterator[Callable[[int], Results]]:
    contest = CONTESTS[name]
    agents = {row: Agent.load(model, 'cpu') for row, model in models.items()}
    prefix = name.replace('-', '_')

    def trial(seed: int) -> Results:
        policies: dict[str, Any] = {row: AgentPolicy(agent) for row, agent in agents.items()}
        if seed * contest.theirs < episodes:
            for row, agent in agents.items():
                policies[f'{row}_controller'] = controller_alone(agent.model)
                policies[f'{row}_cem'] = CrossEntropy(agent.model, seed)
            policies |= {f'{prefix}_nothing': Blind(0, seed), f'{prefix}_random': Blind(1, seed)}
        results = {}
        for row, policy in policies.items():
            timed = _Timed(policy)
            success = arena.trial(timed, seed, contest.protocol, blind=isinstance(policy, Blind))
            results[row] = success, timed.seconds[0]
        return results

    with closing(cast(Arena, task(contest.task).simulation())) as arena:
        yield trial


class _Timed:
    def __init__(self, policy: Any) -> None:
        self._policy, self.set_env = policy, policy.set_env
        self.seconds: list[float] = []

    def get_action(self, info: Mapping[str, Any]) -> Floats:
        began = time.perf_counter()
        action: Floats = self._policy.get_action(info)
        self.seconds.append(time.perf_counter() - began)
        return action
