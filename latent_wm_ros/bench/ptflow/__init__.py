"""PT-Flow on LIBERO-LONG: the policies, the video, the latent space and the latency."""

from collections.abc import Sequence

from latent_wm_ros.bench import Row

from .latency import latency
from .latents import latents
from .policies import few_demonstrations, language, policies
from .video import video
from .workshop import Workshop

_PARTS = {
    'policies': policies,
    'few': few_demonstrations,
    'language': language,
    'video': video,
    'latents': latents,
    'latency': latency,
}

__all__ = ['Workshop', 'ptflow']


def ptflow(workshop: Workshop, parts: Sequence[str]) -> list[Row]:
    """The rows of some parts, or of all."""
    return [row for name in parts or _PARTS for row in _PARTS[name](workshop)]
