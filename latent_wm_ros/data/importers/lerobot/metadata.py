"""A LeRobot dataset's `meta` folder, of version 2.0, 2.1 or 3.0."""

import json
import math
from bisect import bisect_right
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from latent_wm_ros.core import Channel, DatasetError

from ..source import numbered


@dataclass(frozen=True)
class Clip:
    """Where an episode's frames are in a video, in seconds. It stops where the next one starts."""

    path: Path
    start: float = 0.0
    stop: float = math.inf


class Metadata:
    """What the folder says. The rows are believed where they disagree with it.

    Attributes:
        info: `info.json`.
        episodes: Each one's description, by its index.
        tasks: Instructions by their index.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.info: dict[str, Any] = json.loads((root / 'meta/info.json').read_bytes())
        version = str(self.info.get('codebase_version', 'v2'))
        if not version.startswith(('v2', 'v3')):
            raise DatasetError(
                f'{root} is a LeRobot dataset of version {version}. Convert it to v2.0, v2.1 or '
                f"v3.0 with LeRobot's scripts."
            )
        self.episodes = {row['episode_index']: row for row in self._table('episodes')}
        self.tasks = {
            row['task_index']: row.get('task') or row.get('__index_level_0__', '')
            for row in self._table('tasks')
        }
        self._shared = version.startswith('v3')
        self._starts: dict[str, dict[Path, list[float]]] = {}

    def keys(self, *names: str) -> list[str]:
        """The first of some features that is there, whole or in parts named `NAME.PART`."""
        features = self.info['features']
        numeric = [key for key in features if features[key]['dtype'].startswith(('float', 'int'))]
        for name in names:
            if (
                keys := [name]
                if name in numeric
                else [k for k in numeric if k.startswith(f'{name}.')]
            ):
                return keys
        return []

    def channels(self, keys: list[str], widths: list[int]) -> tuple[Channel, ...]:
        """The columns of some features, by their own names if each has one."""
        named = [_flat(self.info['features'][key].get('names')) for key in keys]
        flat = [name for names in named for name in names]
        if [*map(len, named)] == widths and len({*flat}) == len(flat):
            return tuple(Channel(name, '') for name in flat)
        plain = (key.removeprefix('observation.') for key in keys)
        return tuple(c for key, n in zip(plain, widths, strict=True) for c in numbered(key, n))

    def clip(self, key: str, episode: int) -> Clip | None:
        """An episode's place in a camera's videos, unless the metadata lacks the episode."""
        if not self._shared:
            return Clip(self._own_video(key, episode))
        if episode not in self.episodes:
            return None
        if key not in self._starts:
            self._starts[key] = defaultdict(list)
            for path, start in sorted(self._shared_video(key, each) for each in self.episodes):
                self._starts[key][path].append(start)
        path, start = self._shared_video(key, episode)
        starts = self._starts[key][path]
        after = bisect_right(starts, start)
        return Clip(path, start, *starts[after : after + 1])

    def _shared_video(self, key: str, episode: int) -> tuple[Path, float]:
        row = self.episodes[episode]
        place = {name: row[f'videos/{key}/{name}'] for name in ('chunk_index', 'file_index')}
        path = self.root / self.info['video_path'].format(video_key=key, **place)
        return path, row[f'videos/{key}/from_timestamp']

    def _own_video(self, key: str, episode: int) -> Path:
        chunk = episode // (self.info.get('chunks_size') or 1000)
        path = self.root / f'videos/chunk-{chunk:03}/{key}/episode_{episode:06}.mp4'
        with suppress(LookupError, AttributeError):
            place = {'video_key': key, 'episode_chunk': chunk, 'episode_index': episode}
            declared: Path = self.root / self.info['video_path'].format(**place)
            # Some datasets declare a template that their files do not follow.
            return path if path.exists() and not declared.exists() else declared
        return path

    def _table(self, name: str) -> list[dict[str, Any]]:
        meta = self.root / 'meta'
        if (lines := meta / f'{name}.jsonl').is_file():
            return [json.loads(line) for line in lines.read_bytes().splitlines() if line.strip()]
        rows = []
        for path in [*meta.glob(f'{name}.parquet'), *sorted(meta.glob(f'{name}/*/[!.]*.parquet'))]:
            columns = [each for each in pq.read_schema(path).names if 'stats/' not in each]
            rows += pq.ParquetFile(path).read(columns).to_pylist()
        return rows


def _flat(names: Any) -> list[str]:
    """Names come as a list, a list of lists, lists under a heading, or positions by name."""
    if isinstance(names, dict):
        positions = all(isinstance(value, int) for value in names.values())
        return sorted(names, key=names.__getitem__) if positions else _flat([*names.values()])
    if isinstance(names, list):
        return [name for each in names for name in _flat(each)]
    return [] if names is None else [str(names)]
