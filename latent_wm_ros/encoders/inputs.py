"""What every encoder asks of the pictures and the state that it is given."""

from collections.abc import Mapping

import numpy as np

from latent_wm_ros.core import Floats, Image, MismatchError, Observation


def picture_from(images: Mapping[str, Image], camera: str) -> Image:
    """One camera's, as uint8 [H, W, 3]."""
    if camera not in images:
        raise MismatchError(f'The model needs a picture from {camera!r}, and got {list(images)}.')
    image = np.asarray(images[camera])
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise MismatchError(
            f'A picture must be uint8 [height, width, 3], not {image.dtype} {list(image.shape)}.'
        )
    return image


def state_of(observation: Observation, size: int) -> Floats:
    """So many finite numbers."""
    state = np.asarray(observation.state, dtype=np.float32)
    if state.shape != (size,) or not np.isfinite(state).all():
        raise MismatchError(f'The model needs a state of {size} finite numbers, not {state}.')
    return state
