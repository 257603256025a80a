"""π: a chunk of actions from the pictures, the arm's state, the goal and the way ahead."""

import torch
from torch import Tensor, nn

from latent_wm_ros.core.progress import progress
from latent_wm_ros.nn.blocks import Network, Standardize, mlp
from latent_wm_ros.nn.training import autocast, fit

from .clips import Demonstrations
from .config import Config
from .flow import Flow
from .guides import Guide, cue, subgoal_count, subgoals
from .training import WORD_NOISE

_BATCH = 128
_SKETCH = 16  # The numbers kept of each patch.
_PITCHES = (1.0, 2.0, 4.0)
_PICTURE_NOISE = 0.3
_JITTER, _STRAY = 0.3, 0.7  # Of the guidance: in seconds, and as a share of another frame's.
_DROPPED_BELOW = -0.5  # Of a normal draw: three times in ten.
_PATCH_NOISE = 0.8  # Without it, a policy learns its few episodes by their pixels.


class Policy(Network):
    """One network for every guide. What a baseline may not see is zero."""

    kind = 'ptflow.policy'
    stored_as = torch.float16

    def __init__(
        self,
        guide: Guide,
        cameras: int,
        patches: int,
        dims: int,
        state: int,
        gist: int,
        latent: int,
        hidden: int,
        horizon: int,
        actions: int,
    ) -> None:
        sizes = {'cameras': cameras, 'patches': patches, 'dims': dims, 'state': state}
        sizes |= {'gist': gist, 'latent': latent, 'hidden': hidden}
        super().__init__(guide=guide, **sizes, horizon=horizon, actions=actions)
        self.guide, self.horizon = guide, horizon
        self.standardize = Standardize(state)
        self.sketch = nn.Parameter(torch.randn(cameras, dims, _SKETCH) / dims**0.5)
        self.see = nn.Linear(cameras * patches * _SKETCH, hidden)
        self.feel = nn.Linear(state * (1 + 2 * len(_PITCHES)), hidden)
        self.want = nn.Linear(2 * gist, hidden)
        self.foresee = nn.Linear(subgoal_count(guide) * latent, hidden // 4)
        self.decide = mlp(hidden + hidden // 4, hidden, 3, horizon * actions)

    def forward(self, patches: Tensor, state: Tensor, c: Tensor, ahead: Tensor) -> Tensor:
        """Actions [B, horizon, A], of patches [B, cameras, P, D] and of ẑ - z₀ [B, n, Z]."""
        sketch = (patches * (self.guide != 'blind')) @ self.sketch
        seen = self.see(sketch.flatten(1))
        state = self.standardize(state)
        phases = (state[..., None] * state.new_tensor(_PITCHES)).flatten(1)
        felt = self.feel(torch.cat([state, phases.sin(), phases.cos()], dim=1))
        present = nn.functional.gelu(seen + felt + self.want(c))
        actions = self.decide(torch.cat([present, self.foresee(ahead.flatten(1))], dim=1))
        return torch.as_tensor(actions.float().unflatten(1, (self.horizon, -1)))


def train_policy(shown: Demonstrations, flow: Flow, guide: Guide, config: Config) -> Policy:
    """Clone the demonstrations, guided as it will be: by the flow, never by the true future."""
    horizon, device = max(round(config.chunk * shown.rate), 2), shown.state.device
    _, cameras, count, dims = shown.features.shape
    sizes = (cameras, count, dims, shown.state.shape[1], config.gist, config.latent, config.hidden)
    policy = Policy(guide, *sizes, horizon, shown.actions.shape[1]).to(device)
    policy.standardize.fit(shown.state, floor=0.01)
    gists, ahead = _briefings(shown, flow, guide)
    steps = torch.arange(horizon, device=device)
    noise = _PATCH_NOISE * torch.randn(8 * _BATCH, *sizes[:3], device=device)  # Slow to draw anew.

    def blurred(which: Tensor, t: Tensor) -> Tensor:
        """The flow knows these frames by heart, and will be less sure of new ones."""
        near = shown.timeline.shift(t, (torch.randn_like(t.float()) * _JITTER * shown.rate).long())
        tokens = ahead[which, near].float()
        stray, chance = torch.randn(2, len(t), 1, 1, device=device)
        return (tokens + _STRAY * stray * tokens.roll(1, dims=0)) * (chance > _DROPPED_BELOW)

    def loss() -> Tensor:
        t = shown.frames(_BATCH)
        which = torch.randint_like(t, len(gists))
        gist = gists[which, t]
        gist += torch.randn_like(gist) * gist.new_tensor([[_PICTURE_NOISE], [WORD_NOISE]])
        patches = shown.patches(t, slice(None)) + noise[torch.randint_like(t, len(noise))]
        actions = policy(patches, shown.state[t], cue(gist), blurred(which, t))
        return (actions - shown.actions[shown.timeline.shift(t[:, None], steps)]).abs().mean()

    fit(policy, loss, config.policy_steps, 1e-3, f'Learning the {guide} policy', half=True)
    return policy


@torch.no_grad()
def _briefings(shown: Demonstrations, flow: Flow, guide: Guide) -> tuple[Tensor, Tensor]:
    """Two goals for every frame: their gists [2, N, 2, K], and ẑ - z₀ [2, N, n, Z] towards them.

    A goal's picture comes from any episode of the task, as it will in use. Where there are words,
    the second goal has either those or the picture alone.
    """
    line, gists, ahead = shown.timeline, [], []
    with progress('Integrating subgoals', 2 * len(line)) as advance, autocast(flow.device):
        for partial in (False, True):
            for t in line.frames.split(256):
                ending = shown.like_ending(t)
                gist, goal = shown.gist[line.run[ending]], shown.patches(ending)
                partly = ~gist[:, 1, 0].isnan() & partial
                unseen = partly & (torch.rand_like(gist[:, 0, 0]) < 0.6)
                gist[unseen, 0] = goal[unseen] = gist[partly & ~unseen, 1] = torch.nan
                z0, aim = flow.ends(shown.patches(t), goal, gist[:, 1])
                gists.append(gist)
                ahead.append((subgoals(guide, flow, z0, aim) - z0[:, None]).half())
                advance(len(t))
    return torch.cat(gists).unflatten(0, (2, -1)), torch.cat(ahead).unflatten(0, (2, -1))
