"""What each part of the check gives: a figure, its level, and something to plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from numpy.typing import NDArray


class Level(str, Enum):
    """`UNKNOWN` is for what the held-out play cannot show."""

    PASS = 'pass'
    UNKNOWN = 'unknown'
    WARN = 'warn'
    FAIL = 'fail'


@dataclass(frozen=True)
class Limits:
    """The shares past which a figure warns, and fails. Their order tells which way is worse."""

    warn: float
    fail: float

    def level(self, value: float | None) -> Level:
        """Grade a figure."""
        if value is None:
            return Level.UNKNOWN
        sign = 1 if self.fail > self.warn else -1
        if sign * value <= sign * self.warn:
            return Level.PASS
        return Level.WARN if sign * value <= sign * self.fail else Level.FAIL

    def __str__(self) -> str:
        worse = 'above' if self.fail > self.warn else 'below'
        return f'warns {worse} {self.warn:.0%}, fails {worse} {self.fail:.0%}'


@dataclass(frozen=True, eq=False)
class Curves:
    """Values at 1, 2, 3 and so on, by name. The first is the model's."""

    x_label: str
    y_label: str
    series: Mapping[str, Sequence[float]]


@dataclass(frozen=True, eq=False)
class Histograms:
    """Samples by name, and a named limit."""

    x_label: str
    series: Mapping[str, NDArray[Any]]
    limit: tuple[str, float]


@dataclass(frozen=True, eq=False)
class Bars:
    """Amounts by name, in a unit, and perhaps a named limit. The first is the graded one."""

    x_label: str
    unit: str
    amounts: Mapping[str, float]
    limit: tuple[str, float] | None = None


@dataclass(frozen=True)
class Criterion:
    """A question about a model, what the figure that answers it is, and the cure for a bad one."""

    name: str
    question: str
    figure: str
    limits: Limits
    fix: str


@dataclass(frozen=True, eq=False)
class Finding:
    """An answer: the graded figure, a sentence, a plot, and the figures behind them."""

    criterion: Criterion
    value: float | None
    found: str
    plot: Curves | Histograms | Bars | None = None
    details: Mapping[str, float] = field(default_factory=dict)

    @property
    def level(self) -> Level:
        """How the figure stands to the limits."""
        return self.criterion.limits.level(self.value)

    @property
    def fix(self) -> str:
        """What to do, if anything is wrong."""
        return self.criterion.fix if self.level in (Level.WARN, Level.FAIL) else ''

    def to_json(self) -> dict[str, Any]:
        """Plain values."""
        head = {'name': self.criterion.name, 'level': self.level.value, 'value': self.value}
        return {**head, 'found': self.found, 'fix': self.fix, **self.details}
