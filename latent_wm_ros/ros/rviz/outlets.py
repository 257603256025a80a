"""When drawings are published. Neither kind costs anything while nobody looks."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy

from ..topics import Topic

# No publisher ever resends to, or waits for, a best-effort subscriber.
_GLANCE = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class Feed:
    """A drawing of streams. It subscribes to them only while its own topic has a subscriber.

    Args:
        node: Makes the subscriptions.
        sources: What is drawn.
        draw: Takes the newest message of each source, and gives the one to publish.
        publisher: Where that goes.
    """

    def __init__(
        self, node: Node, sources: Sequence[Topic], draw: Callable[..., Any], publisher: Publisher
    ) -> None:
        self._node, self._sources, self._draw, self._publisher = node, sources, draw, publisher
        self._subscriptions: list[Any] = []
        self._newest: dict[int, Any] = {}

    def tick(self) -> None:
        """Draw once, if every source has spoken since the last drawing."""
        if not self._publisher.get_subscription_count():
            self.close()
        elif not self._subscriptions:
            self._open()
        elif len(self._newest) == len(self._sources):
            messages = [self._newest.pop(index) for index in range(len(self._sources))]
            self._publisher.publish(self._draw(*messages))

    def close(self) -> None:
        """Stop listening, until a tick finds a subscriber."""
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop())
        self._newest.clear()

    def _open(self) -> None:
        for index, source in enumerate(self._sources):
            keep = partial(self._keep, index)
            subscription = self._node.create_subscription(source.type, source.name, keep, _GLANCE)
            self._subscriptions.append(subscription)

    def _keep(self, index: int, message: Any) -> None:
        self._newest[index] = message


class Poster:
    """A latched drawing, sent again at each tick.

    rviz wipes its displays when its frame is set or the clock jumps back, and does not ask again.
    """

    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher
        self._message: Any = None

    def publish(self, message: Any) -> None:
        """Replace the drawing."""
        self._message = message
        self._publisher.publish(message)

    def tick(self) -> None:
        """Send it again, if somebody looks."""
        if self._message is not None and self._publisher.get_subscription_count():
            self._publisher.publish(self._message)
