import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from latent_wm_ros.core import Status, Verdict
from latent_wm_ros.runtime.evaluate import Outcome
from latent_wm_ros.runtime.scores import Failure, score, wilson_interval


def outcome(seed=0, status=Status.REACHED, solved=True, broken=False, moves=3):
    return Outcome(seed, status, Verdict(solved, broken, moves, fewest_moves=3), frames=40)


@given(st.integers(0, 300), st.integers(0, 300))
def test_the_interval_is_wilsons(successes, failures):
    trials = max(successes + failures, 1)
    low, high = wilson_interval(successes, trials)
    assert (low, high) == pytest.approx(binomtest(successes, trials).proportion_ci(0.95, 'wilson'))
    assert 0 <= low <= successes / trials <= high <= 1


def test_success_needs_the_agent_the_simulator_and_the_rules():
    ends = [Status.RUNNING, Status.REACHED, Status.FAILED]
    for case in itertools.product(ends, [False, True], [False, True]):
        ended = outcome(0, *case)
        assert ended.success == (case == (Status.REACHED, True, False))
        assert bool(ended.reason) != ended.success


def test_scores_count_each_kind_of_failure():
    scores = score(
        [
            *(outcome(moves=moves) for moves in (3, 4, 9)),
            outcome(1, solved=False, moves=99),
            outcome(2, broken=True),
            outcome(3, Status.RUNNING),
        ]
    )
    assert (scores.episodes, scores.successes, scores.success_rate) == (6, 3, 0.5)
    assert (scores.false_reached, scores.rule_broken) == (1, 1)
    assert (scores.median_moves, scores.median_excess_moves) == (4, 1)
    assert scores.failures == [
        Failure(1, 'The agent reported the goal reached, but it was not.'),
        Failure(2, 'A rule was broken.'),
        Failure(3, 'The budget of 40 frames ran out.'),
    ]


def test_without_a_success_there_is_no_median():
    assert score([outcome(solved=False)]).median_moves is None
