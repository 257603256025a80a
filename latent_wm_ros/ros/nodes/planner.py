"""Hosts `ReachGoal`: states in, subgoals out, until the planner says reached or failed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.duration import Duration
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

from latent_wm_ros.core import (
    CommandRefusedError,
    GoalError,
    HaltedError,
    Latent,
    LatentWMError,
    Status,
)

from .. import topics
from ..conversion import plan_message
from ..error_codes import read_error
from ..errors import CanceledError, InactiveError, PreemptedError, StalledError
from ..images import image_message
from ..messages import (
    CommandReport,
    ComputePlan,
    Encode,
    GoalContent,
    GuardStatus,
    LatentState,
    ReachGoal,
    Subgoal,
)
from .model_node import ModelNode
from .pairing import Frame
from .pursuit import Pursuit

_SECONDS_TO_KEEP_RESULTS = 10  # rclpy's 15 minutes would list them all in every status.
_MOST_UNANSWERED = 3
_ENDINGS = {CommandReport.REFUSED: CommandRefusedError, CommandReport.HALTED: HaltedError}


class PlannerNode(ModelNode):
    """Accepts every goal, so that a refusal can come back as a code and a sentence.

    A frame counts only if the arm can act on it. So a pause, a silent camera or a controller that
    is being restarted is not taken for a lack of progress.
    """

    name = 'planner'

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._pursuit: Pursuit | None = None
        self._has_goal = False
        # These outlive a cleanup, so that the last result still reaches its client.
        self._encoder = self.create_client(Encode, topics.ENCODE)
        self._server = ActionServer(
            self,
            ReachGoal,
            topics.REACH_GOAL,
            execute_callback=lambda handle: None,  # each Pursuit brings its own
            handle_accepted_callback=self._on_goal,
            cancel_callback=self._on_cancel,
            result_timeout=_SECONDS_TO_KEEP_RESULTS,
        )

    def load(self) -> None:
        super().load()
        codebook = self.model.planner.codebook
        start, goal = codebook[[0, -1]] if len(codebook) else (self.blank, self.blank)
        with suppress(GoalError):  # It is only to warm up.
            self.model.planner.plan(start, goal)
        self._state: LatentState | None = None
        self._subgoal, self._unanswered = Subgoal(), 0
        self._guard = GuardStatus(ready=False, reason='Check that the robot node is active.')
        self._pictures = self.advertise(topics.GOAL)
        self._contents = self.advertise(topics.GOAL_CONTENT)
        self._plans = self.advertise(topics.PLAN)
        self._subgoals = self.advertise(topics.SUBGOAL)
        self._watchdog = self.repeat(self.settings.timeout, self._on_stall)
        self.listen(topics.STATE, self._on_state, topics.NEWEST)
        self.listen(topics.GUARD_STATUS, self._on_guard_status)
        self.listen(topics.REPORT, self._on_report)
        self.serve(ComputePlan, topics.COMPUTE_PLAN, self._preview)

    def halt(self) -> None:
        self._state = None
        self._end(InactiveError('The planner was stopped. Start it and send the goal again.'))

    def _on_goal(self, handle: ServerGoalHandle) -> None:
        self._end(PreemptedError('A newer goal took the place of this one.'))
        self._pursuit = Pursuit(handle, self.executor)
        with self._ending_on_error():
            self.require_active()
            encoding = self._encode(handle.request, handle.goal_id)
            encoding.add_done_callback(partial(self._on_encoded, handle.goal_id))
            self._watchdog.reset()

    def _on_encoded(self, goal_id: UUID, encoding: Future) -> None:
        if self._pursues(goal_id):
            with self._ending_on_error():
                self.model.planner.set_goal(self._goal_latent(encoding.result()))
                self._has_goal, self._unanswered = True, 0

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if self._pursues(handle.goal_id):
            self._end(CanceledError('The goal was canceled.'))
        return CancelResponse.ACCEPT

    def _on_guard_status(self, status: GuardStatus) -> None:
        if GuardStatus.PAUSED in (self._guard.mode, status.mode):
            self._watchdog.reset()
        self._guard = status

    def _on_report(self, report: CommandReport) -> None:
        if not self._pursues(report.command.goal_id):
            return
        if report.outcome in _ENDINGS:
            self._end(_ENDINGS[report.outcome](report.reason))
        elif report.outcome != CommandReport.SKIPPED:
            self._unanswered = 0

    def _on_stall(self) -> None:
        advice = 'Check that the robot, encoder and controller nodes are active.'
        cause = advice if self._guard.ready else self._guard.reason
        seconds = self.settings.timeout
        self._end(StalledError(f'No new frame was acted on for {seconds:g} s. {cause}'))

    def _on_state(self, state: LatentState) -> None:
        self._state = state
        pursuit = self._pursuit
        if not (pursuit and self._has_goal and state.goal_id == pursuit.goal_id):
            return
        if Frame.of(state) == Frame.of(self._subgoal) or self._unanswered >= _MOST_UNANSWERED:
            self._subgoal.header = state.header
            self._subgoals.publish(self._subgoal)
        elif self._guard.ready:
            with self._ending_on_error():
                self._step(pursuit, state)

    def _step(self, pursuit: Pursuit, state: LatentState) -> None:
        guidance = self.model.planner.step(self.unpack(state.latent)[0])
        self._watchdog.reset()
        self._unanswered += 1
        if guidance.plan is not None:
            plan = plan_message(guidance.plan, self.model.encoder.identity, state)
            plan.goal_id = state.goal_id
            self._plans.publish(plan)
        pursuit.report(guidance)
        if guidance.status is Status.RUNNING and guidance.subgoals is not None:
            subgoals = self.pack(guidance.subgoals)
            self._subgoal = Subgoal(header=state.header, goal_id=state.goal_id, subgoals=subgoals)
            self._subgoals.publish(self._subgoal)
        else:
            self._end(guidance.error)

    def _pursues(self, goal_id: UUID) -> bool:
        return self._pursuit is not None and self._pursuit.goal_id == goal_id

    def _end(self, error: LatentWMError | None) -> None:
        if self._has_goal:
            self.model.planner.reset()
        if self._pursuit:
            self._pursuit.end(error)
            self.get_logger().info(str(error or 'The goal is reached.'))
        self._pursuit, self._has_goal = None, False

    @contextmanager
    def _ending_on_error(self) -> Iterator[None]:
        try:
            yield
        except LatentWMError as error:
            self._end(error)

    async def _preview(self, request: ComputePlan.Request) -> ComputePlan.Response:
        goal = self._goal_latent(await self._encode(request, UUID()))
        if self._state is None:
            raise StalledError('No frame has come yet. Check that the robot node is active.')
        plan = self.model.planner.plan(self.unpack(self._state.latent)[0], goal)
        pictures = self.model.planner.illustrate(plan)
        seconds = float(plan.durations.sum() / self.model.embodiment.rate)
        message = plan_message(plan, self.model.encoder.identity, self._state)
        self._plans.publish(message)
        return ComputePlan.Response(
            plan=message,
            pictures=[image_message(picture, self._state.header) for picture in pictures],
            expected_duration=Duration(seconds=seconds).to_msg(),
        )

    def _encode(self, goal: Any, goal_id: UUID) -> Future:
        if not self._encoder.wait_for_service(self.settings.timeout):
            raise InactiveError('No encoder node answers. Start one and ask again.')
        if goal.images:
            self._pictures.publish(goal.images[0])
        self._contents.publish(GoalContent(images=goal.images, text=goal.text))
        request = Encode.Request(images=goal.images, text=goal.text, goal_id=goal_id)
        return self._encoder.call_async(request)

    def _goal_latent(self, response: Encode.Response) -> Latent:
        if error := read_error(response):
            raise error
        return self.unpack(response.latent)[0]
