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


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware itself multiplies bfloat16. Emulated, it is slower than float32."""
    if device.type == 'cuda':
        return torch.cuda.get_device_capability(device) >= (8, 0)
    # torch has no public test that all of its supported versions share.
    return device.type == 'cpu' and getattr(torch.cpu, '_is_avx512_bf16_supported', bool)()
