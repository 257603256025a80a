"""Imagined video of held-out episodes, beside two guesses that need no model."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from latent_wm_ros.bench import Row
from latent_wm_ros.bench.pictures import perceptual_distance, psnr, ssim
from latent_wm_ros.core import Goal, Image, Imaginer
from latent_wm_ros.core.pictures import write_picture
from latent_wm_ros.core.progress import progress
from latent_wm_ros.data import Dataset
from latent_wm_ros.runtime.model import Model

from .workshop import Workshop

_LENGTHS = (16, 64)
_CLIPS_AN_EPISODE = 3
_MEASURES = {'psnr': (psnr, 'dB'), 'ssim': (ssim, ''), 'perceptual': (perceptual_distance, '')}


def video(workshop: Workshop) -> Iterator[Row]:
    """A clip's first and last frames are given, and only those between them are scored."""
    imaginer, held = Model.load(workshop.model(), workshop.device).imaginer, workshop.held_out()
    assert imaginer is not None
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    with progress('Imagining clips', len(_LENGTHS) * len(held) * _CLIPS_AN_EPISODE) as advance:
        for length in _LENGTHS:
            for truth in _clips(held, length):
                for guess, frames in _guesses(imaginer, held, truth).items():
                    for name, (measure, unit) in _MEASURES.items():
                        scores[f'{name}_{length}{guess}', unit].append(
                            measure(frames, truth[1:-1])
                        )
                advance()
    write_picture(workshop.folder / 'video.png', _strip(imaginer, held))
    for (name, unit), values in sorted(scores.items()):
        error = np.std(values, ddof=1) / len(values) ** 0.5
        yield Row(name, float(np.mean(values)), unit, f'standard error {error:.2g}')


def _clips(held: Dataset, length: int) -> Iterator[Image]:
    for episode in held:
        (frames,) = episode.images.values()
        for first in np.linspace(0, len(frames) - length, _CLIPS_AN_EPISODE).astype(int):
            yield frames[first : first + length]


def _guesses(imaginer: Imaginer, held: Dataset, truth: Image) -> dict[str, Image]:
    body, between = held.embodiment, np.arange(1, len(truth) - 1, dtype=np.float32)
    shares = between[:, None, None, None] / (len(truth) - 1)
    goal = Goal({body.cameras[0].name: truth[-1]})
    return {
        '': imaginer.imagine(truth[0], goal, between / body.rate),
        '_repeat': truth[:1].repeat(len(between), axis=0),
        '_fade': np.rint(truth[0] * (1 - shares) + truth[-1] * shares).astype(np.uint8),
    }


def _strip(imaginer: Imaginer, held: Dataset) -> Image:
    """For the first clip of three tasks, true frames over imagined ones."""
    rows, shown = [], np.arange(3, _LENGTHS[-1] - 2, 8)
    for truth in list(_clips(held, _LENGTHS[-1]))[::_CLIPS_AN_EPISODE][2:5]:
        rows += [truth[1:-1][shown], _guesses(imaginer, held, truth)[''][shown]]
    return np.vstack([np.hstack(list(row)) for row in rows])
