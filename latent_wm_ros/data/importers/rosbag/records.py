"""What a storage file holds, whether it is MCAP or sqlite3."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol


class Topic(NamedTuple):
    """A name, and a type such as `sensor_msgs/msg/Image`."""

    name: str
    type: str

    @property
    def kind(self) -> str:
        """The type without its package."""
        return self.type.rpartition('/')[2]


class Record(NamedTuple):
    """A serialized message, and when the recorder received it, in nanoseconds."""

    time: int
    topic: Topic
    data: bytes | memoryview


class StorageFile(Protocol):
    """Gives every whole message. `damaged` is set once anything else has been met."""

    damaged: bool

    def counts(self) -> Counter[Topic]:
        """The messages of each topic."""

    def records(self, topics: Collection[Topic]) -> Iterator[Record]:
        """In the order of their times."""

    def close(self) -> None:
        """Let go of the file."""
