"""One run of `latent-wm record`."""

import secrets
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.node import Node

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import DatasetError
from latent_wm_ros.core.atomic import is_vacant
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.dataset import MANIFEST

from ..processes import in_namespace
from ..session import Session
from ..sources import Sources, profile_name
from .keys import keyboard
from .recorder import DERIVED, Recorder
from .senses import Senses
from .shelf import Shelf, dataset_for

_KEYS = (
    'Keys: n or Enter next episode, d discard it, o and c open and close a guided hand, q quit.'
)


@dataclass(frozen=True)
class Request:
    """What to record.

    Attributes:
        out: The dataset's folder.
        sources: For an arm that has no robot node. Otherwise that node names them.
        seconds: After which an episode ends by itself.
        episodes: The size of the dataset at which to stop.
        namespace: The graph's.
        wait: The seconds to wait for each node and sensor.
    """

    out: Path
    sources: Sources | None
    seconds: float
    episodes: float
    namespace: str
    wait: float


def record(request: Request) -> tuple[Dataset, float | None]:
    """Record until the user quits. Gives the dataset, and the real rate of what was added."""
    if not is_vacant(request.out) and not MANIFEST.path(request.out).is_file():
        raise DatasetError(f'{request.out} holds something else. Choose a new or empty folder.')
    with ExitStack() as stack:
        session = stack.enter_context(Session(['--ros-args', *in_namespace(request.namespace)]))
        node = session.add(Node, f'recorder_{secrets.token_hex(4)}')
        sources = request.sources or Sources.of_robot(session, node, request.wait)
        arm = Arm.load(sources.arm)
        senses = Senses(sources, arm, _tell)
        body = senses.connect(session, node, request.wait)
        dataset = dataset_for(request.out, body, _provenance(sources, node, request))
        shelf = stack.enter_context(closing(Shelf(dataset, _tell)))
        recorder = Recorder(arm, senses, shelf, _tell, request.seconds, request.episodes)
        recorder.serve(node)
        if request.sources:
            _tell('Recording, with no robot node: nothing is sent to the arm.')
        else:
            recorder.follow_guard(node)
        _run(session, recorder)
    return dataset, shelf.intervals / shelf.seconds if shelf.seconds else None


def _run(session: Session, recorder: Recorder) -> None:
    with _caught_signals() as endings, keyboard() as pressed:
        keys: dict[str, Callable[[], None]] = {
            'n': recorder.finish,
            '\n': recorder.finish,
            'd': recorder.discard,
            'o': lambda: recorder.grip(opened=True),
            'c': lambda: recorder.grip(opened=False),
            'q': lambda: endings.append(0),
        }

        def tick() -> None:
            for key in pressed() if pressed else '':
                keys.get(key, lambda: None)()
            recorder.tick()

        if pressed:
            _tell(_KEYS)
        session.checks.append(tick)
        session.spin_until(lambda: endings or recorder.full)
        recorder.finish()


@contextmanager
def _caught_signals() -> Iterator[list[int]]:
    """Ctrl-C is the usual way to stop, and must not land in the middle of a write."""
    caught: list[int] = []
    with ExitStack() as undo:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            previous = signal.signal(number, lambda number, _: caught.append(number))
            undo.callback(signal.signal, number, previous)
        yield caught


def _provenance(sources: Sources, node: Node, request: Request) -> dict[str, Any]:
    cameras = {name: node.resolve_topic_name(topic) for name, topic in sources.cameras.items()}
    profile = profile_name(sources.arm)
    return {
        'command': 'record',
        'topics': {'cameras': cameras, 'joints': node.resolve_topic_name(sources.joints)},
        **({'profile': profile} if Path(profile).is_absolute() else {}),
        **({'warnings': [DERIVED]} if request.sources else {}),
    }


def _tell(sentence: str) -> None:
    with suppress(OSError):  # A closed terminal must not cost the episode.
        sys.stderr.write(f'{sentence}\n')
