import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.methods.ptflow.clips import Clips, Demonstrations
from latent_wm_ros.methods.ptflow.config import PRESETS, TIME_UNIT
from latent_wm_ros.methods.ptflow.field import integrate, integrate_each
from latent_wm_ros.methods.ptflow.flow import Flow
from latent_wm_ros.methods.ptflow.training import MOMENTS, true_speed
from latent_wm_ros.nn.timeline import Timeline

START = torch.tensor([[1.0, 0.0], [0.0, 2.0]])
times = st.floats(-2, 2, width=32)


def spin(tau, z):
    """Turns z by τ + τ² radians."""
    return (1 + 2 * tau[..., None]) * torch.stack([-z[:, 1], z[:, 0]], dim=1)


def spun(tau):
    cos, sin = math.cos(tau + tau**2), math.sin(tau + tau**2)
    return START @ torch.tensor([[cos, sin], [-sin, cos]])


@given(st.lists(times, min_size=1, max_size=5), times)
def test_the_solver_meets_a_closed_form_at_any_times_from_any_start(taus, since):
    path = integrate(spin, spun(since), torch.tensor(taus), since)
    torch.testing.assert_close(path, torch.stack([spun(t) for t in taus]), atol=0.01, rtol=0)


@given(times, st.lists(times, max_size=4))
def test_a_frame_does_not_depend_on_which_others_are_asked_for(tau, others):
    alone = integrate(spin, START, torch.tensor([tau]))[0]
    torch.testing.assert_close(integrate(spin, START, torch.tensor([tau, *others]))[0], alone)


def test_the_papers_preset_has_one_token_of_768_for_256_patches():
    config = PRESETS['paper']
    with torch.device('meta'):
        flow = Flow(
            256, config.dims, 128, config.latent, config.width, config.layers, config.hidden
        )
        s = torch.zeros(2, 256, 768)
        assert flow.read(s, s).shape == (2, 768)
        assert flow.rebuild(flow.read(s, s), s).shape == s.shape


def test_each_token_can_go_to_a_time_of_its_own():
    reached = integrate_each(spin, START, torch.tensor([0.5, -1.0]), steps=8)
    expected = torch.stack([spun(0.5)[0], spun(-1.0)[1]])
    torch.testing.assert_close(reached, expected, atol=0.001, rtol=0)


def drifting(lengths, tasks, rate=10.0):
    """Episodes whose features move along a straight line."""
    count = sum(lengths)
    slope = np.random.default_rng(0).normal(size=(1, 4, 3)) / 100
    return Demonstrations(
        features=np.arange(count)[:, None, None, None] * slope,
        picture=None,
        state=torch.zeros(count, 1),
        actions=torch.zeros(count, 1),
        timeline=Timeline.of(torch.tensor(lengths)),
        rate=rate,
        tasks=torch.tensor(tasks),
        gist=torch.zeros(len(lengths), 2, 8),
    )


def test_the_true_speed_is_the_tokens_change_over_time():
    torch.manual_seed(0)
    shown = drifting([30], [0])
    flow, first, last = (
        Flow.sized_for(shown, PRESETS['tiny']),
        torch.tensor([2]),
        torch.tensor([29]),
    )
    clips, s0 = Clips(first, last, last, torch.tensor([[10]])), shown.patches(first)
    before, now, after = (shown.patches(torch.tensor([t])) for t in (9, 10, 11))
    change = (flow.read(after, s0) - flow.read(before, s0)) / 2 * shown.rate * TIME_UNIT
    torch.testing.assert_close(true_speed(flow, shown, clips, now, s0), change, atol=0.005, rtol=0)


@pytest.mark.parametrize('anchored', [True, False])
def test_only_the_ablation_ignores_the_first_frame(anchored):
    flow = Flow.sized_for(drifting([5], [0]), PRESETS['tiny'], anchored)
    s, one, other = torch.randn(3, 1, 4, 3)
    z = flow.read(s, one)
    assert torch.equal(z, flow.read(s, other)) != anchored
    assert torch.equal(flow.rebuild(z, one), flow.rebuild(z, other)) != anchored


@given(st.lists(st.tuples(st.integers(2, 90), st.integers(0, 2)), min_size=1, max_size=6))
def test_clips_stay_in_their_episode_and_goals_in_their_task(episodes):
    torch.manual_seed(0)
    shown = drifting(*map(list, zip(*episodes, strict=True)))
    clips, line = shown.clips(50, MOMENTS), shown.timeline
    assert (line.run[shown.within(clips, clips.now)] == line.run[clips.first, None]).all()
    assert (shown.tasks[line.run[clips.goal]] == shown.tasks[line.run[clips.first]]).all()
    assert ((clips.goal == clips.last) | (clips.goal == line.last[clips.goal])).all()
