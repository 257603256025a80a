"""Whether live cameras are like those that a model was trained with."""

import math
import secrets
import time
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from latent_wm_ros.core import Camera, MismatchError, PictureError

from .. import topics
from ..conversion import nanoseconds
from ..images import picture_size

_SECONDS_TO_LISTEN = 3.0
_PICTURES = 4
SLOWEST = 2 / 3  # Of the model's rate.


def picture_flaw(topic: str, camera: Camera, picture: Any) -> str:
    """What makes a picture useless to a model, or nothing. Another size is no flaw."""
    try:
        width, height = picture_size(picture)
    except PictureError as error:
        return f'On {topic}: {error}'
    if not camera.width or math.isclose(
        width / height, camera.width / camera.height, rel_tol=0.02
    ):
        return ''
    return (
        f'{topic} is {width}x{height}, but the camera {camera.name} of the model is '
        f'{camera.width}x{camera.height}. Set the camera to that shape, in any size.'
    )


def check_cameras(node: Node, cameras: Mapping[str, Camera], rate: float) -> None:
    """Refuse a camera of another shape, or one too slow. A silent one is left to the guard."""
    for topic, pictures in _sample(node, list(cameras)).items():
        if flaw := pictures and picture_flaw(topic, cameras[topic], pictures[-1]):
            raise MismatchError(flaw)
        gaps = np.diff([nanoseconds(picture.header) for picture in pictures]) / 1e9
        if len(gaps) and gaps.min() * rate * SLOWEST > 1 and not _is_lossy(node, topic):
            raise MismatchError(
                f'{topic} runs at {1 / gaps.min():.3g} Hz, but the model has the rate '
                f'{rate:g} Hz. Make the camera at least that fast.'
            )


def _is_lossy(node: Node, topic: str) -> bool:
    """Lost pictures would pass for a slow camera."""
    return topics.sensor_qos(node, topic) is topics.SENSOR


def _sample(node: Node, names: list[str]) -> dict[str, list[Any]]:
    """A few messages of each topic. A second node listens, since the first is busy configuring."""
    heard: dict[str, list[Any]] = {name: [] for name in names}
    deadline = time.monotonic() + _SECONDS_TO_LISTEN
    with ExitStack() as stack:
        name = f'camera_check_{secrets.token_hex(3)}'
        listener = Node(name, context=node.context, use_global_arguments=False)
        stack.callback(listener.destroy_node)
        executor = SingleThreadedExecutor(context=node.context)
        stack.callback(executor.shutdown)
        executor.add_node(listener)
        for topic in map(topics.camera, names):
            while not node.count_publishers(topic.name) and time.monotonic() < deadline:
                time.sleep(0.02)
            qos = topics.sensor_qos(node, topic.name)
            listener.create_subscription(topic.type, topic.name, heard[topic.name].append, qos)
        while min(map(len, heard.values())) < _PICTURES and time.monotonic() < deadline:
            executor.spin_once(0.05)
    return heard
