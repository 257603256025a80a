"""A stored model, assembled from its parts."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from latent_wm_ros.core import (
    Controller,
    Embodiment,
    Encoder,
    Goal,
    Image,
    Imaginer,
    Latent,
    ModelError,
    Plan,
    Planner,
    Predictor,
    UnfamiliarGoalError,
)
from latent_wm_ros.encoders.keypoint_encoder import KeypointEncoder
from latent_wm_ros.encoders.keypoints import Keypoints
from latent_wm_ros.encoders.patch_encoder import PatchEncoder
from latent_wm_ros.encoders.projection import ProjectionEncoder
from latent_wm_ros.encoders.readers import PoseReader, SceneReader
from latent_wm_ros.methods.ptflow.controller import ChunkController
from latent_wm_ros.methods.ptflow.flow import Flow
from latent_wm_ros.methods.ptflow.imaginer import FlowImaginer
from latent_wm_ros.methods.ptflow.painter import Painter
from latent_wm_ros.methods.ptflow.planner import FlowPlanner
from latent_wm_ros.methods.ptflow.policy import Policy
from latent_wm_ros.methods.vqwm.album import Album
from latent_wm_ros.methods.vqwm.atlas import Atlas
from latent_wm_ros.methods.vqwm.controller import GoalController
from latent_wm_ros.methods.vqwm.factored.clock import Clock
from latent_wm_ros.methods.vqwm.factored.config import frames_a_beat
from latent_wm_ros.methods.vqwm.factored.controller import ModeController
from latent_wm_ros.methods.vqwm.factored.navigator import Navigator
from latent_wm_ros.methods.vqwm.factored.rehearser import Rehearser
from latent_wm_ros.methods.vqwm.factored.roadmap import Roadmap
from latent_wm_ros.methods.vqwm.factored.things import Things
from latent_wm_ros.methods.vqwm.passage import FirstPassage
from latent_wm_ros.methods.vqwm.planner import GraphPlanner
from latent_wm_ros.methods.vqwm.predictor import LatentPredictor
from latent_wm_ros.methods.vqwm.router import Router
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import Part, read_model

from .examples import Examples

_CLASSES: tuple[Any, ...] = (
    *(ProjectionEncoder, GoalController, LatentPredictor, Atlas, Album),
    *(KeypointEncoder, Keypoints, SceneReader, PoseReader),
    *(ModeController, Clock, Things, Roadmap),
    *(PatchEncoder, Flow, Painter, Policy, Examples),
)
_KINDS = {cls.kind: cls for cls in _CLASSES}
_PATIENCE = 3  # Times the longest demonstration.

Parts = Callable[[str], Any]
"""Builds a stored model's part, by its role."""


@dataclass(frozen=True, eq=False)
class Model:
    """The objects behind the nodes, and the robot that they were trained for.

    A model that knows nothing of what actions do has no predictor. One whose subgoals are not
    single latents gives their `subgoal_shape`.
    """

    embodiment: Embodiment
    encoder: Encoder
    predictor: Predictor | None
    planner: Planner
    controller: Controller
    imaginer: Imaginer | None = None
    subgoal_shape: tuple[int, ...] | None = None

    @classmethod
    def load(cls, name: str | Path, device: str = 'auto') -> 'Model':
        """Load a folder, a Hugging Face repository or a built-in model."""
        stored, where = read_model(name), choose_device(device)
        method = 'ptflow' if 'flow' in stored.parts else 'vqwm'

        def part(role: str) -> Any:
            if role not in stored.parts:
                raise ModelError(
                    f'The model {name} has no {role}. Train it with `train {method}`.'
                )
            return build_part(stored.parts[role], where)

        vqwm = _factored if 'things' in stored.parts else _vqwm
        return (_ptflow if method == 'ptflow' else vqwm)(stored.embodiment, part)

    def as_goal(self, goal: Goal | Image) -> Goal:
        """A bare picture is taken to be from the first camera."""
        return goal if isinstance(goal, Goal) else Goal({self.embodiment.cameras[0].name: goal})

    def preview(self, start: Goal | Image, goal: Goal | Image) -> Plan:
        """Plan from one picture to another."""
        return self.planner.plan(self._encode(start, 'start'), self._encode(goal, 'goal'))

    def _encode(self, picture: Goal | Image, role: str) -> Latent:
        try:
            return self.encoder.encode_goal(self.as_goal(picture))
        except UnfamiliarGoalError as error:
            raise UnfamiliarGoalError(f'The {role} is refused. {error}') from None


def _vqwm(body: Embodiment, part: Parts) -> Model:
    roles = ('encoder', 'controller', 'predictor', 'atlas', 'album')
    encoder, controller, predictor, atlas, album = map(part, roles)
    passage = FirstPassage(controller, predictor, atlas.tolerance, atlas.horizon)
    planner = GraphPlanner(Router(atlas, passage, controller.device), album)
    return Model(body, encoder, predictor, planner, controller)


def _factored(body: Embodiment, part: Parts) -> Model:
    roles = ('encoder', 'controller', 'predictor', 'things', 'roadmap', 'clock', 'album')
    encoder, controller, predictor, things, roadmap, clock, album = map(part, roles)
    width, beat = controller.config['latent'], frames_a_beat(body.rate)
    planner = Navigator(things, roadmap, clock, album, width, beat)
    if not things.config['scene']:
        controller = Rehearser(controller, predictor, beat)
    return Model(body, encoder, predictor, planner, controller)


def _ptflow(body: Embodiment, part: Parts) -> Model:
    roles = ('encoder', 'flow', 'painter', 'policy', 'examples')
    encoder, flow, painter, policy, examples = map(part, roles)
    patience = _PATIENCE * examples.longest
    planner = FlowPlanner(flow, painter, policy.guide, encoder.layout, body.rate, patience)
    controller = ChunkController(policy, encoder.layout, encoder.stride, body.rate)
    imaginer = FlowImaginer(encoder, flow, painter)
    return Model(body, encoder, None, planner, controller, imaginer, planner.subgoal_shape)


def build_part(part: Part, device: torch.device) -> Any:
    """The object that a stored part describes."""
    if part.kind not in _KINDS:
        raise ModelError(f'The model has a part of kind {part.kind!r}. Upgrade latent_wm_ros.')
    try:
        return _KINDS[part.kind].from_part(part, device)
    except (KeyError, TypeError, RuntimeError) as error:
        raise ModelError(
            f"The settings of the model's {part.kind} do not fit its weights. "
            f'Copy the whole model folder again.'
        ) from error
