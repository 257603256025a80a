"""What every importer is given, and what it gives."""

import tokenize
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from latent_wm_ros.core import Channel, DatasetError, Embodiment, Episode
from latent_wm_ros.core.progress import Advance
from latent_wm_ros.core.settings import require_known

Value = TypeVar('Value')

_DAMAGE = (LookupError, ValueError, TypeError, AttributeError, EOFError, RuntimeError, OSError)


class EmptySourceError(DatasetError):
    """A source holds no pictures. Among several, it is passed over with a warning."""


@dataclass(frozen=True)
class Options:
    """The user's choices. docs/import.md describes each."""

    cameras: tuple[str, ...] = ()
    joints: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    arm: str | None = None
    rate: float | None = None
    instruction: str = ''


@dataclass
class Job:
    """One import.

    Attributes:
        options: The user's choices.
        scratch: A folder for unpacked files, on the dataset's disk.
        warnings: Sentences for the user, each once.
        left_out: The frames that are in no episode, by the reason and then by the source.
    """

    options: Options
    scratch: Path
    warnings: list[str] = field(default_factory=list)
    left_out: dict[str, Counter[str]] = field(default_factory=dict)

    def warn(self, sentence: str) -> None:
        if sentence not in self.warnings:
            self.warnings.append(sentence)

    def leave_out(self, count: int, where: object, because: str) -> None:
        self.left_out.setdefault(because, Counter())[str(where)] += count

    def choose(self, cameras: Mapping[str, Value]) -> dict[str, Value]:
        """The cameras that the user named, in that order, or else all of them."""
        for name in self.options.cameras:
            require_known('camera', name, cameras)
        return {name: cameras[name] for name in self.options.cameras or cameras}

    def assumed_rate(self, rate: float) -> float:
        """For a source that records no time."""
        if self.options.rate is None:
            self.warn(f'The source records no time, so {rate:g} Hz is assumed. --rate changes it.')
        return self.options.rate or rate


@dataclass(frozen=True)
class Sink:
    """Takes episodes that fit its embodiment, and a count of each frame that is read."""

    embodiment: Embodiment
    store: Callable[[Episode], None]
    advance: Advance


@dataclass(frozen=True)
class Source:
    """A recording that has been looked over, and is not read yet.

    Attributes:
        path: Its file or folder.
        format: The format's name.
        frames: How many it says that it has.
        embodiment: All of its channels, and the rate that it declares.
        copy: Reads it into a sink, whose channels are among those, in any order.
        provenance: For the dataset's description.
    """

    path: Path
    format: str
    frames: int
    embodiment: Embodiment
    copy: Callable[[Sink], None]
    provenance: Mapping[str, Any] = field(default_factory=dict)


def numbered(name: str, count: int, unit: str = '') -> tuple[Channel, ...]:
    """Channels for the columns of an array that does not name them."""
    return tuple(Channel(f'{name}_{index}', unit) for index in range(count))


def names(channels: Sequence[Channel]) -> list[str]:
    """The channels' names."""
    return [channel.name for channel in channels]


def some(items: Sequence[object], most: int = 12) -> str:
    """A list for a sentence."""
    rest = f' and {len(items) - most} more' if len(items) > most else ''
    return ', '.join(map(str, items[:most])) + rest


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame a source for what the libraries raise on files that are not as their format says."""
    try:
        yield
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error, tokenize.TokenError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # A full disk or a missing permission is not the source's fault.
        cause = f'it lacks {error}' if isinstance(error, KeyError) else str(error).split('\n')[0]
        raise DatasetError(
            f'{path} is damaged, or not laid out as its format says ({cause}). Copy it again.'
        ) from error
