"""Success on Hanoi against the codebook's size, by how it is made and how codes are left."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any, cast

import torch
from matplotlib.figure import Figure

from latent_wm_ros.bench import Row
from latent_wm_ros.bench.results import kept, rate
from latent_wm_ros.core import Latent
from latent_wm_ros.data import Dataset
from latent_wm_ros.methods.vqwm.album import Album
from latent_wm_ros.methods.vqwm.atlas import chart
from latent_wm_ros.methods.vqwm.config import Config
from latent_wm_ros.methods.vqwm.passage import FirstPassage
from latent_wm_ros.methods.vqwm.planner import GraphPlanner
from latent_wm_ros.methods.vqwm.play import Play
from latent_wm_ros.methods.vqwm.tracker import Tracker
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import read_model, write_model
from latent_wm_ros.runtime import Model
from latent_wm_ros.runtime.evaluate import DirectTrials, evaluate
from latent_wm_ros.runtime.features import take_features
from latent_wm_ros.runtime.footage import Footage
from latent_wm_ros.runtime.scores import wilson_interval
from latent_wm_ros.runtime.takes import Takes
from latent_wm_ros.runtime.tasks import task

from .workshop import Workshop

_FIRST_SEED = 1000
_SIZES = {1: 32, 2: 96, 3: 288, 5: 864}
"""A region's width in calls, and the neighbours that are searched for its members."""
_RADIUS = 0.5  # Median steps for each call, beyond ε: it gives Euclidean codebooks like sizes.
_METRICS = {'passage': 'First-passage codebook', 'euclidean': 'Euclidean codebook'}

Point = tuple[int, list[bool]]
"""A codebook's size, and the successes with it."""


class ProximityTracker(Tracker):
    """Leaves a code only once it is within ε. It gives up on one when the timed rule would."""

    def _is_due(self, latent: Latent) -> bool:
        return self._is_at_subgoal(latent)


class ProximityTrials(DirectTrials):
    """Trials under that rule."""

    def __enter__(self) -> DirectTrials:
        super().__enter__()
        cast(GraphPlanner, self._agent.model.planner).tracking = ProximityTracker
        return self


def ablation(workshop: Workshop) -> Iterator[Row]:
    """Every model has the built-in one's encoder, controller and predictor, and its own atlas."""
    surveyor, curves = _Surveyor(workshop), {}
    switches = {'timed': DirectTrials, 'proximity': ProximityTrials}
    seeds = range(_FIRST_SEED, _FIRST_SEED + max(workshop.episodes // 3, 1))

    def measure(metric: str, region: int, switch: str) -> Point:
        model = surveyor.model(metric, region)
        hanoi = task('hanoi', variation=True)
        outcomes = evaluate(str(model), hanoi, 'random', seeds, switches[switch], 'cpu')
        codes = len(read_model(model).parts['atlas'].tensors['codes'])
        return codes, [outcome.success for outcome in outcomes]

    for metric, switch in product(_METRICS, switches):
        curves[metric, switch] = [
            kept(
                workshop.folder,
                f'hanoi-{workshop.play:g}-{metric}-{region}-{switch}-{len(seeds)}',
                partial(measure, metric, region, switch),
            )
            for region in _SIZES
        ]
        yield from (rate(f'{metric}_{switch}_{n}', wins) for n, wins in curves[metric, switch])
    _plot(curves, workshop.folder / 'ablation.webp')


class _Surveyor:
    """Charts the built-in model's play anew."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop, self._device = workshop, choose_device(workshop.device)
        self._model: Any = Model.load('hanoi', workshop.device)

    def model(self, metric: str, region: int) -> Path:
        out = self._workshop.folder / f'hanoi-{self._workshop.play:g}-{metric}-{region}'
        if not out.exists():
            (footage, play), model = self._play, self._model
            passage = FirstPassage(model.controller, model.predictor, play.tolerance, play.horizon)
            radius = play.tolerance + _RADIUS * region * play.median_step
            ball = replace(passage, tolerance=radius, horizon=0) if metric == 'euclidean' else None
            config = Config(region=region, neighbours=_SIZES[region])
            torch.manual_seed(0)
            atlas = chart(play, passage, footage.squeezing(), config, ball)
            camera = model.embodiment.cameras[0].name
            album = Album.of(footage.picture(camera, t) for t in atlas.frames.tolist())
            stored = read_model('hanoi')
            stored.parts.update(atlas=atlas.to_part(), album=album.to_part())
            write_model(out, stored)
        return out

    @cached_property
    def _play(self) -> tuple[Footage, Play]:
        takes, _ = Takes.of(Dataset.open(self._workshop.data('hanoi'))).hold_out()
        footage, encoder = Footage(takes, self._device), self._model.encoder
        latents = encoder.encode_all(take_features(takes, encoder.sight), footage.state)
        return footage, Play(latents, footage.actions, footage.holds, footage.timeline, Config())


def _plot(curves: dict[tuple[str, str], list[Point]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.8), layout='constrained')
    axes = figure.subplots()
    for (metric, switch), points in curves.items():
        sizes, wins = zip(*sorted(points), strict=True)
        low, high = zip(*(wilson_interval(sum(x), len(x)) for x in wins), strict=True)
        colour, line = f'C{list(_METRICS).index(metric)}', 'o-' if switch == 'timed' else 's--'
        rates = [sum(x) / len(x) for x in wins]
        axes.plot(sizes, rates, line, color=colour, label=f'{_METRICS[metric]}, {switch}')
        axes.fill_between(sizes, low, high, color=colour, alpha=0.08, linewidth=0)
    axes.set(xscale='log', xlabel='Codes', ylabel='Success on random pairs', ylim=(-0.02, 1.02))
    axes.legend(frameon=False, fontsize='small')
    figure.savefig(path, dpi=120)
