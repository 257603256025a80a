"""Files and folders that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which replaces `path` if the block ends without an error."""
    path = path.resolve()
    draft = _draft_beside(path)
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder to fill, which becomes `path`. One that holds anything is kept."""
    path = path.resolve()
    draft = _draft_beside(path)
    draft.mkdir()
    try:
        yield draft
        for file in filter(Path.is_file, draft.rglob('*')):
            sync(file)
        if path.is_dir():
            path.rmdir()
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file's content in one step."""
    with atomic_file(path) as draft:
        draft.write_bytes(content)


def is_vacant(folder: Path) -> bool:
    """Whether a folder is absent or empty."""
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def sync(file: Path) -> None:
    """Put a file on the disk, so that a power cut after renaming it cannot leave it empty."""
    with file.open('r+b') as opened:
        os.fsync(opened.fileno())


def _draft_beside(path: Path) -> Path:
    # Renaming is atomic only within one file system.
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f'.{path.name}.{secrets.token_hex(4)}.partial')
