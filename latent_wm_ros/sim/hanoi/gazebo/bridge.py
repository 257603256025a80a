"""The same table for a free-running `gz sim`, with Gazebo's own plugins and `ros_gz_bridge`."""

import posixpath
from contextlib import closing
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element

import yaml

from latent_wm_ros.arm.urdf import Joint
from latent_wm_ros.core.pictures import write_picture
from latent_wm_ros.sim.hanoi import HanoiSimulation, layout

from . import scene, sdf
from .robot import arm_model

_ARM, _GRIPPER = 'arm_controller/joint_trajectory', 'gripper_controller/joint_trajectory'
_STATES, _IMAGES = 'joint_states', 'front/image_raw'
_TRAJECTORY = ('trajectory_msgs/msg/JointTrajectory', 'gz.msgs.JointTrajectory', 'ROS_TO_GZ')
_TOPICS = {
    _ARM: _TRAJECTORY,
    _GRIPPER: _TRAJECTORY,
    _STATES: ('sensor_msgs/msg/JointState', 'gz.msgs.Model', 'GZ_TO_ROS'),
    _IMAGES: ('sensor_msgs/msg/Image', 'gz.msgs.Image', 'GZ_TO_ROS'),
    '/clock': ('rosgraph_msgs/msg/Clock', 'gz.msgs.Clock', 'GZ_TO_ROS'),
}
_KEYS = ('ros_type_name', 'gz_type_name', 'direction')
_CAMERA_RATE, _STATE_RATE = 20, 100

# Gazebo's controller applies forces, so a light joint bears little damping. It also jumps to a
# trajectory's point, so its pull is limited to what the damping cancels at a top speed.
_DAMPING = (*[layout.ARM_SERVO[1]] * 3, 5, 2, 0.4, 80)
_GAIN = layout.ARM_SERVO[0] / layout.ARM_SERVO[1]
_TOP_SPEED = 1.5


def write_bridged_world(
    folder: Path, seed: int, protocol: str, namespace: str
) -> tuple[Path, Path]:
    """Write the start of an episode, and return its world file and its bridge's YAML file.

    The disks' meshes and the episode's `goal.png` go beside them.
    """
    folder.mkdir(parents=True, exist_ok=True)
    topics = {name: posixpath.join('/', namespace, name) for name in _TOPICS}
    with closing(HanoiSimulation()) as episode:
        (camera,) = episode.embodiment.cameras
        write_picture(folder / 'goal.png', episode.reset(seed, protocol).images[camera.name])
        arm, centres, start = episode.arm, episode.world.disks, episode.world.joints
    *joints, finger = map(_servo, arm.driven, _DAMPING, arm.vector(start))
    model = arm_model(arm)(
        sdf.system('joint-trajectory-controller', topic=topics[_ARM])(*chain(*joints)),
        sdf.system('joint-trajectory-controller', topic=topics[_GRIPPER])(*finger),
        sdf.system('joint-state-publisher', topic=topics[_STATES], update_rate=_STATE_RATE),
    )
    front = scene.camera(topics[_IMAGES], layout.FRONT, camera.height, camera.width, _CAMERA_RATE)
    for_the_window = map(sdf.system, ('scene-broadcaster', 'user-commands'))
    world = scene.write_world(folder, centres, model, front, *for_the_window, speed=1)
    entries = [
        {'topic_name': topics[name], **dict(zip(_KEYS, values, strict=True))}
        for name, values in _TOPICS.items()
    ]
    (folder / 'bridge.yaml').write_text(yaml.safe_dump(entries, sort_keys=False))
    return world, folder / 'bridge.yaml'


def _servo(joint: Joint, damping: float, start: float) -> list[Element]:
    pull = damping * min(joint.speed, _TOP_SPEED)
    settings = {
        'joint_name': joint.name,
        'initial_position': start,
        'position_p_gain': _GAIN * damping,
        'position_cmd_min': -pull,
        'position_cmd_max': pull,
        'velocity_p_gain': damping,
    }
    return [sdf.child(*setting) for setting in settings.items()]
