"""Datasets with known faults, and what inspection makes of them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.core import ActionSpace, Camera, Channel, Embodiment, Episode
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.inspection import Gap, Inspection, Timing

JOINTS = (Channel('elbow', 'rad'), Channel('wrist', 'rad'))
ARM = Embodiment('arm', JOINTS, (Camera('top', 8, 8),), JOINTS, ActionSpace.targets(JOINTS), 30.0)
FRAMES = 300


def take(seed=0, lag=3, rest=0, rate=30):
    """The elbow follows its targets `lag` frames late, and rests for the last `rest` frames."""
    rng = np.random.default_rng(seed)
    steps = rng.choice([-0.03, 0.03], FRAMES) * (np.arange(FRAMES) < FRAMES - rest)
    targets = np.column_stack([steps.cumsum(), np.ones(FRAMES)])
    state = targets[(np.arange(FRAMES) - 1 - lag).clip(0, FRAMES - 1)]
    images = rng.integers(256, size=(FRAMES, 8, 8, 3), dtype=np.uint8)
    stamps = 1_700_000_000 * 10**9 + np.arange(FRAMES) * 10**9 // rate
    return Episode({'top': images}, state, stamps, targets[:-1])


@pytest.fixture
def inspect(tmp_path):
    def run(*episodes, **changes):
        dataset = Dataset.create(tmp_path / 'play', replace(ARM, **changes))
        for episode in episodes:
            dataset.add(episode)
        return Inspection.of(dataset)

    return run


def test_a_sound_recording_is_measured_and_draws_no_warning(inspect):
    found = inspect(take(0, rest=90), take(1, rest=90))
    assert (found.episodes, found.frames, found.timing.gaps) == (2, 600, 0)
    assert found.timing.rate == pytest.approx(30)
    assert found.idle_share == pytest.approx(0.3, abs=0.03)
    assert (found.constant_joints, found.lag) == (['wrist'], pytest.approx(0.1))
    assert found.warnings() == []


@pytest.mark.parametrize(
    ('episode', 'warning'),
    [
        (take(rate=7, lag=0), 'at 7 Hz, not the stated 30 Hz'),
        (take(rest=200), 'The arm rests for 6'),
        (take(rest=FRAMES), 'never moves'),
        (take(lag=12), 'trails its actions by 0.40 s'),
        (take(lag=-3), '0.10 s before its actions'),
        (replace(take(), actions=np.zeros((FRAMES - 1, 2))), 'does not follow the actions'),
        (replace(take(), stamps=np.zeros(FRAMES)), 'stamps repeat'),
        (
            replace(take(), stamps=take().stamps + 10**9 * (np.arange(FRAMES) > 9)),
            '9% of the time',
        ),
        (replace(take(), images={'top': take().images['top'][::4].repeat(4, 0)}), 'top stands'),
    ],
)
def test_each_fault_draws_its_own_warning(inspect, episode, warning):
    (given_warning,) = inspect(episode).warnings()
    assert warning in given_warning


def test_the_lag_is_in_the_seconds_of_the_stamps(inspect):
    assert inspect(take(rate=15)).lag == pytest.approx(0.2)


def test_opaque_actions_have_a_lag_too(inspect):
    episode = take()
    steps = np.diff(episode.actions, axis=0, prepend=0)
    found = inspect(replace(episode, actions=steps), actions=ActionSpace.opaque(JOINTS))
    assert (found.actions, found.lag) == ('opaque', pytest.approx(0.1))


def test_a_bare_video_leaves_unknown_what_it_cannot_show(inspect):
    video = replace(take(), state=np.zeros((FRAMES, 0)), actions=None)
    found = inspect(video, state=(), actions=None)
    assert (found.idle_share, found.lag, found.constant_joints) == (None, None, [])
    assert len(found.warnings()) == 2


def test_a_single_frame_has_no_rate(inspect):
    whole = take()
    one = Episode({'top': whole.images['top'][:1]}, whole.state[:1], [0], whole.actions[:0])
    assert inspect(one).timing == Timing(0, None, None, None, 0, 0, None, 0)


@given(st.dictionaries(st.integers(0, FRAMES - 2), st.integers(2, 500), min_size=1, max_size=20))
def test_every_gap_is_found_and_none_lowers_the_rate(lost):
    intervals = np.array([1 + lost.get(t, 0) for t in range(FRAMES - 1)]) * 40_000_000
    stamps = np.cumsum([0, *intervals])
    timing = Timing.of([replace(take(), stamps=stamps)], [7])
    worst = int(intervals.argmax())
    assert (timing.gaps, timing.rate) == (len(lost), pytest.approx(25))
    assert timing.longest_gap == Gap(7, stamps[worst] / 1e9, intervals[worst] / 1e9)
