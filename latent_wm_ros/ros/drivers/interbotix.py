"""Interbotix X-series arms, through the core of `interbotix_xs_modules` and a running `xs_sdk`.

Its `InterbotixManipulatorXS` and global node are left out: they can be started only once in a
process, and their limit checks drop commands without a word.
"""

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import rclpy
from rclpy.duration import Duration
from rclpy.signals import SignalHandlerOptions

from latent_wm_ros.core import DriverError, Joints, Reading, SetupError

from . import Link
from .connecting import ARRIVAL, FAREWELL, Deadline, read_options, reported
from .grip import Grip
from .joint_states import JointStates
from .pwm_finger import PwmFinger

_STOCK_PROFILE = (2.0, 0.3)  # The seconds of a move and of its ramps, as the modules assume them.
_STRONGEST_PWM = 350  # The modules' own ceiling.
_FINGER_TRAVEL = 1.5  # The seconds that closing allows the finger.
_CHECK_SDK = 'Check that xs_sdk runs, and that the address is its robot_name.'


@dataclass(frozen=True)
class Options:
    """Names are those of `xs_sdk`'s motor configuration.

    Attributes:
        group: The arm's joints.
        gripper: The gripper's motor.
        grip_pwm: How hard it pushes.
        grip_deadband: The share of the finger's range by which its target must change.
    """

    group: str = 'arm'
    gripper: str = 'gripper'
    grip_pwm: float = 250.0
    grip_deadband: float = 0.1


