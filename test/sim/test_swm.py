"""Real steps of stable-worldmodel's environments, under its own evaluator."""

import json
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from latent_wm_ros.bench.vqwm import Workshop, vqwm
from latent_wm_ros.bench.vqwm.baselines import Blind
from latent_wm_ros.cli import main
from latent_wm_ros.core import MismatchError
from latent_wm_ros.core.environment import environment
from latent_wm_ros.methods.vqwm.factored.config import PRESETS, Config
from latent_wm_ros.runtime import Agent
from latent_wm_ros.runtime.swm import AgentPolicy
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.sim.swm.install import swm

pytestmark = [
    pytest.mark.skipif(
        not find_spec('stable_worldmodel'),
        reason='stable-worldmodel is not installed. `make setup-all` adds it.',
    ),
    pytest.mark.filterwarnings('ignore::UserWarning:gymnasium'),
]


class Replay:
    """Repeats what the play did from the first picture that it is shown."""

    def __init__(self, moments, actions):
        self.states, self.actions = [moment.proprio for moment in moments], actions

    def set_env(self, env):
        self.left = None

    def get_action(self, info):
        if self.left is None:
            start = np.abs(self.states - info['proprio'][0, 0]).sum(1).argmin()
            self.left = iter(self.actions[start:])
        return next(self.left, 0 * self.actions[0])[None]


@pytest.mark.parametrize('name', ['cube', 'scene', 'visual-scene', 'walker'])
def test_play_depends_on_its_seed_alone(name):
    chosen = task(name)
    with closing(chosen.simulation()) as arena:
        arena.steps = 12
        first, other, again = (chosen.play(arena, seed=seed) for seed in (1, 2, 1))
    assert first.images['front'].shape == (13, 64, 64, 3)
    assert first.state.shape == (13, len(arena.embodiment.state))
    assert (first.images['front'][0] != first.images['front'][-1]).any()
    assert (first.truth['qpos'][0] != other.truth['qpos'][0]).any()
    np.testing.assert_array_equal(first.images['front'], again.images['front'])
    np.testing.assert_array_equal(first.actions, again.actions)


@pytest.mark.parametrize(
    ('name', 'protocol'), [('cube', 'hard'), ('scene', 'offset'), ('walker', 'offset')]
)
def test_the_plays_own_actions_succeed_where_doing_nothing_fails(name, protocol):
    with closing(task(name).simulation()) as arena:
        played = arena.rehearse(0)
        arena.rehearse = lambda seed: played
        idle = [arena.trial(Blind(0, 0), seed, protocol, blind=True) for seed in range(4)]
        assert arena.trial(Replay(*played), idle.index(False), protocol)


def test_visual_scene_gives_the_seeds_goal_and_750_steps():
    goals = []

    def note(info):
        goals.append(info['goal'].tobytes())
        return np.zeros((1, 5), np.float32)

    policy = SimpleNamespace(set_env=lambda env: None, get_action=note)
    with closing(task('visual-scene').simulation()) as arena:
        assert not arena.trial(policy, 3, 'official')
        assert (len(goals), len(set(goals))) == (750, 1)
        assert arena._world.envs.envs[0].unwrapped.cur_task_id == 4


@pytest.fixture(scope='module')
def workshop(tmp_path_factory):
    """Its models have had a few steps of training, on a few episodes."""
    folder = tmp_path_factory.mktemp('bench')
    brief = replace(PRESETS['tiny'], **{name: 30 for name in vars(Config()) if '_steps' in name})
    with pytest.MonkeyPatch.context() as patch, environment({'XDG_CACHE_HOME': str(folder)}):
        patch.setitem(PRESETS, 'tiny', brief)
        yield Workshop(folder, episodes=1, preset='tiny', device='cpu', play=0.004)


def test_the_benchmark_gives_every_baseline_and_resumes(workshop):
    rows = vqwm(workshop, ['walker'])
    ours = {
        f'walker_{inputs}{how}'
        for inputs in ('proprio', 'images')
        for how in ('', '_cem', '_controller')
    }
    rates = ours | {'walker_nothing', 'walker_random'}
    assert {row.name for row in rows} == rates | {f'{name}_plan' for name in rates}
    assert vqwm(workshop, ['walker']) == rows


def test_eval_goes_by_the_evaluator_and_refuses_another_robots_model(workshop, capsys):
    model = str(workshop.model('walker', proprioception=True))
    assert not main(['eval', model, '--task', 'walker', '--episodes', '1', '--json'])
    assert json.loads(capsys.readouterr().out)['episodes'] == 1
    assert main(['eval', model, '--task', 'walker', '--via', 'ros']) == 1
    assert main(['eval', 'hanoi', '--task', 'walker', '--episodes', '1']) == 1
    assert 'dm_control_walker' in capsys.readouterr().err


def test_the_policy_serves_several_environments_from_pictures_alone(workshop):
    agents = [Agent.load(workshop.model('walker', proprioception=False), 'cpu') for _ in range(2)]
    world = swm().World('swm/WalkerDMControl-v0', num_envs=2, image_shape=(64, 64))
    with pytest.raises(MismatchError, match='an agent for each'):
        world.set_policy(AgentPolicy(agents[0]))
    world.set_policy(AgentPolicy(*agents))
    world.reset(seed=0)
    info = {name: world.infos[name] for name in ('pixels', 'step_idx')}
    actions = world.policy.get_action(info | {'goal': info['pixels'][::-1]})
    assert world.envs.action_space.contains(actions)
    world.close()
