"""A real arm and a model's nodes, as config/arm.yaml lists them. The arm starts disabled."""

from launch import LaunchDescription

from latent_wm_ros.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    """Every parameter is a launch argument too: `model:=mine cameras:=/camera/image_raw`."""
    return describe('arm')
