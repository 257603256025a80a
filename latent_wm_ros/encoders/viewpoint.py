"""How a camera saw the play: it steadies later pictures, and tells when it has been moved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from latent_wm_ros.core import Floats, Image
from latent_wm_ros.nn.model_files import Part, read_model

from .alignment import SQUARE, Level, Pose, align, fit_levels
from .crops import WHOLE, Crop, cropped

_WIDEST = 320  # Pixels. No backbone's default sees more.
_LEEWAY = 0.015  # Of the width, beyond the largest shift in the play.
_SHAKY, _FLICKERING = 0.01, 0.1  # Within an episode: of the width, and of the gains.
_ALIKE = 0.7  # Of the least likeness in the play.


class Drift(NamedTuple):
    """How far a picture's corners are from the play's, and may be, in shares of its width."""

    shift: float
    allowed: float
    moved: bool


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """One camera.

    Attributes:
        crop: The part that is used.
        mean: The play's mean picture, cropped and steadied.
        levels: For `align`. There are none if nothing stands still in the view, as on a wrist.
        allowed: The shift that counts as none.
        likeness: The least that a steadied picture's edges may have with the mean's.
    """

    crop: Crop
    mean: Image
    levels: Sequence[Level] = ()
    allowed: float = 1.0
    likeness: float = -1.0

    @classmethod
    def fit(cls, pictures: Sequence[Image], crop: Crop = WHOLE) -> 'Viewpoint':
        """Learn it from pictures that come in pairs, each pair from one episode."""
        height, width = cropped(pictures[0], crop).shape[:2]
        scale = min(_WIDEST / max(height, width), 1)
        size = (max(round(height * scale), 1), max(round(width * scale), 1), 3)
        bare = cls(crop, np.zeros(size, np.uint8))
        small = [bare._framed(picture) for picture in pictures]
        levels = fit_levels(small)
        poses = [align(picture, levels) for picture in small]
        if not _stands_still(poses):
            return cls(crop, _mean(small))
        steady = [_rounded(p.undo(picture)) for p, picture in zip(poses, small, strict=True)]
        mean = _mean(steady)
        shift = np.quantile([pose.shift_from(SQUARE) for pose in poses], 0.995)
        likeness = np.quantile([_likeness(picture, mean) for picture in steady], 0.005)
        return cls(crop, mean, levels, float(shift) + _LEEWAY, _ALIKE * float(likeness))

    def steady(self, picture: Image) -> Image:
        """A picture of any size: cropped, and placed and lit as the mean is."""
        framed = self._framed(picture)
        return _rounded(align(framed, self.levels).undo(framed)) if self.levels else framed

    def drift(self, picture: Image) -> Drift:
        """Whether the camera that took a picture is where it was in the play."""
        if not self.levels:
            return Drift(0.0, self.allowed, moved=False)
        shift = align(self._framed(picture), self.levels).shift_from(SQUARE)
        unlike = _likeness(self.steady(picture), self.mean) < self.likeness
        return Drift(shift, self.allowed, moved=shift > self.allowed or unlike)

    def overlay(self, picture: Image) -> Image:
        """The play's view over a picture: grey where they agree, and else green or magenta."""
        then, now = (
            cv2.cvtColor(x, cv2.COLOR_RGB2GRAY) for x in (self.mean, self._framed(picture))
        )
        now = cv2.convertScaleAbs(now, alpha=float(np.median((then + 1.0) / (now + 1.0))))
        scale = 2 * _WIDEST / then.shape[1]
        return np.asarray(cv2.resize(np.dstack([then, now, then]), None, fx=scale, fy=scale))

    def _framed(self, picture: Image) -> Image:
        height, width, _ = self.mean.shape
        part = cropped(picture, self.crop)
        return np.asarray(cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA))


def read_viewpoints(model: str | Path) -> dict[str, Viewpoint]:
    """A model's, by camera, if its encoder steadies its pictures. It needs no torch."""
    encoder = read_model(model).parts['encoder']
    return viewpoints_of(encoder) if any('view/' in name for name in encoder.tensors) else {}


def viewpoints_part(viewpoints: Mapping[str, Viewpoint]) -> Part:
    """The settings and the tensors that an encoder's part takes in."""
    cameras: dict[str, Any] = {}
    tensors: dict[str, Any] = {}
    for name, view in viewpoints.items():
        cameras[name] = {'crop': view.crop, 'allowed': view.allowed, 'likeness': view.likeness}
        cameras[name]['levels'], tensors[f'view/{name}'] = len(view.levels), view.mean
        for i, level in enumerate(view.levels):
            tensors |= {f'{key}/{i}/{name}': x for key, x in vars(level).items()}
    return Part('viewpoints', {'cameras': cameras}, tensors)


def viewpoints_of(part: Part) -> dict[str, Viewpoint]:
    """The reverse of `viewpoints_part`."""
    tensors = part.tensors
    return {
        name: Viewpoint(
            crop=tuple(camera['crop']),
            mean=tensors[f'view/{name}'],
            levels=[
                Level(tensors[f'mean/{i}/{name}'], tensors[f'solver/{i}/{name}'])
                for i in range(camera['levels'])
            ],
            allowed=camera['allowed'],
            likeness=camera['likeness'],
        )
        for name, camera in part.config['cameras'].items()
    }


def _stands_still(poses: Sequence[Pose]) -> bool:
    """Whether two pictures of one episode mostly get the same pose."""
    pairs = list(zip(poses[::2], poses[1::2], strict=True))
    shake = np.median([a.shift_from(b) for a, b in pairs])
    flicker = np.median([np.abs(np.log(a.gains / b.gains)).max() for a, b in pairs])
    return bool(shake < _SHAKY and flicker < _FLICKERING)


def _likeness(picture: Image, mean: Image) -> float:
    """How much of the mean's edges a picture has: 1 for all, and 0 for none."""
    ours, theirs = _edges(picture), _edges(mean)
    return float(ours @ theirs / (theirs @ theirs + 1e-6))


def _edges(picture: Image) -> Floats:
    grid = cv2.resize(picture.astype(np.float32), (64, 48), interpolation=cv2.INTER_AREA)
    return np.asarray(grid - cv2.blur(grid, (7, 7)), np.float32).ravel()


def _mean(pictures: Sequence[Image]) -> Image:
    return _rounded(np.mean(pictures, axis=0, dtype=np.float32))


def _rounded(picture: Floats) -> Image:
    return np.asarray(cv2.convertScaleAbs(picture))
