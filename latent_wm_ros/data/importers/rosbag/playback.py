"""A bag's messages, played into `Streams`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import Any

from latent_wm_ros.core import Channel, DatasetError, PictureError
from latent_wm_ros.core.camera_messages import read_undecoded

from ...streams import Streams
from ..source import Sink, names, some
from .clock import Clock
from .columns import find_columns
from .commands import KINDS, Schedule
from .feed import feed
from .messages import Message
from .records import Topic
from .storage import Bag
from .topics import Chosen


def play(bag: Bag, chosen: Chosen, clock: Clock, joints: Sequence[Channel], sink: Sink) -> None:
    """Store a bag's episodes. `joints` are all that it has."""
    player = _Player(bag, chosen, names(joints), sink)
    with closing(feed(bag, chosen)) as messages:
        for _, numbered in groupby(messages, itemgetter(0)):
            player.play(clock.stamp(message for _, message in numbered))
    player.report()


class _Player:
    def __init__(self, bag: Bag, chosen: Chosen, joints: list[str], sink: Sink) -> None:
        self._bag, self._chosen, self._sink = bag, chosen, sink
        self._known, self._kept = {*joints}, names(sink.embodiment.state)
        self._columns = find_columns(bag, chosen, self._kept, joints)
        self._cameras = {topic: name for name, topic in chosen.cameras.items()}
        self._lead = chosen.cameras[sink.embodiment.cameras[0].name]
        self._commanders: dict[str, Topic] = {}
        self._latecomers: set[str] = set()
        self._unread: Counter[Topic] = Counter()

    def play(self, messages: Iterator[tuple[int, Message]]) -> None:
        streams = Streams(self._sink.embodiment, self._sink.store)
        schedule = Schedule(streams.command)
        for stamp, message in messages:
            topic, content = message.topic, message.content
            if content is None:
                self._unread[topic] += 1
            elif topic in self._cameras:
                schedule.release(stamp)
                self._picture(streams, stamp, message)
            elif topic in self._chosen.joints:
                self._latecomers |= {*content.name} - self._known
                streams.joints(
                    stamp, dict(zip(content.name, content.position.tolist(), strict=False))
                )
            else:
                self._command(schedule, stamp, topic, content)
        schedule.release(math.inf)
        streams.finish()
        for because, count in streams.left_out.items():
            self._bag.job.leave_out(count, self._bag.path, because)

    def report(self) -> None:
        job, path = self._bag.job, self._bag.path
        for topic, count in self._unread.items():
            job.warn(
                f'{count} messages on {topic.name} in {path} are malformed, and were skipped.'
            )
        if self._latecomers:
            job.warn(
                f'{some(sorted(self._latecomers))} had no position at first, and are left out.'
            )
        if unsent := [name for name in self._kept if name not in self._commanders]:
            which = f'{some(unsent)}, so their' if self._commanders else 'the joints, so the'
            job.warn(
                f'No command was read for {which} actions are derived from the next joint state.'
            )

    def _picture(self, streams: Streams, stamp: int, message: Message) -> None:
        topic = message.topic
        try:
            picture = (
                read_undecoded(message.content) if message.picture is None else message.picture
            )
            streams.picture(self._cameras[topic], stamp, picture)
        except PictureError as error:
            because = f'{topic.name} could not be read: "{str(error).split(". ")[0]}"'
            self._bag.job.leave_out(1, self._bag.path, because)
        if topic == self._lead:
            self._sink.advance()

    def _command(self, schedule: Schedule, stamp: int, topic: Topic, content: Any) -> None:
        if not (order := KINDS[topic.kind](content)):
            return
        joints = order.names or self._columns.get((topic, order.group), ())
        if joints and any(len(values) != len(joints) for _, values in order.points):
            self._unread[topic] += 1
            return
        for name in joints if order.points else ():
            rival = self._commanders.setdefault(name, topic)
            if rival != topic and name in self._kept and not self._bag.job.options.commands:
                raise DatasetError(
                    f'In {self._bag.path}, both {rival.name} and {topic.name} command {name}. '
                    f'Choose one with --commands, or give both to take the newest of either.'
                )
        schedule.add((topic, order.group, *joints[:1]), stamp, order, joints)
