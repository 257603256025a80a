"""Frames of a video file."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from latent_wm_ros.core import Image


def video_size(path: Path) -> tuple[int, int] | None:
    """The height and the width, if the file can be read."""
    with suppress(av.FFmpegError, IndexError), av.open(str(path)) as container:
        context = container.streams.video[0].codec_context
        return context.height, context.width
    return None


def read_video(path: Path, start: float, stop: float, rate: float) -> Iterator[Image]:
    """The frames from one time in seconds up to another. A damaged file ends early."""
    # A boundary such as 299/30 s may be rounded to either side of its frame's time.
    start, stop = start - 0.5 / rate, stop - 0.5 / rate
    reformatter = VideoReformatter()  # Each frame would otherwise set up one of its own.
    with suppress(av.FFmpegError, IndexError), av.open(str(path)) as container:
        stream = container.streams.video[0]
        stream.thread_type = 'AUTO'
        if start > 0 and stream.time_base:
            container.seek(int(start / stream.time_base), stream=stream)
        for frame in container.decode(stream):
            if frame.time is None or frame.time >= stop:
                return
            if frame.time >= start:
                yield reformatter.reformat(frame, format='rgb24').to_ndarray()  # type: ignore[misc]
