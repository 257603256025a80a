"""Hanoi under the very method and settings that Cube, Scene and Walker get."""

from collections.abc import Iterator
from functools import partial

from latent_wm_ros.bench import Row
from latent_wm_ros.bench.results import kept, rate
from latent_wm_ros.nn.model_files import model_fingerprint
from latent_wm_ros.runtime.evaluate import evaluate
from latent_wm_ros.runtime.tasks import task

from .workshop import Workshop

_FIRST_SEED = 4000
_SHARES = {'random': 1, 'tower': 5, 'disturbed': 5}  # Each gets one in so many of the episodes.


def hanoi(workshop: Workshop) -> Iterator[Row]:
    """Each protocol's rate, with variation."""
    model, chosen = workshop.model('hanoi', proprioception=True), task('hanoi', variation=True)

    def measure(protocol: str, count: int) -> list[tuple[bool, bool, bool]]:
        seeds = range(_FIRST_SEED, _FIRST_SEED + count)
        outcomes = evaluate(str(model), chosen, protocol, seeds, device='cpu')
        return [(x.success, x.false_reached, x.verdict.broken) for x in outcomes]

    for protocol, share in _SHARES.items():
        count = max(workshop.episodes // share, 1)
        name = f'hanoi-{model_fingerprint(model)[:8]}-{protocol}-{count}'
        columns = zip(*kept(workshop.folder, name, partial(measure, protocol, count)), strict=True)
        for ending, column in zip(('', '_falsely_reached', '_rule_broken'), columns, strict=True):
            yield rate(f'hanoi_{protocol}{ending}', column)
