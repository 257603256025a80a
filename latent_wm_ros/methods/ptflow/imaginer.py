"""ODEWorld: video of the way from a start picture to a goal."""

import cv2
import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Floats, Goal, Image, MismatchError, UnfamiliarGoalError
from latent_wm_ros.encoders.patch_encoder import PatchEncoder

from .config import TIME_UNIT
from .flow import Flow
from .painter import Painter

_PIXELS_AT_ONCE = 1_000_000


class FlowImaginer:
    """The video has the start picture's size. After the goal it stands still."""

    def __init__(self, encoder: PatchEncoder, flow: Flow, painter: Painter) -> None:
        self._encoder, self._flow, self._painter = encoder, flow, painter

    @torch.inference_mode()
    def duration(self, start: Image, goal: Goal) -> float:
        s0, s_goal, words = self._encode(start, goal)
        return float(self._flow.seconds_left(*self._flow.ends(s0, s_goal, words)))

    @torch.inference_mode()
    def imagine(self, start: Image, towards: Goal | Floats, seconds: Floats) -> Image:
        if not isinstance(towards, Goal):
            raise MismatchError('PT-Flow knows nothing of actions. Give it a goal.')
        s0, s_goal, words = self._encode(start, towards)
        taus = s0.new_tensor(np.asarray(seconds)) / TIME_UNIT
        known, (height, width) = [(start, s0)], start.shape[:2]
        if (picture := towards.images.get(self._encoder.patches.cameras[0])) is not None:
            fitted = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
            known.append((np.asarray(fitted, np.uint8), s_goal))
        batch = max(_PIXELS_AT_ONCE // (height * width), 1)
        patches = self._flow.forecast(s0, s_goal, words, taus, batch)
        return np.concatenate([self._painter.paint(each, *known) for each in patches])

    def _encode(self, start: Image, goal: Goal) -> tuple[Tensor, ...]:
        encoder = self._encoder
        try:
            first = encoder.encode_goal(Goal({encoder.patches.cameras[0]: start}))
        except UnfamiliarGoalError as error:
            raise UnfamiliarGoalError(f'The start is refused. {error}') from None
        wish = encoder.layout.wish(encoder.encode_goal(goal))
        arrays = (encoder.layout.wish(first).patches, wish.patches, wish.gist[1])
        return tuple(torch.tensor(x[None], device=self._flow.device) for x in arrays)
