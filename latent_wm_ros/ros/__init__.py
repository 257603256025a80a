"""A model's parts as ROS 2 nodes, and what starts them and talks to them.

    camera, joint_states -> encoder -> planner -> controller -> robot (guard, driver)
                                   `-> predictor

This package imports without ROS. Call `require_ros` before importing a module that needs it.
"""

from importlib.util import find_spec

from .errors import GraphError


def ros_available() -> bool:
    """Whether this interpreter has ROS 2, sourced or from the `ros` extra."""
    return find_spec('rclpy') is not None


def require_ros() -> None:
    """Raise `GraphError`, with the fix, where there is no ROS 2."""
    if not ros_available():
        raise GraphError(
            "This needs ROS 2. Source an install of it, or run `pip install '.[ros]'` in a "
            'checkout of latent_wm_ros.'
        )
