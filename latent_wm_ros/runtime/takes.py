"""A dataset as a model learns it: takes at its rate, with its state and its actions."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from latent_wm_ros.arm import STATE, Arm
from latent_wm_ros.arm.profile import BUILT_IN
from latent_wm_ros.core import DatasetError, Embodiment, Episode, Floats, MismatchError, ModelError
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.action_spaces import fit_space, in_space
from latent_wm_ros.data.motion import Motion
from latent_wm_ros.data.resampling import Selection, Times, resample, split
from latent_wm_ros.nn.model_files import Part, read_model

MOST_FRAMES = 2_000_000
"""At the control rate. It is 110 hours at 5 Hz."""

_USUAL_RATE = 5.0
_HELD_OUT, _FEWEST_HELD, _MOST_HELD = 0.04, 2, 100


@dataclass(frozen=True, eq=False)
class Takes:
    """Episodes that fit an embodiment, each under a key that its content decides."""

    embodiment: Embodiment
    episodes: Mapping[int, Episode]

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        arm: str | None = None,
        rate: float | None = None,
        whole: bool = False,
    ) -> 'Takes':
        """Choose a model's embodiment for a dataset.

        Joint targets become steps of the tip, if the arm has a profile, and else of the joints.
        Long episodes are cut into several takes, unless they are wanted `whole`.
        """
        body = dataset.embodiment
        if body.actions is None:
            raise DatasetError(f'{dataset.folder} has no actions, and training needs them.')
        if body.actions.kind == 'targets':
            known = _arm_of(dataset, arm)
            body = replace(body, rate=_control_rate(body.rate, rate))
            if known:
                body = replace(body, arm=known.name, joints=known.joints, state=STATE)
        elif arm or rate not in (None, body.rate):
            raise DatasetError(
                f'The actions of {dataset.folder} are not joint targets, so they cannot be taken '
                f'to another rate or arm. Leave out --rate and --arm.'
            )
        takes = dict(_cut(dataset, body, arm, whole))
        if not takes:
            raise DatasetError('The arm never moves in this dataset. Check its joint readings.')
        return cls._normalised(
            dataset, replace(body, actions=fit_space(takes.values(), body)), takes
        )

    @classmethod
    def suiting(cls, body: Embodiment, dataset: Dataset, arm: str | None = None) -> 'Takes':
        """Take a dataset to the embodiment of a model, or raise `MismatchError`."""
        found, kind = dataset.embodiment, dataset.embodiment.action_space().kind
        if kind == 'targets':
            found = replace(found, rate=_control_rate(found.rate, body.rate), actions=body.actions)
            if known := _arm_of(dataset, arm):
                found = replace(found, arm=known.name, joints=known.joints, state=STATE)
        elif kind == 'opaque' and body.action_space().channels == found.action_space().channels:
            found = replace(found, actions=body.actions)
        if len(found.cameras) == len(body.cameras) == 1:
            found = replace(found, cameras=body.cameras)
        body.require(found, 'the model', f'the dataset {dataset.folder}')
        return cls._normalised(dataset, body, dict(_cut(dataset, body, arm)))

    @classmethod
    def _normalised(
        cls, dataset: Dataset, body: Embodiment, takes: Mapping[int, Episode]
    ) -> 'Takes':
        return cls(body, {key: in_space(x, dataset.embodiment, body) for key, x in takes.items()})

    @property
    def fingerprint(self) -> str:
        """A hash of the frames that are taken, in order."""
        frames = [(key, take.stamps.tobytes()) for key, take in self.episodes.items()]
        return hashlib.sha256(repr(frames).encode()).hexdigest()

    def hold_out(self) -> tuple['Takes', list[Episode]]:
        """Those to learn from, and a few to be judged on."""
        count = min(max(round(_HELD_OUT * len(self.episodes)), _FEWEST_HELD), _MOST_HELD)
        held = sorted(self.episodes)[:count]
        rest = {key: take for key, take in self.episodes.items() if key not in held}
        return replace(self, episodes=rest), [self.episodes[key] for key in held]

    def to_part(self) -> Part:
        """What a model keeps of those that it learned from."""
        return Part('takes', tensors={'keys': np.array(list(self.episodes), np.int64)})


def held_out(model: str | Path, dataset: Dataset, arm: str | None = None) -> list[Episode]:
    """The takes of a dataset that a model did not learn from."""
    stored = read_model(model)
    if 'takes' not in stored.parts:
        raise ModelError(
            f'`check` judges models made by `train vqwm` with a codebook of states, and {model} '
            f'is not one. Try it with `eval`, or `plan`.'
        )
    seen = set(stored.parts['takes'].tensors['keys'].tolist())
    takes = Takes.suiting(stored.embodiment, dataset, arm).episodes
    if not takes.keys() - seen:
        raise DatasetError(
            f'{dataset.folder} holds no play that the model has not learned from. '
            f'Give the whole dataset that it was trained on, or new play.'
        )
    return [take for key, take in takes.items() if key not in seen]


def _arm_of(dataset: Dataset, given: str | None) -> Arm | None:
    name = dataset.embodiment.arm
    profile = given or dataset.provenance.get('profile')
    if not profile and name not in (path.stem for path in BUILT_IN.glob('*.yaml')):
        return None
    if profile and not given and not Path(profile).is_file():
        raise DatasetError(f'The profile {profile} of the arm {name} is gone. Give it with --arm.')
    return Arm.load(profile or name)


def _control_rate(recorded: float, asked: float | None) -> float:
    """By default, near the usual one and a whole number of frames."""
    if asked is None:
        rate = recorded / max(round(recorded / _USUAL_RATE), 1)
        return float(round(rate)) or rate
    if not 0 < asked <= 1.1 * recorded:
        raise MismatchError(
            f'Play recorded at {recorded:.3g} Hz cannot be learned at {asked:g} Hz. '
            f'Choose a rate above 0 and up to its own.'
        )
    return asked


def _cut(
    dataset: Dataset, body: Embodiment, arm: str | None, whole: bool = False
) -> Iterator[tuple[int, Episode]]:
    """Takes under their keys. Recorded targets become targets for the channels of the state."""
    episodes, source = list(dataset), dataset.embodiment
    if (frames := round(sum(map(len, episodes)) * body.rate / source.rate)) > MOST_FRAMES:
        raise DatasetError(
            f'{dataset.folder} has {frames:,} frames at {body.rate:g} Hz, and the limit is '
            f'{MOST_FRAMES:,}. Move some episodes away, or choose a lower --rate.'
        )
    targets = source.action_space().kind == 'targets'
    recording = _Recording(Motion.of(episodes, source), _arm_of(dataset, arm)) if targets else None
    names = [camera.name for camera in body.cameras]
    for episode, digest in zip(episodes, dataset.digests, strict=True):
        assert episode.actions is not None
        every = [np.arange(len(episode))] * (len(episode) > 1)
        for run in resample(episode, recording.motion, body.rate) if recording else every:
            for times in [run] if whole else split(run):
                state, actions = (
                    recording.steps(episode, times)
                    if recording
                    else (episode.state[times], episode.actions[times[:-1]])
                )
                views = (Selection(episode.images[c.name], times) for c in source.cameras)
                images = dict(zip(names, views, strict=True))
                truth = {name: values[times] for name, values in episode.truth.items()}
                key = int(hashlib.sha256(f'{digest} {times[0]}'.encode()).hexdigest()[:15], 16)
                stamps = episode.stamps[times]
                yield key, Episode(images, state, stamps, actions, episode.instruction, truth)


@dataclass(frozen=True, eq=False)
class _Recording:
    """Play whose actions are joint targets."""

    motion: Motion
    arm: Arm | None

    def steps(self, episode: Episode, times: Times) -> tuple[Floats, Floats]:
        """The states [n, S] at some frames, and the targets [n - 1, S] that led between them."""
        body, commands = self.motion.embodiment, np.asarray(episode.actions)
        names = [channel.name for channel in body.state]
        commanded = [names.index(channel.name) for channel in body.action_space().channels]
        lag = max(round((self.motion.lag or 0) * body.rate), 0)

        def targets(rows: Times) -> Floats:
            joints = episode.state[times[1:]]  # What no command names is taken as it was measured.
            joints[:, commanded] = commands[rows]
            return self._states(joints)

        aims = targets(np.maximum(times[1:] - 1 - lag, 0))
        if self.arm:  # Fingers are slow, so what counts is how they were told for most of a step.
            aims[:, -1] = targets((times[:-1] + times[1:] - 1) // 2)[:, -1]
        return self._states(episode.state[times]), aims

    def _states(self, joints: Floats) -> Floats:
        if not self.arm:
            return joints
        names = [channel.name for channel in self.motion.embodiment.state]
        return np.array([self.arm.state(dict(zip(names, row, strict=True))) for row in joints])
