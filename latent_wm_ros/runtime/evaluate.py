"""A model on trial: episodes in which the agent acts and the simulator judges."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, cast

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import (
    Benchmark,
    CommandRefusedError,
    Goal,
    GoalError,
    LatentWMError,
    Status,
    Verdict,
)
from latent_wm_ros.nn.model_files import model_fingerprint, read_model
from latent_wm_ros.nn.model_names import locate_model

from .examples import examples_of
from .journal import run_resumably
from .tasks import Task
from .video import recording
from .workers import core_count

Watch = Callable[[float], None]
"""Told the agent's progress, from 0 to 1, as an episode runs."""

_MOST_WORKERS = 8  # Each holds a model, a renderer and perhaps a CUDA context.


@dataclass(frozen=True)
class Outcome:
    """How an episode ended.

    Attributes:
        seed: The episode's seed.
        status: The agent's last word. Still running means that the budget ran out.
        verdict: The simulator's.
        frames: The control periods taken.
        error: The agent's or the guard's reason, if it failed.
    """

    seed: int
    status: Status
    verdict: Verdict
    frames: int
    error: str = ''

    @property
    def success(self) -> bool:
        """The agent reported the goal reached, rightly, and broke no rule on the way.

        A benchmark's own verdict is enough.
        """
        reached = self.status is Status.REACHED and self.verdict.solved
        return self.verdict.conclusive or (reached and not self.verdict.broken)

    @property
    def false_reached(self) -> bool:
        """The agent reported the goal reached, and it was not."""
        return self.status is Status.REACHED and not self.verdict.solved

    @property
    def reason(self) -> str:
        """Every way in which the episode falls short of a success."""
        faults = {
            'A rule was broken.': self.verdict.broken,
            'The agent reported the goal reached, but it was not.': self.false_reached,
            f'The budget of {self.frames} frames ran out.': self.status is Status.RUNNING,
            self.error or 'The agent gave up.': self.status is Status.FAILED,
        }
        return '' if self.success else ' '.join(fault for fault, found in faults.items() if found)


class Trials(Protocol):
    """A model and a simulation, joined."""

    def run(
        self, seed: int, protocol: str, watch: Watch | None = None, video: Path | None = None
    ) -> Outcome:
        """Play one episode until the agent stops or the budget ends, and film it if asked."""


OpenTrials = Callable[[str, Task, str], AbstractContextManager[Trials]]
"""Takes a model's name, a task and a device: `DirectTrials`, or its like through ROS."""


class DirectTrials:
    """Trials in this process. A context manager, which loads the model on entry."""

    def __init__(self, model: str, task: Task, device: str = 'auto') -> None:
        self._model, self._task, self._device = model, task, device

    def __enter__(self) -> 'DirectTrials':
        from .agent import Agent  # Those who only start workers need not wait for torch.

        # The model comes first: a CUDA build of torch crashes if it loads triton after Mesa.
        self._agent, self._examples = (
            Agent.load(self._model, self._device),
            examples_of(self._model),
        )
        embodiment = self._agent.model.embodiment
        self._simulation = self._task.simulation(like=embodiment)
        embodiment.require(self._simulation.embodiment, 'the model', f'the task {self._task.name}')
        self._arm = Arm.load(embodiment.arm)
        return self

    def __exit__(self, *exception: object) -> None:
        self._simulation.close()

    def run(
        self, seed: int, protocol: str, watch: Watch | None = None, video: Path | None = None
    ) -> Outcome:
        """Play one episode until the agent stops or the budget ends, and film it if asked."""
        goal, frames = self._examples.illustrated(self._simulation.reset(seed, protocol)), 0
        with ExitStack() as stack:
            rate = self._simulation.embodiment.rate
            film = stack.enter_context(recording(video, goal, rate)) if video else None
            try:
                for frames in self._steps(goal):
                    if film:
                        film(self._simulation.film())
                    if watch and frames and self._agent.guidance:
                        watch(self._agent.guidance.progress)
                status, error = self._agent.status, str(self._agent.error or '')
            except (GoalError, CommandRefusedError) as refusal:
                status, error = Status.FAILED, str(refusal)
        return Outcome(seed, status, self._simulation.judge(), frames, error)

    def _steps(self, goal: Goal) -> Iterator[int]:
        """Act, yielding the count of control periods at the start and after each."""
        from latent_wm_ros.sim.stepper import Stepper, observe

        simulation, frames = self._simulation, 0
        is_benchmark = isinstance(simulation, Benchmark)
        step = (
            cast(Benchmark, simulation).step
            if is_benchmark
            else Stepper(simulation, self._arm).act
        )
        yield frames
        self._agent.reset()
        self._agent.set_goal(goal)
        while not simulation.judge().conclusive:
            action = self._agent.act(observe(simulation, self._arm))
            if self._agent.status is not Status.RUNNING or frames >= simulation.budget:
                return
            step(action)
            frames += 1
            yield frames


def evaluate(
    model: str,
    task: Task,
    protocol: str,
    seeds: range,
    trials: OpenTrials = DirectTrials,
    device: str = 'auto',
    workers: int | None = None,
) -> list[Outcome]:
    """One episode for each seed, over local processes. After a kill, the same call resumes."""
    if protocol not in task.protocols:
        raise LatentWMError(
            f'{task.name} has no protocol {protocol!r}. Choose {", ".join(task.protocols)}.'
        )
    model = str(locate_model(model))
    read_model(model)  # Damage is reported once, here, and not by every worker and node.
    settings = (model_fingerprint(model), task.name, task.sim, task.variation, protocol)
    outcomes = run_resumably(
        partial(_examiner, trials, model, task, device, protocol),
        task.in_order(seeds),
        f'Evaluating {protocol}',
        (*settings, seeds, trials, device),
        workers or min(core_count(), _MOST_WORKERS),
    )
    return [_from_json(outcomes[seed]) for seed in seeds]


@contextmanager
def _examiner(
    trials: OpenTrials, model: str, task: Task, device: str, protocol: str
) -> Iterator[Callable[[int], dict[str, Any]]]:
    with trials(model, task, device) as opened:
        yield lambda seed: asdict(opened.run(seed, protocol))


def _from_json(json: dict[str, Any]) -> Outcome:
    status, verdict = Status(json['status']), Verdict(**json['verdict'])
    return Outcome(json['seed'], status, verdict, json['frames'], json['error'])
