"""Sends goals to a running graph, and previews them."""

import secrets
import time
from collections.abc import Mapping
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.node import Node
from rclpy.task import Future

from latent_wm_ros.core import Goal, Image, MismatchError
from latent_wm_ros.core.progress import percentage
from latent_wm_ros.runtime.evaluate import Watch

from . import topics
from .conversion import goal_message, nanoseconds
from .error_codes import read_error
from .errors import GraphError
from .messages import ComputePlan, GuardStatus, LatentState, ReachGoal
from .processes import in_namespace
from .session import Session
from .sources import Sources

_SECONDS_TO_CANCEL = 5
_SECONDS_OF_SILENCE = 3
_SECONDS_TO_PLAN = 60
_GONE = 'The planner node has gone, and the goal with it. Send it again once the node is up.'


class GoalClient:
    """One goal at a time, on a session's thread."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._node = session.add(Node, f'goal_client_{secrets.token_hex(4)}')
        self._action = ActionClient(self._node, ReachGoal, topics.REACH_GOAL)
        self._previews = self._node.create_client(ComputePlan, topics.COMPUTE_PLAN)
        self._newest_stamp, self._complaint, self._heard = -1, '', 0.0
        state, status = topics.STATE, topics.GUARD_STATUS
        self._node.create_subscription(state.type, state.name, self._on_state, topics.NEWEST)
        self._node.create_subscription(status.type, status.name, self._on_status, status.qos)

    def wait_for_graph(self, seconds: float, stamp: int = 0) -> None:
        """Wait until every node is up and the encoder has reached a stamp."""
        if not self._session.spin_until(lambda: not self._missing(stamp), seconds):
            advice = self._complaint or (
                'Start the nodes with `latent-wm run sim`, in the same ROS_DOMAIN_ID and '
                'namespace.'
            )
            missing = ' or the '.join(self._missing(stamp))
            raise GraphError(f'Nothing was heard from the {missing} in {seconds:g} s. {advice}')

    def goal_of(self, pictures: Mapping[str, Image], seconds: float, text: str = '') -> Goal:
        """Pictures go to the cameras by name if they have those names, or else in order."""
        cameras = list(Sources.of_robot(self._session, self._node, seconds).cameras)
        if len(pictures) > len(cameras):
            raise MismatchError(
                f'The model has the cameras {cameras}, but the number of pictures in the goal is '
                f'{len(pictures)}. Give at most one for each, in that order.'
            )
        in_order = dict(zip(cameras, pictures.values(), strict=False))
        return Goal(pictures if pictures.keys() <= set(cameras) else in_order, text)

    def preview(self, goal: Goal) -> ComputePlan.Response:
        """The plan from the present scene, or raise the reason why there is none."""
        response = self._session.call(
            self._previews, goal_message(ComputePlan.Request, goal), _SECONDS_TO_PLAN
        )
        if error := read_error(response):
            raise error
        return response

    def reach(self, goal: Goal, watch: Watch | None = None) -> None:
        """Return once the goal is reached, or raise the reason. An interrupt cancels the goal."""

        def on_feedback(message: Any) -> None:
            self._heard = time.monotonic()
            if watch:
                watch(message.feedback.progress)

        accepted = self._action.send_goal_async(goal_message(ReachGoal.Goal, goal), on_feedback)
        try:
            if not self._session.spin_until(accepted.done, _SECONDS_TO_PLAN):
                raise GraphError(_GONE)
            ended = self._ending(accepted.result())
        except GraphError:
            self._cancel(accepted, 0.5)
            raise
        except BaseException:
            self._cancel(accepted, _SECONDS_TO_CANCEL)
            raise
        if error := read_error(ended.result):
            raise error

    def _ending(self, handle: ClientGoalHandle) -> Any:
        """A restarted planner never heard the request, so it is made again after a silence."""
        asked: list[Future] = []
        self._heard = 0.0
        while not (answers := [future.result() for future in asked if future.done()]):
            if time.monotonic() - self._heard > _SECONDS_OF_SILENCE:
                if asked and not self._action.server_is_ready():
                    raise GraphError(_GONE)
                asked.append(handle.get_result_async())
                self._heard = time.monotonic()
            self._session.spin_until(lambda: any(future.done() for future in asked), 0.5)
        if answers[0].status == GoalStatus.STATUS_UNKNOWN:
            raise GraphError(_GONE)
        return answers[0]

    def _cancel(self, accepted: Future, seconds: float) -> None:
        executor = self._session.executor
        executor.spin_until_future_complete(accepted, seconds)
        if accepted.done() and self._action.server_is_ready():
            executor.spin_until_future_complete(accepted.result().cancel_goal_async(), seconds)

    def _missing(self, stamp: int) -> list[str]:
        heard = {
            'encoder': self._newest_stamp >= stamp,
            'planner': self._action.server_is_ready(),
            'controller': self._node.count_publishers(topics.COMMAND.name),
        }
        return [name for name, up in heard.items() if not up]

    def _on_state(self, state: LatentState) -> None:
        self._newest_stamp = nanoseconds(state.header)

    def _on_status(self, status: GuardStatus) -> None:
        self._complaint = '' if status.ready else f'The guard says: {status.reason}'


def reach_goal(wanted: Goal, namespace: str, seconds: float) -> None:
    """Drive the running graph, once up within `seconds`, to a goal as `goal_of` takes it."""
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        client = GoalClient(session)
        client.wait_for_graph(seconds)
        goal = client.goal_of(wanted.images, seconds, wanted.text)
        with percentage('Reaching the goal') as watch:
            client.reach(goal, watch)
            watch(1)


def preview_goal(wanted: Goal, namespace: str, seconds: float) -> tuple[int, float]:
    """Plan for it, and move nothing. Gives the count of subgoals and their seconds."""
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        client = GoalClient(session)
        client.wait_for_graph(seconds)
        response = client.preview(client.goal_of(wanted.images, seconds, wanted.text))
    duration = response.expected_duration
    return len(response.plan.codes), duration.sec + duration.nanosec / 1e9
