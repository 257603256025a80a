"""Each command, from its arguments to its files and its report."""

import json
import re
import shlex
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pytest

import toys
from latent_wm_ros import cli, ros
from latent_wm_ros.core.pictures import read_picture, write_picture
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import Pixels
from latent_wm_ros.nn.model_files import read_model
from latent_wm_ros.sim import HanoiSimulation
from toy_jobs import dataset_features

DOCS = Path(__file__).parents[2] / 'docs'
SEED = 500_000


@pytest.fixture
def pictures(latent_wm):
    with closing(HanoiSimulation()) as simulation:
        write_picture('goal.png', simulation.reset(SEED, 'tower').images['front'])
        write_picture('start.png', simulation.pictures()['front'])


@pytest.fixture
def quick_film(monkeypatch):
    """The large picture takes most of a demo's time, and has its own test."""
    monkeypatch.setattr(HanoiSimulation, 'film', lambda _: np.zeros((48, 64, 3), np.uint8))


def reported(result):
    assert result.status == 0, result.err
    return json.loads(result.out)


def examples(page, language):
    return re.findall(rf'```{language}\n(.*?)```', (DOCS / page).read_text(), re.DOTALL)


def test_collect_makes_the_dataset_that_the_docs_read(latent_wm):
    result = latent_wm('collect', '--episodes', 2, '--seed', SEED, '--out', 'play', '--json')
    frames = sum(map(len, Dataset.open('play')))
    assert reported(result) == {'dataset': 'play', 'episodes': 2, 'frames': frames}
    assert '2/2' in result.err
    (example,) = examples('formats.md', 'python')
    exec(example, {})
    assert len(Dataset.open('subset')) == 1


def test_train_writes_a_model_of_the_play_with_the_options_given(latent_wm):
    latent_wm('collect', '--episodes', 6, '--seed', SEED, '--out', 'play')
    command = 'train vqwm --data play --out model --seed 3 --preset tiny --encoder pixels:16x12'
    fields = reported(latent_wm(*command.split(), '--json'))
    assert (fields['model'], fields['episodes'], fields['encoder']) == ('model', 6, 'pixels:16x12')
    assert read_model('model').provenance['seed'] == 3


def test_every_command_line_in_the_docs_parses():
    blocks = [b for page in (*DOCS.rglob('*.md'), '../README.md') for b in examples(page, 'sh')]
    lines = re.findall(r'^latent-wm .*', ''.join(blocks), re.MULTILINE)
    words = [shlex.split(line, comments=True) for line in lines]
    for _, *arguments in words:
        assert callable(cli.parse(arguments).run)
    assert {line[1] for line in words} == set(cli.COMMANDS)


def test_bench_reports_rows(latent_wm):
    rows = reported(latent_wm('bench', 'speed', '--episodes', 2, '--json'))['rows']
    assert 'goal_to_plan_median' in {row['name'] for row in rows}
    assert all(row['value'] > 0 and row['unit'] == 'ms' for row in rows)


def test_the_readme_example_moves_the_tower():
    (example,) = examples('../README.md', 'python')
    names = {}
    exec(example, names)
    assert (names['agent'].status, names['info']['pegs']) == ('reached', [2, 2, 2, 2])


def test_eval_reports_a_rate_with_its_interval(latent_wm):
    fields = reported(latent_wm('eval', 'hanoi', '--episodes', 2, '--seed', SEED, '--json'))
    assert (fields['episodes'], fields['successes'], fields['success_rate']) == (2, 2, 1)
    assert fields['interval'] == pytest.approx([0.3424, 1], abs=1e-4)
    assert (fields['false_reached'], fields['rule_broken'], fields['failures']) == (0, 0, [])


@pytest.mark.usefixtures('quick_film')
def test_the_demo_solves_the_tower_and_leaves_pictures_to_plan_with(latent_wm, monkeypatch):
    monkeypatch.setattr(ros, 'ros_available', lambda: False)
    result = latent_wm('demo', '--seed', SEED, '--json')
    demo = reported(result)
    assert (demo['solved'], demo['via']) == (True, 'direct')
    assert 'ROS 2 is not installed' in result.err
    with av.open(demo['video']) as video:
        assert video.streams.video[0].frames > demo['frames']

    ends = ['--start', demo['start'], '--goal', demo['goal']]
    plan = reported(latent_wm('plan', 'hanoi', *ends, '--json'))
    assert plan['subgoals'] >= 15
    assert 0.5 < plan['seconds'] / (demo['frames'] / 5) < 2
    assert read_picture(plan['strip']).size > 15 * read_picture(demo['goal']).size


@pytest.mark.usefixtures('quick_film')
def test_an_unsolved_demo_says_why_and_fails(latent_wm, monkeypatch):
    monkeypatch.setattr(HanoiSimulation, 'budget', 3)
    result = latent_wm('demo', '--seed', SEED, '--via', 'direct')
    assert result.status == 1
    assert 'Not solved. The budget of 3 frames ran out.' in result.out


@pytest.mark.usefixtures('pictures')
def test_plan_takes_a_screenshot_and_refuses_another_scene(latent_wm):
    write_picture('large.jpg', read_picture('goal.png').repeat(5, 0).repeat(5, 1))
    write_picture('upside-down.png', read_picture('goal.png')[::-1])
    refused = latent_wm('plan', 'hanoi', '--start', 'start.png', '--goal', 'upside-down.png')
    assert (refused.status, Path('plan.png').exists()) == (1, False)
    assert latent_wm('plan', 'hanoi', '--start', 'start.png', '--goal', 'large.jpg').status == 0


def test_the_cache_can_be_seen_and_cleared(latent_wm):
    features = dataset_features(toys.dataset(Path('play')), Pixels())
    assert reported(latent_wm('cache', '--json'))['bytes'] == features.nbytes
    assert features.filename.name in latent_wm('cache').out
    assert reported(latent_wm('cache', '--clear', '--json'))['files'] == {}
    assert not features.filename.exists()
