"""Gives a running guard its orders."""

import secrets
from pathlib import Path

from rclpy.node import Node
from std_srvs.srv import Trigger

from latent_wm_ros.core import HaltedError, PictureError
from latent_wm_ros.core.pictures import write_picture

from . import topics
from .errors import CAMERA_MOVED
from .images import read_image
from .processes import in_namespace
from .session import Session
from .sources import newest

_SECONDS_TO_GET_HOME = 300


class GuardClient:
    """On a session's thread. `seconds` is how long the robot node may take to answer."""

    def __init__(self, session: Session, seconds: float) -> None:
        self._session, self._seconds = session, seconds
        self._node = session.add(Node, f'guard_client_{secrets.token_hex(4)}')
        self._disable = self._node.create_client(Trigger, topics.guard('disable'))

    def order(self, verb: str) -> str:
        """Carry a verb out, or raise the reason. Gives the guard's mode, a stop, and a sentence.

        An interrupt halts an arm on its way home.
        """
        client = self._node.create_client(Trigger, topics.guard(verb))
        working = _SECONDS_TO_GET_HOME if verb == 'home' else 0
        try:
            response = self._session.call(client, Trigger.Request(), self._seconds, working)
        except (KeyboardInterrupt, SystemExit):
            if working and self._disable.service_is_ready():
                self._session.call(self._disable, Trigger.Request(), self._seconds)
            raise
        if not response.success:
            raise HaltedError(response.message)
        return str(response.message)

    def save_overlay(self, path: Path) -> str:
        """Save training's views against the live ones, and say where, or why not."""
        if (overlay := newest(self._session, self._node, topics.OVERLAY, self._seconds)) is None:
            return f'The overlay is on {topics.OVERLAY.name}.'
        try:
            write_picture(path, read_image(overlay))
        except (OSError, PictureError) as error:
            return f'The overlay could not be saved: {error}'
        return f'The overlay is {path}.'


def order_guard(verb: str, namespace: str, seconds: float, overlay: Path) -> str:
    """`GuardClient.order`, for the graph in a namespace. A moved camera leaves an overlay."""
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        client = GuardClient(session, seconds)
        try:
            return client.order(verb)
        except HaltedError as refusal:
            if CAMERA_MOVED not in str(refusal):
                raise
            raise HaltedError(f'{refusal} {client.save_overlay(overlay)}') from None
