"""Short synthetic recordings of a noisy 640x480 camera at 30 Hz, as users' tools write them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from mcap.writer import Writer

from latent_wm_ros.core import Image
from latent_wm_ros.data.importers.rosbag.messages import typestore

HEIGHT, WIDTH, RATE = 480, 640, 30

_JOINTS = [f'joint_{index}' for index in range(7)]
_NOISE = 3.0  # Of 255.
_EPOCH = 1_700_000_000 * 10**9


def write_bag(path: Path, frames: int, quality: int | None) -> Path:
    """An MCAP file of JPEG or raw pictures, with joint states and commands at the same rate."""
    store = typestore()
    with path.open('wb') as file:
        writer, channels = Writer(file), {}
        writer.start('ros2')
        for t, picture in enumerate(_pictures(frames)):
            stamp = _EPOCH + t * 10**9 // RATE
            for topic, message in _messages(stamp, picture, quality).items():
                kind = message.__msgtype__
                if topic not in channels:
                    schema = writer.register_schema(kind, 'ros2msg', b'')
                    channels[topic] = writer.register_channel(topic, 'cdr', schema)
                data = bytes(store.serialize_cdr(message, kind))
                writer.add_message(channels[topic], stamp, data, stamp)
        writer.finish()
    return path


def write_lerobot(root: Path, frames: int) -> Path:
    """One episode of version 2.1, in H.264 with LeRobot's key frame in every two."""
    video = root / 'videos/chunk-000/observation.images.front/episode_000000.mp4'
    table, info = root / 'data/chunk-000/episode_000000.parquet', root / 'meta/info.json'
    for path in (video, table, info):
        path.parent.mkdir(parents=True)
    with av.open(video, 'w') as container:
        options = {'g': '2', 'crf': '30', 'preset': 'veryfast'}
        stream = container.add_stream('h264', RATE, options, width=WIDTH, height=HEIGHT)
        for picture in _pictures(frames):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, 'rgb24')))
        container.mux(stream.encode())
    columns = dict.fromkeys(['observation.state', 'action'], frames * [len(_JOINTS) * [0.0]])
    index = {'timestamp': np.arange(frames) / RATE, 'episode_index': np.zeros(frames, int)}
    pq.write_table(pa.table({**columns, **index}), table)
    features = {name: {'dtype': 'float32', 'names': _JOINTS} for name in columns}
    features['observation.images.front'] = {'dtype': 'video'}
    info.write_text(json.dumps({'codebase_version': 'v2.1', 'fps': RATE, 'features': features}))
    return root


def _pictures(frames: int) -> Iterator[Image]:
    """A drifting scene with detail at every scale, as a photograph has."""
    random = np.random.default_rng(0)
    layers = [random.normal(0, 40 / n**0.5, (3 * n, 4 * n, 3)) for n in (1, 4, 16, 64)]
    scene = 128 + sum(cv2.resize(layer, (WIDTH, HEIGHT)) for layer in layers)
    noisy = [scene + random.normal(0, _NOISE, (HEIGHT, WIDTH, 3)) for _ in range(5)]
    pictures = np.clip(noisy, 0, 255).astype(np.uint8)
    return (np.roll(pictures[t % len(pictures)], t, axis=1) for t in range(frames))


def _messages(stamp: int, picture: Image, quality: int | None) -> dict[str, Any]:
    types: Any = typestore().types
    time = types['builtin_interfaces/msg/Time'](*divmod(stamp, 10**9))
    header = types['std_msgs/msg/Header'](time, '')
    zeros = np.zeros(len(_JOINTS))
    joints = types['sensor_msgs/msg/JointState'](header, _JOINTS, zeros, zeros, zeros)
    if quality is None:
        fields = HEIGHT, WIDTH, 'rgb8', 0, 3 * WIDTH, picture.ravel()
        image = types['sensor_msgs/msg/Image'](header, *fields)
    else:
        _, jpeg = cv2.imencode('.jpg', picture, (cv2.IMWRITE_JPEG_QUALITY, quality))
        image = types['sensor_msgs/msg/CompressedImage'](header, 'jpeg', jpeg.ravel())
    return {'/front/image': image, '/joint_states': joints, '/joint_commands': joints}
