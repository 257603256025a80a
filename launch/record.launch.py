"""A teleoperated arm with no model, as config/record.yaml lists it. It starts disabled."""

from launch import LaunchDescription

from latent_wm_ros.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    """Every parameter is a launch argument too: `address:=IP cameras:=/camera/image_raw`."""
    return describe('record')
