"""Pictures and joints in, latent states out."""

from functools import partial

from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header
from unique_identifier_msgs.msg import UUID

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Reading

from .. import topics
from ..conversion import nanoseconds, read_goal, read_joints
from ..images import read_image
from ..messages import Encode, LatentState
from .model_node import ModelNode
from .pairing import Frame


class EncoderNode(ModelNode):
    """Encodes each picture of the first camera, once the other sensors have caught up with it."""

    name = 'encoder'

    def load(self) -> None:
        super().load()
        self._arm = Arm.load(self.model.embodiment.arm)
        self._cameras = [camera.name for camera in self.model.embodiment.cameras]
        self._images: dict[str, Image] = {}
        self._joints: JointState | None = None
        self._goal_id = UUID()
        self._state = LatentState()
        self._states = self.advertise(topics.STATE)
        self.listen(topics.JOINTS, self._on_joints, topics.SENSOR)
        for camera in self._cameras:
            self.listen(topics.camera(camera), partial(self._on_image, camera), topics.SENSOR)
        self.serve(Encode, topics.ENCODE, self._encode_goal)

    def halt(self) -> None:
        self._images.clear()

    def _on_joints(self, joints: JointState) -> None:
        self._joints = joints
        self._publish_if_whole()

    def _on_image(self, camera: str, image: Image) -> None:
        self._images[camera] = image
        self._publish_if_whole()

    def _publish_if_whole(self) -> None:
        if self._joints is None or len(self._images) < len(self._cameras):
            return
        header = self._images[self._cameras[0]].header
        stamp = nanoseconds(header)
        if any(nanoseconds(m.header) < stamp for m in (self._joints, *self._images.values())):
            return
        images, self._images = self._images, {}
        if Frame.of(self._state) != Frame(bytes(self._goal_id.uuid), stamp):
            self._state = self._encode(images, self._joints, header)
        self._states.publish(self._state)

    def _encode(self, images: dict[str, Image], joints: JointState, header: Header) -> LatentState:
        reading = Reading(
            images={camera: read_image(images[camera]) for camera in self._cameras},
            joints=read_joints(joints.name, joints.position),
            stamp=nanoseconds(header),
        )
        latent = self.pack(self.model.encoder.encode(self._arm.observe(reading)))
        return LatentState(header=header, goal_id=self._goal_id, latent=latent, joints=joints)

    def _encode_goal(self, request: Encode.Request) -> Encode.Response:
        goal = read_goal(request, self.model.embodiment.cameras)
        if request.goal_id != UUID():
            self._goal_id = request.goal_id
            self.model.encoder.reset()
        return Encode.Response(latent=self.pack(self.model.encoder.encode_goal(goal)))
