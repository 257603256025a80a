"""`latent-wm eval`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from tyro.conf import Positional

from . import routes
from .options import Count, CountOrDefault, Device, Json, ModelName, Seed, Sim, Variation
from .output import report

if TYPE_CHECKING:
    from latent_wm_ros.runtime.scores import Scores

_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Eval:
    """Measure how often a model solves a task. The same command resumes after a kill."""

    model: Positional[ModelName]
    task: str = 'hanoi'
    """The simulated task: hanoi, hanoi-move, libero-10, cube, scene, visual-scene or walker."""
    sim: Sim = 'mujoco'
    variation: Variation = False
    protocol: str | None = None
    """How episodes are drawn; by default, the first. `hanoi` has random, tower and disturbed,
    `libero-10` has official, paraphrased and fresh, and `cube` has easy and hard."""
    episodes: Count = 200
    """How many to run."""
    seed: Seed = 0
    """The first episode's seed. The others count up from it."""
    via: routes.Via = 'direct'
    """Whether the model runs as ROS 2 nodes."""
    real_time: bool = False
    """Run the nodes, with a simulator that goes by the wall clock and waits for none of them."""
    device: Device = 'auto'
    workers: CountOrDefault = None
    """Episodes at a time. By default, one per core, up to 8."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.runtime.evaluate import evaluate
        from latent_wm_ros.runtime.scores import by_problem, score
        from latent_wm_ros.runtime.tasks import task

        seeds = range(self.seed, self.seed + self.episodes)
        chosen = task(self.task, self.sim, self.variation)
        trials = routes.trials(self.via, self.real_time, chosen.swm)
        protocol = self.protocol or chosen.protocols[0]
        outcomes = evaluate(self.model, chosen, protocol, seeds, trials, self.device, self.workers)
        scores, each = score(outcomes), by_problem(outcomes, chosen.problems)
        names = ('model', 'task', 'sim', 'variation', 'seed', 'via', 'real_time')
        asked = {name: getattr(self, name) for name in names} | {'protocol': protocol}
        asked |= {'via': 'ros'} if self.real_time else {}
        asked |= (
            {'problems': {number: asdict(its) for number, its in each.items()}} if each else {}
        )
        report('\n'.join(self._lines(protocol, scores, each)), asked | asdict(scores), self.json)
        return 0

    def _lines(self, protocol: str, scores: 'Scores', each: 'dict[int, Scores]') -> Iterator[str]:
        low, high = scores.interval
        yield (
            f'{protocol}: {scores.successes} of {scores.episodes} episodes succeeded, '
            f'{scores.success_rate:.1%} (95% interval {low:.1%} to {high:.1%}).'
        )
        for number, its in each.items():
            yield f'  task {number}: {its.successes} of {its.episodes}'
        if scores.median_moves:
            yield (
                f'Median moves of a success: {scores.median_moves:g}; '
                f'beyond the fewest: {scores.median_excess_moves:g}.'
            )
        yield f'Falsely reached: {scores.false_reached}. Broke a rule: {scores.rule_broken}.'
        for failure in scores.failures[:_FAILURES_SHOWN]:
            yield f'  seed {failure.seed}: {failure.reason}'
        if len(scores.failures) > _FAILURES_SHOWN:
            yield f'  and {len(scores.failures) - _FAILURES_SHOWN} more, which --json lists'
