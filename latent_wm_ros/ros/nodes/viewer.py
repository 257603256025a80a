"""Listens and draws, for rviz."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sensor_msgs.msg import Image as ImageMessage
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from latent_wm_ros.core import Image, MismatchError, Plan
from latent_wm_ros.runtime.captions import captioned
from latent_wm_ros.runtime.preview import COLUMNS, in_rows, subgoal_cards

from .. import topics
from ..conversion import read_joints
from ..images import image_message, read_image
from ..messages import CommandReport, GoalContent, GuardStatus, LatentPlan, LatentState, Subgoal
from ..rviz import topics as shown
from ..rviz.codebook import CodeCloud
from ..rviz.goal import draw_goal
from ..rviz.markers import RED, WHITE, marker_array
from ..rviz.outlets import Feed, Poster
from ..rviz.scene import draw_arm, draw_ghost, draw_guard, draw_workspace
from .model_node import ModelNode

PERIOD = 0.1
SILENCE = 3
"""The seconds after which what has not been heard again is no longer shown."""

_PICTURE_WIDTH = 256


class ViewerNode(ModelNode):
    """Watches from the side. The arm does not wait for it. With no model, it draws no plans."""

    name = 'viewer'

    def load(self) -> None:
        body = self.settings.body()
        self.arm, self._cameras = self.settings.arm_for(body), self.settings.camera_topics(body)
        self._frame = self.arm.body.root
        self._status: GuardStatus | None = None
        self._status_heard = -math.inf
        self._notices = self.advertise(shown.GUARD)
        self._poster(shown.WORKSPACE).publish(self._markers(draw_workspace(self.arm.profile)))
        self._feed([topics.joints(self.settings.joints)], self._draw_arm, shown.ARM)
        self._feed([topics.REPORT], self._draw_commanded, shown.COMMANDED)
        self._feed([*map(topics.camera, self._cameras.values())], self._draw_live, shown.LIVE)
        self.listen(topics.GUARD_STATUS, self._on_status)
        self.repeat(PERIOD, self._show_guard)
        if self.settings.model:
            self._load_model()

    def _load_model(self) -> None:
        super().load()
        self._goals, self._strips = map(self._poster, (shown.GOAL, shown.STRIP))
        self.listen(topics.GOAL_CONTENT, self._on_goal)
        self.listen(topics.PLAN, self._on_plan)
        codebook = self.model.planner.codebook
        self._codes = len(codebook)
        if self._codes:
            self._no_subgoals = codebook[:0]
            self._load_codebook()
        else:
            self._no_subgoals = self.model.planner.plan(self.blank, self.blank).subgoals[:0]

    def _load_codebook(self) -> None:
        self._cloud = CodeCloud(self.model.planner, self.arm.profile)
        self._plans = self._poster(shown.PLAN)
        self._poster(shown.CODEBOOK).publish(self._cloud.message(self._frame))
        self._feed([topics.STATE], self._draw_state, shown.STATE)
        self._feed([topics.SUBGOAL], self._draw_subgoal, shown.SUBGOAL)

    def _poster(self, topic: topics.Topic) -> Poster:
        poster = Poster(self.advertise(topic))
        self.repeat(SILENCE, poster.tick)
        return poster

    def _feed(
        self, sources: Sequence[topics.Topic], draw: Callable[..., Any], topic: topics.Topic
    ) -> None:
        feed = Feed(self, sources, draw, self.advertise(topic))
        self.resources.callback(feed.close)
        self.repeat(PERIOD, feed.tick)

    def _draw_arm(self, joints: JointState) -> MarkerArray:
        return self._markers(draw_arm(self.arm, read_joints(joints.name, joints.position)))

    def _draw_commanded(self, report: CommandReport) -> MarkerArray:
        drawn = (CommandReport.PASSED, CommandReport.LIMITED, CommandReport.SHADOWED)
        if report.outcome not in drawn:
            return MarkerArray()
        targets = read_joints(report.command.joint_names, report.command.positions)
        return self._markers(draw_ghost(self.arm, targets), SILENCE)

    def _draw_state(self, state: LatentState) -> MarkerArray:
        latent = self.unpack(state.latent)[0]
        return self._markers(self._cloud.draw_latent(latent, 0.035, WHITE), SILENCE)

    def _draw_subgoal(self, subgoal: Subgoal) -> MarkerArray:
        latent = self.unpack(subgoal.subgoals)[0]
        return self._markers(self._cloud.draw_latent(latent, 0.025, RED), SILENCE)

    def _draw_live(self, *pictures: Any) -> ImageMessage:
        named = zip(map(read_image, pictures), self._cameras, strict=True)
        return self._picture(in_rows([captioned(*each, _PICTURE_WIDTH) for each in named]))

    def _on_status(self, status: GuardStatus) -> None:
        self._status, self._status_heard = status, time.monotonic()

    def _show_guard(self) -> None:
        if self._notices.get_subscription_count():
            status = self._status if time.monotonic() - self._status_heard < SILENCE else None
            self._notices.publish(self._markers(draw_guard(status, self.arm.profile), SILENCE))

    def _on_goal(self, goal: GoalContent) -> None:
        picture = read_image(goal.images[0]) if goal.images else None
        self._goals.publish(self._picture(draw_goal(picture, goal.text, _PICTURE_WIDTH)))

    def _on_plan(self, message: LatentPlan) -> None:
        plan = self._read_plan(message)
        seconds = np.cumsum([0, *plan.durations]) / self.model.embodiment.rate
        if self._codes:
            path = self._cloud.draw_plan(plan, seconds[-1], preview=not any(message.goal_id.uuid))
            self._plans.publish(self._markers(path))
        pictures = self.model.planner.illustrate(plan)
        cards = subgoal_cards(pictures, seconds[1:].tolist(), 2 * COLUMNS)
        self._strips.publish(self._picture(in_rows(cards)))

    def _read_plan(self, message: LatentPlan) -> Plan:
        codes, durations = (np.array(x, np.int64) for x in (message.codes, message.durations))
        none = self._no_subgoals
        subgoals = self.unpack(message.subgoals, none) if len(codes) else none
        known = np.isin(codes, range(self._codes) or [-1])
        if not (known.all() and len(codes) == len(durations) == len(subgoals)):
            raise MismatchError('A plan does not fit the codebook. Give every node one model.')
        return Plan(subgoals, durations, codes)

    def _markers(self, markers: Sequence[Marker], seconds: int = 0) -> MarkerArray:
        return marker_array(markers, self._frame, seconds)

    def _picture(self, picture: Image) -> ImageMessage:
        return image_message(picture, Header(frame_id=self._frame))
