"""Runs one node: `python -m latent_wm_ros.ros.nodes NAME [--ros-args ...]`."""

import gc
import os
import signal
import sys
import traceback
from importlib import import_module

from latent_wm_ros.core import LatentWMError

from ..errors import CANNOT_RUN, GraphError
from ..session import Session
from .base import ManagedNode

_SPINS_AT_EXIT = 10


def main(name: str) -> None:
    """Run a node until SIGINT, SIGTERM or SIGHUP."""
    signals: list[int] = []  # Not an Event, whose lock a second signal's handler would hang on.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    try:
        with Session(sys.argv) as session:
            _run(name, session, signals)
    except LatentWMError as error:
        print(f'The {name} node cannot run. {error}', file=sys.stderr)
        sys.exit(CANNOT_RUN)
    gc.freeze()  # Collecting torch's objects at exit takes a second, and launch waits only five.


def node_type(name: str) -> type[ManagedNode]:
    """The class of a node. Only that one is imported, since the robot must do without torch."""
    return getattr(import_module(f'{__package__}.{name}'), f'{name.title()}Node')


def _started(name: str, session: Session) -> ManagedNode:
    try:
        node = session.add(node_type(name))
        if node.get_parameter('autostart').value:
            node.start()
    except LatentWMError:
        raise
    except Exception as error:  # A restart would only meet it again.
        traceback.print_exc()
        raise GraphError(str(error)) from error
    return node


def _run(name: str, session: Session, signals: list[int]) -> None:
    node = _started(name, session)
    os.nice(node.niceness)
    try:
        session.spin_until(lambda: signals)
    finally:
        node.stop()
    for _ in range(_SPINS_AT_EXIT):  # A goal in hand ends with a result, not with silence.
        session.executor.spin_once(0.01)


if __name__ == '__main__':
    main(sys.argv[1])
