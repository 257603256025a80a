"""Whether the cameras stand where they stood in training."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from std_msgs.msg import Header

from latent_wm_ros.core import HaltedError, Image
from latent_wm_ros.encoders.viewpoint import Drift, Viewpoint, read_viewpoints
from latent_wm_ros.runtime.captions import captioned
from latent_wm_ros.safety import Guard, Mode
from latent_wm_ros.safety.modes import POWERED

from .. import topics
from ..errors import CAMERA_MOVED
from ..images import image_message, read_image
from ..nodes.base import ManagedNode

_UNENABLED = (Mode.DISABLED, Mode.SHADOW)
_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_OF_SILENCE = 1.0
_OVERLAY_WIDTH = 480
_FIX = 'Put it back, going by the overlay, or run `latent-wm guard enable --anyway`.'


def fixed_viewpoints(model: str) -> dict[str, Viewpoint]:
    """Those of a model's cameras that did not ride on the arm, by name. With no model, none."""
    views = read_viewpoints(model) if model else {}
    return {camera: view for camera, view in views.items() if view.levels}


def drift_sentence(camera: str, drift: Drift) -> str:
    """What a camera that has moved is reported with."""
    if drift.shift <= drift.allowed:
        return f'The camera {camera} {CAMERA_MOVED}: it shows another view altogether.'
    return (
        f'The camera {camera} {CAMERA_MOVED}, by {drift.shift:.1%} of its width where '
        f'{drift.allowed:.1%} is allowed.'
    )


class Lookout:
    """Looks only while the arm is not enabled, so that no command waits for it."""

    def __init__(
        self, node: ManagedNode, viewpoints: Mapping[str, Viewpoint], guard: Guard
    ) -> None:
        self._viewpoints, self._guard = viewpoints, guard
        self._newest: dict[str, tuple[float, Any]] = {}
        self._moved: dict[str, str] = {}
        self._unseen: set[str] = set()
        self._overlays = node.advertise(topics.OVERLAY)
        node.repeat(_SECONDS_BETWEEN_LOOKS, self._glance)

    @property
    def objection(self) -> str:
        """Why the arm should not be enabled, if it is not."""
        return _objection(self._moved) if self._guard.mode in _UNENABLED else ''

    def see(self, camera: str, picture: Any) -> None:
        """Take a picture. If the camera was silent on enabling, its first may disable the arm."""
        if camera in self._viewpoints:
            self._newest[camera] = time.monotonic(), picture
        if camera in self._unseen and self._guard.mode in POWERED:
            if camera in self._look():
                self._guard.order('disable')
            self._unseen.remove(camera)

    def permit(self, anyway: bool) -> None:
        """Raise `HaltedError` unless the arm may be enabled."""
        if self._guard.mode not in _UNENABLED:
            return
        if not anyway and (moved := self._look()):
            raise HaltedError(_objection(moved))
        self._unseen = set() if anyway else self._viewpoints.keys() - self._live().keys()

    def _glance(self) -> None:
        if self._guard.mode in _UNENABLED:
            self._look()

    def _live(self) -> dict[str, Any]:
        oldest = time.monotonic() - _SECONDS_OF_SILENCE
        return {camera: each for camera, (heard, each) in self._newest.items() if heard > oldest}

    def _look(self) -> dict[str, str]:
        """Publish the overlay, and give a sentence for each camera that has moved."""
        images = {camera: read_image(picture) for camera, picture in self._live().items()}
        drifts = {camera: self._viewpoints[camera].drift(images[camera]) for camera in images}
        moved = {c: drift_sentence(c, drift) for c, drift in drifts.items() if drift.moved}
        if moved.keys() != self._moved.keys():  # A flickering figure would flood the log.
            self._moved = moved
        if images:
            cards = [self._card(camera, images[camera], drifts[camera]) for camera in images]
            frame = Header(frame_id=self._guard.arm.body.root)
            self._overlays.publish(image_message(np.vstack(cards), frame))
        return moved

    def _card(self, camera: str, image: Image, drift: Drift) -> Image:
        verdict = 'moved' if drift.moved else 'in place'
        caption = f'{camera}: {verdict}, {drift.shift:.1%} off ({drift.allowed:.1%} allowed)'
        return np.array(
            captioned(self._viewpoints[camera].overlay(image), caption, _OVERLAY_WIDTH)
        )


def _objection(moved: Mapping[str, str]) -> str:
    return ' '.join([*moved.values(), _FIX]) if moved else ''
