"""Listens to a graph for a few seconds. It publishes nothing, and only asks nodes their state."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lifecycle_msgs.srv import GetState
from rclpy.node import Node

from .. import topics
from ..conversion import nanoseconds
from ..session import Session

_SECONDS_BETWEEN_QUESTIONS = 0.2


@dataclass
class Stream:
    """What was heard of a sensor's topic.

    Attributes:
        topic: With its full name.
        arrivals: In seconds, on the steady clock.
        stamps: In nanoseconds.
        lags: The seconds from each stamp to its arrival, on the clock that the nodes use.
        newest: The last message.
    """

    topic: topics.Topic
    arrivals: list[float] = field(default_factory=list)
    stamps: list[int] = field(default_factory=list)
    lags: list[float] = field(default_factory=list)
    newest: Any = None

    @property
    def span(self) -> float:
        """The seconds from the first message to the last."""
        return self.arrivals[-1] - self.arrivals[0] if self.arrivals else 0.0


class Survey:
    """Call `listen`, and then read the attributes.

    Attributes:
        node: For questions about the graph.
        streams: One for each sensor.
        clock: The newest time on `/clock`, in nanoseconds.
        status: A guard's status that was published meanwhile.
        states: Where each node that answered is in its life cycle.
    """

    def __init__(self, session: Session, sensors: Sequence[topics.Topic], sim_time: bool) -> None:
        self._session, self._sim_time = session, sim_time
        self.node = session.add(Node, f'doctor_{secrets.token_hex(4)}')
        resolve = self.node.resolve_topic_name
        self.streams = [Stream(topics.Topic(resolve(each.name), each.type)) for each in sensors]
        self.clock: int | None = None
        self.status: Any = None
        self.states: dict[str, str] = {}

    def listen(self, nodes: Sequence[str], span: float, patience: float) -> None:
        """Hear each sensor for `span` seconds, and wait `patience` for whatever is not there."""
        self._session.spin_until(lambda: self._has_found(nodes), patience)
        live = [stream for stream in self.streams if self.is_offered(stream.topic)]
        for stream in live:
            name, qos = stream.topic.name, topics.sensor_qos(self.node, stream.topic.name)
            self.node.create_subscription(
                stream.topic.type, name, partial(self._hear, stream), qos
            )
        # Neither is latched here: a node that hangs would still hand over its last status.
        for topic, hear in (
            (topics.CLOCK, self._on_clock),
            (topics.GUARD_STATUS, self._on_status),
        ):
            self.node.create_subscription(topic.type, topic.name, hear, topics.SENSOR)
        self._ask(nodes)
        self._session.spin_until(lambda: self._has_heard(live, span, nodes), span + patience)

    def neighbours(self) -> list[str]:
        """The names of the nodes in this namespace."""
        here = self.node.get_namespace()
        return [name for name, space in self.node.get_node_names_and_namespaces() if space == here]

    def offers(self, topic: str) -> list[Any]:
        """The publishers of a topic."""
        return list(self.node.get_publishers_info_by_topic(self.node.resolve_topic_name(topic)))

    def is_offered(self, topic: topics.Topic) -> bool:
        """Whether something publishes a topic with its type."""
        return any(offer.topic_type == type_name(topic) for offer in self.offers(topic.name))

    def _has_found(self, nodes: Sequence[str]) -> bool:
        offered = all(self.offers(stream.topic.name) for stream in self.streams)
        return offered and set(nodes) <= set(self.neighbours())

    def _has_heard(self, live: Sequence[Stream], span: float, nodes: Sequence[str]) -> bool:
        return (
            all(stream.span >= span for stream in live)
            and set(nodes) & set(self.neighbours()) <= self.states.keys()
            and (self.status is not None or not self.is_offered(topics.GUARD_STATUS))
            and (self.clock is not None or not self.is_offered(topics.CLOCK))
        )

    def _ask(self, nodes: Sequence[str]) -> None:
        """Again and again, since an answer is lost if it beats the discovery of who asked."""
        clients = {name: self.node.create_client(GetState, f'{name}/get_state') for name in nodes}

        def ask() -> None:
            for name in clients.keys() - self.states:
                answer = clients[name].call_async(GetState.Request())
                answer.add_done_callback(partial(self._on_state, name))

        self.node.create_timer(_SECONDS_BETWEEN_QUESTIONS, ask)

    def _on_state(self, node: str, answer: Any) -> None:
        self.states[node] = answer.result().current_state.label

    def _hear(self, stream: Stream, message: Any) -> None:
        stamp, now = nanoseconds(message.header), self.clock if self._sim_time else time.time_ns()
        stream.newest = message
        stream.arrivals.append(time.monotonic())
        stream.stamps.append(stamp)
        if now is not None:
            stream.lags.append((now - stamp) / 1e9)

    def _on_clock(self, message: Any) -> None:
        self.clock = message.clock.sec * 10**9 + message.clock.nanosec

    def _on_status(self, status: Any) -> None:
        self.status = status


def type_name(topic: topics.Topic) -> str:
    """As the graph spells it."""
    return f'{topic.type.__module__.partition(".")[0]}/msg/{topic.type.__name__}'
