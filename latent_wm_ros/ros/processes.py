"""Runs a set-up's nodes as child processes, where there is no `ros2 launch`."""

import ctypes
import json
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial

from latent_wm_ros.core import SetupError

from .errors import CANNOT_RUN, GraphError
from .message_cache import provide_messages
from .setups import GROUPS, Setup
from .share import SHARE

_PR_SET_PDEATHSIG = 1
_SECONDS_TO_EXIT = 10


class NodeProcesses:
    """A context manager. No child outlives it, or this process if that is killed.

    Args:
        setup: The nodes to start.
        ros_arguments: What follows `--ros-args`, for every node.
        restart: Start a model's node again if it crashes or is killed.
    """

    def __init__(
        self, setup: Setup, ros_arguments: Sequence[str] = (), *, restart: bool = True
    ) -> None:
        self._setup, self._ros_arguments, self._restart = setup, ros_arguments, restart
        self.children: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> 'NodeProcesses':
        check_setup(self._setup)
        provide_messages()
        with ExitStack() as undo:
            undo.push(self)
            for name in self._setup.nodes:
                self._start(name)
            if self._setup.rviz:
                rviz = [*rviz_command(self._setup), '--ros-args', *self._ros_arguments]
                self.children['rviz2'] = _spawn(rviz)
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
        """Restart the nodes that have died, and raise `GraphError` for one that cannot be."""
        for name in self._setup.nodes:
            if (status := self.children[name].poll()) is None:
                continue
            if not (self._restart and deserves_restart(name, status)):
                raise GraphError(f'The {name} node exited with status {status}.')
            print(f'The {name} node died with status {status}. Restarting it.', file=sys.stderr)
            self._start(name)

    def _start(self, name: str) -> None:
        command = [sys.executable, '-m', f'{__package__}.nodes', name, '--ros-args']
        for key, value in asdict(self._setup.nodes[name]).items():
            command += ['-p', f'{key}:={json.dumps(value, ensure_ascii=False)}']
        self.children[name] = _spawn([*command, *self._ros_arguments])


def check_setup(setup: Setup) -> None:
    """Raise, once, what would stop every node."""
    for name, node in setup.nodes.items():
        if name in GROUPS['model'] and not node.model:
            raise SetupError(f'The {name} node needs a model. Give one as model:=MODEL.')
        body = node.body()
        node.arm_for(body)
        node.camera_topics(body)
    if setup.rviz and not shutil.which('rviz2'):
        raise SetupError(
            'There is no rviz2 here. Install ros-$ROS_DISTRO-rviz2, or run it on a machine that '
            'has it, with `nodes:=viewer rviz:=true`.'
        )


def deserves_restart(node: str, status: int) -> bool:
    """The robot node never does: whoever starts an arm should be there to see it."""
    return node != 'robot' and status not in (0, CANNOT_RUN)


def rviz_command(setup: Setup) -> list[str]:
    """What opens the layout, in the frame of the arm's base."""
    viewer = setup.nodes['viewer']
    frame = viewer.arm_for(viewer.body()).body.root
    return ['rviz2', '-d', str(SHARE / 'config' / 'latent_wm.rviz'), '-f', frame]


def run_setup(setup: Setup, namespace: str = '') -> None:
    """Run nodes until an interrupt, or until one that is not restarted exits."""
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


def _spawn(command: Sequence[str]) -> subprocess.Popen[bytes]:
    die_with_parent = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, signal.SIGTERM)
    return subprocess.Popen(
        command,
        stdout=2,  # Standard output is the report's.
        start_new_session=True,  # Ctrl-C goes to the parent alone, which stops them.
        preexec_fn=die_with_parent,  # noqa: PLW1509  One C call, which takes no lock.
    )
