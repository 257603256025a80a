"""A small picture of each code, for showing plans."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.core import Image
from latent_wm_ros.nn.model_files import Record

_WIDTH = 128


@dataclass(frozen=True, eq=False)
class Album(Record, Sequence[Image]):
    """WebP files end to end, and their bounds [Q + 1]."""

    files: NDArray[np.uint8]
    bounds: NDArray[np.int64]

    kind = 'vqwm.album'

    @classmethod
    def of(cls, pictures: Iterable[Image]) -> 'Album':
        """Shrink and compress pictures."""
        files = [_compress(picture) for picture in pictures]
        return cls(np.concatenate(files), np.cumsum([0, *map(len, files)]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, code: Any) -> Any:
        file = self.files[self.bounds[code] : self.bounds[code + 1]]
        return np.flip(np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR)), axis=2).copy()


def _compress(picture: Image) -> NDArray[np.uint8]:
    width = min(_WIDTH, picture.shape[1])
    size = (width, round(width * picture.shape[0] / picture.shape[1]))
    small = cv2.resize(picture[..., ::-1], size, interpolation=cv2.INTER_AREA)
    return cv2.imencode('.webp', small, [cv2.IMWRITE_WEBP_QUALITY, 70])[1]
