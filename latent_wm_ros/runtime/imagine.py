"""Video of the way to a goal, from picture files to an mp4."""

import math
from pathlib import Path

import numpy as np
import PIL.Image

from latent_wm_ros.core import Floats, Goal, Image, Imaginer, LatentWMError, ModelError
from latent_wm_ros.core.pictures import read_picture

from .video import require_mp4, write_video

MOST_SECONDS, MOST_FPS, MOST_PIXELS = 120, 1000, 1_000_000_000

_LONGEST_SIDE = 1280
_LINGER = 1.15  # So that a slight underestimate does not cut the end off.


def frame_times(
    imaginer: Imaginer, start: Image, goal: Goal, fps: float, seconds: float | None = None
) -> Floats:
    """Each frame's time [n], from 0. By default they last as long as the model expects."""
    if not 0.01 <= fps <= MOST_FPS:
        raise LatentWMError(f'The frame rate is {fps:g}. Give one from 0.01 to {MOST_FPS}.')
    if seconds is None:
        seconds = min(max(_LINGER * imaginer.duration(start, goal), 1), MOST_SECONDS)
    if not 0 < abs(seconds) <= MOST_SECONDS:
        raise LatentWMError(
            f'The length is {seconds:g} s. Give one above 0, up to {MOST_SECONDS}.'
        )
    count, (height, width) = max(round(abs(seconds) * fps), 1), start.shape[:2]
    if count * height * width > MOST_PIXELS:
        raise LatentWMError(
            f'{count:,} frames of {width}x{height} are more than {MOST_PIXELS:,} pixels. '
            f'Ask for fewer, or shrink the start picture.'
        )
    return np.arange(count, dtype=np.float32) / np.float32(math.copysign(fps, seconds))


def imagine(
    model: str,
    start: Path,
    goal: Path | None,
    text: str,
    out: Path,
    *,
    fps: float,
    seconds: float | None,
    device: str,
) -> int:
    """Write the video, and return its count of frames."""
    require_mp4(out)
    if goal is None and not text.strip():
        raise LatentWMError('Say where the video should lead, with --goal, --text or both.')
    first, last = _read(start), _read(goal) if goal else None
    from .model import Model  # After the pictures, so that a slip there does not wait for torch.

    loaded = Model.load(model, device)
    if loaded.imaginer is None:
        raise ModelError(f'The model {model} makes no video. Train one with `train ptflow`.')
    wanted = Goal({} if last is None else {loaded.embodiment.cameras[0].name: last}, text)
    times = frame_times(loaded.imaginer, first, wanted, fps, seconds)
    write_video(out, loaded.imaginer.imagine(first, wanted, times), fps)
    return len(times)


def _read(path: Path) -> Image:
    picture = PIL.Image.fromarray(read_picture(path))
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return np.array(picture)
