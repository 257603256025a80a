"""A plan as one picture, to be read like a comic strip."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import PIL.Image

from latent_wm_ros.core import Goal, Image, PictureError
from latent_wm_ros.core.pictures import read_picture, write_picture

from .captions import PAPER, captioned

COLUMNS = 8

_WIDTH = 128
_GAP = 4
_ACCENT = (38, 102, 178)


def preview(
    model: str, start: Sequence[Path], goal: Sequence[Path], out: Path, most: int, device: str
) -> list[float]:
    """Plan between picture files and save the strip. Gives the second each subgoal is due."""
    first, last = ([read_picture(path) for path in paths] for paths in (start, goal))
    if out.exists() and any(map(out.samefile, [*start, *goal])):
        raise PictureError(f'The strip would overwrite the picture {out}. Save it elsewhere.')
    from .model import Model  # After the pictures, so that a slip there does not wait for torch.

    loaded = Model.load(model, device)
    cameras = [camera.name for camera in loaded.embodiment.cameras]
    if not len(first) == len(last) <= len(cameras):
        raise PictureError(
            f'The model has the cameras {cameras}. Give a start and a goal from each, in order.'
        )
    plan = loaded.preview(*(Goal(dict(zip(cameras, end, strict=False))) for end in (first, last)))
    seconds: list[float] = (np.cumsum(plan.durations) / loaded.embodiment.rate).tolist()
    subgoals = loaded.planner.illustrate(plan)
    write_picture(out, draw_strip(first[0], subgoals, seconds, last[0], most))
    return seconds


def draw_strip(
    start: Image, subgoals: Sequence[Image], seconds: Sequence[float], goal: Image, most: int
) -> Image:
    """The start, at most so many subgoals with the times they are due, and the goal, in rows."""
    first, last = (
        captioned(picture, name, _WIDTH, _ACCENT)
        for picture, name in ((start, 'Start'), (goal, 'Goal'))
    )
    return in_rows([first, *subgoal_cards(subgoals, seconds, most), last])


def subgoal_cards(
    subgoals: Sequence[Image], seconds: Sequence[float], most: int
) -> list[PIL.Image.Image]:
    """At most so many subgoals, picked evenly and ending with the last."""
    count = min(most, len(subgoals))
    shown = [len(subgoals) * (n + 1) // count - 1 for n in range(count)]
    return [captioned(subgoals[i], f'#{i + 1} at {seconds[i]:.1f} s', _WIDTH) for i in shown]


def in_rows(cards: Sequence[PIL.Image.Image]) -> Image:
    """Cards from left to right and then downward. Without any, a blank."""
    if not cards:
        return np.full((_GAP, _GAP, 3), PAPER, np.uint8)
    width, height = (max(sides) + _GAP for sides in zip(*(c.size for c in cards), strict=True))
    columns, rows = min(len(cards), COLUMNS), math.ceil(len(cards) / COLUMNS)
    strip = PIL.Image.new('RGB', (columns * width + _GAP, rows * height + _GAP), PAPER)
    for index, card in enumerate(cards):
        row, column = divmod(index, COLUMNS)
        strip.paste(card, (_GAP + column * width, _GAP + row * height))
    return np.array(strip)
