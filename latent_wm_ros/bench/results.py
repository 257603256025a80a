"""What the long benchmarks share: results that are kept, and rates."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from latent_wm_ros.core.atomic import write_atomically
from latent_wm_ros.runtime.scores import wilson_interval

from . import Row


def kept(folder: Path, name: str, make: Callable[[], Any]) -> Any:
    """Plain values, made unless an earlier run in the same folder has."""
    path = folder / 'results' / f'{name}.json'
    if not path.exists():
        write_atomically(path, json.dumps(make()).encode())
    return json.loads(path.read_bytes())


def rate(name: str, successes: Sequence[bool]) -> Row:
    """With its count and its interval."""
    count, trials = sum(successes), len(successes)
    low, high = wilson_interval(count, trials)
    return Row(name, count / trials, 'fraction', f'{count} of {trials}; {low:.1%} to {high:.1%}')
