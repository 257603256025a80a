"""A goal as one picture."""

import textwrap

import numpy as np

from latent_wm_ros.core import Image
from latent_wm_ros.runtime.captions import PAPER, captioned

_LETTER_WIDTH = 7
_MOST_LINES = 5


def draw_goal(picture: Image | None, text: str, width: int) -> Image:
    """Its picture, if it has one, over its instruction."""
    first, *others = textwrap.wrap(text, width // _LETTER_WIDTH, max_lines=_MOST_LINES) or ['goal']
    blank = np.full((1, width, 3), PAPER, np.uint8)
    cards = [captioned(blank if picture is None else picture, first, width)]
    cards += [captioned(blank, line, width) for line in others]
    return np.vstack([np.array(card) for card in cards])
