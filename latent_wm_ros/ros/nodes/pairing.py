"""Tells which frame and which goal a message belongs to. Topics keep no order between them."""

from collections import deque
from typing import Any, NamedTuple

from action_msgs.msg import GoalStatus, GoalStatusArray

from ..conversion import nanoseconds, read_id
from ..messages import LatentState

FRAMES_KEPT = 16

_LIVE = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)


class Frame(NamedTuple):
    """One frame of one goal."""

    goal: bytes
    stamp: int

    @classmethod
    def of(cls, message: Any) -> 'Frame':
        """The frame that a message is, or answers."""
        return cls(read_id(message.goal_id), nanoseconds(message.header))


class RecentStates:
    """The last few states, each once, in the order they came."""

    def __init__(self) -> None:
        self._states: deque[LatentState] = deque(maxlen=FRAMES_KEPT)

    def add(self, state: LatentState) -> None:
        if not self._states or Frame.of(self._states[-1]) != Frame.of(state):
            self._states.append(state)

    def since(self, frame: Frame) -> list[LatentState]:
        """The state of a frame and those after it, or none if it has not come."""
        frames = [Frame.of(state) for state in self._states]
        return list(self._states)[frames.index(frame) :] if frame in frames else []


def live_goals(goals: GoalStatusArray) -> list[bytes]:
    """The goals that the planner has in hand, the oldest first."""
    return [read_id(g.goal_info.goal_id) for g in goals.status_list if g.status in _LIVE]


def ended_goals(goals: GoalStatusArray) -> set[bytes]:
    """The goals whose stragglers must be dropped."""
    return {read_id(g.goal_info.goal_id) for g in goals.status_list if g.status not in _LIVE}
