"""Real child processes, to be killed part of the way through their work."""

import multiprocessing
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

PATIENCE = 120  # Seconds. Only a failing test ever waits this long.


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, 'the condition never came true'
        time.sleep(0.01)


@contextmanager
def running(function, *arguments):
    """Run a function in a child. On leaving, kill it alone and see its own children follow."""
    process = multiprocessing.get_context('spawn').Process(target=function, args=arguments)
    process.start()
    try:
        yield process
        assert process.is_alive(), 'the work ended before it could be killed'
        descendants = psutil.Process(process.pid).children(recursive=True)
    finally:
        process.kill()
        process.join()
    wait_until(lambda: all(map(has_ended, descendants)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def node_script(file, argument, namespace):
    """Yield the Popen of a script that runs a ROS node. Use it inside `private_graph()`."""
    command = [sys.executable, file, str(argument), '--ros-args', '-r', f'__ns:={namespace}']
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.kill()
