"""How fast an import is beside bare decoding, and how much it stores."""

import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter
from mcap.reader import make_reader

from latent_wm_ros.core.camera_messages import read_image
from latent_wm_ros.data.importers import import_dataset
from latent_wm_ros.data.importers.rosbag.messages import typestore

from . import Row
from .recordings import RATE, write_bag, write_lerobot

_ROUNDS = 3


def importing(frames: int) -> list[Row]:
    """Bare decoding reads every message, or frame, to RGB with the usual library, and keeps none.

    Quality 80 fits the budget of a frame. Quality 95 does not, and is compressed again.
    """
    cases: dict[str, tuple[Callable[[Path], Path], Callable[[Path], None]]] = {
        'jpeg_bag': (lambda at: write_bag(at / 'a.mcap', frames, 80), _decode_bag),
        'large_jpeg_bag': (lambda at: write_bag(at / 'a.mcap', frames, 95), _decode_bag),
        'raw_bag': (lambda at: write_bag(at / 'a.mcap', frames, None), _decode_bag),
        'lerobot': (lambda at: write_lerobot(at / 'a', frames), _decode_videos),
    }
    rows = []
    for name, (write, decode) in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            bare, whole, size = _measure(write(Path(folder)), decode, Path(folder) / 'out')
        rows += [
            Row(f'{name}_speed', frames / whole, 'frames/s'),
            Row(f'{name}_ratio', bare / whole, 'of bare decoding'),
            Row(f'{name}_size', size / frames * RATE * 3600 / 1e9, 'GB/h'),
        ]
    return rows


def _measure(source: Path, decode: Callable[[Path], None], out: Path) -> tuple[float, float, int]:
    """The best seconds of each, taken in turns so that other work slows both, and the bytes."""
    bare, whole = [], []
    for _ in range(_ROUNDS):
        shutil.rmtree(out, ignore_errors=True)
        bare.append(_seconds(partial(decode, source)))
        whole.append(_seconds(partial(import_dataset, [source], out)))
    return min(bare), min(whole), sum(file.stat().st_size for file in out.glob('episodes/*'))


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _decode_bag(path: Path) -> None:
    with path.open('rb') as file:
        for schema, _, record in make_reader(file).iter_messages():
            kind = schema.name if schema else ''
            message = typestore().deserialize_cdr(record.data, kind)
            if kind.endswith('Image'):
                read_image(message)


def _decode_videos(root: Path) -> None:
    reformatter = VideoReformatter()
    for path in root.rglob('*.mp4'):
        with av.open(path) as container:
            for frame in container.decode(video=0):
                reformatter.reformat(frame, format='rgb24').to_ndarray()
