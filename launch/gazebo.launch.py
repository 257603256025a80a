"""The arm in Gazebo and a model's nodes, as config/gazebo.yaml lists them."""

from launch import LaunchDescription

from latent_wm_ros.ros.bridging import bridged
from latent_wm_ros.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    """Every parameter is a launch argument too. `bridge:=true` uses ROS's own Gazebo."""
    return describe('gazebo', bridged)
