"""Jobs over local processes, in a run that may be killed."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from latent_wm_ros.core.atomic import write_atomically
from latent_wm_ros.core.cache import cache_folder
from latent_wm_ros.core.progress import progress

from .workers import Worker, run_jobs

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ('mujoco', 'numpy', 'torch')


def run_resumably(
    worker: Worker[int, Any],
    jobs: Sequence[int],
    description: str,
    settings: Sequence[object],
    processes: int | None = None,
) -> dict[int, Any]:
    """Each job's result, of plain values. Each is kept on disk until all are done.

    What a killed run kept is found again only by the same code with the same settings.
    """
    key = hashlib.sha256(repr((settings, code_fingerprint())).encode()).hexdigest()
    journal = folder() / key[:24]
    results = {int(path.stem): json.loads(path.read_bytes()) for path in journal.glob('*.json')}
    with progress(description, len(jobs), done=len(results)) as advance:

        def record(done: tuple[int, Any]) -> None:
            write_atomically(journal / f'{done[0]}.json', json.dumps(done[1]).encode())
            results.update([done])
            advance()

        missing = [job for job in jobs if job not in results]
        run_jobs(partial(_numbered, worker), missing, record, processes)
    shutil.rmtree(journal, ignore_errors=True)
    return results


@contextmanager
def _numbered(worker: Worker[int, Any]) -> Iterator[Callable[[int], tuple[int, Any]]]:
    with worker() as work:
        yield lambda job: (job, work(job))


def folder() -> Path:
    """Where unfinished runs are kept. Anything in it can be deleted."""
    return cache_folder('journals')


def code_fingerprint() -> str:
    """A hash of this package's source and data, and of the versions that do its arithmetic."""
    digest = hashlib.sha256(repr([version(library) for library in _LIBRARIES]).encode())
    for path in sorted(filter(Path.is_file, _PACKAGE.rglob('*'))):
        name = path.relative_to(_PACKAGE)
        if not {'__pycache__', 'models'} & set(name.parts):
            digest.update(bytes(name) + path.read_bytes())
    return digest.hexdigest()
