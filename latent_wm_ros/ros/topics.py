"""The graph's names, types and qualities of service. Names are relative to the namespace."""

from dataclasses import dataclass, field
from typing import Any

from action_msgs.msg import GoalStatusArray
from rclpy.qos import (
    DurabilityPolicy,
    QoSProfile,
    qos_profile_action_status_default,
    qos_profile_sensor_data,
)
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float32

from .messages import ArmCommand, GuardStatus, LatentAction, LatentPlan, LatentState, Subgoal

REACH_GOAL = 'reach_goal'
COMPUTE_PLAN = 'compute_plan'
ENCODE = 'encode'
PREDICT = 'predict'

NEWEST = QoSProfile(depth=1)
"""For a subscriber that would rather skip a frame than fall behind."""

SENSOR = qos_profile_sensor_data
"""For a subscriber to hardware. Best effort hears reliable and best-effort publishers alike."""


@dataclass(frozen=True)
class Topic:
    """A topic, as its publisher offers it."""

    name: str
    type: Any
    qos: QoSProfile = field(default_factory=lambda: QoSProfile(depth=10))


JOINTS = Topic('joint_states', JointState)
STATE = Topic('latent_state', LatentState)
PREDICTED_STATE = Topic('predicted_state', LatentState)
SURPRISE = Topic('surprise', Float32)
PLAN = Topic('plan', LatentPlan, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
SUBGOAL = Topic('subgoal', Subgoal)
ACTION = Topic('latent_action', LatentAction)
COMMAND = Topic('arm_command', ArmCommand)
GUARD_STATUS = Topic('guard_status', GuardStatus)
GOALS = Topic(f'{REACH_GOAL}/_action/status', GoalStatusArray, qos_profile_action_status_default)


def camera(name: str) -> Topic:
    """The pictures of a camera."""
    return Topic(f'{name}/image_raw', Image)
