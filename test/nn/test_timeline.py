import torch
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.nn.neighbours import nearest, nearest_elsewhere
from latent_wm_ros.nn.timeline import Timeline

timelines = st.lists(st.integers(1, 9), min_size=1).map(torch.tensor).map(Timeline.of)


@given(timelines, st.integers(-12, 12))
def test_no_frame_leaves_its_episode(timeline, by):
    for moved in (timeline.shift(timeline.frames, by), timeline.anywhere(timeline.frames)):
        assert timeline.run[moved].equal(timeline.run)


@given(timelines, st.randoms())
def test_a_cut_parts_exactly_the_frames_asked_for(timeline, random):
    after = [t for t in timeline.continued.tolist() if random.random() < 0.3]
    cut = timeline.cut(torch.tensor(after, dtype=torch.long))
    assert set(cut.continued.tolist()) == set(timeline.continued.tolist()) - set(after)


@given(st.integers(0, 99), st.integers(1, 30), st.integers(1, 40))
def test_neighbours_are_those_of_brute_force(seed, count, k):
    queries, points = torch.randn(2, count, 5, generator=torch.Generator().manual_seed(seed))
    distances = torch.cdist(queries, points)
    found = distances.gather(1, nearest(queries, points, k))
    torch.testing.assert_close(found, distances.sort().values[:, :k])


@given(timelines)
def test_a_twin_is_from_another_episode_or_is_the_frame_itself(timeline):
    points = timeline.frames[:, None].float()
    twins = nearest_elsewhere(points, timeline.run, k=3, anchors=20)
    assert ((timeline.run[twins] != timeline.run[:, None]) | (twins == points)).all()


def test_a_stretch_that_stands_still_is_seldom_drawn():
    torch.manual_seed(0)
    values = torch.arange(200.0).clamp(max=100)[:, None]
    pool = Timeline.of(torch.tensor([200])).lively(values, gap=3)
    assert (pool <= 103).all()
    assert len(pool.unique()) > 95


def test_running_sums_begin_anew_in_each_run():
    sums = Timeline.of(torch.tensor([3, 2])).running_sum(torch.arange(1.0, 6)[:, None])
    assert sums[:, 0].tolist() == [0, 1, 3, 0, 4]
