"""Gives a running guard its orders."""

import secrets
from dataclasses import dataclass

from rclpy.node import Node
from std_srvs.srv import Trigger

from latent_wm_ros.core import HaltedError
from latent_wm_ros.safety import Mode

from . import topics
from .conversion import read_mode
from .errors import GraphError
from .messages import GuardStatus
from .processes import in_namespace
from .session import Session


@dataclass(frozen=True)
class Standing:
    """A `GuardStatus`, with its mode by name."""

    mode: str
    ready: bool
    holding: bool
    reason: str


class GuardClient:
    """On a session's thread. `seconds` is how long the robot node may take to answer."""

    def __init__(self, session: Session, seconds: float) -> None:
        self._session, self._seconds = session, seconds
        self._node = session.add(Node, f'guard_client_{secrets.token_hex(4)}')
        self._status: GuardStatus | None = None
        topic = topics.GUARD_STATUS
        self._node.create_subscription(topic.type, topic.name, self._on_status, topic.qos)

    def order(self, verb: str) -> None:
        """Return once it is carried out, or raise the reason. Ctrl-C stops an arm going home."""
        try:
            self._call(verb)
            while verb == 'home' and (standing := self.standing()).mode != Mode.ENABLED.name:
                if standing.mode != Mode.HOMING.name:
                    raise HaltedError(f'The arm did not get home. {standing.reason}')
        except (KeyboardInterrupt, SystemExit):
            if verb == 'home':
                self._call('disable')
            raise

    def standing(self) -> Standing:
        """How the guard stands, by a status that is published after this call began."""
        for _ in range(2):  # The first may be the latched one, or have been on its way.
            self._status = None
            if not self._session.spin_until(lambda: self._status, self._seconds):
                raise GraphError(
                    f'Nothing was heard from the robot node in {self._seconds:g} s. Check that it '
                    f'is active, in the same ROS_DOMAIN_ID and namespace.'
                )
        status: GuardStatus = self._status
        return Standing(read_mode(status).name, status.ready, status.holding, status.reason)

    def _call(self, verb: str) -> None:
        client = self._node.create_client(Trigger, topics.guard(verb))
        response = self._session.call(client, Trigger.Request(), self._seconds)
        if not response.success:
            raise HaltedError(response.message)

    def _on_status(self, status: GuardStatus) -> None:
        self._status = status


def order_guard(verb: str, namespace: str, seconds: float) -> Standing:
    """Carry out a verb, unless it is `status`, and tell how the guard then stands."""
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        client = GuardClient(session, seconds)
        if verb != 'status':
            client.order(verb)
        return client.standing()
