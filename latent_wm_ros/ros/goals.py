"""Goals kept under names: a folder for each, with a picture for each camera. It needs no ROS."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from latent_wm_ros.core import Image, PictureError
from latent_wm_ros.core.atomic import atomic_folder
from latent_wm_ros.core.pictures import read_picture, write_picture

_UNSAFE = re.compile(r'^\.|[/\\%]')
_LONGEST_NAME = 200  # Bytes, which leaves room for a draft's name.
_PICTURES = '[0-9]*-*.png'


class Goals:
    """The goals in one folder. A name is any printable text, and never a path."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __contains__(self, name: str) -> bool:
        return name in self.names()

    def names(self) -> list[str]:
        """In alphabetical order."""
        found = self.folder.glob(f'[!.]*/{_PICTURES}')
        return sorted({unquote(picture.parent.name) for picture in found})

    def read(self, name: str) -> dict[str, Image]:
        """A goal's pictures by camera name, in the cameras' order."""
        files = sorted(self.path(name).glob(_PICTURES))
        return {unquote(file.stem.partition('-')[2]): read_picture(file) for file in files}

    def write(self, name: str, pictures: Mapping[str, Image], overwrite: bool = False) -> None:
        """Keep pictures by camera name."""
        folder = self.require_free(name, overwrite)
        for old in folder.glob(_PICTURES):
            old.unlink()
        with atomic_folder(folder) as draft:
            for index, (camera, picture) in enumerate(pictures.items(), 1):
                write_picture(draft / f'{index}-{_escaped(camera)}.png', picture)

    def require_free(self, name: str, overwrite: bool) -> Path:
        """The folder for a name, unless writing there would replace something unasked."""
        folder = self.path(name)
        if name in self and not overwrite:
            raise PictureError(
                f'There is a goal {name!r} already. Choose another name, or add --overwrite.'
            )
        if folder.is_file() or set(folder.glob('[!.]*')) - set(folder.glob(_PICTURES)):
            raise PictureError(f'{folder} holds something else. Choose another name.')
        return folder

    def path(self, name: str) -> Path:
        """The folder that a name stands for."""
        if not name.strip() or not name.isprintable():
            raise PictureError(f'{name!r} cannot name a goal. Give some printable text.')
        if len(_escaped(name).encode()) > _LONGEST_NAME:
            raise PictureError(f'The name {name[:20]!r}... is too long. Give a shorter one.')
        return self.folder / _escaped(name)


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda found: f'%{ord(found[0]):02X}', text)
