"""The graph's names, types and qualities of service. Names are relative to the namespace."""

from dataclasses import dataclass, field
from typing import Any

from action_msgs.msg import GoalStatusArray
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.qos import (
    DurabilityPolicy,
    QoSProfile,
    ReliabilityPolicy,
    qos_profile_action_status_default,
    qos_profile_sensor_data,
)
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Float32, String

from .messages import (
    ArmCommand,
    CommandReport,
    GoalContent,
    GuardStatus,
    LatentAction,
    LatentPlan,
    LatentState,
    RobotInfo,
    Subgoal,
)

REACH_GOAL = 'reach_goal'
COMPUTE_PLAN = 'compute_plan'
ENCODE = 'encode'
PREDICT = 'predict'
IMAGINE = 'imagine'
JUDGE = 'sim/judge'
ENABLE_ANYWAY = 'enable_anyway'
NEXT_EPISODE = 'record/next'
DISCARD_EPISODE = 'record/discard'

NEWEST = QoSProfile(depth=1)
"""For a subscriber that would rather skip a frame than fall behind."""

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For what a late subscriber should hear too."""

SENSOR = qos_profile_sensor_data
"""For a subscriber to hardware. Best effort hears reliable and best-effort publishers alike."""


@dataclass(frozen=True)
class Topic:
    """A topic, as its publisher offers it."""

    name: str
    type: Any
    qos: QoSProfile = field(default_factory=lambda: QoSProfile(depth=10))


STATE = Topic('latent_state', LatentState)
PREDICTED_STATE = Topic('predicted_state', LatentState)
SURPRISE = Topic('surprise', Float32)
PLAN = Topic('plan', LatentPlan, LATCHED)
GOAL = Topic('goal', Image, LATCHED)
GOAL_CONTENT = Topic('goal_content', GoalContent, LATCHED)
SUBGOAL = Topic('subgoal', Subgoal)
ACTION = Topic('latent_action', LatentAction)
COMMAND = Topic('arm_command', ArmCommand)
REPORT = Topic('command_report', CommandReport)
GUARD_STATUS = Topic('guard_status', GuardStatus, LATCHED)
ROBOT_INFO = Topic('robot_info', RobotInfo, LATCHED)
OVERLAY = Topic('rviz/overlay', Image, LATCHED)
IMAGINED = Topic('rviz/imagined', Image, NEWEST)
DIAGNOSTICS = Topic('/diagnostics', DiagnosticArray)
CLOCK = Topic('/clock', Clock)
SIM_GOAL = Topic('sim/goal', Image, LATCHED)
SIM_INSTRUCTION = Topic('sim/instruction', String, LATCHED)
GOALS = Topic(f'{REACH_GOAL}/_action/status', GoalStatusArray, qos_profile_action_status_default)


def camera(topic: str) -> Topic:
    """A camera's pictures. As in image_transport, a last name of `compressed` tells the type."""
    return Topic(topic, CompressedImage if topic.endswith('/compressed') else Image)


def joints(topic: str) -> Topic:
    """The arm's joints."""
    return Topic(topic, JointState)


def sensor_qos(node: Node, topic: str) -> QoSProfile:
    """Reliable, unless the topic has a best-effort publisher."""
    offers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
    careless = any(o.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for o in offers)
    return SENSOR if careless else QoSProfile(depth=SENSOR.depth)


def guard(verb: str) -> str:
    """The name of one of the guard's services."""
    return f'guard/{verb}'
