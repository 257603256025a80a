"""The messages of a damaged sqlite3 file, read page by page.

SQLite finds rows through a tree whose upper pages are written last, so it may find none in a cut
file. The leaves are all that this needs. See https://www.sqlite.org/fileformat2.html.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_HEADER = struct.Struct('>16xH2xB7xI')  # Page size, reserved bytes of a page, pages.
_TABLE_LEAF = 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # By serial type.


def is_cut(path: Path) -> bool:
    """Whether the file is shorter than its header says."""
    with path.open('rb') as file:
        pages = _Pages(file)
    return path.stat().st_size < pages.size * pages.declared


def surviving_rows(path: Path) -> Iterator[tuple[int, int, int, bytes]]:
    """The id, topic, time and data of each message that is whole."""
    with path.open('rb') as file:
        pages = _Pages(file)
        for number in range(2, path.stat().st_size // pages.size + 1):
            page = pages.read(number)
            for cell in range(_number(page[3:5]) if page[0] == _TABLE_LEAF else 0):
                with suppress(ValueError, LookupError):  # It is cut, or of another table.
                    row, payload = pages.cell(page, _number(page[8 + 2 * cell : 10 + 2 * cell]))
                    yield row, *_message(payload)


class _Pages:
    def __init__(self, file: BinaryIO) -> None:
        size, reserved, self.declared = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        self.size: int = 65536 if size == 1 else max(size, 512)
        self._file, self._usable = file, self.size - reserved

    def read(self, number: int) -> bytes:
        self._file.seek(max(0, number - 1) * self.size)
        return self._file.read(self._usable)

    def cell(self, page: bytes, position: int) -> tuple[int, bytes]:
        """A row's id and its record, which may go on in a chain of other pages."""
        length, position = _varint(page, position)
        row, position = _varint(page, position)
        local = self._local(length)
        payload = bytearray(page[position : position + local])
        following = page[position + local : position + local + 4]
        met = {0}
        while len(payload) < length:
            number = _number(following)
            if number in met or not (more := self.read(number)):
                raise ValueError('the chain is broken')
            met.add(number)
            following = more[:4]
            payload += more[4:]
        return row, bytes(payload[:length])

    def _local(self, length: int) -> int:
        """How much of a record stays in its leaf."""
        most, least = self._usable - 35, (self._usable - 12) * 32 // 255 - 23
        spilled = least + (length - least) % (self._usable - 4)
        return length if length <= most else spilled if spilled <= most else least


def _message(record: bytes) -> tuple[int, int, bytes]:
    """The columns are the id, which is stored as null, two integers and a blob."""
    start, position = _varint(record, 0)
    types = []
    while position < start:
        kind, position = _varint(record, position)
        types.append(kind)
    null, *integers, blob = types
    values = []
    for kind in integers:
        stop = start + _INTEGER_BYTES[kind]
        values.append(int.from_bytes(record[start:stop], 'big', signed=True) + (kind == 9))
        start = stop
    topic, time = values
    if null or blob != 12 + 2 * (len(record) - start):
        raise ValueError('it is no message')
    return topic, time, record[start:]


def _varint(content: bytes, position: int) -> tuple[int, int]:
    value = 0
    for index in range(position, position + 8):
        value = value << 7 | content[index] & 127
        if content[index] < 128:
            return value, index + 1
    raise ValueError('no length or id in a bag is this large')


def _number(content: bytes) -> int:
    return int.from_bytes(content, 'big')
