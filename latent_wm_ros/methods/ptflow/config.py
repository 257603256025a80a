"""Sizes and budgets."""

from dataclasses import dataclass

TIME_UNIT = 2.5
"""The seconds in which τ grows by 1: the paper's 50 frames, at LIBERO's 20 Hz."""


@dataclass(frozen=True)
class Config:
    """How large each network is, and how long it trains.

    Attributes:
        backbone: The frozen encoder, unless the user names another.
        samples: The pictures that its principal components are fitted to.
        dims: D, the components kept of each patch.
        gist: K, the numbers that a policy gets of a goal's picture, and of its words.
        latent: Z.
        width: Of the tokens in f, g and the image decoder.
        layers: Of cross-attention, in f and in g.
        hidden: Of the perceptrons: v and the policy.
        batch: Clips for each step of f, g and v.
        flow_steps: Of their training.
        field_steps: Of v alone, afterwards.
        painter_steps: Of the image decoder's training.
        policy_steps: Of a policy's.
        look: The seconds from one chunk of actions to the next.
        chunk: The seconds that a chunk covers.
    """

    backbone: str = 'dinov2@112/4'
    samples: int = 1000
    dims: int = 48
    gist: int = 48
    latent: int = 256
    width: int = 128
    layers: int = 2
    hidden: int = 512
    batch: int = 32
    flow_steps: int = 7000
    field_steps: int = 10_000
    painter_steps: int = 9000
    policy_steps: int = 7000
    look: float = 0.3
    chunk: float = 0.6


PRESETS = {
    'tiny': Config('pixels:6x6', 400, 3, 8, 32, 32, 1, 64, 16, 300, 100, 100, 300),
    'default': Config(),
    'paper': Config(
        backbone='timm:vit_base_patch14_dinov2.lvd142m@224',
        dims=768,
        gist=128,
        latent=768,
        width=768,
        layers=4,
        hidden=1024,
        batch=64,
        flow_steps=100_000,
        painter_steps=100_000,
        policy_steps=50_000,
    ),
}
