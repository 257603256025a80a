"""A bag's messages, read and unpacked on a second thread while the first compresses pictures."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from latent_wm_ros.core import PictureError
from latent_wm_ros.core.camera_messages import read_undecoded

from ...jpeg import unpack_unless_kept
from ...streams import PATIENCE, SECOND
from .messages import Message, deserialized
from .storage import Bag
from .topics import Chosen

_OVERLAP = SECOND // 10  # Of the parts of one bag.
_BYTES_AHEAD = 4_000_000
_BYTES_OF_A_MESSAGE = 4_000

Numbered = Generator[tuple[int, Message], None, None]


def feed(bag: Bag, chosen: Chosen) -> Numbered:
    """Each message with its recording's number: files may only be named like parts of one bag."""
    messages = _messages(bag, chosen)
    with ThreadPoolExecutor(1) as reader:
        try:
            coming = reader.submit(_batch, messages)
            while batch := coming.result():
                coming = reader.submit(_batch, messages)
                yield from batch
        finally:
            reader.submit(messages.close)  # An sqlite3 connection belongs to one thread.


def _batch(messages: Numbered) -> list[tuple[int, Message]]:
    batch, size = [], 0
    while size < _BYTES_AHEAD and (item := next(messages, None)):
        batch.append(item)
        size += _BYTES_OF_A_MESSAGE + np.asarray(item[1].picture).nbytes
    return batch


def _messages(bag: Bag, chosen: Chosen) -> Numbered:
    cameras = chosen.cameras.values()
    number = last = 0
    for file in bag.files:
        records = bag.records_of(file, [*cameras, *chosen.joints, *chosen.commands])
        for index, message in enumerate(deserialized(records)):
            if not index and not -_OVERLAP < message.time - last < PATIENCE:
                number += 1
            last = message.time
            yield number, _with_picture(message) if message.topic in cameras else message


def _with_picture(message: Message) -> Message:
    """One that cannot be read is left for the player to report."""
    with suppress(PictureError):
        if message.content:
            read = read_undecoded(message.content)
            picture = unpack_unless_kept(read) if isinstance(read, bytes) else read
            return message._replace(picture=picture)
    return message
