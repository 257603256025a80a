"""The one training loop."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from latent_wm_ros.core.progress import progress


def fit(
    network: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float, description: str
) -> None:
    """Minimize a loss that draws its own batches, then freeze the network."""
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    with progress(description, steps) as advance:
        for _ in range(steps):
            optimizer.zero_grad()
            loss().backward()
            optimizer.step()
            schedule.step()
            advance()
    network.eval().requires_grad_(False)
