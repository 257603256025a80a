"""Where the files that ROS keeps outside the Python package are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

SHARE = _PACKAGE / 'share' if (_PACKAGE / 'share').is_dir() else _PACKAGE.parent
"""Holds `config/` and the messages' sources: a copy in an install, or the top of a checkout."""
