"""The paper's two analyses: how smooth the latent is, and what the first frame adds to it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from latent_wm_ros.bench import Row
from latent_wm_ros.methods.ptflow.clips import Clips, Demonstrations
from latent_wm_ros.methods.ptflow.config import PRESETS, TIME_UNIT
from latent_wm_ros.methods.ptflow.field import integrate
from latent_wm_ros.methods.ptflow.flow import Flow
from latent_wm_ros.methods.ptflow.training import train_flow, true_speed
from latent_wm_ros.nn.devices import choose_device
from latent_wm_ros.nn.model_files import StoredModel, read_model, write_model
from latent_wm_ros.runtime.demonstrations import demonstrations, whole_takes
from latent_wm_ros.runtime.model import build_part

from .workshop import Workshop

_SHARE_OF_STEPS = 0.2
_FRAMES = 64
_DRAWN = 4  # Episodes.


def _next_step(flow: Flow, shown: Demonstrations, clips: Clips, s: Tensor, s0: Tensor) -> Tensor:
    """A discrete model's target: the way to the next frame's token."""
    following = shown.patches(shown.within(clips, clips.now + 1)).flatten(0, 1)
    return (flow.read(following, s0) - flow.read(s, s0)) * shown.rate * TIME_UNIT


@torch.no_grad()
def latents(workshop: Workshop) -> Iterator[Row]:
    """Three flows of equal training, on the first 64 frames of each held-out episode.

    `roughness` is the length of a path's second differences over that of its first. `error` is
    the forecast features' squared error, over that of repeating the first frame.
    """
    device, held = choose_device(workshop.device), workshop.held_out()
    encoder = build_part(read_model(workshop.model()).parts['encoder'], device)
    camera = held.embodiment.cameras[0].name
    clips = [encoder.patches.tokens(camera, episode.images[camera][:_FRAMES]) for episode in held]
    patches = torch.tensor(np.stack(clips), device=device)
    taus = torch.arange(_FRAMES, device=device) / (held.embodiment.rate * TIME_UNIT)
    paths, errors = {'dino': patches.flatten(2)}, {}
    for name in ('next_step', 'no_first_frame', 'ptflow'):
        flow = _trained(workshop, name)
        paths[name] = torch.stack([flow.read(s, s[:1].expand_as(s)) for s in patches])
        errors[name] = _forecast_errors(flow, patches, paths[name], taus)
    for name, path in paths.items():
        roughness = path.diff(2, dim=1).norm(dim=2).mean() / path.diff(dim=1).norm(dim=2).mean()
        yield Row(f'roughness_{name}', float(roughness), '')
    errors['repeat'] = (patches - patches[:, :1]).square().mean((0, 2, 3))
    for name in list(errors)[:-1]:
        yield Row(
            f'error_{name}', float(errors[name].mean() / errors['repeat'].mean()), 'fraction'
        )
    _plot(workshop.folder / 'latents.png', paths, taus * TIME_UNIT, errors)


def _trained(workshop: Workshop, name: str) -> Flow:
    folder, device = workshop.folder / f'{workshop.preset}-{name}', choose_device(workshop.device)
    if not folder.exists():
        config, stored = PRESETS[workshop.preset], read_model(workshop.model())
        config = replace(
            config, flow_steps=int(_SHARE_OF_STEPS * config.flow_steps), field_steps=0
        )
        encoder = build_part(stored.parts['encoder'], device)
        shown = demonstrations(whole_takes(workshop.demonstrations()), encoder, device)
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.manual_seed(0)
            speed = _next_step if name == 'next_step' else true_speed
            flow = train_flow(shown, config, name != 'no_first_frame', speed)
        write_model(folder, StoredModel(stored.embodiment, {'flow': flow.to_part()}))
    return Flow.from_part(read_model(folder).parts['flow'], device)


def _forecast_errors(flow: Flow, patches: Tensor, z: Tensor, taus: Tensor) -> Tensor:
    """[frames], of the way from each clip's first frame to its last."""
    path = integrate(flow.field.towards(z[:, 0], z[:, -1]), z[:, 0], taus)
    forecast = torch.stack([flow.rebuild(each, patches[:, 0]) for each in path], dim=1)
    return (forecast - patches).square().mean((0, 2, 3))


def _plot(
    out: Path, paths: Mapping[str, Tensor], seconds: Tensor, errors: Mapping[str, Tensor]
) -> None:
    figure = Figure((12, 2.6), layout='constrained')
    *panels, last = figure.subplots(1, len(paths) + 1)
    for axes, (name, path) in zip(panels, paths.items(), strict=True):
        moves = (path - path[:, :1])[:_DRAWN].cpu()
        plane = torch.linalg.svd(moves.flatten(0, 1), full_matrices=False).Vh[:2]
        axes.plot(*(moves @ plane.T).permute(2, 1, 0), marker='.', markersize=3, linewidth=1)
        axes.set(title=name.replace('_', ' '), xticks=[], yticks=[])
    for name, error in errors.items():
        last.plot(seconds.cpu(), error.cpu(), label=name.replace('_', ' '))
    last.set(title='forecast error', xlabel='seconds', ylim=(0, None))
    last.legend(frameon=False, fontsize=8)
    figure.savefig(out, dpi=100)
