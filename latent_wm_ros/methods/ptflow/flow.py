"""f, g and v together, with a goal from words and the time left to a goal."""

import warnings

import torch
from torch import Tensor

from latent_wm_ros.nn.blocks import Network, mlp
from latent_wm_ros.nn.training import fit

from .clips import Clips, Demonstrations
from .config import Config
from .field import Field
from .reader import Reader
from .rebuilder import Rebuilder

MOMENTS = 2
WORD_NOISE = 0.5
"""On an instruction's gist in training, so that other words for it lead the same way."""

_LAG, _STRAY = 1.0, 0.6  # Nudges along a token's change and along another's, as shares of them.
_RETURN = 14.0  # How fast a nudged token is drawn back, for each unit of τ.


class Flow(Network):
    """The world model. Without `anchored`, which is for an ablation, it never sees s₀."""

    kind = 'ptflow.flow'
    stored_as = torch.float16

    def __init__(
        self,
        patches: int,
        dims: int,
        gist: int,
        latent: int,
        width: int,
        layers: int,
        hidden: int,
        anchored: bool = True,
    ) -> None:
        sizes = {'patches': patches, 'dims': dims, 'latent': latent, 'width': width}
        super().__init__(**sizes, gist=gist, layers=layers, hidden=hidden, anchored=anchored)
        self.anchored = anchored
        self.reader = Reader(**sizes, layers=layers)
        self.rebuilder = Rebuilder(**sizes, layers=layers)
        self.field = Field(latent, hidden)
        self.interpreter = mlp(latent + gist, hidden, 1, latent)
        self.clock = mlp(2 * latent, hidden // 2, 2, 1)

    @classmethod
    def sized_for(cls, shown: Demonstrations, config: Config, anchored: bool = True) -> 'Flow':
        """An untrained one."""
        patches, dims = shown.features.shape[2:]
        sizes = (config.gist, config.latent, config.width, config.layers, config.hidden)
        return cls(patches, dims, *sizes, anchored).to(shown.state.device)

    def read(self, s: Tensor, s0: Tensor) -> Tensor:
        """Tokens z [B, Z] of patches [B, P, D]."""
        return torch.as_tensor(self.reader(s, s0 * self.anchored))

    def rebuild(self, z: Tensor, s0: Tensor, which: Tensor | slice = slice(None)) -> Tensor:
        """Patches [B, P, D] of tokens [B, Z]."""
        return torch.as_tensor(self.rebuilder(z, s0 * self.anchored, which))

    def interpret(self, words: Tensor, z0: Tensor) -> Tensor:
        """The token [B, Z] of the goal that an instruction's gist [B, K] asks for."""
        return torch.as_tensor(z0 + self.interpreter(torch.cat([z0, words], dim=1)))

    def ends(self, s0: Tensor, goal: Tensor, words: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """z₀ and z_goal [B, Z]. Where a goal's patches are NaN, its words stand in."""
        z0, pictured = self.read(torch.cat([s0, goal.nan_to_num()]), s0.repeat(2, 1, 1)).chunk(2)
        if words is None:
            return z0, pictured
        return z0, torch.where(goal[:, 0, :1].isnan(), self.interpret(words, z0), pictured)

    def seconds_left(self, z0: Tensor, goal: Tensor) -> Tensor:
        """[B], until the goal."""
        return self._log_time(z0, goal).expm1().clamp(min=0)

    def _log_time(self, z0: Tensor, goal: Tensor) -> Tensor:
        return torch.as_tensor(self.clock(torch.cat([z0, goal - z0], dim=1))[:, 0].float())

    def loss(self, shown: Demonstrations, clips: Clips) -> Tensor:
        """No ODE is solved: v learns the true speed at each moment."""
        s0, s_goal = shown.patches(clips.first), shown.patches(clips.goal)
        s = shown.patches(shown.within(clips, clips.now)).flatten(0, 1)
        anchors = s0.repeat_interleave(MOMENTS, dim=0)
        tokens = self.read(torch.cat([s0, s_goal, s]), torch.cat([s0, s0, anchors]))
        z0, goal, z = tokens.split([len(s0), len(s0), len(s)])
        with torch.no_grad():
            speed = self.true_speed(shown, clips, s, anchors)
        goal, goal_loss = self._aim(shown, clips, z0, goal)
        z0, goal = (each.repeat_interleave(MOMENTS, dim=0) for each in (z0, goal))
        # A field that has seen only true tokens would let a solver's errors pile up.
        change = (z - z0).detach()
        lag, stray = torch.rand_like(z[:, :1]), torch.randn_like(z[:, :1])
        nudge = _STRAY * stray * change.roll(1, dims=0) - _LAG * lag * change
        wanted = speed - _RETURN * nudge
        velocity = self.field.towards(z0, goal)(shown.taus(clips).flatten(), z0 + change + nudge)
        field_loss = (velocity - wanted).square().mean() / wanted.square().mean().clamp(min=0.1)
        return self._rebuilding_loss(z, s, anchors) + field_loss + goal_loss

    def true_speed(self, shown: Demonstrations, clips: Clips, s: Tensor, s0: Tensor) -> Tensor:
        """dz/dτ at the clips' moments: the Jacobian of f times the patches' rate of change."""
        slopes = shown.rates_of_change(clips).flatten(0, 1)
        with warnings.catch_warnings():
            warnings.filterwarnings('ignore', '`torch.jit.script`')  # Of torch's own use of it.
            return torch.as_tensor(torch.func.jvp(lambda s: self.read(s, s0), (s,), (slopes,))[1])

    def _rebuilding_loss(self, z: Tensor, s: Tensor, s0: Tensor) -> Tensor:
        """As a share of the change. Patches are rebuilt apart, so half of them will do."""
        which = torch.randperm(s.shape[1], device=s.device)[::2]
        error = (self.rebuild(z, s0, which) - s[:, which]).square().mean()
        return error / (s - s0).square().mean().clamp(min=1e-6)

    def _aim(
        self, shown: Demonstrations, clips: Clips, z0: Tensor, goal: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The goals, some now from words, and the losses of the interpreter and of the clock."""
        words = shown.gist[shown.timeline.run[clips.first], 1]
        spoken = (clips.last == shown.timeline.last[clips.first]) & ~words[:, 0].isnan()
        meant = self.interpret(words.nan_to_num() + WORD_NOISE * torch.randn_like(words), z0)
        misread = (spoken[:, None] * (meant - goal.detach()).square()).mean()
        chosen = spoken & (torch.rand_like(z0[:, 0]) < 0.3)
        goal = torch.where(chosen[:, None], meant, goal)
        left = ((clips.last - clips.first) / shown.rate).log1p()
        return goal, 0.3 * misread + 0.3 * (self._log_time(z0, goal) - left).abs().mean()


def train_flow(shown: Demonstrations, config: Config, flow: Flow | None = None) -> Flow:
    """Learn from video and instructions. Actions play no part."""
    flow = flow or Flow.sized_for(shown, config)

    def loss() -> Tensor:
        return flow.loss(shown, shown.clips(config.batch, MOMENTS))

    fit(flow, loss, config.flow_steps, 0.2 / config.width, 'Learning the flow', half=True, clip=1)
    return flow
