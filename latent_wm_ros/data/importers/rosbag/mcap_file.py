"""MCAP files, whole or cut short.

The `mcap` library's readers stop at the first damage, and lose all of a chunk that is cut. So the
records are framed here, and that library reads the summary, the schemas and the channels.
"""

import heapq
import io
import struct
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, McapRecord, Schema

from .records import Record, Topic

MAGIC = b'\x89MCAP0\r\n'
MOST_BYTES = 2**30
"""Of one chunk."""

_RECORD = struct.Struct('<BQ')  # Opcode, length.
_MESSAGE = struct.Struct('<H4xQ8x')  # Channel, log time.
_CHUNK = struct.Struct(
    '<Q8xQII'
)  # First log time, unpacked size, CRC, length of the codec's name.
_LOOSE_BYTES = 2**20  # Records outside chunks are read in runs of this size.
_SMALL_BYTES = 2**16
_DAMAGE = (McapError, struct.error, ValueError, OverflowError, RuntimeError, zstandard.ZstdError)


class _Span(NamedTuple):
    time: int
    start: int
    stop: int


class McapFile:
    """A `StorageFile`."""

    def __init__(self, path: Path) -> None:
        self._file = path.open('rb')
        self._size = path.stat().st_size
        self._types: dict[int, str] = {}
        self._topics: dict[int, Topic] = {}
        self.damaged = False
        self._counts = self._summary()

    def counts(self) -> Counter[Topic]:
        if self._counts is None:
            spans = self._spans()
            self._counts = Counter(c for span in spans for c, _, _ in self._messages(span))
        counts: Counter[Topic] = Counter()
        for channel, topic in self._topics.items():
            counts[topic] += self._counts[channel]
        return counts

    def records(self, topics: Collection[Topic]) -> Iterator[Record]:
        self.counts()  # A channel may be described in a chunk that comes later in time.
        wanted = {channel: topic for channel, topic in self._topics.items() if topic in topics}
        waiting: list[tuple[int, int, Record]] = []
        order = count()
        for span in sorted(self._spans()):
            while waiting and waiting[0][0] <= span.time:
                yield heapq.heappop(waiting)[2]
            for channel, time, data in self._messages(span):
                if channel in wanted:
                    heapq.heappush(
                        waiting,
                        (time, next(order), Record(time, wanted[channel], _detached(data))),
                    )
        yield from (record for _, _, record in sorted(waiting))

    def close(self) -> None:
        self._file.close()

    def _summary(self) -> Counter[int] | None:
        """The messages of each channel, if the file ends in an index that has them all."""
        with suppress(*_DAMAGE, OSError, KeyError):
            summary = SeekingReader(self._file, record_size_limit=MOST_BYTES).get_summary()
            if summary and summary.statistics:
                for each in (*summary.schemas.values(), *summary.channels.values()):
                    self._learn(each)
                counts = Counter(summary.statistics.channel_message_counts)
                known = sum(counts[channel] for channel in self._topics)
                if known == summary.statistics.message_count and '' not in {
                    t.type for t in self._topics.values()
                }:
                    return counts
        return None

    def _spans(self) -> Iterator[_Span]:
        """Each chunk, and each run of other records, with the time of its earliest message."""
        start = stop = len(MAGIC)
        earliest = None
        for opcode, head, position, end in self._heads():
            if stop > start and (opcode == Opcode.CHUNK or stop - start > _LOOSE_BYTES):
                yield _Span(earliest or 0, start, stop)
                start, earliest = position, None
            if opcode == Opcode.CHUNK:
                yield _Span(int.from_bytes(head[:8], 'little'), position, end)
            elif opcode == Opcode.MESSAGE:
                time = int.from_bytes(head[6:14], 'little')
                earliest = time if earliest is None else min(earliest, time)
            wanted = opcode in (Opcode.MESSAGE, Opcode.SCHEMA, Opcode.CHANNEL)
            start, stop = (start if wanted or stop > start else end), end
        if stop > start:
            yield _Span(earliest or 0, start, stop)

    def _heads(self) -> Iterator[tuple[int, bytes, int, int]]:
        """Each record's opcode, first bytes, start and end, up to the end of the data."""
        position = len(MAGIC)
        while position + _RECORD.size <= self._size:
            self._file.seek(position)
            head = self._file.read(_RECORD.size + _MESSAGE.size)
            opcode, length = _RECORD.unpack_from(head)
            if opcode in (Opcode.DATA_END, Opcode.FOOTER):
                return
            end = min(position + _RECORD.size + length, self._size)
            if not opcode or end - position > MOST_BYTES:
                break
            yield opcode, head[_RECORD.size :], position, end
            position = end
        self.damaged = True

    def _messages(self, span: _Span) -> Iterator[tuple[int, int, memoryview]]:
        self._file.seek(span.start)
        content = memoryview(self._file.read(span.stop - span.start))
        try:
            if content[0] == Opcode.CHUNK:
                content = _unpacked(content)
            for opcode, body in _framed(content):
                if opcode == Opcode.MESSAGE:
                    channel, time = _MESSAGE.unpack_from(body)
                    yield channel, time, body[_MESSAGE.size :]
                elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
                    kind = Schema if opcode == Opcode.SCHEMA else Channel
                    self._learn(kind.read(ReadDataStream(io.BytesIO(body))))
        except _DAMAGE:
            self.damaged = True

    def _learn(self, record: McapRecord) -> None:
        if isinstance(record, Schema):
            self._types[record.id] = record.name
        elif isinstance(record, Channel):
            self._topics[record.id] = Topic(record.topic, self._types.get(record.schema_id, ''))


def _detached(data: memoryview) -> bytes | memoryview:
    """A small message that is kept must not keep its whole chunk in memory."""
    return bytes(data) if len(data) < _SMALL_BYTES else data


def _framed(content: memoryview) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position < len(content):
        opcode, length = _RECORD.unpack_from(content, position)
        position += _RECORD.size + length
        if position > len(content):
            raise ValueError('a record is cut short')
        yield opcode, content[position - length : position]


def _unpacked(chunk: memoryview) -> memoryview:
    """The records in a chunk, or as many of their bytes as a cut one gives."""
    whole = _RECORD.unpack_from(chunk)[1] == len(chunk) - _RECORD.size
    _, size, checksum, length = _CHUNK.unpack_from(chunk, _RECORD.size)
    start = _RECORD.size + _CHUNK.size
    codec, packed = bytes(chunk[start : start + length]), chunk[start + length + 8 :]
    if size > MOST_BYTES:
        raise ValueError('a chunk is too large')
    content: bytes | memoryview = packed[:size]
    if codec == b'zstd' and whole and zstandard.frame_content_size(packed) in (size, -1):
        content = zstandard.decompress(packed, size)  # Twice as fast as a stream.
    elif codec == b'zstd':
        content = zstandard.ZstdDecompressor().stream_reader(packed).read(size)
    elif codec == b'lz4':
        content = lz4.frame.LZ4FrameDecompressor().decompress(packed, size)
    if whole and (len(content) != size or (checksum and checksum != zlib.crc32(content))):
        raise ValueError('a chunk is damaged')
    return memoryview(content)
