"""The Makefile's installers, on a pretend machine that lacks Mesa."""

import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / 'tools'
LIBRARIES = 'libEGL.so.1 libGL.so.1 libgthread-2.0.so.0'
COMMANDS = {
    'uname': 'echo Linux',
    'ldconfig': f'echo {LIBRARIES}',
    'apt-get': 'echo apt-get "$@"',
    'sudo': 'exit 1',
    'id': 'echo 1000',
}
INSTALL = 'apt-get install -y --no-install-recommends libegl-mesa0 libgl1-mesa-dri'


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv('PATH', str(tmp_path), prepend=':')

    def run(command=(TOOLS / 'install-system-packages', sys.executable), **changes):
        for name, body in {**COMMANDS, **changes}.items():
            (tmp_path / name).write_text(f'#!/bin/sh\n{body}\n')
            (tmp_path / name).chmod(0o755)
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def test_root_installs_only_what_is_missing(machine):
    ended = machine(id='echo 0')
    assert (ended.returncode, ended.stdout) == (0, f'apt-get update\n{INSTALL}\n')


def test_a_user_without_the_right_gets_the_command(machine):
    ended = machine()
    assert (ended.returncode, ended.stdout) == (1, '')
    assert f"sudo sh -c 'apt-get update && {INSTALL}'" in ended.stderr


def test_a_complete_machine_is_left_alone(machine):
    ended = machine(id='echo 0', ldconfig=f'echo {LIBRARIES} libEGL_mesa.so.0')
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, '', '')


def test_gazebo_comes_from_conda_forge_alone(machine, tmp_path):
    ended = machine([TOOLS / 'install-gazebo', tmp_path / 'gazebo'], micromamba='echo "$@"')
    assert ended.stdout.startswith('create ')
    assert f'{tmp_path}/gazebo --override-channels --channel conda-forge python' in ended.stdout


def test_a_prefix_in_use_is_added_to_and_not_replaced(machine, tmp_path):
    (tmp_path / 'conda-meta').mkdir()
    ended = machine([TOOLS / 'install-gazebo', tmp_path], micromamba='echo "$@"')
    assert ended.stdout.startswith('install ')


def test_without_conda_gazebo_says_what_to_get(machine, tmp_path, monkeypatch):
    monkeypatch.setenv('PATH', str(tmp_path))
    ended = machine([TOOLS / 'install-gazebo', tmp_path / 'gazebo'])
    assert ended.returncode == 1
    assert 'Install Miniforge or micromamba' in ended.stderr
