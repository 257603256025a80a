"""The results so far of a run that may be killed."""

import hashlib
import json
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

from latent_wm_ros.core.atomic import write_atomically
from latent_wm_ros.core.cache import cache_folder

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ('mujoco', 'numpy', 'torch')


class Journal:
    """Numbered results, found again only by the same code with the same settings."""

    def __init__(self, *settings: str | int) -> None:
        key = hashlib.sha256(repr((settings, code_fingerprint())).encode()).hexdigest()
        self._folder = folder() / key[:24]

    def read(self) -> list[Any]:
        """What an earlier run wrote."""
        return [json.loads(path.read_bytes()) for path in self._folder.glob('*.json')]

    def write(self, number: int, result: Any) -> None:
        """Keep one result, of plain values."""
        write_atomically(self._folder / f'{number}.json', json.dumps(result).encode())

    def discard(self) -> None:
        """Leave nothing behind."""
        shutil.rmtree(self._folder, ignore_errors=True)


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
