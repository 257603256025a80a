"""A mock ros2_control arm and a camera, on a thread of their own."""

import threading
import time
from array import array
from contextlib import contextmanager

import cv2
from rclpy.node import Node
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import (
    command_message,
    header_at,
    nanoseconds,
    read_command,
    was_sent,
)
from latent_wm_ros.ros.guard_client import GuardClient
from latent_wm_ros.ros.images import image_message
from latent_wm_ros.ros.nodes.__main__ import node_type
from latent_wm_ros.ros.processes import in_namespace
from latent_wm_ros.ros.session import Session
from latent_wm_ros.safety import Command
from mock_arm import MockArm
from processes import PATIENCE
from sliders import ARM, picture


class Lab:
    """The arm, a camera that sees where its tip is, and a clock if `time` is set."""

    def __init__(self, node, topic='front/image_raw', qos=10, size=(6, 4), rate=30):
        self.arm, self.size, self.stamps = MockArm(node, ARM), size, []
        self.view = lambda: picture(self.y)
        self.filming, self.frozen, self.time, self.stamp = True, False, None, 0
        self.camera = node.create_publisher(topics.camera(topic).type, topic, qos)
        self.clock = node.create_publisher(Clock, '/clock', 10)
        node.create_timer(1 / rate, self.tick)

    @property
    def y(self):
        return ARM.state(self.arm.positions)[1]

    def tick(self):
        if self.time is not None:
            self.time += 10**9 // 30
            self.clock.publish(Clock(clock=header_at(self.time).stamp))
        self.stamp = self.stamp if self.frozen else self.time or time.time_ns()
        self.stamps.append(self.stamp)
        seen, header = cv2.resize(self.view(), self.size), header_at(self.stamp)
        if self.camera.msg_type is CompressedImage:
            data = array('B', cv2.imencode('.png', seen)[1].tobytes())
            self.camera.publish(CompressedImage(header=header, format='png', data=data))
        elif self.filming:
            self.camera.publish(image_message(seen, header))


@contextmanager
def running_lab(namespace, **options):
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        lab, over = Lab(session.add(Node, 'lab'), **options), threading.Event()
        thread = threading.Thread(target=session.spin_until, args=(over.is_set,))
        thread.start()
        try:
            yield lab
        finally:
            over.set()
            thread.join()


class Station:
    """A robot node, by default with no model, in front of a lab, and a client of it."""

    def __init__(self, session, lab, model=''):
        self.session, self.lab, self.node = session, lab, session.add(Node, 'client')
        self.guard, self.reports, self.statuses = GuardClient(session, PATIENCE), [], []
        self.node.create_subscription(
            topics.REPORT.type, topics.REPORT.name, self.reports.append, 1000
        )
        status = topics.GUARD_STATUS
        self.node.create_subscription(status.type, status.name, self.statuses.append, status.qos)
        self.commands = self.node.create_publisher(topics.COMMAND.type, topics.COMMAND.name, 10)
        self.start('robot', driver='ros2_control', model=model)
        self.until(lambda: self.statuses and self.commands.get_subscription_count())

    @property
    def status(self):
        return self.statuses[-1]

    @property
    def sent(self):
        return [read_command(report.command).targets for report in filter(was_sent, self.reports)]

    def start(self, name, **values):
        values = {'model': '', 'arm': ARM.name, 'joints': 'robot/joint_states', **values}
        overrides = [Parameter(key, value=value) for key, value in values.items()]
        self.session.add(node_type(name), parameter_overrides=overrides).start()

    def command(self, **targets):
        """Publish one, and return its report."""
        stamp, command = time.time_ns(), Command(self.lab.arm.positions | targets)
        self.commands.publish(command_message(command, stamp))

        def answers():
            return [each for each in self.reports if nanoseconds(each.command.header) == stamp]

        self.until(answers)
        return answers()[0]

    def call(self, service):
        client = self.node.create_client(Trigger, service)
        return self.session.call(client, Trigger.Request(), PATIENCE).success

    def pass_frames(self, count):
        enough = len(self.lab.stamps) + count
        self.until(lambda: len(self.lab.stamps) >= enough)

    def until(self, condition):
        assert self.session.spin_until(condition, PATIENCE)
