"""The arm in MuJoCo and a model's nodes, as config/sim.yaml lists them."""

from launch import LaunchDescription

from latent_wm_ros.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    """Every parameter is a launch argument too: `model:=mine lockstep:=true`."""
    return describe('sim')
