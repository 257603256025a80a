"""Judges a model on held-out play, before the arm moves. `page` draws the result."""

from .findings import Finding, Level
from .judgement import Judgement, judge

__all__ = ['Finding', 'Judgement', 'Level', 'judge']
