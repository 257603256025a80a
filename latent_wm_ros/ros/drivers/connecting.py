"""What all drivers do alike: take their options, wait within bounds, and report faults."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from latent_wm_ros.core import DriverError, LatentWMError, SetupError
from latent_wm_ros.core.settings import Settings, changed

from . import Link

ARRIVAL = 0.6
"""The share of a period that a move takes. The rest lets the arm settle before the next frame."""

PATIENCE = 8.0
"""The seconds that connecting may take."""

FAREWELL = 0.5
"""The seconds that closing waits for each answer."""


def read_options(link: Link, driver: str, defaults: Settings) -> Settings:
    """A driver's options, as the arm's profile changes them."""
    try:
        return changed(defaults, link.arm.profile.drivers.get(driver, {}))
    except SetupError as error:
        raise SetupError(f"In {link.arm.name}'s options for {driver}: {error}") from None


class Deadline:
    """One allowance of time for several waits."""

    def __init__(self, seconds: float | None = None) -> None:
        self._end = time.monotonic() + (PATIENCE if seconds is None else seconds)

    @property
    def left(self) -> float:
        """In seconds."""
        return self._end - time.monotonic()

    def wait(self, done: Callable[[], object]) -> bool:
        """Poll until `done`, and return whether that came in time."""
        while not done():
            if self.left < 0:
                return False
            time.sleep(0.01)
        return True


@contextmanager
def reported(what: str, fix: str) -> Iterator[None]:
    """Turn whatever a library raises into a `DriverError`."""
    try:
        yield
    except LatentWMError:
        raise
    except Exception as error:
        cause = ' '.join(str(error).split()).rstrip('.') or type(error).__name__
        raise DriverError(f'{what}: {cause}. {fix}') from error
