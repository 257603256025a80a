"""Pictures of a MuJoCo model, with no display."""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from latent_wm_ros.core import Image, LatentWMError


@contextmanager
def _needing_graphics() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise LatentWMError(
            f'The simulator cannot start: {str(error).split(". ")[0]}. It needs MuJoCo and EGL, '
            f'as from `sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri libgl1`.'
        ) from error


with _needing_graphics():
    import mujoco

__all__ = ['View', 'mujoco']  # The others take it from here, for the error above.


class View:
    """One camera of a model. The renderer is made on first use, by the thread that uses it."""

    def __init__(self, model: mujoco.MjModel, camera: str, height: int, width: int) -> None:
        self._model, self._camera, self._size = model, camera, (height, width)
        self._renderer: mujoco.Renderer | None = None
        self._shown = mujoco.MjvOption()
        self._shown.geomgroup[:] = [0, 1, 0, 0, 0, 0]  # Group 1 is visual; group 0 collides.

    def render(self, data: mujoco.MjData, camera: str | None = None) -> Image:
        """The picture of a state, from its own camera or another."""
        if self._renderer is None:
            with suppress(ImportError):  # Torch loads it late, and after Mesa it crashes.
                import triton  # noqa: F401
            with _needing_graphics():
                self._renderer = mujoco.Renderer(self._model, *self._size, max_geom=400)
            atexit.register(self.close)  # Before MuJoCo's own hook takes EGL away.
        self._renderer.update_scene(data, camera or self._camera, self._shown)
        image: Image = self._renderer.render()
        return image

    def close(self) -> None:
        """Free the renderer."""
        if self._renderer is not None:
            atexit.unregister(self.close)
            self._renderer.close()
            self._renderer = None
