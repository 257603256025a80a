"""An episode as an mp4, with its goal in the corner."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import PIL.Image
from PIL import ImageDraw, ImageFont

from latent_wm_ros.core import Goal, Image
from latent_wm_ros.core.atomic import atomic_file

from .captions import PAPER, captioned

SPEED = 3
SECONDS_HELD = 2

_MARGIN = 12


@contextmanager
def recording(path: Path, goal: Goal, rate: float) -> Iterator[Callable[[Image], None]]:
    """Yield a function that takes one frame per control period, at `rate` hertz.

    Frames are encoded as they come. The file appears when the block ends without an error.
    """
    with (
        atomic_file(path) as draft,
        av.open(str(draft), 'w', 'mp4', options={'movflags': 'faststart'}) as container,
    ):
        film = _Film(container, goal, rate)
        yield film.add
        film.finish()


class _Film:
    def __init__(self, container: av.container.OutputContainer, goal: Goal, rate: float) -> None:
        self._container, self._goal, self._rate = container, goal, rate
        self._frames_per_second = max(1, round(SPEED * rate))
        self._stream = container.add_stream('h264', self._frames_per_second, {'crf': '20'})
        self._stream.pix_fmt = 'yuv420p'
        self._count = 0
        self._last: PIL.Image.Image | None = None

    def add(self, frame: Image) -> None:
        height, width = (side // 2 * 2 for side in frame.shape[:2])  # H.264 wants even sides.
        if self._last is None:
            self._stream.height, self._stream.width = height, width
        self._last = self._annotated(frame[:height, :width])
        self._encode(self._last)
        self._count += 1

    def finish(self) -> None:
        """Linger on the last frame, which is the result."""
        if self._last is None:
            raise ValueError('a video needs at least one frame')
        for _ in range(SECONDS_HELD * self._frames_per_second):
            self._encode(self._last)
        self._container.mux(self._stream.encode(None))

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

    def _encode(self, picture: PIL.Image.Image) -> None:
        self._container.mux(self._stream.encode(av.VideoFrame.from_image(picture)))
