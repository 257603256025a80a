"""`latent-wm` as a real process."""

import subprocess
import sys
from contextlib import contextmanager

import psutil

from processes import has_ended, wait_until

COMMAND = [sys.executable, '-m', 'latent_wm_ros.cli']


def latent_wm(*arguments):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


@contextmanager
def running_setup(setup, prefix=(), **values):
    """Yield the Popen of `latent-wm run`. On leaving, end it and see its nodes follow."""
    assignments = [f'{name}:={value}' for name, value in values.items()]
    with subprocess.Popen([*prefix, *COMMAND, 'run', setup, *assignments]) as process:
        try:
            yield process
        finally:
            alive = process.poll() is None
            descendants = psutil.Process(process.pid).children(recursive=True) if alive else []
            process.terminate()
    wait_until(lambda: all(map(has_ended, descendants)))


def node_process(run, name):
    """One of the nodes that `latent-wm run` has started."""
    children = psutil.Process(run.pid).children()
    return next(child for child in children if not has_ended(child) and name in child.cmdline())
