"""Any arm under ros2_control: a trajectory controller, and a gripper on another or an action."""

import math
import posixpath
import secrets
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass

from rclpy.node import Node

from latent_wm_ros.core import DriverError, Joints, Reading

from . import Link
from .connecting import ARRIVAL, Deadline, read_options, reported
from .controllers import GripperAction, Trajectory
from .grip import Grip
from .joint_states import JointStates


@dataclass(frozen=True)
class Options:
    """Names are relative to the address.

    Attributes:
        arm_topic: The arm's trajectory controller.
        gripper_action: The gripper's action, of either type. It is used if it is there.
        gripper_topic: Otherwise, the gripper's trajectory controller.
        joint_states: Where the arm and the gripper report.
        grip_effort: The action's largest effort. 0 takes the finger's from the URDF.
        grip_deadband: The share of the finger's range by which its target must change.
    """

    arm_topic: str = 'arm_controller/joint_trajectory'
    gripper_action: str = 'gripper_controller/gripper_cmd'
    gripper_topic: str = 'gripper_controller/joint_trajectory'
    joint_states: str = 'joint_states'
    grip_effort: float = 0.0
    grip_deadband: float = 0.02


class Ros2ControlDriver:
    """The address is the controllers' namespace, from the robot node's own.

    After `close`, the controllers finish their last move and hold it.
    """

    def __init__(self, link: Link) -> None:
        self._link, self._options = link, read_options(link, 'ros2_control', Options())
        self._finger, self._guided = link.arm.finger, False
        with self._reported(), ExitStack() as exits:
            self._connect(exits, Deadline())
            self._exits = exits.pop_all()

    def read(self) -> Reading:
        with self._reported():
            self._gripper.poll()
            return self._states.read()

    def send(self, targets: Joints) -> Joints:
        seconds, finger = ARRIVAL * self._link.period, self._finger
        angles = {joint.name: float(targets[joint.name]) for joint in self._link.arm.chain.joints}
        with self._reported():
            if not self._guided:
                self._arm.send(angles, seconds)
            if self._grip.change(float(targets[finger.name])):
                travel = abs(self._grip.target - self._states.read().joints[finger.name])
                seconds = max(seconds, travel / finger.speed)
                self._gripper.send({finger.name: self._grip.target}, seconds)
        return angles | {finger.name: self._grip.target}

    def guide(self, guided: bool) -> None:
        """No controller is switched: making the arm compliant is left to its own stack."""
        self._guided = guided

    def close(self) -> None:
        with suppress(DriverError), self._reported():
            self._exits.close()

    def _connect(self, exits: ExitStack, deadline: Deadline) -> None:
        link, options = self._link, self._options
        node = Node(
            f'arm_driver_{secrets.token_hex(3)}',
            context=link.node.context,
            namespace=posixpath.normpath(posixpath.join(link.node.get_namespace(), link.address)),
            use_global_arguments=False,  # They would give it the robot node's name.
            start_parameter_services=False,
        )
        exits.callback(node.destroy_node)
        self._states = JointStates(link, node, options.joint_states)
        self._states.connect(deadline)
        self._arm = Trajectory(node, options.arm_topic)
        _await(self._arm, 'arm_topic', deadline)
        exits.callback(self._arm.close)
        self._gripper = self._find_gripper(node, deadline)
        exits.callback(self._gripper.close)
        _await(self._gripper, 'gripper_topic or gripper_action', deadline)
        measured = self._states.read().joints[self._finger.name]
        self._grip = Grip(link.arm, options.grip_deadband, measured)

    def _find_gripper(self, node: Node, deadline: Deadline) -> Trajectory | GripperAction:
        action, topic = self._options.gripper_action, self._options.gripper_topic
        deadline.wait(lambda: GripperAction.kind(node, action) or node.count_subscribers(topic))
        if kind := GripperAction.kind(node, action):
            effort = self._options.grip_effort or self._finger.effort
            return GripperAction(node, action, kind, effort if math.isfinite(effort) else 0.0)
        return Trajectory(node, topic)

    def _reported(self) -> AbstractContextManager[None]:
        return reported('ROS failed to reach the arm', 'Check the address.')


def _await(controller: Trajectory | GripperAction, option: str, deadline: Deadline) -> None:
    if not deadline.wait(controller.ready):
        raise DriverError(
            f'No controller listens on {controller.name}. Start it, or name yours as {option} '
            f"in the profile's options for ros2_control."
        )
