"""What the nodes share: parameters, the life cycle, and errors that become sentences."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any, ClassVar

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.executors import await_or_execute
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.timer import Timer

from latent_wm_ros.core import LatentWMError
from latent_wm_ros.core.settings import changed, require_known

from ..error_codes import error_message
from ..errors import InactiveError
from ..parameters import PARAMETER_NAMES, PARAMETERS
from ..topics import Topic, sensor_qos


class ManagedNode(LifecycleNode):
    """A node that loads and connects on configure, and is deaf and silent unless active.

    Attributes:
        niceness: How readily its process leaves the processor to others, once it has started.
        settings: The parameters, as they stood at the last configure.
        resources: What `load` made. It is undone on cleanup and on shutdown.
    """

    name: ClassVar[str]
    niceness: ClassVar[int] = 0

    def __init__(self, **options: Any) -> None:
        super().__init__(self.name, **options)
        self.settings: Any = PARAMETERS[self.name]()
        for name, default in asdict(self.settings).items():
            if not self.has_parameter(name):  # rclpy declares use_sim_time
                self.declare_parameter(name, default)
        self.resources = ExitStack()
        self.active = False
        self._complain: Callable[[Exception], None] = self._log

    def load(self) -> None:
        """Load, warm up and connect."""
        raise NotImplementedError

    def wake(self) -> None:
        """Get ready to work, on entering the active state."""

    def halt(self) -> None:
        """Drop the work in hand, on leaving the active state."""

    def start(self) -> None:
        """Configure and activate, or raise what prevents it."""
        faults: list[Exception] = []
        self._complain = faults.append
        self.trigger_configure()
        self._complain = self._log
        if faults:
            raise faults[0]
        self.trigger_activate()

    def stop(self) -> None:
        """Halt, and do no more work, whatever the state."""
        if self.active:
            self.halt()
        self.active = False

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        values = {name: self.get_parameter(name).value for name in asdict(self.settings)}
        try:
            self._check_names()
            self.settings = changed(self.settings, values)
            self.load()
        except Exception as error:  # rclpy would swallow it without a word
            self._complain(error)
            self.resources.close()
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.wake()
        self.active = True
        model = f'the model {self.settings.model}' if self.settings.model else 'no model'
        self.get_logger().info(f'Active, with {model}.')
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.stop()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.resources.close()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.stop()
        return self.on_cleanup(state)

    def destroy_node(self) -> None:
        self.resources.close()
        super().destroy_node()

    def require_active(self) -> None:
        """Refuse a request that comes while the node is not active."""
        if not self.active:
            raise InactiveError(f'The {self.name} node is not active. Activate it and ask again.')

    def advertise(self, topic: Topic) -> Publisher:
        """Offer a topic."""
        publisher = self.create_publisher(topic.type, topic.name, topic.qos)
        self.resources.callback(self.destroy_publisher, publisher)
        return publisher

    def listen(
        self, topic: Topic, callback: Callable[[Any], None], qos: QoSProfile | None = None
    ) -> None:
        """Hear a topic while active. A message that the callback refuses is logged."""
        subscription = self.create_subscription(
            topic.type, topic.name, self._while_active(callback), qos or topic.qos
        )
        self.resources.callback(self.destroy_subscription, subscription)

    def listen_to_sensor(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        """Hear a topic as reliably as its publishers allow.

        A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
        most large pictures, so the subscription follows what the graph offers.
        """
        subscriptions: list[Any] = []

        def follow() -> None:
            qos = sensor_qos(self, topic.name)
            if not subscriptions or subscriptions[0].qos_profile.reliability != qos.reliability:
                heard = self._while_active(callback)
                subscriptions.append(self.create_subscription(topic.type, topic.name, heard, qos))
                if len(subscriptions) > 1:
                    self.destroy_subscription(subscriptions.pop(0))

        follow()
        self.resources.callback(lambda: self.destroy_subscription(subscriptions[0]))
        self.repeat(0.5, follow)

    def repeat(self, seconds: float, callback: Callable[[], None]) -> Timer:
        """Call back on the steady clock while active."""
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        timer = self.create_timer(seconds, self._while_active(callback), clock=steady)
        self.resources.callback(self.destroy_timer, timer)
        return timer

    def serve(self, kind: Any, name: str, answer: Callable[[Any], Any]) -> None:
        """Offer a service, whose response carries the error if `answer` raises one."""

        async def respond(request: Any, _: Any) -> Any:
            try:
                self.require_active()
                return await await_or_execute(answer, request)
            except LatentWMError as error:
                return error_message(kind.Response, error)

        # In a group of its own, an answer that awaits another node holds up nothing else.
        service = self.create_service(kind, name, respond, callback_group=ReentrantCallbackGroup())
        self.resources.callback(self.destroy_service, service)

    def _check_names(self) -> None:
        """ROS ignores a mistyped parameter. Another node's may come from a shared file."""
        for name in self._parameter_overrides:
            if not self.has_parameter(name) and '.' not in name:
                require_known('parameter', name, PARAMETER_NAMES)

    def _log(self, error: Exception) -> None:
        self.get_logger().error(str(error))

    def _while_active(self, callback: Callable[..., None]) -> Callable[..., None]:
        def call(*message: Any) -> None:
            try:
                if self.active:
                    callback(*message)
            except LatentWMError as error:
                self.get_logger().error(str(error), throttle_duration_sec=5)

        return call
