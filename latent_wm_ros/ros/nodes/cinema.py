"""Imagined video: on request, and of each new goal while somebody watches."""

import time
from typing import Any

import cv2
import numpy as np

from latent_wm_ros.core import Goal, Image, Imaginer, LatentWMError
from latent_wm_ros.runtime.imagine import frame_times

from .. import topics
from ..conversion import header_at, read_goal
from ..errors import StalledError
from ..images import image_message, read_image
from ..messages import GoalContent, Imagine
from .model_node import ModelNode

_TICK = 1 / 30
_SECONDS_AT_THE_END = 1.0
_MOST_PIXELS = 50_000_000  # They all go in one message.


class Cinema:
    """Plays the last video over and over, at its own speed."""

    def __init__(self, node: ModelNode, imaginer: Imaginer) -> None:
        self._imaginer, self._body = imaginer, node.model.embodiment
        self._topic = next(iter(node.settings.camera_topics(self._body).values()))
        self._live: Any = None
        self._unseen: GoalContent | None = None
        self._frames: list[Any] = []
        self._screen = node.advertise(topics.IMAGINED)
        node.listen_to_sensor(topics.camera(self._topic), self._on_picture)
        node.listen(topics.GOAL_CONTENT, self._on_goal)
        node.repeat(_TICK, self._tick)

    def answer(self, request: Imagine.Request) -> Imagine.Response:
        """Imagine what is asked for, which becomes the video that is played."""
        goal = read_goal(request, self._body.cameras)
        start = read_image(request.start) if request.start.data else self._newest()
        self._imagine(start, goal, request.fps, request.seconds or None)
        return Imagine.Response(frames=self._frames)

    def _on_picture(self, picture: Any) -> None:
        self._live = picture

    def _on_goal(self, goal: GoalContent) -> None:
        self._unseen = goal

    def _newest(self) -> Image:
        if self._live is None:
            raise StalledError(
                f'Nothing has come on {self._topic}. Start the camera, or give a start picture.'
            )
        return read_image(self._live)

    def _imagine(self, start: Image, goal: Goal, fps: float, seconds: float | None) -> None:
        times = frame_times(self._imaginer, start, goal, fps, seconds)
        if len(times) * start[..., 0].size > _MOST_PIXELS:
            raise LatentWMError(
                f'{len(times):,} such frames are more than {_MOST_PIXELS:,} pixels. Ask for '
                f'fewer, give a smaller start picture, or use `latent-wm imagine`.'
            )
        video, camera = self._imaginer.imagine(start, goal, times), self._body.cameras[0].name
        self._frames = [
            image_message(frame, header_at(round(1e6 * float(at)) * 1000, camera))
            for frame, at in zip(video, times, strict=True)
        ]
        self._times, self._began = abs(times), time.monotonic()  # A video may run backwards.
        self._shown, self._unseen = -1, None

    def _tick(self) -> None:
        if not self._screen.get_subscription_count():
            return
        if self._unseen is not None and self._live is not None:
            content, self._unseen, camera = self._unseen, None, self._body.cameras[0]
            size = camera.width, camera.height  # A camera's own could make it slow, or too large.
            start = cv2.resize(self._newest(), size, interpolation=cv2.INTER_AREA)
            goal = read_goal(content, self._body.cameras)
            self._imagine(np.asarray(start), goal, self._body.rate, None)
        if self._frames:
            self._play()

    def _play(self) -> None:
        turn, at = divmod(time.monotonic() - self._began, self._times[-1] + _SECONDS_AT_THE_END)
        index = int(np.searchsorted(self._times[1:], at, 'right'))
        if (number := int(turn) * len(self._frames) + index) != self._shown:
            self._shown = number
            self._screen.publish(self._frames[index])
