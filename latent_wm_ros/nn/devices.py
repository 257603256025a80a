"""Where networks run."""

import torch

from latent_wm_ros.core import LatentWMError


def choose_device(name: str = 'auto') -> torch.device:
    """`auto` is CUDA where there is one, and else the CPU. Any other name is torch's."""
    if name == 'auto':
        name = 'cuda' if torch.cuda.is_available() else 'cpu'
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise LatentWMError(
            f'The device {name!r} is not available here. Use auto or cpu.'
        ) from error
