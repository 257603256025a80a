"""Files and folders that appear whole or not at all."""

import errno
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
    """Yield a draft folder, whose files appear in the vacant `path` once all are written."""
    path = path.resolve()
    draft = _draft_beside(path / 'draft' if path.is_dir() else path)
    draft.mkdir()
    try:
        yield draft
        for file in filter(Path.is_file, draft.rglob('*')):
            sync(file)
        if not is_vacant(path):
            raise FileExistsError(errno.EEXIST, 'Something else has written there', str(path))
        if not path.exists():
            draft.rename(path)
            return
        # A folder that exists is filled, not replaced: it may be a mount point or a shell's own.
        for entry in list(draft.iterdir()):
            entry.rename(path / entry.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file's content in one step."""
    with atomic_file(path) as draft:
        draft.write_bytes(content)


def is_vacant(folder: Path) -> bool:
    """Whether a folder is absent, or empty but for drafts."""
    if not folder.is_dir():
        return not folder.exists()
    return all(entry.match('.*.partial') for entry in folder.iterdir())


def sync(file: Path) -> None:
    """Put a file on the disk, so that a power cut after renaming it cannot leave it empty."""
    with file.open('r+b') as opened:
        os.fsync(opened.fileno())


def _draft_beside(path: Path) -> Path:
    # Renaming is atomic only within one file system.
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f'.{path.name}.{secrets.token_hex(4)}.partial')
