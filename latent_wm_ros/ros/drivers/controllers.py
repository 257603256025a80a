"""The inputs of ros2_control's controllers: a trajectory topic, and a gripper action."""

from collections.abc import Sequence
from typing import Any

from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from latent_wm_ros.core import DriverError, Joints

from .connecting import FAREWELL, Deadline

_GRIPPER_ACTIONS = ('GripperCommand', 'ParallelGripperCommand')
_RESTART = 'Check `ros2 control list_controllers`.'


class Trajectory:
    """A JointTrajectoryController's topic."""

    def __init__(self, node: Any, topic: str) -> None:
        self._publisher = node.create_publisher(JointTrajectory, topic, 1)
        self.name: str = self._publisher.topic_name

    def ready(self) -> bool:
        """Whether anything listens."""
        return bool(self._publisher.get_subscription_count())

    def send(self, targets: Joints, seconds: float) -> None:
        """Replace the move in hand. The zero stamp means now, on the controller's own clock."""
        if not self.ready():
            raise DriverError(f'The controller on {self.name} is gone. {_RESTART}')
        point = JointTrajectoryPoint(
            positions=list(targets.values()), time_from_start=Duration(seconds=seconds).to_msg()
        )
        self._publisher.publish(JointTrajectory(joint_names=list(targets), points=[point]))

    def poll(self) -> None:
        """A topic gives no answers."""

    def close(self) -> None:
        """Wait a moment for the last message to arrive."""
        self._publisher.wait_for_all_acked(Duration(seconds=FAREWELL))


class GripperAction:
    """A gripper's action server. Results are ignored: a grasp that stalls may end as aborted."""

    def __init__(self, node: Any, name: str, kind: str, effort: float) -> None:
        try:
            from control_msgs import action
        except ImportError as error:
            raise DriverError(
                'A gripper action needs control_msgs. Run `sudo apt install '
                'ros-$ROS_DISTRO-control-msgs`, and source that ROS 2.'
            ) from error
        self.name: str = node.resolve_topic_name(name)
        self._type, self._effort = getattr(action, kind), effort
        self._client = ActionClient(node, self._type, name)
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._answer: Any = None

    @staticmethod
    def kind(node: Any, name: str) -> str | None:
        """The type of the gripper action of this name in the graph."""
        services = dict(node.get_service_names_and_types())
        types = services.get(f'{node.resolve_topic_name(name)}/_action/send_goal', [])
        return next(
            (k for k in _GRIPPER_ACTIONS if f'control_msgs/action/{k}_SendGoal' in types), None
        )

    def ready(self) -> bool:
        """Whether the server is there."""
        return bool(self._client.server_is_ready())

    def send(self, targets: Joints, seconds: float) -> None:
        """Replace the goal in hand. The gripper keeps to a speed of its own."""
        if not self.ready():
            raise DriverError(f'The gripper on {self.name} is gone. {_RESTART}')
        goal = self._type.Goal()
        self._fill(goal.command, list(targets), list(targets.values()))
        self._answer = self._client.send_goal_async(goal)

    def poll(self) -> None:
        """Take the server's answers, and raise if it refused the last goal."""
        for _ in range(3):  # A turn takes one answer, or only ends the turn before it.
            self._executor.spin_once(0)
        if self._answer is not None and self._answer.done():
            accepted, self._answer = self._answer.result().accepted, None
            if not accepted:
                raise DriverError(f'The gripper on {self.name} refused a goal. {_RESTART}')

    def close(self) -> None:
        """Wait a moment for the last goal to be taken. It is not cancelled, so the grip holds."""
        try:
            Deadline(FAREWELL).wait(self._answered)
        finally:
            self._executor.shutdown()
            self._client.destroy()

    def _answered(self) -> bool:
        self.poll()
        return self._answer is None

    def _fill(self, command: Any, names: Sequence[str], positions: Sequence[float]) -> None:
        if hasattr(command, 'max_effort'):
            command.position, command.max_effort = positions[0], self._effort
        else:
            command.name, command.position = names, positions
            command.effort = [self._effort] if self._effort else []
