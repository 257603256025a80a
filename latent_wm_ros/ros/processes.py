"""Runs a set-up's nodes as child processes, where there is no `ros2 launch`."""

import ctypes
import json
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial

from latent_wm_ros.core import SetupError
from latent_wm_ros.nn.model_files import read_embodiment

from .errors import GraphError
from .message_cache import provide_messages
from .parameters import NodeParameters
from .setups import Setup

_PR_SET_PDEATHSIG = 1
_SECONDS_TO_EXIT = 10


class NodeProcesses:
    """A context manager. No child outlives it, or this process if that is killed.

    Args:
        setup: The nodes to start.
        ros_arguments: What follows `--ros-args`, for every node.
    """

    def __init__(self, setup: Setup, ros_arguments: Sequence[str] = ()) -> None:
        self._setup, self._ros_arguments = setup, ros_arguments
        self.children: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> 'NodeProcesses':
        # Both can fail for every node at once, and the user should hear it once.
        for model in {node.model for node in self._setup.nodes.values()}:
            read_embodiment(model)
        provide_messages()
        with ExitStack() as undo:
            undo.push(self)
            for name, parameters in self._setup.nodes.items():
                self.children[name] = _spawn(name, parameters, self._ros_arguments)
            undo.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        for child in self.children.values():
            child.terminate()
        for child in self.children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(_SECONDS_TO_EXIT)
            child.kill()
            child.wait()

    def check(self) -> None:
        """Raise `GraphError` if a node has exited."""
        for name, child in self.children.items():
            if child.poll() is not None:
                raise GraphError(f'The {name} node exited with status {child.returncode}.')


def run_setup(setup: Setup, namespace: str = '') -> None:
    """Run nodes until an interrupt, or until one of them exits."""
    with NodeProcesses(setup, in_namespace(namespace)) as nodes:
        while True:
            nodes.check()
            time.sleep(0.2)


def in_namespace(namespace: str) -> list[str]:
    """The ROS arguments that put nodes in a namespace."""
    name = namespace.strip('/')
    if name and not all(part.isascii() and part.isidentifier() for part in name.split('/')):
        raise SetupError(f'{namespace!r} is no ROS namespace. Give names like lab/left_arm.')
    return ['-r', f'__ns:=/{name}']


def _spawn(
    name: str, parameters: NodeParameters, ros_arguments: Sequence[str]
) -> subprocess.Popen[bytes]:
    command = [sys.executable, '-m', f'{__package__}.nodes', name, '--ros-args', *ros_arguments]
    for key, value in asdict(parameters).items():
        command += ['-p', f'{key}:={json.dumps(value, ensure_ascii=False)}']
    die_with_parent = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, signal.SIGTERM)
    return subprocess.Popen(
        command,
        stdout=2,  # Standard output is the report's.
        start_new_session=True,  # Ctrl-C goes to the parent alone, which stops them.
        preexec_fn=die_with_parent,  # noqa: PLW1509  One C call, which takes no lock.
    )
