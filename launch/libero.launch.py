"""A Panda in LIBERO and a model's nodes, as config/libero.yaml lists them."""

from launch import LaunchDescription

from latent_wm_ros.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    """Every parameter is a launch argument too: `model:=mine seed:=3`."""
    return describe('libero')
