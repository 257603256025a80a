import json
from pathlib import Path

import numpy as np
import pytest

import toys
from latent_wm_ros.core.pictures import read_picture, write_picture


@pytest.fixture(autouse=True)
def _play(latent_wm):
    toys.dataset(Path('play'))


def test_inspect_reports_and_draws_every_camera(latent_wm):
    fields = json.loads(latent_wm('inspect', 'play', '--json').out)
    assert (fields['episodes'], fields['frames'], fields['rate']) == (3, 12, pytest.approx(5))
    assert read_picture(fields['sheet']).shape[0] > 3 * 2 * 132
    again = latent_wm('inspect', 'play')
    assert again.status == 0
    assert 'wrist 8x8, front 16x12' in again.out


def test_inspect_replaces_no_picture_but_its_own(latent_wm):
    write_picture('contact-sheet.png', np.zeros((2, 2, 3), np.uint8))
    result = latent_wm('inspect', 'play')
    assert (result.status, read_picture('contact-sheet.png').shape) == (1, (2, 2, 3))
    assert 'Choose another with --out' in result.err
    assert 'End its name in .png' in latent_wm('inspect', 'play', '--out', 'sheet.txt').err
