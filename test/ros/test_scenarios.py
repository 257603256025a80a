"""Each built-in set-up through `latent-wm run`, on one machine and on two."""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack

import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

import scenarios
from commands import running_setup
from scenarios import ARGUMENTS, play, surroundings


@pytest.mark.parametrize('setup', ARGUMENTS)
def test_the_graph_does_its_job(setup, namespace, request):
    with (
        surroundings(setup, namespace, request),
        running_setup(setup, namespace=namespace, **ARGUMENTS[setup]),
    ):
        play(setup, namespace)


def ip(words):
    return subprocess.run(
        ['ip', *words.split()], check=True, capture_output=True, text=True
    ).stdout


@pytest.fixture
def machines():
    """Two network namespaces, joined by a veth pair and by nothing else."""
    names = [f'latent_wm_{secrets.token_hex(4)}' for _ in range(2)]
    with ExitStack() as stack:
        try:
            for name in names:
                ip(f'netns add {name}')
                stack.callback(ip, f'netns delete {name}')
        except (OSError, subprocess.CalledProcessError):
            pytest.skip('making network namespaces takes root and iproute2')
        ip(f'-n {names[0]} link add wire type veth peer name wire netns {names[1]}')
        for number, name in enumerate(names, 1):
            ip(f'-n {name} address add 192.0.2.{number}/30 dev wire')
            ip(f'-n {name} link set lo up')
            ip(f'-n {name} link set wire up')
            ip(f'-n {name} route add 224.0.0.0/4 dev wire')
        yield [['ip', 'netns', 'exec', name] for name in names]


def test_the_model_and_the_robot_run_on_two_machines(machines, monkeypatch):
    for name in [name for name in os.environ if name.startswith(('ROS_', 'FASTRTPS_'))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv('FASTDDS_BUILTIN_TRANSPORTS', 'UDPv4')  # The two share their memory.
    here, there = machines
    values = {'namespace': 'lab', **ARGUMENTS['sim']}
    with (
        running_setup('sim', here, nodes='robot', **values),
        running_setup('sim', there, nodes='model', **values),
    ):
        subprocess.run([*here, sys.executable, scenarios.__file__, 'lab'], check=True, timeout=300)
    received = subprocess.check_output([*there, 'cat', '/sys/class/net/wire/statistics/rx_bytes'])
    assert int(received) > 30 * 96 * 128 * 3  # The pictures went over the wire.
