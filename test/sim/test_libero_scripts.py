from importlib.util import find_spec

import numpy as np
import pytest

from latent_wm_ros.sim.libero import install
from latent_wm_ros.sim.libero.scripts import advise
from latent_wm_ros.sim.libero.suite import PROBLEMS
from latent_wm_ros.sim.libero.wobble import wobble
from latent_wm_ros.sim.libero.world import World

pytestmark = pytest.mark.skipif(
    not (find_spec('libero') and install.test_assets()),
    reason='LIBERO and its test assets are not installed: run `make setup-all`',
)

MOST_PERIODS = 150


@pytest.mark.parametrize('task', [2, 3, 9], ids=['stove', 'drawer', 'microwave'])
def test_a_wobbling_demonstrator_solves_its_task(task, monkeypatch):
    monkeypatch.setenv(install.ASSETS, str(install.test_assets()))
    world = World(PROBLEMS[task])
    world.lay_out(500_000)
    pushes = wobble(np.random.default_rng(0), 10)
    for _ in range(MOST_PERIODS):
        advice = advise(world)
        if advice.finished:
            break
        assert advice.action.dtype == np.float32
        assert np.abs(advice.action).max() <= 1
        assert 0 < advice.room <= 1
        executed = np.clip(advice.action + advice.room * next(pushes), -1, 1)
        world.step(executed)
        world.step(executed)
    assert advice.finished
    assert world.solved
