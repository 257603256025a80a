"""Play as people record it: fast, with pauses, and with joint targets."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.arm import STATE, Arm
from latent_wm_ros.core import (
    ActionSpace,
    Camera,
    DatasetError,
    Embodiment,
    Episode,
    MismatchError,
)
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.resampling import split
from latent_wm_ros.runtime import takes as takes_module
from latent_wm_ros.runtime.takes import Takes

ARM = Arm.load('widowx_ai')
HOME = np.array([*ARM.profile.home, 0.02])
CAMERAS = (Camera('front', 8, 8), Camera('wrist', 8, 8))
BODY = Embodiment(ARM.name, ARM.joints, CAMERAS, ARM.joints, ActionSpace.targets(ARM.joints), 30.0)


def sway(seconds=8, rate=30):
    """Joints [T, 7]. The wrist turns, and the finger never moves."""
    t = np.arange(seconds * rate)[:, None] / rate
    return HOME + [0.3, 0.15, 0.15, 0.1, 0, 0.4, 0] * np.sin(t * [2, 3, 2.5, 1.7, 0, 2.2, 0])


def recording(joints, lag=0, shade=None, stamps=None, rate=30):
    """The arm gets to each target `lag` frames after the next."""
    count = len(joints)
    shade = np.zeros(count) if shade is None else shade
    frames = np.broadcast_to(shade.astype(np.uint8)[:, None, None, None], (count, 8, 8, 3))
    stamps = np.arange(count) * round(1e9 / rate) if stamps is None else stamps
    targets = joints[np.minimum(np.arange(1, count) + lag, count - 1)]
    return Episode({'front': frames, 'wrist': frames}, joints, stamps, targets)


def dataset(folder, *episodes, body=BODY, **options):
    made = Dataset.create(folder, body, **options)
    for episode in episodes:
        made.add(episode)
    return made


def paused(frames=300):
    joints = sway()
    return np.concatenate([joints[:100], np.repeat(joints[100:101], frames, 0), joints[100:]])


@pytest.mark.parametrize('lag', [0, 3])
def test_each_action_takes_the_arm_to_the_next_frame(lag, tmp_path):
    joints = sway()
    takes = Takes.of(dataset(tmp_path, recording(joints, lag)))
    (take,), body = takes.episodes.values(), takes.embodiment
    assert (body.rate, body.state) == (5, STATE)
    assert np.abs(take.actions).max() <= 1
    frames = np.rint(take.stamps * 30 / 1e9).astype(int)
    np.testing.assert_array_equal(np.diff(frames), 6)
    for t, action, then in zip(frames, take.actions, take.state[1:], strict=False):
        targets = ARM.targets(body.actions, action, ARM.named(joints[t]))
        np.testing.assert_allclose(ARM.state(targets), then, atol=2e-3)


@pytest.mark.parametrize('noise', [0, 0.0015])
def test_a_pause_is_dropped(noise, tmp_path):
    joints = paused()
    joints[:, :-1] += np.random.default_rng(0).normal(0, noise, (len(joints), 6))
    (take,) = Takes.of(dataset(tmp_path, recording(joints))).episodes.values()
    assert 40 <= len(take) <= 42
    assert np.diff(take.stamps).max() > 9e9  # The stamps stay true.


def test_a_take_ends_where_someone_changed_the_scene_in_a_pause(tmp_path):
    joints = paused()
    episode = recording(joints, shade=200 * (np.arange(len(joints)) > 250))
    takes = Takes.of(dataset(tmp_path, episode)).episodes.values()
    assert [np.unique(take.images['wrist'][:]).tolist() for take in takes] == [[0], [200]]


def test_a_take_ends_at_a_gap(tmp_path):
    stamps = np.arange(240) * 33_333_333 + 10**9 * (np.arange(240) >= 120)
    takes = Takes.of(dataset(tmp_path, recording(sway(), stamps=stamps))).episodes.values()
    assert [np.diff(take.stamps).max() < 0.25e9 for take in takes] == [True, True]


@pytest.mark.parametrize(('recorded', 'learned'), [(29.97, 5), (15, 5), (7, 7), (60, 5)])
def test_the_rate_is_a_whole_number_of_frames(recorded, learned, tmp_path):
    episode = recording(sway(), rate=recorded)
    takes = Takes.of(dataset(tmp_path, episode, body=replace(BODY, rate=recorded)))
    (take,) = takes.episodes.values()
    assert takes.embodiment.rate == learned
    assert np.median(np.diff(take.stamps)) == pytest.approx(1e9 / learned, rel=0.01)


def test_an_arm_without_a_profile_gets_joint_steps_and_a_still_joint_a_floor(tmp_path):
    takes = Takes.of(dataset(tmp_path, recording(sway()), body=replace(BODY, arm='unknown')))
    (take,), space = takes.episodes.values(), takes.embodiment.actions
    assert space.absolute == (False, False, False, False, True, False, True)
    assert min(space.scale) > 0
    moved = np.where(space.absolute, 0, take.state[:-1]) + take.actions * space.scale
    np.testing.assert_allclose(moved + space.offset, take.state[1:], atol=1e-3)


def test_held_out_takes_are_found_again_for_the_model(tmp_path):
    data = dataset(tmp_path, *(recording(sway(seconds)) for seconds in range(3, 9)))
    learned, held = Takes.of(data).hold_out()
    again = Takes.suiting(learned.embodiment, data).episodes
    unseen = [again[key] for key in sorted(again.keys() - learned.episodes.keys())]
    assert len(held) == 2
    np.testing.assert_equal([x.actions for x in unseen], [x.actions for x in held])


def test_mistakes_are_named(tmp_path, monkeypatch):
    data = dataset(tmp_path / 'a', recording(sway()))
    with pytest.raises(MismatchError, match='cannot be learned at 60 Hz'):
        Takes.of(data, rate=60)
    with pytest.raises(MismatchError, match='arm'):
        Takes.suiting(replace(Takes.of(data).embodiment, arm='panda'), data)
    with pytest.raises(DatasetError, match='--arm'):
        Takes.of(dataset(tmp_path / 'b', recording(sway()), provenance={'profile': 'gone.yaml'}))
    with pytest.raises(DatasetError, match='never moves'):
        Takes.of(dataset(tmp_path / 'c', recording(np.tile(HOME, (90, 1)))))
    monkeypatch.setattr(takes_module, 'MOST_FRAMES', 30)
    with pytest.raises(DatasetError, match='limit is 30'):
        Takes.of(data)


@given(st.integers(1, 2000))
def test_splitting_a_run_keeps_each_step_once(frames):
    parts = split(np.arange(frames))
    assert [t for part in parts for t in part[:-1]] == list(range(frames - 1))
    assert all(1 < len(part) <= 301 for part in parts)
