"""The core types to and from messages. Numbers cross bit for bit."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from unique_identifier_msgs.msg import UUID

from latent_wm_ros.core import Camera, Floats, Goal, Joints, MismatchError, PictureError, Plan
from latent_wm_ros.safety import Command, Mode

from .images import image_message, read_image
from .messages import ArmCommand, CommandReport, GuardStatus, LatentPlan, Latents, LatentState


def nanoseconds(header: Header) -> int:
    """A header's stamp."""
    return header.stamp.sec * 10**9 + header.stamp.nanosec


def header_at(stamp: int, frame: str = '') -> Header:
    """The reverse of `nanoseconds`."""
    return Header(stamp=Time(sec=stamp // 10**9, nanosec=stamp % 10**9), frame_id=frame)


def id_message(goal: bytes) -> UUID:
    """A goal's id. No goal is all zeros."""
    return UUID(uuid=np.frombuffer(goal or bytes(16), np.uint8))


def read_id(message: UUID) -> bytes:
    """The reverse of `id_message`."""
    goal = bytes(message.uuid)
    return goal if any(goal) else b''


def floats_field(values: Floats) -> 'array[float]':
    """A `float32[]`. rclpy takes this type as it is, and checks any other number by number."""
    return array('f', values.astype(np.float32).tobytes())


def read_rows(field: Sequence[float], *shape: int) -> Floats:
    """A `float32[]` as [n, *shape], with at least one row."""
    size = int(np.prod(shape))
    if not field or not size or len(field) % size:
        raise MismatchError(
            f'{len(field)} numbers do not make rows of shape {shape}. Send one or more whole rows.'
        )
    return np.array(field, np.float32).reshape(-1, *shape)


def latents_message(latents: Floats, encoder: str) -> Latents:
    """One latent [tokens, D], or several [n, tokens, D]."""
    tokens, width = latents.shape[-2:]
    return Latents(encoder=encoder, tokens=tokens, width=width, data=floats_field(latents))


def read_latents(message: Latents, encoder: str, shape: Sequence[int]) -> Floats:
    """The latents [n, *shape] of a message, unless another encoder made them."""
    found = (message.encoder, message.tokens, message.width)
    if found != (encoder, *shape):
        raise MismatchError(
            f'These latents have the encoder and shape {found}, but the model has '
            f'{(encoder, *shape)}. Give every node the same model.'
        )
    return read_rows(message.data, *shape)


def plan_message(plan: Plan, encoder: str, start: LatentState) -> LatentPlan:
    """A plan that starts from a state. It belongs to no goal."""
    return LatentPlan(
        header=start.header,
        subgoals=latents_message(plan.subgoals, encoder),
        durations=plan.durations.tolist(),
        codes=plan.codes.tolist(),
    )


def joints_message(joints: Joints, header: Header) -> JointState:
    """Measured positions."""
    return JointState(header=header, name=list(joints), position=array('d', joints.values()))


def read_joints(names: Sequence[str], positions: Sequence[float]) -> Joints:
    """Positions by name, from the two lists of a `JointState` or an `ArmCommand`."""
    if not len(names) == len(set(names)) == len(positions):
        raise MismatchError(
            f'A message has {len(positions)} positions for the joints {list(names)}. '
            f'Name each joint once, with one position.'
        )
    return dict(zip(names, positions, strict=True))


def command_message(command: Command, now: int = 0) -> ArmCommand:
    """A command. One with no stamp of its own takes `now`."""
    return ArmCommand(
        header=header_at(command.stamp or now),
        goal_id=id_message(command.goal),
        joint_names=list(command.targets),
        positions=array('d', command.targets.values()),
    )


def read_command(message: ArmCommand) -> Command:
    """The command in a message, or `MismatchError`."""
    targets = read_joints(message.joint_names, message.positions)
    return Command(targets, nanoseconds(message.header), read_id(message.goal_id))


def was_sent(report: CommandReport) -> bool:
    """Whether the arm got a report's command."""
    return report.outcome in (CommandReport.PASSED, CommandReport.LIMITED)


def read_mode(status: GuardStatus) -> Mode:
    """The guard's mode in a status."""
    return next(mode for mode in Mode if getattr(GuardStatus, mode.name) == status.mode)


def goal_message(kind: Any, goal: Goal) -> Any:
    """A request of `ReachGoal`, `ComputePlan`, `Encode` or `Imagine`."""
    images = [image_message(image, Header(frame_id=name)) for name, image in goal.images.items()]
    return kind(images=images, text=goal.text)


def read_goal(request: Any, cameras: Sequence[Camera]) -> Goal:
    """The goal of such a request. A picture with no camera's name is the first camera's."""
    names = [camera.name for camera in cameras]
    images = {image.header.frame_id or names[0]: read_image(image) for image in request.images}
    if not images and not request.text.strip():
        raise PictureError('The goal is empty. Give it a picture or an instruction.')
    if strangers := sorted(images.keys() - names):
        raise MismatchError(
            f'The goal has pictures from {strangers}, but the model has the cameras {names}. '
            f'Put one of those in header.frame_id, or leave it empty.'
        )
    return Goal(images, request.text)
