"""The parts of `bench ptflow` that need no simulator, on the toy."""

from importlib import import_module

import numpy as np
import pytest

import puck
from latent_wm_ros.bench.pictures import perceptual_distance, psnr, ssim
from latent_wm_ros.bench.ptflow import Workshop, ptflow
from latent_wm_ros.bench.results import kept
from latent_wm_ros.data import Dataset


def test_picture_measures_rank_as_an_eye_would():
    truth, near, far = (puck.picture([x, 0.5])[None] for x in (0.3, 0.35, 0.8))
    assert psnr(truth + 5, truth) == pytest.approx(20 * np.log10(255 / 5))
    assert ssim(truth, truth) == pytest.approx(1)
    assert ssim(near, truth) > ssim(far, truth)
    same, close, distant = (perceptual_distance(each, truth) for each in (truth, near, far))
    assert same < 1e-6 < close < distant


class ToyShop(Workshop):
    def demonstrations(self):
        return Dataset.open(self.folder / 'data')

    def held_out(self):
        return Dataset.open(self.folder / 'held')


def test_it_gives_figures_and_plots(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(import_module('latent_wm_ros.bench.ptflow.video'), '_LENGTHS', (12,))
    monkeypatch.setattr(import_module('latent_wm_ros.bench.ptflow.latents'), '_FRAMES', 12)
    puck.dataset(tmp_path / 'data', 60)
    held = Dataset.create(tmp_path / 'held', puck.EMBODIMENT)
    for episode in map(puck.demonstrate, range(100, 112)):
        if len(episode) >= 12:
            held.add(episode)
    rows = ptflow(ToyShop(tmp_path, preset='tiny', device='cpu'), ['video', 'latents', 'latency'])
    values = {row.name: row.value for row in rows}
    assert np.isfinite(list(values.values())).all()
    assert values['psnr_12'] > values['psnr_12_repeat']
    assert {'roughness_dino', 'error_no_first_frame', 'chunk_median'} < values.keys()
    assert {path.name for path in tmp_path.glob('*.png')} == {'video.png', 'latents.png'}


def test_results_are_made_once(tmp_path):
    assert kept(tmp_path, 'a', lambda: [True]) == [True]
    assert kept(tmp_path, 'a', lambda: [False]) == [True]
