"""Benchmark suites. Each gives rows of measured figures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One figure, with its count, interval or conditions if it has them."""

    name: str
    value: float
    unit: str
    note: str = ''
