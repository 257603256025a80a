"""Messages appended to a file as they come, so that a kill loses none that was whole."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from latent_wm_ros.core import Embodiment, Joints
from latent_wm_ros.data.streams import Streams

_HEAD = struct.Struct('<BqII')  # The kind, the stamp, and the content's length and CRC-32.
_JOINTS, _COMMAND, _FIRST_CAMERA = 1, 2, 3  # None is 0, which a power cut may leave behind.


class Spool:
    """Takes what `Streams` takes, with pictures as JPEG files."""

    def __init__(self, path: Path, body: Embodiment) -> None:
        self.path, self._body, self._file = path, body, path.open('xb')
        self._cameras = [camera.name for camera in body.cameras]

    def picture(self, camera: str, stamp: int, jpeg: bytes) -> None:
        self._write(_FIRST_CAMERA + self._cameras.index(camera), stamp, jpeg)

    def joints(self, stamp: int, positions: Joints) -> None:
        self._write(_JOINTS, stamp, self._packed(positions))

    def command(self, stamp: int, targets: Joints) -> None:
        self._write(_COMMAND, stamp, self._packed(targets))

    def close(self) -> None:
        self._file.close()

    def _packed(self, positions: Joints) -> bytes:
        names = (joint.name for joint in self._body.joints)
        return np.array([positions.get(name, np.nan) for name in names], '<f8').tobytes()

    def _write(self, kind: int, stamp: int, content: bytes) -> None:
        self._file.write(_HEAD.pack(kind, stamp, len(content), zlib.crc32(content)) + content)
        self._file.flush()


def replay(path: Path, body: Embodiment, streams: Streams) -> None:
    """Hand over a spool's messages, up to the first that is cut short or damaged."""
    names = [joint.name for joint in body.joints]
    for kind, stamp, content in _records(path, _FIRST_CAMERA + len(body.cameras)):
        if kind >= _FIRST_CAMERA:
            streams.picture(body.cameras[kind - _FIRST_CAMERA].name, stamp, content)
        else:
            positions = dict(zip(names, np.frombuffer(content, '<f8').tolist(), strict=True))
            (streams.joints if kind == _JOINTS else streams.command)(stamp, positions)
    streams.finish()


def _records(path: Path, kinds: int) -> Iterator[tuple[int, int, bytes]]:
    size = path.stat().st_size
    with path.open('rb') as file:
        while len(head := file.read(_HEAD.size)) == _HEAD.size:
            kind, stamp, length, checksum = _HEAD.unpack(head)
            content = file.read(min(length, size))
            if not (content and 0 < kind < kinds) or zlib.crc32(content) != checksum:
                return
            yield kind, stamp, content
