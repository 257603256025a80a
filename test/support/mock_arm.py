"""A mock ros2_control arm: two trajectory controllers and a joint state broadcaster.

As a process: python mock_arm.py [PROFILE] --ros-args -r __ns:=/NAMESPACE
"""

import sys
import time
from contextlib import suppress
from functools import partial

import numpy as np
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from latent_wm_ros.arm import Arm
from latent_wm_ros.ros.drivers.ros2_control import Options
from latent_wm_ros.ros.session import Session
from processes import node_script


class MockArm:
    """Starts at home with the fingers half open, on the topics that the profile names.

    Attributes:
        positions: By joint.
        stuck: The joints that no longer follow.
        silent: The joints that are no longer reported.
        received: Every trajectory, the refused ones too.
    """

    def __init__(self, node, arm, rate=100.0, qos=10):
        self.node, self.stuck, self.silent, self.received = node, set(), set(), []
        half_open = (arm.finger.low + arm.finger.high) / 2
        self.positions = arm.named(np.array([*arm.profile.home, half_open]))
        self._moves = {}
        options = Options(**arm.profile.drivers.get('ros2_control', {}))
        *joints, finger = arm.limits
        self.controllers = [
            self._controller(options.arm_topic, joints),
            self._controller(options.gripper_topic, [finger]),
        ]
        self.publisher = node.create_publisher(JointState, options.joint_states, qos)
        self.timer = node.create_timer(1 / rate, self.tick)

    def tick(self):
        for name, (times, positions) in self._moves.items():
            if name not in self.stuck:
                self.positions[name] = float(np.interp(time.monotonic(), times, positions))
        names = sorted(self.positions.keys() - self.silent, reverse=True)
        message = JointState(
            name=['wheel', *names], position=[0.0, *(self.positions[name] for name in names)]
        )
        message.header.stamp = self.node.get_clock().now().to_msg()
        self.publisher.publish(message)

    def _controller(self, topic, joints):
        def follow(trajectory):
            self.received.append(trajectory)
            if sorted(trajectory.joint_names) != sorted(joints):  # As the real one refuses.
                return
            now, point = time.monotonic(), trajectory.points[-1]
            end = now + Duration.from_msg(point.time_from_start).nanoseconds / 1e9
            for name, target in zip(trajectory.joint_names, point.positions, strict=True):
                self._moves[name] = ((now, end), (self.positions[name], target))

        return self.node.create_subscription(JointTrajectory, topic, follow, 10)


mock_arm_process = partial(node_script, __file__)

if __name__ == '__main__':
    named = len(sys.argv) > 1 and sys.argv[1] != '--ros-args'
    with suppress(KeyboardInterrupt), Session(sys.argv) as session:
        MockArm(session.add(Node, 'mock_arm'), Arm.load(sys.argv[1] if named else 'widowx_ai'))
        session.spin_until(lambda: False)