class InterbotixDriver:
    """The address is the robot's name. No mode is ever changed, since that cuts the torque.

    After `close`, the servos hold their last targets, and a stalled finger keeps pushing.
    """

    def __init__(self, link: Link) -> None:
        self._link, self._options = link, read_options(link, 'interbotix', Options())
        self._name, self._finger = link.address.strip('/'), link.arm.finger.name
        if not 0 < self._options.grip_pwm <= _STRONGEST_PWM:
            raise SetupError(f'Give interbotix a grip_pwm above 0, and {_STRONGEST_PWM} at most.')
        if not self._name:
            raise DriverError("Give xs_sdk's robot_name as the address, like address:=wx250s.")
        with self._reported(), ExitStack() as exits:
            self._connect(exits, Deadline())
            self._exits = exits.pop_all()

    def read(self) -> Reading:
        with self._reported():
            reading = self._states.read()
            self._motor.follow(reading.joints[self._finger])
        return reading

    def send(self, targets: Joints) -> Joints:
        angles = {name: float(targets[name]) for name in self._order}
        with self._reported():
            self._core.robot_write_commands(self._options.group, list(angles.values()))
            if self._grip.change(float(targets[self._finger])):
                self._motor.aim(self._grip.target, self._states.read().joints[self._finger])
        return angles | {self._finger: self._grip.target}

    def close(self) -> None:
        with suppress(DriverError), self._reported():
            self._exits.close()

    def _connect(self, exits: ExitStack, deadline: Deadline) -> None:
        options = self._options
        make_node, make_core = _library()
        exits.enter_context(_default_context(self._link.node.context.get_domain_id()))
        name = f'arm_driver_{secrets.token_hex(3)}'
        self._node = make_node(name, f'/{self._name}', use_global_arguments=False)
        exits.callback(self._node.destroy_node)
        self._states = JointStates(self._link, self._node, 'joint_states')
        self._states.connect(deadline)
        self._await_sdk(deadline)
        with self._within(deadline.left):
            self._core = core = make_core(self._name, node_name=name, node=self._node)
            self._node.destroy_subscription(core.sub_joint_states)
            self._order = self._checked_order()
            exits.callback(self._leave)
            seconds = ARRIVAL * self._link.period
            self._set_profile(seconds, seconds / 4)
        publishers = (core.pub_group, core.pub_single)
        if not deadline.wait(lambda: all(each.get_subscription_count() for each in publishers)):
            raise DriverError(f'Nothing takes commands in /{self._name}. {_CHECK_SDK}')
        write = partial(core.robot_write_joint_command, options.gripper)
        self._motor = PwmFinger(write, options.grip_pwm)
        exits.callback(self._finish_grip)
        self._grip = Grip(self._link.arm, options.grip_deadband, self.read().joints[self._finger])

    def _await_sdk(self, deadline: Deadline) -> None:
        """The core would wait for ever."""
        service = f'/{self._name}/set_operating_modes'
        if not deadline.wait(lambda: service in dict(self._node.get_service_names_and_types())):
            raise DriverError(f'Nothing serves {service}. {_CHECK_SDK}')

    def _checked_order(self) -> list[str]:
        """The arm's joints, as `xs_sdk` orders them."""
        arm, options = self._link.arm, self._options
        group = self._core.robot_get_robot_info('group', options.group)
        gripper = self._core.robot_get_robot_info('single', options.gripper)
        if sorted(found := [*group.joint_names, *gripper.joint_names]) != sorted(arm.limits):
            raise DriverError(
                f'{self._name} drives {", ".join(found) or "nothing"}, and {arm.name} has '
                f'{", ".join(arm.limits)}. Give the profile of this arm.'
            )
        if (group.mode, group.profile_type, gripper.mode) != ('position', 'time', 'pwm'):
            raise DriverError(
                f'{self._name} is in {group.mode} mode with a {group.profile_type} profile, and '
                f'its gripper in {gripper.mode} mode. Lay the arm down, and restart xs_sdk with '
                f'position, time and pwm in its mode_configs.'
            )
        if not all(self._core.robot_get_motor_registers('group', options.group, 'Torque_Enable')):
            raise DriverError(f"{self._name}'s torque is off. Turn it on with its torque_enable.")
        return list(group.joint_names)

    def _set_profile(self, move: float, ramp: float) -> None:
        write = partial(self._core.robot_set_motor_registers, 'group', self._options.group)
        write('Profile_Velocity', max(1, round(1000 * move)))  # 0 would mean full speed.
        write('Profile_Acceleration', round(1000 * ramp))

    def _finish_grip(self) -> None:
        Deadline(_FINGER_TRAVEL).wait(lambda: self.read() and not self._motor.direction)
        self._motor.leave()

    def _leave(self) -> None:
        for publisher in (self._core.pub_group, self._core.pub_single):
            publisher.wait_for_all_acked(Duration(seconds=FAREWELL))
        # The next script would otherwise make its first move, however long, in one of our periods.
        with self._within(FAREWELL):
            self._set_profile(*_STOCK_PROFILE)

    @contextmanager
    def _within(self, seconds: float) -> Iterator[None]:
        """The modules spin the node until they are answered, so a timer can end the wait."""

        def give_up() -> None:
            raise DriverError(f'{self._name} does not answer. {_CHECK_SDK}')

        timer = self._node.create_timer(max(seconds, FAREWELL), give_up)
        try:
            yield
        finally:
            self._node.destroy_timer(timer)

    def _reported(self) -> AbstractContextManager[None]:
        return reported(f'The Interbotix modules failed to reach {self._name}', _CHECK_SDK)


def _library() -> tuple[Any, Any]:
    try:
        from interbotix_common_modules.common_robot.robot import InterbotixRobotNode
        from interbotix_xs_modules.xs_robot.core import InterbotixRobotXSCore
    except ImportError as error:
        raise DriverError(
            f'This arm needs interbotix_xs_modules ({error}). Run xsarm_amd64_install.sh from '
            f'Interbotix/interbotix_ros_manipulators, and source its workspace.'
        ) from error
    return InterbotixRobotNode, InterbotixRobotXSCore


@contextmanager
def _default_context(domain: int) -> Iterator[None]:
    """The modules need the default context. One that others started is left to them."""
    with ExitStack() as exits:
        if not rclpy.ok():
            rclpy.init(args=[], domain_id=domain, signal_handler_options=SignalHandlerOptions.NO)
            exits.callback(rclpy.shutdown, uninstall_handlers=False)
        yield
