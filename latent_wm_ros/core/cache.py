"""Where things that can be made again are kept."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    """A folder in the user's cache, created if need be."""
    root = Path(os.environ.get('XDG_CACHE_HOME') or Path.home() / '.cache')
    folder = root / 'latent_wm_ros' / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
