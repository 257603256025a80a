"""Putting a bag's messages on one clock: that of the first camera's headers, if they have one.

A message with no usable stamp has only the time at which the recorder received it, and the
recorder's clock may differ from the robot's, and in simulation runs at another speed. Such times
are converted through the nearest messages of an anchor topic, which have both.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median_low

from ...streams import SECOND
from ..source import Job
from .messages import Message, nanoseconds
from .records import Topic

_LONGEST_DELAY = SECOND
_ENOUGH = 5  # In a simulation the clocks drift apart, so topics are compared at their starts.

STAMPED = ('Image', 'CompressedImage', 'JointState', 'CommandReport')
"""The types whose stamps say when they were made. An `ArmCommand` has its frame's."""


class Clock:
    """Judged from each topic's first messages. `sensors` starts with the first camera."""

    def __init__(
        self, first: Mapping[Topic, Sequence[Message]], sensors: Sequence[Topic], job: Job
    ) -> None:
        offsets = {topic: _offset(messages) for topic, messages in first.items()}
        lead = offsets[sensors[0]] or 0
        self._stamped = {
            topic: offset
            for topic, offset in offsets.items()
            if offset is not None and abs(offset - lead) < _LONGEST_DELAY
        }
        for topic in (each for each in sensors if each not in self._stamped):
            fault = (
                'zero or stuck' if offsets[topic] is None else "on another clock than the camera's"
            )
            job.warn(f'The header stamps of {topic.name} are {fault}, so receive times are used.')
        # Joint states arrive about as promptly as commands do, and pictures later.
        anchors = [t for t in sensors if t in self._stamped and t.kind == 'JointState']
        anchors += sensors[:1] if abs(lead) >= _LONGEST_DELAY else []
        self._anchor = anchors[0] if anchors and sensors[0] in self._stamped else None

    def stamp(self, messages: Iterable[Message]) -> Iterator[tuple[int, Message]]:
        """Each message with its stamp. One that needs converting waits for the next anchor."""
        before = (self._stamped[self._anchor] if self._anchor else 0, 0)
        waiting: list[Message] = []
        for message in messages:
            stamp = self._own_stamp(message)
            anchor = stamp is not None and message.topic == self._anchor
            after = (message.time, stamp or 0) if anchor else None
            if waiting and (anchor or abs(message.time - waiting[0].time) > _LONGEST_DELAY):
                yield from ((_between(each.time, before, after), each) for each in waiting)
                waiting = []
            before = after or before
            if stamp is None and self._anchor:
                waiting.append(message)
            else:
                yield message.time if stamp is None else stamp, message
        yield from ((_between(each.time, before, None), each) for each in waiting)

    def _own_stamp(self, message: Message) -> int | None:
        if message.topic not in self._stamped or message.content is None:
            return None
        stamp = nanoseconds(message.content.header.stamp)
        # Zero is a true stamp only at the start of a simulation.
        early = abs(message.time - self._stamped[message.topic]) < _LONGEST_DELAY
        return stamp if stamp or early else None


def _offset(messages: Sequence[Message]) -> int | None:
    """How much later messages were received than stamped, if their stamps tell time."""
    stamps = [message.content.header.stamp for message in messages]
    distinct = {nanoseconds(stamp) for stamp in stamps}
    stuck = distinct <= {0} or len(distinct) < min(len(stamps), max(2, len(stamps) // 10))
    if stuck or any(stamp.nanosec >= SECOND for stamp in stamps):
        return None
    return median_low(m.time - nanoseconds(m.content.header.stamp) for m in messages[:_ENOUGH])


def _between(time: int, before: tuple[int, int], after: tuple[int, int] | None) -> int:
    """A receive time as a stamp, from the anchors' (receive time, stamp) on either side."""
    if after is None or not (
        0 < after[0] - before[0] < 2 * _LONGEST_DELAY and before[1] <= after[1]
    ):
        return time - (after or before)[0] + (after or before)[1]
    return before[1] + (time - before[0]) * (after[1] - before[1]) // (after[0] - before[0])
