"""All findings on a model, and the verdict that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from latent_wm_ros.core import Episode
from latent_wm_ros.nn.devices import choose_device

from .consistency import judge_consistency
from .findings import Finding, Level
from .latency import judge_latency
from .reach import Cover, judge_connectivity, judge_coverage, try_trips
from .rehearsal import judge_rehearsal, rehearse
from .replay import Replay
from .skills import judge_control, judge_prediction
from .wanted import Situation, wanted_situations

_ENOUGH_FRAMES = 300
_HEADLINES = {
    Level.PASS: 'Ready to try on the arm.',
    Level.WARN: 'Try it on the arm only with care.',
    Level.FAIL: 'Do not run this model on the arm.',
}


@dataclass(frozen=True, eq=False)
class Judgement:
    """What held-out play shows of a model.

    Attributes:
        episodes: Those that were drawn on.
        frames: Those that were replayed.
        findings: Causes before their effects.
        wanted: What to record more of.
    """

    episodes: int
    frames: int
    findings: list[Finding]
    wanted: list[Situation]

    @property
    def level(self) -> Level:
        """The worst of the findings. Too little play to go by is a warning too."""
        if self._at(Level.FAIL):
            return Level.FAIL
        return Level.WARN if self._at(Level.WARN) or self.frames < _ENOUGH_FRAMES else Level.PASS

    @property
    def headline(self) -> str:
        """The verdict's first sentence."""
        return _HEADLINES[self.level]

    @property
    def advice(self) -> str:
        """The rest: why, and what to do next."""
        sentences = []
        if poor := self._at(Level.FAIL) or self._at(Level.WARN):
            verb = 'fails' if self.level is Level.FAIL else 'is weak in'
            sentences += [f'It {verb} {_names(poor)}.', poor[0].fix]
        elif self.level is Level.PASS:
            sentences.append('Begin with a near goal, and keep a hand on the stop.')
        if self.frames < _ENOUGH_FRAMES:
            sentences.append(
                f'{self.frames} held-out frames are too few to be sure: check it on at least '
                f'{_ENOUGH_FRAMES} frames of new play.'
            )
        elif self.level is not Level.FAIL and (unknown := self._at(Level.UNKNOWN)):
            sentences.append(f'The held-out play could not show its {_names(unknown)}.')
        return ' '.join(sentences)

    @property
    def verdict(self) -> str:
        """A few plain sentences."""
        return f'{self.headline} {self.advice}'

    def __str__(self) -> str:
        rows = [f'{f.level.value:8} {f.criterion.name:13} {f.found}' for f in self.findings]
        return '\n'.join([*rows, '', self.verdict])

    def to_json(self) -> dict[str, Any]:
        """Plain values, without the pictures."""
        return {
            'ok': self.level is not Level.FAIL,
            'level': self.level.value,
            'verdict': self.verdict,
            'episodes': self.episodes,
            'frames': self.frames,
            'checks': [finding.to_json() for finding in self.findings],
            'record_more': [{'kind': s.kind, 'seconds': s.seconds} for s in self.wanted],
        }

    def _at(self, level: Level) -> list[Finding]:
        return [finding for finding in self.findings if finding.level is level]


@torch.no_grad()
def judge(model: str | Path, episodes: Sequence[Episode], device: str = 'auto') -> Judgement:
    """Judge a model on play that it has not seen, in its own rate, state and action space."""
    replay = Replay.of(model, episodes, choose_device(device))
    cover, trips = Cover.of(replay), try_trips(replay)
    ends = rehearse(replay, trips)
    findings = [
        judge_prediction(replay),
        judge_control(replay),
        judge_coverage(cover),
        judge_consistency(replay),
        judge_connectivity(trips),
        judge_rehearsal(ends),
        judge_latency(replay),
    ]
    wanted = wanted_situations(replay, cover, trips, ends)
    return Judgement(len(replay.takes.unique()), len(replay.origins), findings, wanted)


def _names(findings: list[Finding]) -> str:
    *others, last = (finding.criterion.name for finding in findings)
    return f'{", ".join(others)} and {last}' if others else last
