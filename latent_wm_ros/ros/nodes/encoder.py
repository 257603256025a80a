"""Pictures and joints in, latent states out."""

from functools import partial
from typing import Any

from action_msgs.msg import GoalStatusArray
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from latent_wm_ros.core import ModelError, Observation
from latent_wm_ros.encoders import sentences

from .. import topics
from ..conversion import id_message, nanoseconds, read_goal, read_id, read_joints
from ..images import read_image
from ..messages import Encode, LatentState
from .model_node import ModelNode
from .pairing import Frame, live_goals
from .sampler import Sampler


class EncoderNode(ModelNode):
    """Encodes frames at the model's rate, however fast the cameras are."""

    name = 'encoder'

    def load(self) -> None:
        super().load()
        self._load_text_encoder()
        self._topics = self.settings.camera_topics(self.model.embodiment)
        self._goal = b''
        self._state = LatentState()
        self._states = self.advertise(topics.STATE)
        self.listen(topics.GOALS, self._on_goals)
        self.listen(topics.joints(self.settings.joints), self._on_joints, topics.SENSOR)
        for camera, topic in self._topics.items():
            self.listen_to_sensor(topics.camera(topic), partial(self._on_image, camera))
        self.serve(Encode, topics.ENCODE, self._encode_goal)

    def wake(self) -> None:
        self._sampler = Sampler(list(self._topics), self.model.embodiment.rate)

    def _load_text_encoder(self) -> None:
        """Or the first instruction would wait for it. Goal pictures work without it."""
        try:
            if getattr(self.model.encoder, 'words', None):
                sentences.embed('warm up')
        except ModelError as error:
            self.get_logger().warning(str(error))

    def _on_goals(self, goals: GoalStatusArray) -> None:
        """After a restart, join the goal in hand. Later ones come by `Encode`, in order."""
        if not self._goal and (live := live_goals(goals)):
            self._adopt(live[-1])

    def _on_joints(self, joints: JointState) -> None:
        self._sampler.add_joints(joints)
        self._publish_if_whole()

    def _on_image(self, camera: str, image: Any) -> None:
        self._sampler.add_image(camera, image)
        self._publish_if_whole()

    def _publish_if_whole(self) -> None:
        if frame := self._sampler.take():
            images, joints = frame
            header = images[next(iter(self._topics))].header
            if Frame.of(self._state) != Frame(self._goal, nanoseconds(header)):
                self._state = self._encode(images, joints, header)
            self._states.publish(self._state)

    def _encode(self, images: dict[str, Any], joints: JointState, header: Header) -> LatentState:
        observation = Observation(
            images={camera: read_image(images[camera]) for camera in self._topics},
            state=self.arm.state(read_joints(joints.name, joints.position)),
            stamp=nanoseconds(header),
        )
        latent = self.pack(self.model.encoder.encode(observation))
        goal_id = id_message(self._goal)
        return LatentState(header=header, goal_id=goal_id, latent=latent, joints=joints)

    def _encode_goal(self, request: Encode.Request) -> Encode.Response:
        goal = read_goal(request, self.model.embodiment.cameras)
        self._adopt(read_id(request.goal_id) or self._goal)
        return Encode.Response(latent=self.pack(self.model.encoder.encode_goal(goal)))

    def _adopt(self, goal: bytes) -> None:
        if goal != self._goal:
            self._goal = goal
            self.model.encoder.reset()
