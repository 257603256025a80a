"""What a check gives."""

from dataclasses import dataclass
from enum import Enum


class Level(str, Enum):
    """Only a failure keeps the work from being done."""

    OK = 'ok'
    WARN = 'warn'
    FAIL = 'fail'
    SKIPPED = 'skipped'


@dataclass(frozen=True)
class Finding:
    """A check's name, its verdict, what it found, and what to do about that."""

    check: str
    level: Level
    found: str
    fix: str = ''
