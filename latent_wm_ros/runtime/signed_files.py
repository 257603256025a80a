"""Files that a command may replace, because it wrote them."""

from pathlib import Path

from latent_wm_ros.core import LatentWMError

_HEAD = 512


def refuse_foreign(path: Path, signature: str) -> None:
    """Raise unless the path is free, or holds a file with the signature in its first bytes."""
    if not path.exists():
        return
    if path.is_file():
        with path.open('rb') as file:
            if signature.encode() in file.read(_HEAD):
                return
    raise LatentWMError(f'{path} exists, and was not {signature}. Choose another with --out.')
