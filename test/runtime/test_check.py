"""Good and bad models of the lamps, and what the check says of each."""

import json
import os
import re
from dataclasses import replace
from unittest import mock

import lamps
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from latent_wm_ros.cli import main
from latent_wm_ros.core import DatasetError, LatentWMError
from latent_wm_ros.data import Dataset
from latent_wm_ros.runtime.check import Level, judge, latency, replay
from latent_wm_ros.runtime.check.findings import Limits
from latent_wm_ros.runtime.check.look_alikes import look_alikes
from latent_wm_ros.runtime.check.page import write_page
from latent_wm_ros.runtime.train import train_vqwm

HELD_OUT = [lamps.play(seed) for seed in range(1000, 1040)]


def shuffled(episodes):
    pool = np.random.default_rng(0).permutation(np.concatenate([e.actions for e in episodes]))
    ends = np.cumsum([len(episode.actions) for episode in episodes])
    return [replace(e, actions=a) for e, a in zip(episodes, np.split(pool, ends), strict=False)]


def trained(folders, episodes):
    folder = folders.mktemp('lamps')
    dataset = Dataset.create(folder / 'play', lamps.EMBODIMENT)
    for episode in episodes:
        dataset.add(episode)
    with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(folder / 'cache')):
        train_vqwm(folder / 'play', folder / 'model', encoder='pixels:16x8', preset='tiny')
    return folder / 'model'


@pytest.fixture(scope='module')
def good(tmp_path_factory):
    return trained(tmp_path_factory, map(lamps.play, range(300)))


@pytest.fixture(scope='module')
def starved(tmp_path_factory):
    return trained(tmp_path_factory, map(lamps.play, range(24)))


@pytest.fixture(autouse=True)
def steady_clock(monkeypatch):
    monkeypatch.setattr(latency, '_median_ms', lambda calls: 1.0)


def finding(judgement, name):
    return next(each for each in judgement.findings if each.criterion.name == name)


def test_a_good_model_passes_every_check(good):
    judgement = judge(good, HELD_OUT)
    assert {each.level for each in judgement.findings} == {Level.PASS}, str(judgement)
    assert judgement.verdict.startswith('Ready')
    assert json.loads(json.dumps(judgement.to_json(), allow_nan=False))['ok']


def test_a_model_of_shuffled_actions_fails_on_them(tmp_path_factory):
    model = trained(tmp_path_factory, shuffled([lamps.play(seed) for seed in range(100)]))
    judgement = judge(model, HELD_OUT)
    assert re.match(r'Do not run.*fails prediction.*control.*inspect', judgement.verdict)
    assert finding(judgement, 'coverage').level is Level.PASS


def test_a_model_of_too_little_play_fails_and_shows_what_to_record(starved):
    judgement = judge(starved, HELD_OUT)
    assert re.match(r'Do not run.*ecord more play', judgement.verdict)
    assert finding(judgement, 'prediction').level is Level.PASS
    assert judgement.wanted[0].images['front'].shape == (24, 48, 3)


def test_the_scene_that_training_lacked_is_the_one_most_wanted(tmp_path_factory):
    def lit(pictures):
        return (pictures[..., 18, (3 + 140 * lamps.BUTTONS).astype(int), 0] > 100).sum(-1)

    episodes = [e for e in map(lamps.play, range(200)) if lit(e.images['front']).max() < 3]
    judgement = judge(trained(tmp_path_factory, episodes), HELD_OUT)
    assert lit(judgement.wanted[0].images['front']) == 3


def test_a_slow_machine_fails(good, monkeypatch):
    monkeypatch.setattr(latency, '_median_ms', lambda calls: 70.0)
    assert re.search(r'fails latency\. Run the model on a GPU', judge(good, HELD_OUT).verdict)


def test_a_little_play_never_clears_a_model(good):
    judgement = judge(good, HELD_OUT[:1])
    assert judgement.level is not Level.PASS
    assert 'too few to be sure' in judgement.verdict
    assert finding(judgement, 'consistency').level is Level.UNKNOWN


def test_play_without_steps_or_actions_is_refused(good):
    with pytest.raises(DatasetError, match='no two frames'):
        judge(good, [])
    with pytest.raises(DatasetError, match='no actions'):
        judge(good, [replace(HELD_OUT[0], actions=None)])


@settings(max_examples=5)
@given(st.integers(0, 2**32))
def test_look_alikes_share_their_lamps_in_any_light(good, seed):
    rng = np.random.default_rng(seed)

    def relit(episode):
        pictures = np.roll(episode.images['front'], rng.integers(2), axis=2)
        pictures = (0.6 * pictures + 40) * rng.uniform(0.75, 1.25, 3)
        noisy = rng.normal(pictures, 2).clip(0, 255).astype(np.uint8)
        return replace(episode, images={'front': noisy})

    played = replay.Replay.of(good, [relit(e) for e in HELD_OUT], torch.device('cpu'))
    takes = played.takes[pairs := look_alikes(played)]
    rows = np.array([HELD_OUT[i].images['front'][t, 18] for i, t in played.origins])
    assert len(pairs) >= 20
    assert (takes[:, 0] != takes[:, 1]).all()
    np.testing.assert_array_equal(rows[pairs[:, 0]], rows[pairs[:, 1]])


def test_long_play_is_sampled_from_end_to_end(good, monkeypatch):
    monkeypatch.setattr(replay, 'MOST_FRAMES', 150)
    played = replay.Replay.of(good, HELD_OUT, torch.device('cpu'))
    assert 100 < len(played.latents) < 200
    assert played.takes.max() > 0.8 * len(HELD_OUT)


@given(st.floats(0, 2), st.floats(0, 2))
def test_a_worse_figure_never_gets_a_better_level(a, b):
    low, high = sorted([a, b])
    rank = list(Level).index
    assert rank(Limits(0.6, 0.8).level(low)) <= rank(Limits(0.6, 0.8).level(high))
    assert rank(Limits(0.9, 0.7).level(low)) >= rank(Limits(0.9, 0.7).level(high))


def test_the_page_stands_alone_and_keeps_names_as_text(starved, tmp_path):
    judgement, page = judge(starved, HELD_OUT), tmp_path / 'check.html'
    for _ in range(2):
        write_page(page, judgement, '<script>model', '"><b>{{ 6 * 7 }}')
    html = page.read_text()
    assert '<script' not in html
    assert '&gt;&lt;b&gt;{{ 6 * 7 }}' in html
    links = re.findall(r'(?:src|href)="(.{5})', html)
    assert all(link.startswith(('data:', '#')) for link in links)
    assert links.count('data:') == len(judgement.findings) + len(judgement.wanted)
    assert html.rindex(judgement.headline) > html.rindex('<img')

    page.write_text('My notes')
    with pytest.raises(LatentWMError, match='Choose another'):
        write_page(page, judgement, 'model', 'play')
    assert page.read_text() == 'My notes'


def test_the_command_judges_unseen_play_and_exits_by_the_verdict(good, starved, tmp_path, capsys):
    def check(model, data):
        arguments = ['check', model, '--data', data.parent / 'play', '--out', page, '--json']
        capsys.readouterr()
        return main(list(map(str, arguments))), json.loads(capsys.readouterr().out)

    page = tmp_path / 'check.html'
    status, fields = check(starved, good)
    assert (status, fields['ok'], fields['level']) == (1, False, 'fail')
    assert 'Do not run' in page.read_text()
    status, fields = check(good, good)
    assert (status, fields['ok'], fields['page']) == (0, True, str(page))
    assert fields['episodes'] < 30
