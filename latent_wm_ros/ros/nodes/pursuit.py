"""One goal, as its action client sees it."""

from rclpy.action.server import ServerGoalHandle
from rclpy.executors import Executor
from rclpy.task import Future

from latent_wm_ros.core import Guidance, LatentWMError

from ..error_codes import error_message
from ..messages import ReachGoal


class Pursuit:
    """Gives a goal's feedback and result, without holding up the executor in between."""

    def __init__(self, handle: ServerGoalHandle, executor: Executor) -> None:
        self.goal_id = handle.goal_id
        self._handle = handle
        self._feedback = ReachGoal.Feedback()
        self._error = Future(executor=executor)
        handle.execute(self._conclude)

    def report(self, guidance: Guidance) -> None:
        """Count one frame."""
        self._feedback.progress = float(guidance.progress)
        self._feedback.frames += 1
        self._feedback.frames_left = int(guidance.frames_left)
        self._feedback.plans += guidance.plan is not None
        self._handle.publish_feedback(self._feedback)

    def end(self, error: LatentWMError | None) -> None:
        """Fail with an error, or succeed without one."""
        self._error.set_result(error)

    async def _conclude(self, handle: ServerGoalHandle) -> ReachGoal.Result:
        error = await self._error
        if error is None:
            handle.succeed()
            return ReachGoal.Result()
        if handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return error_message(ReachGoal.Result, error)
