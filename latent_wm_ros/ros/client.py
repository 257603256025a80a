"""Sends goals to a running graph."""

import secrets
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future

from latent_wm_ros.core import Goal, Image
from latent_wm_ros.core.progress import percentage
from latent_wm_ros.runtime.evaluate import Watch

from . import topics
from .conversion import goal_message, nanoseconds
from .error_codes import read_error
from .errors import GraphError
from .messages import LatentState, ReachGoal
from .processes import in_namespace
from .session import Session

_SECONDS_TO_CANCEL = 5


class GoalClient:
    """One goal at a time, on a session's thread."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._node = session.add(Node, f'goal_client_{secrets.token_hex(4)}')
        self._action = ActionClient(self._node, ReachGoal, topics.REACH_GOAL)
        self._newest_stamp = -1
        self._node.create_subscription(
            LatentState, topics.STATE.name, self._on_state, topics.NEWEST
        )

    def wait_for_graph(self, seconds: float, stamp: int = 0) -> None:
        """Wait until every node is up and the encoder has reached a stamp."""
        if not self._session.spin_until(lambda: not self._missing(stamp), seconds):
            raise GraphError(
                f'Nothing was heard from the {" or the ".join(self._missing(stamp))} in '
                f'{seconds:g} s. Start the nodes with `latent-wm run sim`, in the same '
                f'ROS_DOMAIN_ID and namespace.'
            )

    def reach(self, goal: Goal, watch: Watch | None = None) -> None:
        """Return once the goal is reached, or raise the reason. An interrupt cancels the goal."""
        accepted = self._action.send_goal_async(
            goal_message(ReachGoal.Goal, goal),
            feedback_callback=(lambda m: watch(m.feedback.progress)) if watch else None,
        )
        try:
            ended = self._await(self._await(accepted).get_result_async())
        except BaseException:
            self._cancel(accepted)
            raise
        if error := read_error(ended.result):
            raise error

    def _await(self, future: Future) -> Any:
        self._session.spin_until(lambda: future.done() or not self._action.server_is_ready())
        # The answer of a planner that has just left may still be on its way.
        if not self._session.spin_until(future.done, 1):
            raise GraphError('The planner node has gone. Start it and send the goal again.')
        return future.result()

    def _cancel(self, accepted: Future) -> None:
        executor = self._session.executor
        executor.spin_until_future_complete(accepted, _SECONDS_TO_CANCEL)
        if accepted.done() and self._action.server_is_ready():
            canceled = accepted.result().cancel_goal_async()
            executor.spin_until_future_complete(canceled, _SECONDS_TO_CANCEL)

    def _missing(self, stamp: int) -> list[str]:
        heard = {
            'encoder': self._newest_stamp >= stamp,
            'planner': self._action.server_is_ready(),
            'controller': self._node.count_publishers(topics.COMMAND.name),
        }
        return [name for name, up in heard.items() if not up]

    def _on_state(self, state: LatentState) -> None:
        self._newest_stamp = nanoseconds(state.header)


def reach_picture(picture: Image, namespace: str, seconds: float) -> None:
    """Drive the running graph to a picture from its first camera, waiting `seconds` for it."""
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        client = GoalClient(session)
        client.wait_for_graph(seconds)
        with percentage('Reaching the goal') as watch:
            client.reach(Goal({'': picture}), watch)
            watch(1)
