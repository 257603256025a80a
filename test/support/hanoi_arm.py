"""Hanoi in MuJoCo, dressed as a lab's own ros2_control arm and 30 Hz camera. It starts folded.

As a process: python hanoi_arm.py SEED --ros-args -r __ns:=/NAMESPACE
"""

import sys
import time
from contextlib import closing
from functools import cache, partial

import cv2
import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image, JointState
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from latent_wm_ros.encoders.viewpoint import read_viewpoints
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import header_at, joints_message
from latent_wm_ros.ros.images import image_message
from latent_wm_ros.ros.session import Session
from latent_wm_ros.sim import HanoiSimulation
from processes import node_script

CAMERA = 'camera/color/image_raw'


class HanoiArm:
    def __init__(self, node, simulation, seed):
        self.simulation, self.time = simulation, time.monotonic()
        goal = simulation.reset(seed, 'random').images['front']
        self.targets = dict.fromkeys(simulation.arm.limits, 0.0)
        simulation.world.arrange(simulation.world.disks, self.targets)
        topic = topics.SIM_GOAL
        node.create_publisher(Image, topic.name, topic.qos).publish(image_message(goal, now()))
        node.create_service(Trigger, topics.JUDGE, self.judge)
        for controller in ('arm', 'gripper'):
            name = f'{controller}_controller/joint_trajectory'
            node.create_subscription(JointTrajectory, name, self.follow, 10)
        self.joints = node.create_publisher(JointState, 'joint_states', 10)
        self.camera = node.create_publisher(Image, CAMERA, 10)
        node.create_timer(1 / 50, self.step)
        node.create_timer(1 / 30, self.film)

    def follow(self, trajectory):
        self.targets.update(
            zip(trajectory.joint_names, trajectory.points[0].positions, strict=True)
        )
        self.simulation.send(self.targets)

    def step(self):
        then, self.time = self.time, time.monotonic()
        self.simulation.advance(self.time - then)
        self.joints.publish(joints_message(self.simulation.read().joints, now()))

    def film(self):
        seen = self.simulation.pictures()['front']
        larger = cv2.resize(seen, (640, 480), interpolation=cv2.INTER_NEAREST)
        self.camera.publish(image_message(larger, now()))

    def judge(self, _, response):
        verdict = self.simulation.judge()
        response.success, response.message = verdict.solved and not verdict.broken, str(verdict)
        return response


@cache
def hanoi_view(moved=False):
    """What the built-in model's camera saw on average, or that a little too far to one side."""
    viewpoint = read_viewpoints('hanoi')['front']
    mean = viewpoint.mean
    shift = round((viewpoint.allowed + 0.02) * mean.shape[1]) * moved
    return np.pad(mean, [(0, 0), (shift, 0), (0, 0)], 'edge')[:, : mean.shape[1]]


def now():
    return header_at(time.time_ns())


hanoi_arm_process = partial(node_script, __file__)

if __name__ == '__main__':
    with closing(HanoiSimulation()) as simulation, Session(sys.argv) as session:
        HanoiArm(session.add(Node, 'hanoi_arm'), simulation, int(sys.argv[1]))
        session.spin_until(lambda: False)
