"""Says what should have followed each action, and how far off that was. Imagines video."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from std_msgs.msg import Float32

from latent_wm_ros.core import Floats, MismatchError

from .. import topics
from ..conversion import read_rows
from ..messages import Imagine, LatentAction, Latents, LatentState, Predict
from .cinema import Cinema
from .model_node import ModelNode
from .pairing import FRAMES_KEPT, Frame, RecentStates


class PredictorNode(ModelNode):
    """Watches from the side. The arm does not wait for it."""

    name = 'predictor'
    niceness = 10

    def load(self) -> None:
        super().load()
        self._channels = len(self.model.embodiment.action_space().channels)
        self._cinema = Cinema(self, self.model.imaginer) if self.model.imaginer else None
        self.serve(Predict, topics.PREDICT, self._answer)
        self.serve(Imagine, topics.IMAGINE, self._imagine)
        if self.model.predictor:
            self.model.predictor.predict(self.blank, np.zeros((1, self._channels), np.float32))
            self._watch_for_surprise()

    def _watch_for_surprise(self) -> None:
        self._states = RecentStates()
        self._waiting: deque[LatentAction] = deque(maxlen=FRAMES_KEPT)
        self._predictions = self.advertise(topics.PREDICTED_STATE)
        self._surprises = self.advertise(topics.SURPRISE)
        self.listen(topics.STATE, self._on_state)
        self.listen(topics.ACTION, self._on_action)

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

    def _imagine(self, request: Imagine.Request) -> Imagine.Response:
        if self._cinema is None:
            raise MismatchError('This model makes no video. Use a PT-Flow model.')
        return self._cinema.answer(request)

    def _predict(self, start: Latents, actions: Sequence[float]) -> Floats:
        if self.model.predictor is None:
            raise MismatchError(
                'This model does not predict what actions do. Ask `imagine` for the way to a '
                'goal, or use a VQ-WM model.'
            )
        latent = self.unpack(start)[0]
        return self.model.predictor.predict(latent, read_rows(actions, self._channels))
