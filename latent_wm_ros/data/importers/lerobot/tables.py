"""The parquet files under a LeRobot dataset's `data`."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..rows import Array

_PICTURES_AT_ONCE = 16


class Table:
    """The numbers of one file. Its pictures stay on disk."""

    def __init__(self, path: Path) -> None:
        self._file = pq.ParquetFile(path)

    def __len__(self) -> int:
        return int(self._file.metadata.num_rows)

    def __contains__(self, key: str) -> bool:
        return key in self._file.schema_arrow.names

    def column(self, key: str) -> Array:
        """[N, n], from numbers or lists of them."""
        values = self._file.read([key])[key].combine_chunks()
        values = values.storage if isinstance(values, pa.ExtensionArray) else values
        while pa.types.is_nested(values.type):
            values = values.flatten()
        return np.asarray(values.to_numpy(zero_copy_only=False)).reshape(len(self), -1)

    def columns(self, keys: list[str]) -> Array:
        """Several side by side."""
        return np.hstack([np.zeros((len(self), 0), np.float32), *map(self.column, keys)])

    def episodes(self) -> list[tuple[int, int, int]]:
        """Each episode's index, and the rows at which it starts and stops."""
        index = self.column('episode_index')[:, 0]
        bounds = [0, *(np.flatnonzero(np.diff(index)) + 1).tolist(), len(self)]
        return [(int(index[start]), start, stop) for start, stop in pairwise(bounds)]


class PictureColumn:
    """Picture files that sit in a table, or that it names. They are read once, in order."""

    def __init__(self, root: Path, table: Path, key: str) -> None:
        file = pq.ParquetFile(table, buffer_size=2**20, pre_buffer=False)
        batches = file.iter_batches(_PICTURES_AT_ONCE, columns=[key])
        self._cells = enumerate(cell for batch in batches for cell in batch[key].to_pylist())
        self._root = root

    def since(self, start: int) -> Iterator[bytes]:
        """The files from a row on. One that is missing is empty."""
        for row, cell in self._cells:
            if row >= start:
                yield self._file(cell if isinstance(cell, dict) else {'bytes': cell})

    def _file(self, cell: dict[str, Any]) -> bytes:
        if cell.get('bytes'):
            return bytes(cell['bytes'])
        path = self._root / (cell.get('path') or '')
        return path.read_bytes() if path.is_file() else b''
