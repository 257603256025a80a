"""A user's mistake ends in a sentence and a non-zero status, with nothing on standard output."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import toys
from latent_wm_ros.core.pictures import write_picture
from latent_wm_ros.data import Dataset
from processes import wait_until


@pytest.fixture
def clutter(latent_wm):
    """Good, empty and cut files of each kind, in the folder where commands run."""
    toys.dataset(Path('toy-play'))
    toys.dataset(Path('long-play'), lengths=[300] * 4)
    Dataset.create('empty-play', toys.EMBODIMENT)
    os.truncate(toys.dataset(Path('cut-play')).folder / 'episodes' / '000001.safetensors', 900)
    shutil.copytree(toys.SAMPLES / 'model_format_1', 'cut-model')
    os.truncate('cut-model/planner.safetensors', 20)
    Path('empty').mkdir()
    Path('empty.png').touch()
    noise = np.random.default_rng(0).integers(256, size=(96, 128, 3), dtype=np.uint8)
    write_picture('noise.png', noise)
    Path('cut.png').write_bytes(Path('noise.png').read_bytes()[:9000])


@pytest.mark.usefixtures('clutter')
@pytest.mark.parametrize(
    ('command', 'complaint'),
    [
        ('collect --task hanio --out new', "no task 'hanio'. Choose hanoi"),
        ('collect --out toy-play', 'toy-play holds other data'),
        ('collect --out noise.png', 'noise.png already holds something'),
        ('collect --out noise.png/play', 'noise.png'),
        ('train vqwm --data "[/b]typo" --out new', '[/b]typo is not a dataset'),
        ('train vqwm --data empty --out new', 'holds no dataset.json'),
        ('train vqwm --data empty-play --out new', 'has no episodes'),
        ('train vqwm --data cut-play --out new --encoder pixels', '000001.safetensors is cut'),
        ('train vqwm --data cut-model --out new', 'cut-model is not a dataset'),
        ('train vqwm --data toy-play --out cut-model', 'cut-model already holds something'),
        ('train vqwm --data long-play --out new --encoder dino', "no encoder 'dino'"),
        ('train vqwm --data toy-play --out new --encoder pixels', 'too small to learn from'),
        ('train vqwm --data toy-play --out new --device abacus', 'abacus'),
        ('eval hanio', 'no model folder hanio'),
        ('eval empty', 'holds no model.json'),
        ('eval toy-play', 'toy-play is not a model'),
        ('eval cut-model', 'planner.safetensors is cut'),
        ('eval hanoi --protocol towr', "no protocol 'towr'"),
        ('plan hanoi --start typo.png --goal noise.png', 'typo.png does not exist'),
        ('plan hanoi --start noise.png --goal empty.png', 'empty.png is empty'),
        ('plan hanoi --start noise.png --goal cut.png', 'cut.png is cut short'),
        ('plan hanoi --start noise.png --goal noise.png --out noise.png', 'would overwrite'),
        ('plan cut-model --start noise.png --goal noise.png', 'planner.safetensors is cut'),
        ('demo --via direct --model hanio', 'no model folder hanio'),
        ('demo --via direct --video noise.png', 'ending in .mp4'),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(latent_wm, command, complaint):
    before = set(Path().rglob('*'))
    result = latent_wm(*shlex.split(command), '--json')
    assert (result.status, result.out) == (1, '')
    assert result.err.splitlines()[-1].startswith('latent-wm: ')
    assert complaint in result.err.splitlines()[-1]
    assert 'Traceback' not in result.err
    assert set(Path().rglob('*')) == before


@pytest.mark.parametrize(
    ('command', 'complaint'),
    [
        ('', 'subcommand'),
        ('train', 'vqwm'),
        ('collect', '--out'),
        ('collect --out play --episodes 0', '0 is not a whole number'),
        ('eval hanoi --seed -1', '-1 is not a whole number'),
        ('eval hanoi --via pigeon', 'pigeon'),
    ],
)
def test_a_usage_error_is_named(latent_wm, command, complaint):
    result = latent_wm(*command.split())
    assert (result.status, result.out) == (2, '')
    assert complaint in result.err


def test_help_waits_for_no_heavy_library():
    command = [sys.executable, '-X', 'importtime', '-m', 'latent_wm_ros.cli', 'eval', '--help']
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition('|')[2].strip() for line in done.stderr.splitlines()}
    assert '--protocol' in done.stdout
    assert 'tyro' in imported
    assert not imported & {'numpy', 'torch', 'mujoco', 'rclpy'}


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_command_and_its_workers_quietly(tmp_path, number):
    arguments = ['collect', '--out', tmp_path, '--seed', '500000', '--workers', '1']
    with subprocess.Popen(
        [sys.executable, '-m', 'latent_wm_ros.cli', *arguments],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        try:
            wait_until(lambda: any(tmp_path.glob('episodes/0*')))
        finally:
            os.killpg(process.pid, number)
        errors = process.stderr.read()  # This ends when the last worker has let go of the pipe.
    assert process.returncode == 128 + number
    assert b'Traceback' not in errors
