"""Puts the ROS half of the package into the wheel, which builds its messages on first use."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

FILES = ('CMakeLists.txt', 'package.xml')
FOLDERS = ('action', 'config', 'msg', 'srv')


class BuildWithShare(build_py):
    """Copies what ROS wants at the top of the repository to `latent_wm_ros/share`."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        share = Path(self.build_lib, 'latent_wm_ros', 'share')
        for name in FOLDERS:
            shutil.copytree(name, share / name, dirs_exist_ok=True)
        for name in FILES:
            shutil.copy(name, share)


setup(cmdclass={'build_py': BuildWithShare})
