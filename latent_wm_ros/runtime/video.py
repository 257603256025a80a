"""Frames as an mp4: plain, or as an episode with its goal in the corner."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import PIL.Image
from PIL import ImageDraw, ImageFont

from latent_wm_ros.core import Goal, Image, LatentWMError
from latent_wm_ros.core.atomic import atomic_file

from .captions import PAPER, captioned

SPEED = 3
SECONDS_HELD = 2

_MARGIN = 12


def require_mp4(path: Path) -> None:
    """Refuse a name for a video before the work, and not after it."""
    if path.suffix.lower() != '.mp4' or path.is_dir():
        raise LatentWMError(f'The video cannot be saved as {path}. Name a file ending in .mp4.')


def write_video(path: Path, frames: Iterable[Image], fps: float) -> None:
    """Save frames as they are."""
    with _mp4(path, fps) as encode:
        for frame in frames:
            encode(PIL.Image.fromarray(frame))


@contextmanager
def recording(path: Path, goal: Goal, rate: float) -> Iterator[Callable[[Image], None]]:
    """Yield a function that takes one frame per control period, at `rate` hertz.

    Frames are encoded as they come. The file appears when the block ends without an error.
    """
    fps = max(1, round(SPEED * rate))
    with _mp4(path, fps) as encode:
        film = _Film(encode, goal, rate)
        yield film.add
        film.linger(SECONDS_HELD * fps)


@contextmanager
def _mp4(path: Path, fps: float) -> Iterator[Callable[[PIL.Image.Image], None]]:
    with (
        atomic_file(path) as draft,
        av.open(str(draft), 'w', 'mp4', options={'movflags': 'faststart'}) as container,
    ):
        stream = container.add_stream('h264', Fraction(fps).limit_denominator(1001), {'crf': '20'})
        stream.codec_context.pix_fmt = 'yuv420p'

        def encode(picture: PIL.Image.Image) -> None:
            even = [side // 2 * 2 for side in picture.size]  # As H.264 wants them.
            if not stream.codec_context.is_open:
                stream.codec_context.width, stream.codec_context.height = even
            container.mux(
                stream.encode(av.VideoFrame.from_image(picture.crop((0, 0, even[0], even[1]))))
            )

        yield encode
        container.mux(stream.encode(None))


class _Film:
    def __init__(self, encode: Callable[[PIL.Image.Image], None], goal: Goal, rate: float) -> None:
        self._encode, self._goal, self._rate = encode, goal, rate
        self._count = 0
        self._last: PIL.Image.Image | None = None

    def add(self, frame: Image) -> None:
        self._last = self._annotated(frame)
        self._encode(self._last)
        self._count += 1

    def linger(self, frames: int) -> None:
        """Stay on the last frame, which is the result."""
        if self._last is None:
            raise ValueError('a video needs at least one frame')
        for _ in range(frames):
            self._encode(self._last)

    def _annotated(self, frame: Image) -> PIL.Image.Image:
        picture = PIL.Image.fromarray(frame)
        for goal in list(self._goal.images.values())[:1]:
            picture.paste(captioned(goal, 'Goal picture', picture.width // 4), (_MARGIN, _MARGIN))
        words = textwrap.wrap(self._goal.text, picture.width // 9, max_lines=3)
        clock = f'{self._count / self._rate:.0f} s, at {SPEED}x speed'
        ImageDraw.Draw(picture).text(
            (_MARGIN, picture.height - _MARGIN),
            '\n'.join([*words, clock]),
            PAPER,
            ImageFont.load_default(15),
            anchor='ld',
            stroke_width=1,
            stroke_fill='black',
        )
        return picture
