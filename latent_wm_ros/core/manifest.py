"""The versioned JSON file that describes a dataset or a model."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .atomic import write_atomically
from .errors import LatentWMError


@dataclass(frozen=True)
class Manifest:
    """The file `<noun>.json`, the newest format that is understood, and the error to raise."""

    noun: str
    format: int
    error: type[LatentWMError]

    def path(self, folder: Path) -> Path:
        """Where a folder keeps it."""
        return folder / f'{self.noun}.json'

    def write(self, folder: Path, fields: Mapping[str, Any]) -> None:
        """Store plain values under the newest format."""
        text = json.dumps({'format': self.format, **fields}, indent=2) + '\n'
        write_atomically(self.path(folder), text.encode())

    @contextmanager
    def read(self, folder: Path) -> Iterator[dict[str, Any]]:
        """Yield the fields. One that the block finds missing or malformed is called damage."""
        path = self.path(folder)
        if not path.is_file():
            cause = f'it holds no {path.name}' if folder.is_dir() else 'there is no such folder'
            raise self.error(f'{folder} is not a {self.noun}: {cause}. Check the path.')
        try:
            fields = json.loads(path.read_bytes())
            if fields['format'] > self.format:
                raise self.error(
                    f'{folder} is a {self.noun} of format {fields["format"]}, and this version '
                    f'reads up to format {self.format}. Upgrade latent_wm_ros.'
                )
            yield fields
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f'it lacks {error}' if isinstance(error, KeyError) else str(error)
            raise self.error(
                f'{path} is damaged ({cause}). Copy or make the {self.noun} again.'
            ) from error
