"""What the cameras see now."""

import secrets
from functools import partial
from typing import Any

from rclpy.node import Node

from latent_wm_ros.core import Image

from . import topics
from .images import read_image
from .processes import in_namespace
from .session import Session
from .sources import Sources, silence, subscribe


def capture(cameras: str, namespace: str, seconds: float) -> dict[str, Image]:
    """A picture by camera name: from the topics given, or else from the robot node's."""
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        node = session.add(Node, f'capture_{secrets.token_hex(4)}')
        sources = Sources.given(cameras) if cameras else Sources.of_robot(session, node, seconds)
        heard: dict[str, Any] = {}
        for name, topic in sources.cameras.items():
            subscribe(
                session, node, topics.camera(topic), partial(heard.__setitem__, name), seconds
            )
        for name, topic in sources.cameras.items():
            if not session.spin_until(partial(heard.__contains__, name), seconds):
                raise silence(topic, seconds)
    return {name: read_image(heard[name]) for name in sources.cameras}
