"""The one training loop."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from latent_wm_ros.core.progress import progress

from .devices import has_bfloat16


def autocast(device: torch.device, half: bool = True) -> torch.autocast:
    """A block whose products are in bfloat16, if the device has it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=half and has_bfloat16(device))


def draw(pool: Tensor, count: int) -> Tensor:
    """Random rows."""
    return pool[torch.randint(len(pool), (count,), device=pool.device)]


def fit(
    network: nn.Module,
    loss: Callable[[], Tensor],
    steps: int,
    rate: float,
    description: str,
    half: bool = False,
    clip: float | None = None,
) -> None:
    """Minimize a loss that draws its own batches, then freeze the network.

    With `half`, products are in bfloat16 where the device is faster for it. `clip` bounds the
    gradient's length.
    """
    device = next(network.parameters()).device
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    with progress(description, steps) as advance:
        for _ in range(steps):
            optimizer.zero_grad()
            with autocast(device, half):
                value = loss()
            torch.autograd.backward(value)
            if clip:
                nn.utils.clip_grad_norm_(network.parameters(), clip, foreach=True)
            optimizer.step()
            schedule.step()
            advance()
    network.eval().requires_grad_(False)
