"""This package's messages, services and action, in any install. Importing it may build them."""

from .message_cache import provide_messages

provide_messages()

from latent_wm_ros.action import ReachGoal
from latent_wm_ros.msg import (
    ArmCommand,
    CommandReport,
    GoalContent,
    GuardStatus,
    LatentAction,
    LatentPlan,
    Latents,
    LatentState,
    RobotInfo,
    Subgoal,
)
from latent_wm_ros.srv import ComputePlan, Encode, Imagine, Predict

__all__ = [
    'ArmCommand',
    'CommandReport',
    'ComputePlan',
    'Encode',
    'GoalContent',
    'GuardStatus',
    'Imagine',
    'LatentAction',
    'LatentPlan',
    'LatentState',
    'Latents',
    'Predict',
    'ReachGoal',
    'RobotInfo',
    'Subgoal',
]
