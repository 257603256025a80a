"""A bag's files: finding them, unpacking them, and reading them one at a time."""

import re
from collections import Counter
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import yaml
import zstandard

from ..source import Job, some
from . import mcap_file, sqlite_file
from .records import Record, StorageFile, Topic

_NAME = re.compile(r'(?P<bag>.*?)(_(?P<part>0|[1-9]\d*))?\.(mcap|db3)(\.zstd?)?')


def is_storage(file: Path) -> bool:
    """Whether a file holds a bag's messages."""
    return bool(_NAME.fullmatch(file.name))


def split_into_bags(folder: Path, files: list[Path]) -> dict[Path, list[Path]]:
    """A folder's storage files, by bag. The recorder names a bag's parts NAME_0, NAME_1, ..."""
    # `ros2 bag play` leaves an unpacked copy beside a compressed file.
    files = [file for file in files if Path(f'{file}.zstd') not in files]
    matches = {file: match for file in files if (match := _NAME.fullmatch(file.name))}
    firsts = {match['bag']: file for file, match in matches.items() if match['part'] == '0'}
    bags: dict[Path, list[Path]] = {}
    for file, match in matches.items():
        bags.setdefault(firsts.get(match['bag'], file) if match['part'] else file, []).append(file)
    whole = len(bags) == 1 or (bags and (folder / 'metadata.yaml').exists())
    return {folder: files} if whole else bags


@dataclass(frozen=True)
class Bag:
    """The storage files of one bag, in order. They are believed over its `metadata.yaml`."""

    path: Path
    files: list[Path]
    job: Job

    def counts(self) -> Counter[Topic]:
        """The messages of each topic, with warnings of what is missing."""
        counts: Counter[Topic] = Counter()
        for file in self.files:
            with self._opened(file) as storage:
                counts.update(storage.counts() if storage else ())
        if self.path.is_dir():
            self._compare(counts.total())
        return counts

    def records(self, topics: Collection[Topic]) -> Generator[Record, None, None]:
        """Those of every file."""
        for file in self.files:
            yield from self.records_of(file, topics)

    def records_of(self, file: Path, topics: Collection[Topic]) -> Iterator[Record]:
        """Those of one file, in the order of their times."""
        with self._opened(file) as storage:
            yield from storage.records(topics) if storage else ()

    @contextmanager
    def _opened(self, file: Path) -> Iterator[StorageFile | None]:
        plain = self._unpacked(file) if file.suffix.startswith('.zst') else file
        with plain.open('rb') as opened:
            start = opened.read(len(sqlite_file.MAGIC))
        if not start.startswith((mcap_file.MAGIC, sqlite_file.MAGIC)):
            self.job.warn(f'{file} is empty, or no MCAP or sqlite3 file, and is left out.')
            yield None
            return
        storage: StorageFile = (
            sqlite_file.SqliteFile(plain, self.job.scratch)
            if start == sqlite_file.MAGIC
            else mcap_file.McapFile(plain)
        )
        with closing(storage):
            yield storage
        if storage.damaged:
            self.job.warn(f'{file} is cut short or damaged. Every whole message in it was read.')

    def _unpacked(self, file: Path) -> Path:
        """Only the newest unpacked file is kept."""
        plain = self.job.scratch / f'{hash(file)}.unpacked'
        if not plain.exists():
            for earlier in self.job.scratch.glob('*.unpacked'):
                earlier.unlink()
            with file.open('rb') as packed, plain.open('wb') as out, suppress(zstandard.ZstdError):
                zstandard.ZstdDecompressor().copy_stream(packed, out)
        return plain

    def _compare(self, messages: int) -> None:
        try:
            said = yaml.safe_load((self.path / 'metadata.yaml').read_bytes())
            said = said['rosbag2_bagfile_information']
            listed = [Path(name).name for name in said['relative_file_paths']]
        except (FileNotFoundError, yaml.YAMLError, LookupError, TypeError):
            self.job.warn(
                f'{self.path} has no readable metadata.yaml, as after a killed recording. '
                f'Its files were read without it.'
            )
            return
        present = {file.name.removesuffix('.zstd') for file in self.files}
        if absent := [name for name in listed if name.removesuffix('.zstd') not in present]:
            self.job.warn(f'{self.path} lacks {some(absent)}, which its metadata.yaml lists.')
        elif said.get('message_count', 0) > messages:
            self.job.warn(f'{self.path} holds {messages} of its {said["message_count"]} messages.')
