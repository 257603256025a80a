"""Simulated play in the form that people record it: ROS bags of a teleoperated arm."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from latent_wm_ros.core import DatasetError, Embodiment, Image, Joints, Simulation
from latent_wm_ros.core.atomic import atomic_folder
from latent_wm_ros.core.progress import progress

from .collect import episode_seed
from .tasks import Task
from .workers import run_jobs

_RATE, _HEIGHT, _WIDTH = 30.0, 480, 640
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 90)
_HOUR = 3600 * 10**9  # Between the starts of two bags.


def collect_bags(
    task: Task, folder: Path, count: int, seed: int, workers: int | None = None
) -> list[Path]:
    """Write the MCAP bags that a folder lacks. Each depends on the seed and its number alone."""
    if task.teleoperate is None:
        raise DatasetError(f'{task.name} cannot be recorded as bags. Leave out --bags.')
    stem = f'{task.name}_{task.sim}{"_varied" * task.variation}_seed{seed}'
    bags = [folder / f'{stem}_{number:04}' for number in range(count)]
    if others := set(folder.glob('[!.]*')) - set(bags):
        raise DatasetError(
            f'{folder} holds {min(others).name}, which is none of the bags asked for. '
            f'Choose a new or empty folder.'
        )
    missing = [job for job in enumerate(bags) if not job[1].exists()]
    with progress('Recording bags', count, done=count - len(missing)) as advance:
        run_jobs(partial(_operator, task, seed), missing, lambda _: advance(), workers)
    return bags


@contextmanager
def _operator(task: Task, seed: int) -> Iterator[Callable[[tuple[int, Path]], None]]:
    with closing(task.simulation()) as usual:
        like = _as_recorded(usual.embodiment)

    def record(job: tuple[int, Path]) -> None:
        number, bag = job
        # A new simulation, since its clock would carry one bag's length over to the next.
        with closing(task.simulation(like=like)) as simulation, atomic_folder(bag) as draft:
            assert task.teleoperate is not None
            commands = task.teleoperate(simulation, episode_seed(seed, number))
            _write(draft / bag.name, simulation, commands, (number + 1) * _HOUR)
            for file in list((draft / bag.name).iterdir()):
                file.rename(draft / file.name)
            (draft / bag.name).rmdir()

    yield record


def _as_recorded(body: Embodiment) -> Embodiment:
    cameras = tuple(replace(camera, height=_HEIGHT, width=_WIDTH) for camera in body.cameras)
    return replace(body, cameras=cameras, rate=_RATE)


def _write(path: Path, simulation: Simulation, commands: Iterator[Joints], start: int) -> None:
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        bag = _Bag(writer)
        for sent in commands:
            reading = simulation.read()
            stamp = start + reading.stamp
            bag.joints('/joint_commands', stamp - round(0.9e9 / _RATE), sent)
            bag.joints('/joint_states', stamp, reading.joints)
            for camera, picture in simulation.pictures().items():
                bag.picture(f'/{camera}/image_raw/compressed', stamp, picture)


class _Bag:
    """Writes stamped messages, and declares each topic as it first comes."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._store = writer, get_typestore(Stores.ROS2_JAZZY)
        self._topics: dict[str, Any] = {}

    def joints(self, topic: str, stamp: int, joints: Joints) -> None:
        fields = list(joints), np.array(list(joints.values())), np.zeros(0), np.zeros(0)
        self._write(topic, 'sensor_msgs/msg/JointState', stamp, *fields)

    def picture(self, topic: str, stamp: int, picture: Image) -> None:
        jpeg = cv2.imencode('.jpg', cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), _JPEG)[1]
        self._write(topic, 'sensor_msgs/msg/CompressedImage', stamp, 'jpeg', jpeg)

    def _write(self, topic: str, kind: str, stamp: int, *fields: Any) -> None:
        types: Any = self._store.types
        if topic not in self._topics:
            self._topics[topic] = self._writer.add_connection(topic, kind, typestore=self._store)
        time = types['builtin_interfaces/msg/Time'](*divmod(stamp, 10**9))
        message = types[kind](types['std_msgs/msg/Header'](time, ''), *fields)
        self._writer.write(self._topics[topic], stamp, self._store.serialize_cdr(message, kind))
