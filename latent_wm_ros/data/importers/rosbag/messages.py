"""Deserializing the types that an import reads. Humble's bags hold no definitions of them."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from latent_wm_ros.core import Image

from ...streams import SECOND
from .mcap_file import MOST_BYTES
from .records import Record, Topic

_DEFINITIONS = {
    'latent_wm_ros/msg/ArmCommand': (
        'std_msgs/Header header',
        'unique_identifier_msgs/UUID goal_id',
        'string[] joint_names',
        'float64[] positions',
    ),
    'latent_wm_ros/msg/CommandReport': (
        'std_msgs/Header header',
        'uint8 outcome',
        'string reason',
        'ArmCommand command',
    ),
    'interbotix_xs_msgs/msg/JointGroupCommand': ('string name', 'float32[] cmd'),
    'interbotix_xs_msgs/msg/JointSingleCommand': ('string name', 'float32 cmd'),
    'interbotix_xs_msgs/msg/JointTrajectoryCommand': (
        'string cmd_type',
        'string name',
        'trajectory_msgs/JointTrajectory traj',
    ),
}


class Message(NamedTuple):
    """A message of a bag.

    Attributes:
        time: When the recorder received it.
        topic: Where.
        content: Its fields, or None if it is damaged.
        picture: Its picture, if that was read ahead.
    """

    time: int
    topic: Topic
    content: Any
    picture: Image | bytes | None = None


@cache
def typestore() -> Typestore:
    """The standard types, whose layouts are the same in every distribution, and the others."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in _DEFINITIONS.items():
        store.register(get_types_from_msg('\n'.join(fields), name))
    return store


def deserialized(records: Iterable[Record]) -> Iterator[Message]:
    """Each record's message, unpacked first if the recorder compressed it."""
    store = typestore()
    for time, topic, data in records:
        try:
            packed = data[:4] == zstandard.FRAME_HEADER
            plain = memoryview(_unpacked(data) if packed else data)
            content = store.deserialize_cdr(plain, topic.type)
        except (SerdeError, zstandard.ZstdError, AssertionError, IndexError):
            content = None
        yield Message(time, topic, content)


def nanoseconds(time: Any) -> int:
    """Of a `Time` or a `Duration`."""
    return int(time.sec * SECOND + time.nanosec)


def _unpacked(data: bytes | memoryview) -> bytes:
    with zstandard.ZstdDecompressor().stream_reader(data) as reader:
        known = 0 <= (size := zstandard.frame_content_size(data)) <= MOST_BYTES
        return reader.read(size if known else MOST_BYTES)
