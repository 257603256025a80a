"""States and subgoals in, joint targets out."""

import numpy as np
from action_msgs.msg import GoalStatusArray

from latent_wm_ros.core import Floats, MismatchError
from latent_wm_ros.safety import Command

from .. import topics
from ..conversion import command_message, floats_field, read_joints
from ..messages import ArmCommand, LatentAction, LatentState, Subgoal
from .model_node import ModelNode
from .pairing import Frame, RecentStates, ended_goals


class ControllerNode(ModelNode):
    """Answers each subgoal with one command. Without a subgoal it says nothing."""

    name = 'controller'

    def load(self) -> None:
        super().load()
        shape = self.model.subgoal_shape or (1, *self.blank.shape)
        self._blank_subgoals = np.zeros(shape, np.float32)
        self.model.controller.act(self.blank, self._blank_subgoals)
        self._space = self.model.embodiment.action_space()
        self._states = RecentStates()
        self._ended: set[bytes] = set()
        self._subgoal: Subgoal | None = None
        self._command = ArmCommand()
        self._actions = self.advertise(topics.ACTION)
        self._commands = self.advertise(topics.COMMAND)
        self.listen(topics.GOALS, self._on_goals)
        self.listen(topics.STATE, self._on_state)
        self.listen(topics.SUBGOAL, self._on_subgoal, topics.NEWEST)

    def halt(self) -> None:
        self._subgoal = None

    def _read_subgoals(self, message: Subgoal) -> Floats:
        subgoals = self.unpack(message.subgoals, self._blank_subgoals)
        if len(subgoals) != len(self._blank_subgoals):
            raise MismatchError(
                f'{len(subgoals)} subgoals came, but the controller takes '
                f'{len(self._blank_subgoals)}. Give every node the same model.'
            )
        return subgoals

    def _on_goals(self, goals: GoalStatusArray) -> None:
        self._ended = ended_goals(goals)

    def _on_state(self, state: LatentState) -> None:
        self._states.add(state)
        self._answer_if_paired()

    def _on_subgoal(self, subgoal: Subgoal) -> None:
        self._subgoal = subgoal
        self._answer_if_paired()

    def _answer_if_paired(self) -> None:
        if self._subgoal is None:
            return
        frame = Frame.of(self._subgoal)
        states = self._states.since(frame)
        if not states or frame.goal in self._ended:
            return
        subgoal, self._subgoal = self._subgoal, None
        if frame != Frame.of(self._command):
            self._command = self._act(states[0], subgoal)
        self._commands.publish(self._command)

    def _act(self, state: LatentState, subgoal: Subgoal) -> ArmCommand:
        if state.goal_id != self._command.goal_id:
            self.model.controller.reset()
        latent, subgoals = self.unpack(state.latent)[0], self._read_subgoals(subgoal)
        actions = self.model.controller.act(latent, subgoals)
        self._actions.publish(
            LatentAction(header=state.header, goal_id=state.goal_id, actions=floats_field(actions))
        )
        joints = read_joints(state.joints.name, state.joints.position)
        targets, frame = self.arm.targets(self._space, actions[0], joints), Frame.of(state)
        return command_message(Command(targets, frame.stamp, frame.goal))
