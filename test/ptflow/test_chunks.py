import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.encoders.patch_layout import Layout, Look, Wish
from latent_wm_ros.methods.ptflow.controller import ChunkController

LAYOUT = Layout(cameras=1, patches=1, dims=2, state=1, gist=1)


class Echo:
    """A policy whose every action is the state."""

    horizon, device, config = 6, torch.device('cpu'), {'actions': 1}

    def __call__(self, patches, state, c, ahead):
        return state[:, None].repeat(1, self.horizon, 1)


def act(controller, state, number, age):
    latent = LAYOUT.pack_look(Look(np.zeros((1, 1, 2)), np.float32([state]), number, age))
    return controller.act(latent, np.zeros((1, 3, 2), np.float32))[0, 0]


def test_a_chunk_that_disagrees_with_the_last_is_faded_in():
    controller = ChunkController(Echo(), LAYOUT, stride=3, rate=20)
    actions = [
        act(controller, state, n, age) for n, state in enumerate([0, 1]) for age in range(3)
    ]
    assert actions[:3] == [0, 0, 0]
    assert (np.diff(actions[2:]) > 0).all()
    assert np.diff(actions).max() < 0.6
    assert actions[-1] > 0.85


def test_nothing_is_blended_across_a_gap_or_a_reset():
    controller = ChunkController(Echo(), LAYOUT, stride=3, rate=20)
    act(controller, 0, number=0, age=0)
    assert act(controller, 1, number=2, age=1) == 1
    controller.reset()
    assert act(controller, -1, number=3, age=0) == -1


@given(st.builds(Layout, *[st.integers(1, 5)] * 5))
def test_a_latent_gives_back_what_was_packed(layout):
    rng = np.random.default_rng(0)
    patches = rng.random((layout.cameras, layout.patches, layout.dims), np.float32)
    look = Look(patches, rng.random(layout.state, np.float32), 7, 2)
    wish = Wish(patches[0], rng.random((2, layout.gist), np.float32))
    np.testing.assert_equal(vars(layout.look(layout.pack_look(look))), vars(look))
    np.testing.assert_equal(vars(layout.wish(layout.pack_wish(wish))), vars(wish))
