"""Says what should have followed each action, and how far off that was."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from std_msgs.msg import Float32

from latent_wm_ros.core import Floats

from .. import topics
from ..conversion import read_rows
from ..messages import LatentAction, Latents, LatentState, Predict
from .model_node import ModelNode
from .pairing import FRAMES_KEPT, Frame, RecentStates


class PredictorNode(ModelNode):
    """Watches from the side. The arm does not wait for it."""

    name = 'predictor'

    def load(self) -> None:
        super().load()
        self._channels = len(self.model.embodiment.action_space().channels)
        self.model.predictor.predict(self.blank, np.zeros((1, self._channels), np.float32))
        self._states = RecentStates()
        self._waiting: deque[LatentAction] = deque(maxlen=FRAMES_KEPT)
        self._predictions = self.advertise(topics.PREDICTED_STATE)
        self._surprises = self.advertise(topics.SURPRISE)
        self.listen(topics.STATE, self._on_state)
        self.listen(topics.ACTION, self._on_action)
        self.serve(Predict, topics.PREDICT, self._answer)

    def _on_state(self, state: LatentState) -> None:
        self._states.add(state)
        self._settle()

    def _on_action(self, action: LatentAction) -> None:
        self._waiting.append(action)
        self._settle()

    def _settle(self) -> None:
        """Score every action whose states before and after have both come."""
        for action in list(self._waiting):
            states = self._states.since(Frame.of(action))[:2]
            if len(states) == 2:
                self._waiting.remove(action)
                if states[1].goal_id == action.goal_id:
                    self._score(states[0], action, states[1])

    def _score(self, before: LatentState, action: LatentAction, after: LatentState) -> None:
        predicted = self._predict(before.latent, action.actions[: self._channels])[0]
        distance = np.linalg.norm(self.unpack(after.latent)[0] - predicted)
        self._predictions.publish(
            LatentState(header=after.header, goal_id=after.goal_id, latent=self.pack(predicted))
        )
        self._surprises.publish(Float32(data=float(distance)))

    def _answer(self, request: Predict.Request) -> Predict.Response:
        return Predict.Response(latents=self.pack(self._predict(request.start, request.actions)))

    def _predict(self, start: Latents, actions: Sequence[float]) -> Floats:
        latent = self.unpack(start)[0]
        return self.model.predictor.predict(latent, read_rows(actions, self._channels))
