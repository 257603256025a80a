"""Independent jobs over local processes that never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from latent_wm_ros.core import LatentWMError
from latent_wm_ros.core.environment import environment

Job = TypeVar('Job')
Result = TypeVar('Result')
Worker = Callable[[], AbstractContextManager[Callable[[Job], Result]]]
"""Picklable. Entered once in each process, it gives the function that does one job."""

# LP_NUM_THREADS is Mesa's. Libraries read these as they load, so a process must be born with them.
_ONE_THREAD = dict.fromkeys(
    (f'{name}_NUM_THREADS' for name in ('OMP', 'MKL', 'OPENBLAS', 'OPENCV_FOR_THREADS', 'LP')), '1'
)
_SECONDS_TO_CLEAN_UP = 20


def core_count() -> int:
    """The cores that this process may use."""
    if sys.platform == 'linux':
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_jobs(
    worker: Worker[Job, Result],
    jobs: Sequence[Job],
    finished: Callable[[Result], None],
    processes: int | None = None,
) -> None:
    """Do every job, by default in one process per core, handing over results as they come."""
    waiting = iter(jobs)
    with ExitStack() as stack:
        busy: list[Any] = []
        for job in islice(waiting, processes or core_count()):
            busy.append(stack.enter_context(_process(worker)))
            busy[-1].send([job])
        while busy:
            pipe: Any = wait(busy)[0]
            finished(_receive(pipe))
            following = list(islice(waiting, 1))
            pipe.send(following)
            if not following:
                busy.remove(pipe)


def _receive(pipe: Connection) -> Any:
    try:
        result, error = pipe.recv()
    except (EOFError, ConnectionError):
        raise LatentWMError(
            'A worker process died, perhaps for want of memory. '
            'Run the command again to resume, with a smaller --workers.'
        ) from None
    if error is not None:
        raise error
    return result


@contextmanager
def _process(worker: Worker[Any, Any]) -> Iterator[Connection]:
    # A fork would inherit OpenGL and CUDA contexts that do not survive it.
    context = multiprocessing.get_context('spawn')
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(worker, theirs))
    with environment(_ONE_THREAD), theirs:
        process.start()
    try:
        yield ours
    except BaseException:
        process.terminate()
        raise
    finally:
        process.join(_SECONDS_TO_CLEAN_UP)
        process.kill()
        process.join()
        ours.close()


def _serve(worker: Worker[Any, Any], pipe: Connection) -> None:
    # Ctrl-C reaches the whole group, and the parent alone answers it.
    signal.signal(signal.SIGINT, _ignore)
    signal.signal(signal.SIGTERM, _unwind_once)
    threading.Thread(target=_follow_parent, daemon=True).start()
    try:
        with worker() as work:
            while jobs := pipe.recv():
                pipe.send((work(*jobs), None))
    except Exception as error:
        expected = isinstance(error, LatentWMError | OSError)
        with suppress(ConnectionError):
            pipe.send((None, error if expected else RuntimeError(traceback.format_exc())))
    finally:
        signal.signal(signal.SIGTERM, _ignore)


def _unwind_once(*_: object) -> None:
    """A second signal would break off the cleaning up."""
    signal.signal(signal.SIGTERM, _ignore)
    sys.exit(1)


def _ignore(*_: object) -> None:
    """Unlike SIG_IGN, a handler is not passed on to the programs that a worker starts."""


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
