"""A third party's stand-in for the WidowX AI's controller, on loopback."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

from processes import wait_until

HOST = '127.0.0.1'
_PORTS = {50000, 50001}


@contextmanager
def trossen_sim():
    """Yield the Popen of a controller that listens on `HOST`, with its arm folded at zero."""
    if not find_spec('trossen_arm_sim'):  # Importing it would load MuJoCo with the wrong renderer.
        pytest.skip('trossen-arm-sim is not installed')
    command = [sys.executable, '-m', 'trossen_arm_sim', '--host', HOST, '--ws-port', '0']
    with (
        FileLock(Path(tempfile.gettempdir(), _lock_name())),  # The ports are fixed.
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            wait_until(lambda: process.poll() is not None or _listens(process))
            assert process.poll() is None, f'trossen-arm-sim ended. Are the ports {_PORTS} free?'
            yield process
        finally:
            process.kill()


def addresses(process):
    """The host and port of each of a process's sockets."""
    return {tuple(each.laddr) for each in psutil.Process(process.pid).net_connections()}


def _listens(process):
    return {port for _, port in addresses(process)} > _PORTS  # The third is its WebSocket's.


def _lock_name():
    network = Path('/proc/self/ns/net')
    return f'trossen_sim_{network.stat().st_ino if network.exists() else 0}.lock'
