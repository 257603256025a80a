"""What a set of episodes adds up to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, median

from .evaluate import Outcome


@dataclass(frozen=True)
class Failure:
    """An episode that did not succeed, and why."""

    seed: int
    reason: str


@dataclass(frozen=True)
class Scores:
    """Counts over all episodes, and medians over the successes, which are None without any.

    Attributes:
        episodes: How many were run.
        successes: Those that the agent called reached, rightly, with no rule broken.
        success_rate: From 0 to 1.
        interval: The rate's 95% Wilson interval.
        false_reached: Episodes that the agent called reached and the simulator did not.
        rule_broken: Episodes in which a rule was broken.
        median_moves: In the task's own unit.
        median_excess_moves: Moves beyond the fewest that the start allows.
        failures: In the order of the episodes.
    """

    episodes: int
    successes: int
    success_rate: float
    interval: tuple[float, float]
    false_reached: int
    rule_broken: int
    median_moves: float | None
    median_excess_moves: float | None
    failures: list[Failure]


def score(outcomes: Sequence[Outcome]) -> Scores:
    """Add up one or more episodes."""
    wins = [outcome.verdict for outcome in outcomes if outcome.success]
    return Scores(
        episodes=len(outcomes),
        successes=len(wins),
        success_rate=len(wins) / len(outcomes),
        interval=wilson_interval(len(wins), len(outcomes)),
        false_reached=sum(outcome.false_reached for outcome in outcomes),
        rule_broken=sum(outcome.verdict.broken for outcome in outcomes),
        median_moves=median(win.moves for win in wins) if wins else None,
        median_excess_moves=median(win.moves - win.fewest_moves for win in wins) if wins else None,
        failures=[Failure(each.seed, each.reason) for each in outcomes if not each.success],
    )


def by_problem(outcomes: Sequence[Outcome], problems: int) -> dict[int, Scores]:
    """The scores of each of a task's scenes, if it has several."""
    met = sorted({outcome.seed % problems for outcome in outcomes}) if problems > 1 else []
    return {n: score([each for each in outcomes if each.seed % problems == n]) for n in met}


def wilson_interval(successes: int, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """The rates that a score test does not reject."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)

    def lowest(k: int) -> float:
        spread = z * math.sqrt(z * z + 4 * k * (trials - k) / trials)
        return (2 * k + z * z - spread) / (2 * (trials + z * z)) if k else 0.0

    return lowest(successes), 1 - lowest(trials - successes)
