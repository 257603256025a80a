"""rosbag2's sqlite3 files, whole or cut short. The originals are never written to."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from .records import Record, Topic
from .sqlite_pages import is_cut, surviving_rows

MAGIC = b'SQLite format 3\0'

_JOURNALS = ('-wal', '-journal')


class SqliteFile:
    """A `StorageFile`. One that needs repair is repaired in the folder `scratch`."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self._path, self._repaired = _with_journal_applied(path, scratch), scratch / 'repaired.db3'
        self._database = _connect(self._path)
        self.damaged = False
        try:
            rows = self._database.execute('SELECT id, name, type FROM topics').fetchall()
        except sqlite3.DatabaseError:
            rows, self.damaged = [], True
        self._topics = {number: Topic(name, kind) for number, name, kind in rows}
        if self.damaged or is_cut(self._path):
            self._repair()

    def counts(self) -> Counter[Topic]:
        counts = Counter(dict.fromkeys(self._topics.values(), 0))
        for number, found in self._rows('topic_id, count(*)', self._topics, 'GROUP BY topic_id'):
            counts[self._topics[number]] += found
        return counts

    def records(self, topics: Collection[Topic]) -> Iterator[Record]:
        wanted = {number: topic for number, topic in self._topics.items() if topic in topics}
        # Only the ids are sorted, since a file that lacks its index would sort the pictures too.
        for row, time, number in self._rows('id, timestamp, topic_id', wanted, 'ORDER BY 2, 1'):
            try:
                [[data]] = self._database.execute('SELECT data FROM messages WHERE id = ?', [row])
            except (sqlite3.DatabaseError, ValueError):  # noqa: PERF203
                self.damaged = True
            else:
                yield Record(time, wanted[number], data)

    def close(self) -> None:
        self._database.close()

    def _rows(self, columns: str, topics: Collection[int], tail: str) -> Iterator[Any]:
        among = ', '.join(str(int(number)) for number in topics)
        query = f'SELECT {columns} FROM messages NOT INDEXED WHERE topic_id IN ({among}) {tail}'
        try:
            return self._database.execute(
                query
            )  # This reads the whole table, to sort or count it.
        except sqlite3.DatabaseError:
            self._repair()
            return self._database.execute(query)

    def _repair(self) -> None:
        self.damaged = True
        self._database.close()
        self._repaired.unlink(missing_ok=True)
        self._database = sqlite3.connect(self._repaired)
        self._database.execute(
            'CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data)'
        )
        self._database.executemany(
            'INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?)', surviving_rows(self._path)
        )
        self._database.commit()


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(f'{path.resolve().as_uri()}?immutable=1', uri=True)
    database.execute('PRAGMA writable_schema = ON')  # Without it, a cut file cannot be opened.
    return database


def _with_journal_applied(path: Path, scratch: Path) -> Path:
    """A killed recorder leaves its newest messages in a journal beside the file."""
    journals = {suffix: Path(f'{path}{suffix}') for suffix in _JOURNALS}
    left = {
        suffix: file for suffix, file in journals.items() if file.is_file() and file.stat().st_size
    }
    if not left:
        return path
    copy = scratch / 'journalled.db3'
    for suffix, file in {'': path, **left}.items():
        shutil.copyfile(file, f'{copy}{suffix}')
    with closing(sqlite3.connect(copy)) as database, suppress(sqlite3.DatabaseError):
        database.execute('PRAGMA journal_mode = DELETE')
    return copy
