"""A dataset at a glance: rows of frames from episodes all through it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image
from PIL.PngImagePlugin import PngInfo

from latent_wm_ros.core import PictureError
from latent_wm_ros.core.atomic import atomic_file
from latent_wm_ros.data import Dataset

from .captions import captioned
from .preview import COLUMNS, in_rows
from .signed_files import refuse_foreign

_SIGNATURE = 'made by latent-wm inspect'
_ROWS, _WIDTH = 8, 176


def write_contact_sheet(dataset: Dataset, path: Path) -> None:
    """Save it as a PNG file, in place of nothing but an earlier sheet."""
    if path.suffix.lower() != '.png':
        raise PictureError(f'The contact sheet cannot be saved as {path}. End its name in .png.')
    refuse_foreign(path, _SIGNATURE)
    notes = PngInfo()
    notes.add_text('Comment', _SIGNATURE)
    sheet = PIL.Image.fromarray(in_rows(list(_cards(dataset))))
    with atomic_file(path) as draft:
        sheet.save(draft, 'PNG', pnginfo=notes)


def _cards(dataset: Dataset) -> Iterator[PIL.Image.Image]:
    """An episode's row from one camera lies over its row from the next."""
    cameras = [camera.name for camera in dataset.embodiment.cameras]
    rows = max(1, _ROWS // max(len(cameras), 1))
    shown = min(len(dataset), rows)
    for index in _spread(len(dataset), shown):
        episode, number = dataset[index], dataset.numbers[index]
        seconds = (episode.stamps - episode.stamps[0]) / 1e9
        for row in np.reshape(_spread(len(episode), rows // shown * COLUMNS), (-1, COLUMNS)):
            for camera in cameras:
                for t in row:
                    caption = f'{camera[:12]} #{number}, {seconds[t]:.1f} s'
                    yield captioned(episode.images[camera][t], caption, _WIDTH)


def _spread(length: int, count: int) -> list[int]:
    return [round(place) for place in np.linspace(0, length - 1, count)]
