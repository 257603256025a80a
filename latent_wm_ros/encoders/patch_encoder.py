"""The encoder of models that work on patch features and take instructions."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from latent_wm_ros.core import (
    Floats,
    Goal,
    Image,
    Latent,
    MismatchError,
    Observation,
    UnfamiliarGoalError,
)
from latent_wm_ros.nn.model_files import Part

from . import sentences
from .backbones import Backbone, load_backbone
from .gist import Gist
from .inputs import picture_from, state_of
from .patch_layout import Layout, Look, Wish
from .patches import Patches

_LEEWAY = 1.6  # Over the strangest training picture that the gist was not fitted to.
_STRANGEST_WORDS = 1.1  # Between unit vectors: a cosine of 0.4.


@dataclass(eq=False)
class PatchEncoder:
    """Takes a new look every `stride` frames. Between looks it does not read the pictures.

    Attributes:
        patches: Of each camera.
        layout: Of its latents.
        stride: In control periods.
        pictures: The gist of the first camera's.
        words: The gist of instructions, if the training had any.
        strangest: How unlike the training's a goal picture may be.
        knows_negation: Whether an instruction in the training said what not to do.
    """

    kind = 'patch_encoder'

    patches: Patches
    layout: Layout
    stride: int
    pictures: Gist
    words: Gist | None
    strangest: float
    knows_negation: bool

    def __post_init__(self) -> None:
        self._blas = ThreadpoolController().select(user_api='blas')
        self.reset()

    @classmethod
    def fit(
        cls,
        backbone: Backbone,
        samples: Mapping[str, Image],
        instructions: Sequence[str],
        *,
        dims: int,
        state: int,
        gist: int,
        stride: int,
    ) -> 'PatchEncoder':
        """Learn it from pictures [B, H, W, 3] by each camera, in no order, and instructions."""
        patches = Patches.fit(backbone, samples, dims)
        first = patches.cameras[0]
        rows = patches.tokens(first, samples[first]).reshape(len(samples[first]), -1)
        spare, fitted = np.split(rows, [len(rows) // 5])
        pictures = Gist.fit(fitted, gist)
        said = [sentences.embed(text) for text in sorted({*instructions} - {''})]
        words = Gist.fit(np.stack(said), gist) if said else None
        strangest = _LEEWAY * float(pictures.strangeness(spare).max())
        layout = Layout(*patches.shape, state, gist)
        negation = any(map(sentences.negation, instructions))
        return cls(patches, layout, stride, pictures, words, strangest, negation)

    @cached_property
    def identity(self) -> str:
        return f'{self.patches.backbone.name}#{self.to_part().digest}'

    def reset(self) -> None:
        self._look: Look | None = None

    def encode(self, observation: Observation) -> Latent:
        if self._look and self._look.age + 1 < self.stride:
            self._look = replace(self._look, age=self._look.age + 1)
        else:
            cameras, state = self.patches.cameras, state_of(observation, self.layout.state)
            pictures = {name: picture_from(observation.images, name)[None] for name in cameras}
            with self._blas.limit(limits=1):  # Once woken, NumPy's threads spin against torch's.
                patches = self.patches.rows(pictures).reshape(self.patches.shape)
            self._look = Look(patches, state, self._look.number + 1 if self._look else 0)
        return self.layout.pack_look(self._look)

    def encode_goal(self, goal: Goal) -> Latent:
        """It takes the first camera's picture, an instruction, or both."""
        camera, text = self.patches.cameras[0], goal.text.strip()
        if camera not in goal.images and not (text and self.words):
            either = ', an instruction, or both' if self.words else '. It knows no instructions'
            raise MismatchError(f'The model needs a goal picture from {camera}{either}.')
        patches = np.full(self.patches.shape[1:], np.nan, np.float32)
        gist = np.full((2, self.layout.gist), np.nan, np.float32)
        if camera in goal.images:
            patches = self._familiar_patches(picture_from(goal.images, camera))
            gist[0] = self.pictures(patches.ravel())
        if text:
            gist[1] = self._understand(text)
        return self.layout.pack_wish(Wish(patches, gist))

    def _understand(self, text: str) -> Floats:
        """The gist [K] of an instruction, or `UnfamiliarGoalError`."""
        if not self.words:
            raise MismatchError(
                'The model was trained without instructions. Give a picture alone.'
            )
        if not self.knows_negation and (word := sentences.negation(text)):
            raise UnfamiliarGoalError(
                f'The model has never met {word!r} in an instruction, and might do the very thing '
                f'that it forbids. Say only what to do.'
            )
        vector = sentences.embed(text)
        if self.words.strangeness(vector[None])[0] > _STRANGEST_WORDS:
            raise UnfamiliarGoalError(
                'The instruction is unlike any that the model was trained on. '
                'Say it in other words, or give a goal picture.'
            )
        return self.words(vector)

    def _familiar_patches(self, picture: Image) -> Floats:
        patches: Floats = self.patches.tokens(self.patches.cameras[0], picture[None])[0]
        if self.pictures.strangeness(patches.reshape(1, -1))[0] > self.strangest:
            raise UnfamiliarGoalError(
                'The picture is unlike any that the model was trained on. '
                f'Take it with the camera {self.patches.cameras[0]}, from where it stood then.'
            )
        return patches

    def to_part(self) -> Part:
        """What a model file holds."""
        config = {
            'backbone': self.patches.backbone.name,
            'cameras': list(self.patches.cameras),
            'layout': asdict(self.layout),
            'stride': self.stride,
            'strangest': self.strangest,
            'knows_negation': self.knows_negation,
        }
        tensors = {'mean': self.patches.mean, 'axes': self.patches.axes}
        for name, gist in [('pictures', self.pictures), ('words', self.words)]:
            tensors |= {f'{name}.{key}': x for key, x in vars(gist).items()} if gist else {}
        return Part(self.kind, config, {k: x.astype(np.float16) for k, x in tensors.items()})

    @classmethod
    def from_part(cls, part: Part, device: torch.device) -> 'PatchEncoder':
        """Rebuild it, with its backbone on a device."""
        config, tensors = part.config, {k: x.astype(np.float32) for k, x in part.tensors.items()}

        def gist(name: str) -> Gist:
            return Gist(*(tensors[f'{name}.{field.name}'] for field in fields(Gist)))

        backbone = load_backbone(config['backbone'], str(device))
        patches = Patches(backbone, tuple(config['cameras']), tensors['mean'], tensors['axes'])
        words = gist('words') if 'words.mean' in tensors else None
        settings = {key: config[key] for key in ('stride', 'strangest', 'knows_negation')}
        layout = Layout(**config['layout'])
        return cls(patches, layout, pictures=gist('pictures'), words=words, **settings)
