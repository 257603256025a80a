"""Single key presses, without Enter."""

import os
import select
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_INPUT = 0


@contextmanager
def keyboard() -> Iterator[Callable[[], str] | None]:
    """Yield what gives the keys pressed since its last call, or None with no terminal to read."""
    if not os.isatty(_INPUT) or _in_background():
        yield None
        return
    settings = termios.tcgetattr(_INPUT)
    tty.setcbreak(_INPUT)
    try:
        yield _pressed
    finally:
        with suppress(termios.error):  # The terminal has been closed.
            termios.tcsetattr(_INPUT, termios.TCSAFLUSH, settings)


def _pressed() -> str:
    with suppress(OSError):
        if not _in_background() and select.select([_INPUT], [], [], 0)[0]:
            keys = os.read(_INPUT, 64).decode(errors='ignore')
            return keys.partition('\x1b')[0]  # An arrow key ends in a letter, like D.
    return ''


def _in_background() -> bool:
    """Where it is, touching the terminal would stop this process."""
    try:
        return os.tcgetpgrp(_INPUT) != os.getpgrp()
    except OSError:
        return False
