"""A stored model, assembled from its parts."""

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
    Latent,
    ModelError,
    Plan,
    Planner,
    Predictor,
    UnfamiliarGoalError,
)
from latent_wm_ros.encoders.projection import ProjectionEncoder
from latent_wm_ros.methods.vqwm.album import Album
from latent_wm_ros.methods.vqwm.atlas import Atlas
from latent_wm_ros.methods.vqwm.controller import GoalController
from latent_wm_ros.methods.vqwm.passage import FirstPassage
from latent_wm_ros.methods.vqwm.planner import GraphPlanner
from latent_wm_ros.methods.vqwm.predictor import LatentPredictor
from latent_wm_ros.methods.vqwm.router import Router
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import Part, read_model

_CLASSES: tuple[Any, ...] = (ProjectionEncoder, GoalController, LatentPredictor, Atlas, Album)
_KINDS = {cls.kind: cls for cls in _CLASSES}
_ROLES = ('encoder', 'controller', 'predictor', 'atlas', 'album')


@dataclass(frozen=True, eq=False)
class Model:
    """The objects behind the nodes, and the robot that they were trained for."""

    embodiment: Embodiment
    encoder: Encoder
    predictor: Predictor
    planner: Planner
    controller: Controller

    @classmethod
    def load(cls, name: str | Path, device: str = 'auto') -> 'Model':
        """Load a folder, a Hugging Face repository or a built-in model."""
        stored, where = read_model(name), choose_device(device)
        if missing := [role for role in _ROLES if role not in stored.parts]:
            raise ModelError(f'The model {name} has no {missing[0]}. Train it with `train vqwm`.')
        encoder, controller, predictor, atlas, album = (
            build_part(stored.parts[role], where) for role in _ROLES
        )
        passage = FirstPassage(controller, predictor, atlas.tolerance, atlas.horizon)
        planner = GraphPlanner(Router(atlas, passage, where), album)
        return cls(stored.embodiment, encoder, predictor, planner, controller)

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
