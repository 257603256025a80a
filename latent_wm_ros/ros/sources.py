"""Where a client finds the arm and the cameras: from the robot node, or as a user names them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

from latent_wm_ros.arm.profile import BUILT_IN
from latent_wm_ros.core.settings import locate

from . import topics
from .errors import GraphError
from .parameters import NodeParameters, camera_names
from .session import Session


@dataclass(frozen=True)
class Sources:
    """An arm's profile, each camera's topic by its name, the joints' topic, and a rate in Hz."""

    arm: str
    cameras: Mapping[str, str]
    joints: str
    rate: float

    @classmethod
    def given(cls, cameras: str, arm: str = '', joints: str = 'joint_states') -> 'Sources':
        """From what a user typed. The cameras' topics have commas between."""
        settings = NodeParameters(cameras=cameras, joints=joints)
        named = zip(camera_names(settings.given_cameras), settings.given_cameras, strict=True)
        return cls(arm, dict(named), joints, settings.rate)

    @classmethod
    def of_robot(cls, session: Session, node: Node, seconds: float) -> 'Sources':
        """From the robot node in a node's namespace."""
        if (info := newest(session, node, topics.ROBOT_INFO, seconds)) is None:
            raise GraphError(
                f'Nothing was heard from a robot node in {seconds:g} s. Start one, as with '
                f'`latent-wm run record`, in the same ROS_DOMAIN_ID and namespace.'
            )
        cameras = dict(zip(info.cameras, info.camera_topics, strict=True))
        return cls(info.arm, cameras, info.joints_topic, info.rate)


def profile_name(arm: str) -> str:
    """What finds an arm's profile from any folder: a built-in name, or an absolute path."""
    file = locate('arm profile', arm, BUILT_IN)
    return file.stem if file.parent == BUILT_IN else str(file.resolve())


def newest(session: Session, node: Node, topic: topics.Topic, seconds: float) -> Any:
    """The message of a latched topic, or None if there is none in time."""
    heard: list[Any] = []
    subscription = node.create_subscription(topic.type, topic.name, heard.append, topic.qos)
    session.spin_until(lambda: heard, seconds)
    node.destroy_subscription(subscription)
    return heard[-1] if heard else None


def subscribe(
    session: Session, node: Node, topic: topics.Topic, hear: Callable[[Any], None], seconds: float
) -> None:
    """Hear a sensor as reliably as it allows, with a queue that outlasts a busy moment."""
    if not session.spin_until(lambda: node.count_publishers(topic.name), seconds):
        raise GraphError(
            f'Nothing publishes {node.resolve_topic_name(topic.name)}. Start what should, or '
            f'name the right topic.'
        )
    qos = QoSProfile(depth=100, reliability=topics.sensor_qos(node, topic.name).reliability)
    node.create_subscription(topic.type, topic.name, hear, qos)


def silence(topic: str, seconds: float) -> GraphError:
    """The error for a sensor that is offered, and does not send."""
    return GraphError(
        f'Too little came on {topic} in {seconds:g} s. Check what publishes it; a topic of '
        f'CompressedImage must end in /compressed.'
    )
