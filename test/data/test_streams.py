import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.core import ActionSpace, Camera, Channel, Embodiment, PictureError
from latent_wm_ros.data import streams as module
from latent_wm_ros.data.streams import SECOND, Streams

EPOCH = 1_700_000_000 * SECOND + 1
MS = 10**6
JOINTS = (Channel('arm', 'rad'), Channel('finger', 'm'))


def grey(level):
    return np.full((8, 8, 3), level % 256, np.uint8)


def assemble(events, cameras=('front',), **options):
    """Events are (milliseconds, stream, value), in the order of their arrival."""
    sized = tuple(Camera(name, 8, 8) for name in cameras)
    episodes = []
    embodiment = Embodiment('arm', JOINTS, sized, JOINTS, ActionSpace.targets(JOINTS), 10)
    streams = Streams(embodiment, episodes.append, **options)
    for time, stream, value in events:
        if stream in cameras:
            streams.picture(stream, EPOCH + time * MS, grey(value))
        else:
            getattr(streams, stream)(EPOCH + time * MS, value)
    early = len(episodes)
    streams.finish()
    return episodes, streams.left_out, early


def play(frames, joints=None):
    joints = range(frames[0], frames[-1] + 40, 40) if joints is None else joints
    events = [(t, 'front', t // 100) for t in frames]
    events += [(t, 'joints', {'arm': t / 1000, 'finger': 0.5, 'other': 9}) for t in joints]
    return in_order(events)


def in_order(events):
    return sorted(events, key=lambda event: event[0])


def times(episode):
    return ((episode.stamps - EPOCH) / MS).tolist()


def test_a_row_has_its_true_stamp_the_joints_then_and_the_nearest_other_picture():
    wrist = [(t, 'wrist', t // 10) for t in range(5, 1000, 70)]
    [episode], *_ = assemble(in_order(play(range(0, 1000, 143)) + wrist), ('front', 'wrist'))
    assert times(episode) == list(range(0, 1000, 143))
    np.testing.assert_allclose(episode.state, [[t / 1000, 0.5] for t in times(episode)], atol=1e-6)
    nearest = [min(wrist, key=lambda event: abs(event[0] - t))[2] for t in times(episode)]
    assert episode.images['wrist'][:, 0, 0, 0].tolist() == nearest


@pytest.mark.parametrize('sent', [300, 301, 399])
def test_a_step_commands_row_holds_the_frame_from_before_the_move(sent):
    commands = [(0, 'command', {'arm': 0.0}), (sent, 'command', {'arm': 7.0})]
    [episode], *_ = assemble(in_order(play(range(0, 700, 100)) + commands))
    assert episode.actions[:, 0].tolist() == [0, 0, 0, 7, 7, 7]


def test_joints_are_commanded_apart_and_follow_the_next_state_until_they_are():
    commands = [(150, 'command', {'finger': 2.0}), (250, 'command', {'arm': 7, 'finger': np.nan})]
    [episode], *_ = assemble(in_order(play(range(0, 400, 100)) + commands))
    np.testing.assert_allclose(episode.actions, [[0.1, 0.5], [0.2, 2], [7, 2]])


@given(st.integers(0, 2**32 - 1), st.integers(1, 8))
def test_disorder_changes_nothing_and_no_frame_is_lost(seed, longest):
    random = np.random.default_rng(seed)
    frames = np.cumsum(random.choice([100, 130, 3000], 80, p=[0.6, 0.37, 0.03])).tolist()
    commands = [(t, 'command', {'arm': t}) for t in range(0, frames[-1], 170)]
    events = in_order(play(frames) + commands)
    shuffled = sorted(events, key=lambda event: event[0] + random.integers(900))
    episodes, left_out, _ = assemble(shuffled, longest=longest * SECOND)
    assert [t for episode in episodes for t in times(episode)] == frames
    assert not left_out
    for episode in episodes:
        own = np.array(times(episode))
        assert np.ptp(own) < 1000 * longest
        assert (np.diff(own) < 3000).all() or len(own) < 4
        np.testing.assert_allclose(episode.state[:, 0], own / 1000, rtol=1e-6)
        np.testing.assert_array_equal(episode.actions[:, 0], (own[1:] - 1) // 170 * 170)


def test_a_long_stream_is_stored_as_it_comes_in_episodes_of_two_minutes():
    episodes, _, early = assemble(play(range(0, 300_000, 200)))
    assert ([len(episode) for episode in episodes], early) == ([600, 600, 300], 2)


def test_large_pictures_end_an_episode_early(monkeypatch):
    monkeypatch.setattr(module, 'MOST_BYTES', 20_000)
    episodes, *_ = assemble(play(range(0, 30_000, 100)))
    assert len(episodes) > 3
    assert sum(map(len, episodes)) == 300


def test_a_clock_that_jumps_back_begins_an_episode():
    episodes, left_out, _ = assemble(2 * play(range(0, 5000, 100)))
    assert ([len(episode) for episode in episodes], left_out) == ([50, 50], {})


def test_pictures_without_joints_or_a_stamp_of_their_own_are_counted():
    joints = [*range(0, 1001, 20), *range(4000, 5000, 20)]
    episodes, left_out, _ = assemble(play([0, *range(0, 5000, 100)], joints))
    assert [len(episode) for episode in episodes] == [16, 15]
    assert sorted(left_out.values()) == [1, 19]


def test_a_picture_of_another_size_is_refused():
    streams = Streams(Embodiment('arm', (), (Camera('front', 4, 4),), (), None, 10), print)
    with pytest.raises(PictureError, match='8x8, among ones of 4x4'):
        streams.picture('front', 0, grey(0))
