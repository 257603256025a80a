"""Benchmark suites. Each gives rows of measured figures."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One figure."""

    name: str
    value: float
    unit: str
