"""This process's part in a ROS graph."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

import rclpy
from rclpy.client import Client
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from .errors import GraphError

AnyNode = TypeVar('AnyNode', bound=Node)

_SECONDS_BETWEEN_CHECKS = 0.1


class Session:
    """A context and an executor on the calling thread. Signals stay Python's.

    Attributes:
        checks: Called while spinning. One that raises ends the wait.
    """

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        self.context = rclpy.Context()
        rclpy.init(
            args=list(arguments),
            context=self.context,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.executor = SingleThreadedExecutor(context=self.context)
        self.checks: list[Callable[[], None]] = []
        self._exits = ExitStack()
        self._exits.callback(self.context.shutdown)
        self._exits.callback(self.executor.shutdown)

    def __enter__(self) -> 'Session':
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.close()

    def add(self, make: Callable[..., AnyNode], *arguments: Any, **options: Any) -> AnyNode:
        """Make a node that lives as long as the session."""
        node = make(*arguments, context=self.context, **options)
        self._exits.callback(node.destroy_node)
        self.executor.add_node(node)
        return node

    def spin_until(self, done: Callable[[], object], seconds: float = math.inf) -> bool:
        """Run callbacks until `done`, and return whether that came in time."""
        deadline = time.monotonic() + seconds
        while not done():
            if time.monotonic() > deadline:
                return False
            for check in self.checks:
                check()
            self.executor.spin_once(_SECONDS_BETWEEN_CHECKS)
        return True

    def call(self, client: Client, request: Any, seconds: float, working: float = 0) -> Any:
        """A service's response, or `GraphError`. It has `seconds` to appear and to answer.

        `working` adds to the latter, for one whose work takes long.
        """
        if self.spin_until(client.service_is_ready, seconds):
            response = client.call_async(request)
            if self.spin_until(response.done, seconds + working):
                return response.result()
        raise GraphError(
            f'Nothing answered {client.srv_name} in {seconds:g} s. Check that the nodes are '
            f'running, in the same ROS_DOMAIN_ID and namespace.'
        )
