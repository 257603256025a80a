"""Small captioned pictures, for videos and plans."""

import PIL.Image
from PIL import ImageDraw, ImageFont

from latent_wm_ros.core import Image

_INK = (236, 238, 242)
PAPER = (28, 31, 38)

_BORDER = 2
_CAPTION_HEIGHT = 20


def captioned(
    image: Image, caption: str, width: int, paper: tuple[int, int, int] = PAPER
) -> PIL.Image.Image:
    """A picture scaled to a width, in a frame, over a line of text."""
    height = max(1, round(width * image.shape[0] / image.shape[1]))
    picture = PIL.Image.fromarray(image).resize((width, height), PIL.Image.Resampling.LANCZOS)
    card = PIL.Image.new('RGB', (width + 2 * _BORDER, height + _BORDER + _CAPTION_HEIGHT), paper)
    card.paste(picture, (_BORDER, _BORDER))
    middle = (card.width / 2, card.height - _CAPTION_HEIGHT / 2)
    ImageDraw.Draw(card).text(middle, caption, _INK, ImageFont.load_default(13), anchor='mm')
    return card
