"""Every kind of robot, with whatever stands in for its hardware."""

import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from latent_wm_ros.arm import Arm
from latent_wm_ros.ros import ros_available
from latent_wm_ros.ros.drivers import Link, open_driver
from processes import wait_until

PERIOD = 0.2
POLL = 0.02


class Rig:
    """An arm, a way to connect to it, and the process that plays its hardware, if any."""

    def __init__(self, arm, connect, process=None):
        self.arm, self.connect, self.process = arm, connect, process

    def poll(self, robot):
        """Let a moment pass, and read."""
        getattr(robot, 'advance', time.sleep)(POLL)
        return robot.read()

    def watch(self, robot):
        """The readings of a control period."""
        return [self.poll(robot) for _ in range(round(PERIOD / POLL))]

    def until(self, robot, condition):
        wait_until(lambda: condition(self.poll(robot)))

    @contextmanager
    def paused(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


@contextmanager
def robot_node():
    """A session with a node that is named by global arguments, as a launched one is."""
    if not ros_available():
        pytest.skip('ROS 2 is not installed')
    from rclpy.node import Node

    from latent_wm_ros.ros.isolation import private_graph
    from latent_wm_ros.ros.session import Session

    with private_graph() as namespace:
        arguments = ['--ros-args', '-r', f'__ns:={namespace}', '-r', '__node:=robot']
        with Session(arguments) as session:
            yield SimpleNamespace(node=session.add(Node, 'unnamed'), namespace=namespace)


@contextmanager
def trossen():
    from trossen_sim import HOST, trossen_sim

    arm = Arm.load('widowx_ai')
    with trossen_sim() as process:
        yield Rig(arm, partial(open_driver, 'trossen', Link(arm, PERIOD, HOST, None)), process)


@contextmanager
def ros2_control(profile):
    with robot_node() as ros:
        from mock_arm import mock_arm_process

        link = Link(Arm.load(profile), PERIOD, 'arm', ros.node)
        with mock_arm_process(profile, f'{ros.namespace}/arm') as process:
            await_topic(ros.node, f'{ros.namespace}/arm/joint_states')
            yield Rig(link.arm, partial(open_driver, 'ros2_control', link), process)


@contextmanager
def interbotix():
    if not find_spec('interbotix_xs_modules'):
        pytest.skip('interbotix_xs_modules is not installed; it is built from source')
    from ament_index_python import get_package_prefix, get_package_share_path

    arm = Arm.load('widowx_250s')
    configs = get_package_share_path('interbotix_xsarm_control') / 'config'
    script = Path(get_package_prefix('interbotix_xs_sdk'), 'lib/interbotix_xs_sdk/xs_sdk_sim.py')
    with robot_node() as ros:
        name = f'{ros.namespace}/wx250s'
        command = [sys.executable, script, '--ros-args', '-r', f'__ns:={name}']
        command += ['-p', f'motor_configs:={configs}/wx250s.yaml']
        command += ['-p', f'mode_configs:={configs}/modes.yaml']
        command += ['-p', f'robot_description:={" ".join(arm.urdf.read_text().split())}']
        with subprocess.Popen(command) as process, ExitStack() as exits:
            exits.callback(process.kill)
            await_topic(ros.node, f'{name}/joint_states')
            link = Link(arm, PERIOD, name, ros.node)
            yield Rig(arm, partial(open_driver, 'interbotix', link), process)


@contextmanager
def simulator(engine):
    from latent_wm_ros.sim import HanoiSimulation

    if engine == 'gazebo':
        from latent_wm_ros.sim.hanoi.gazebo import find_gazebo

        if find_gazebo() is None:
            pytest.skip('Gazebo is not installed; run `make setup-all`')
    rig = Rig(Arm.load('widowx_ai'), partial(HanoiSimulation, engine))
    with closing(rig.connect()) as rig.simulation:  # Kept, since Gazebo is slow to start.
        yield rig


def await_topic(node, topic):
    wait_until(lambda: node.count_publishers(topic))


DRIVERS = {
    'trossen': trossen,
    **{
        f'ros2_control-{profile}': partial(ros2_control, profile)
        for profile in ('widowx_ai', 'widowx_250s', 'panda')
    },
    'interbotix': interbotix,
}
RIGS = DRIVERS | {engine: partial(simulator, engine) for engine in ('mujoco', 'gazebo')}


@pytest.fixture(scope='module', params=RIGS)
def rig(request):
    """Shared by a module's tests, so each finds the arm where the last one left it."""
    with RIGS[request.param]() as made:
        yield made


@pytest.fixture
def own_rig(request):
    """For one test, which names it by indirect parametrisation."""
    with DRIVERS[request.param]() as made:
        yield made


@pytest.fixture
def robot(rig):
    if rig.process is None:
        rig.simulation.reset(0)
        yield rig.simulation
        return
    with closing(rig.connect()) as connected:
        yield connected


@pytest.fixture
def ros():
    with robot_node() as made:
        yield made


@pytest.fixture
def impatient(monkeypatch):
    """For a connection that is meant to fail."""
    return lambda: monkeypatch.setattr('latent_wm_ros.ros.drivers.connecting.PATIENCE', 0.5)


@pytest.fixture
def link():
    def make(driver, profile, address='', node=None, **options):
        profile = Arm.load(profile).profile
        drivers = {driver: profile.drivers.get(driver, {}) | options}
        return Link(Arm(replace(profile, drivers=drivers)), PERIOD, address, node)

    return make
