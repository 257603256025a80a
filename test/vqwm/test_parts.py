"""Each part against a closed form or brute force."""

import math

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.encoders.scene import SCENE_DIMS
from latent_wm_ros.methods.vqwm.codebook import NO_CODE, assign, build_codebook, greedy_cover
from latent_wm_ros.methods.vqwm.config import Config
from latent_wm_ros.methods.vqwm.dynamics import train_dynamics, transitions
from latent_wm_ros.methods.vqwm.graph import Graph
from latent_wm_ros.methods.vqwm.passage import FirstPassage
from latent_wm_ros.methods.vqwm.play import Play
from latent_wm_ros.nn.timeline import Timeline

ONE_WAY = FirstPassage(lambda z, goal: (goal - z).clamp(0, 1), torch.add, 0.25, horizon=8)
"""A controller that can only go forwards, by at most one."""


def line(*positions):
    return torch.nn.functional.pad(torch.tensor(positions).float()[:, None], (SCENE_DIMS, 0))


def play_of(*episodes):
    latents = line(*(x for episode in episodes for x in episode))
    timeline = Timeline.of(torch.tensor([len(episode) for episode in episodes]))
    return Play(latents, latents[:, :1], latents[:, :1], timeline, Config())


@given(st.integers(-40, 40).map(lambda n: n / 3))
def test_first_passage_counts_calls_and_is_infinite_out_of_reach(gap):
    calls = math.ceil(gap - 0.25)
    expected = calls if gap >= 0 and calls <= 8 else math.inf
    assert ONE_WAY(line(0, 0), line(gap, 2)).tolist() == [expected, 2]


def test_a_state_takes_the_code_it_reaches_soonest_not_the_nearest():
    codes, times = assign(line(0.5, 3, 3.5), line(0, 3), ONE_WAY, within=8, among=2)
    assert codes.tolist() == [1, 1, NO_CODE]
    assert times.tolist() == [3, 0, math.inf]


@given(st.lists(st.sets(st.integers(0, 19), min_size=1).map(sorted).map(np.array)))
def test_the_cover_covers_and_always_takes_the_best_region(regions):
    left = set().union(*regions)
    for i in greedy_cover(regions, 20):
        assert len(left & set(regions[i])) == max(len(left & set(r)) for r in regions) > 0
        left -= set(regions[i])
    assert not left


def test_every_frame_of_well_trodden_play_reaches_a_code():
    play = play_of(*[range(12)] * 5)
    codes = play.latents[build_codebook(play, ONE_WAY, region=2, neighbours=96)]
    assert len(codes) <= 6
    assert NO_CODE not in assign(play.latents, codes, ONE_WAY, within=2, among=4)[0]


def test_pairs_stay_in_their_episode_and_stop_short_of_a_loop():
    play = play_of([0, 1, 2, 3, 2, 1, 0], range(20))
    frames, goals = play.pairs(5000)
    assert set(goals[frames == 1].tolist()) == {1, 2, 3}
    assert set((goals - frames)[frames >= 7].tolist()) == set(range(play.horizon + 1))
    assert play.timeline.run[frames].equal(play.timeline.run[goals])


def test_transitions_skip_uncoded_frames_and_never_join_episodes():
    seen, _ = transitions(play_of(range(4), range(2)), torch.tensor([0, 0, NO_CODE, 1, 2, 3]), 2)
    assert seen.unique(dim=0).tolist() == [[0, 1], [2, 3]]


def test_the_dynamics_recall_what_was_seen_and_reject_the_rest():
    torch.manual_seed(0)
    seen = [[q, (q + step) % 30] for q in range(29) for step in (1, 7)]
    config = Config(action_codes=16, dynamics_steps=250)
    dynamics = train_dynamics(torch.randn(30, 6), torch.tensor(seen), config)
    assert dynamics.successors().tolist() == sorted(seen)


def graph_of(size, edges, doubted=()):
    doubts = np.array([edge in doubted for edge in edges])
    return Graph(np.zeros(size, int), np.array(edges), np.array([1 + a for a, _ in edges]), doubts)


@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, unique=True),
    st.sets(st.integers(0, 7), min_size=1),
)
def test_the_search_is_breadth_first(edges, goals):
    hops = dict.fromkeys(goals, 0)
    for depth in range(1, 8):
        hops |= {a: depth for a, b in edges if hops.get(b) == depth - 1 and a not in hops}
    graph = graph_of(8, edges)
    routes = graph.search(np.array(list(goals)), {})
    assert routes.costs.tolist() == [hops.get(code, math.inf) for code in range(8)]
    for code, count in hops.items():
        route = routes.starting_at(code)
        assert (len(route), route[-1] in goals) == (count + 1, True)
        assert graph.durations(route).tolist() == [1 + a for a in route[:-1]]


def test_a_failed_or_doubted_step_is_avoided_unless_it_is_the_only_way():
    edges, goal = [(0, 1), (0, 2), (2, 1)], np.array([1])
    assert graph_of(3, edges).search(goal, {}).starting_at(0) == [0, 1]
    assert graph_of(3, edges).search(goal, {(0, 1): 1}).starting_at(0) == [0, 2, 1]
    assert graph_of(3, edges, doubted=[(0, 1)]).search(goal, {}).starting_at(0) == [0, 2, 1]
    assert graph_of(3, edges[:1]).search(goal, {(0, 1): 5}).starting_at(0) == [0, 1]


def test_a_bridge_between_scenes_is_a_last_resort_if_it_keeps_failing():
    """Codes 0 and 1 share a scene, and so do 2 and 3. The long way round is by 4 to 23."""
    scenes = np.array([0, 0, 1, 1, *range(2, 22)])
    edges = [(0, 2), (0, 1), (1, 3), (3, 2), (0, 4), *((i, i + 1) for i in range(4, 23)), (23, 2)]

    def first_step(doubted, failures):
        doubts = np.array([edge in doubted for edge in edges])
        found = Graph(scenes, np.array(edges), np.ones(len(edges), int), doubts)
        return found.search(np.array([2]), failures).starting_at(0)[1]

    assert first_step([], {}) == 2
    assert first_step([(0, 2)], {(0, 2): 1}) == 1
    assert first_step([], {(0, 2): 2, (1, 3): 1}) == 4
