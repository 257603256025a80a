"""Frozen backbones, and the projection that turns their features into latents."""
