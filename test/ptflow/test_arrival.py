from types import SimpleNamespace

import numpy as np
import pytest

from latent_wm_ros.core import Guidance, Status
from latent_wm_ros.encoders.patch_layout import Layout, Look, Wish
from latent_wm_ros.methods.ptflow.planner import FlowPlanner

LAYOUT = Layout(cameras=1, patches=1, dims=2, state=1, gist=1)
RATE = 2


def seconds_to_arrive(clock):
    """With a clock that reads these seconds, one frame after another."""
    flow, readings = SimpleNamespace(config={'latent': 2}), iter(clock)
    planner = FlowPlanner(flow, None, 'none', LAYOUT, RATE, patience=100)
    planner._guide_from = lambda *_: Guidance(Status.RUNNING, frames_left=next(readings) * RATE)
    planner.set_goal(LAYOUT.pack_wish(Wish(np.zeros((1, 2)), np.zeros((2, 1)))))
    for frame in range(len(clock)):
        latent = LAYOUT.pack_look(Look(np.zeros((1, 1, 2)), np.zeros(1), frame, 0))
        if planner.step(latent).status is Status.REACHED:
            return frame / RATE
    return None


@pytest.mark.parametrize(
    ('clock', 'seconds'),
    [
        pytest.param([0], 0, id='there already'),
        pytest.param([3, 0, 0, 0, 0, 0], 2, id='it stays'),
        pytest.param([3, 0, 1, 1.5, 1.5, 3], 2, id='the hand drifts on'),
        pytest.param([3, 0, 5, 1, 1, 1, 1], None, id='a blip'),
        pytest.param([3, 1, 1, 1, 1, 1, 1], None, id='never close'),
    ],
)
def test_arrival(clock, seconds):
    assert seconds_to_arrive(clock) == seconds
