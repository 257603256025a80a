"""The guard as ROS sees it: its services, its status, its reports and its diagnostics."""

import time
from collections import Counter
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.task import Future
from std_srvs.srv import Trigger

from latent_wm_ros.core import HaltedError
from latent_wm_ros.safety import VERBS, Mode, Outcome, Report

from .. import topics
from ..conversion import command_message, header_at
from ..messages import CommandReport, GuardStatus
from ..rigs import Rig
from .base import ManagedNode

_SECONDS_BETWEEN_BEATS = 1.0


class GuardPost:
    """Made before the rig, which reports to it. Set `rig` before anything spins."""

    rig: Rig

    def __init__(self, node: ManagedNode) -> None:
        self._node = node
        self._statuses = node.advertise(topics.GUARD_STATUS)
        self._reports = node.advertise(topics.REPORT)
        self._diagnostics = node.advertise(topics.DIAGNOSTICS)
        self._counts: Counter[Outcome] = Counter()
        self._standing, self._published = GuardStatus(), 0.0
        self._homecomings: list[Future] = []
        for verb in (*VERBS, topics.ENABLE_ANYWAY, 'reconnect', 'status'):
            node.serve(Trigger, topics.guard(verb), partial(self._order, verb))

    def report(self, report: Report) -> None:
        """Publish what became of a command."""
        self._counts[report.outcome] += 1
        now = self.rig.now
        header, command = header_at(now), command_message(report.command, now)
        outcome = getattr(CommandReport, report.outcome.name)
        self._reports.publish(
            CommandReport(header=header, outcome=outcome, reason=report.reason, command=command)
        )

    def publish(self) -> None:
        """Publish the status, if it has changed or is due."""
        guard = self.rig.guard
        while self._homecomings and guard.mode is not Mode.HOMING:
            self._homecomings.pop().set_result(guard.mode)
        standing = {
            'mode': getattr(GuardStatus, guard.mode.name),
            'ready': guard.ready,
            'holding': guard.holding,
            'reason': self._reason(),
        }
        changed = GuardStatus(**standing) != self._standing
        if not changed and time.monotonic() - self._published < _SECONDS_BETWEEN_BEATS:
            return
        if changed and not guard.ready:
            self._node.get_logger().warning(self._reason())
        self._standing, self._published = GuardStatus(**standing), time.monotonic()
        header = header_at(self._node.get_clock().now().nanoseconds)
        self._statuses.publish(GuardStatus(header=header, grip=guard.grip, **standing))
        self._diagnostics.publish(DiagnosticArray(header=header, status=[self._diagnosis()]))

    async def _order(self, verb: str, _: Trigger.Request) -> Trigger.Response:
        """`home` answers when the arm is there, and the other services go on meanwhile."""
        guard = self.rig.guard
        if verb == 'reconnect':
            guard.reconnect(self.rig.reopen)
        elif verb in ('enable', topics.ENABLE_ANYWAY):
            if self.rig.lookout:
                self.rig.lookout.permit(anyway=verb != 'enable')
            guard.order('enable')
        elif verb != 'status':
            guard.order(verb)
        self.publish()
        if verb == 'home':
            self._homecomings.append(Future(executor=self._node.executor))
            if await self._homecomings[-1] is not Mode.ENABLED:
                raise HaltedError(f'The arm did not get home. {guard.reason}')
        return Trigger.Response(success=True, message=f'{guard.mode.name}. {self._sentence()}')

    def _reason(self) -> str:
        return (self.rig.lookout and self.rig.lookout.objection) or self.rig.guard.reason

    def _sentence(self) -> str:
        return self._reason() or 'The arm follows its commands.'

    def _diagnosis(self) -> DiagnosticStatus:
        guard, node = self.rig.guard, self._node
        level = DiagnosticStatus.OK if guard.ready else DiagnosticStatus.WARN
        counts = {f'commands {each.name.lower()}': self._counts[each] for each in Outcome}
        values = {'mode': guard.mode.name, 'holding': guard.holding, **counts}
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if guard.mode is Mode.FAULT else level,
            name=f'{node.get_fully_qualified_name()}: guard',
            message=self._sentence(),
            hardware_id=guard.arm.name,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
