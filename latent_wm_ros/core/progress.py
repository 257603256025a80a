"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

SECONDS_BETWEEN_LINES = 10.0


class Advance(Protocol):
    """Counts `n` more units as done."""

    def __call__(self, n: int = 1, /) -> None: ...


@contextmanager
def progress(description: str, total: int, done: int = 0) -> Iterator[Advance]:
    """Show a bar on a terminal, and an occasional line in a log. Resumed work starts at `done`."""
    show = _bar if sys.stderr.isatty() else _lines
    with show(description, total, done) as advance:
        yield advance


@contextmanager
def percentage(description: str) -> Iterator[Callable[[float], None]]:
    """Show work that is told as a share from 0 to 1, and that may fall back."""
    with progress(f'{description}, in percent', 100) as advance:
        shown = 0

        def watch(share: float) -> None:
            nonlocal shown
            percent = int(100 * share)
            advance(percent - shown)
            shown = percent

        yield watch


@contextmanager
def _bar(description: str, total: int, done: int) -> Iterator[Advance]:
    with Progress(
        TextColumn('{task.description}', markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(description, total=total, completed=done)
        yield lambda n=1: bar.advance(task, n)


@contextmanager
def _lines(description: str, total: int, done: int) -> Iterator[Advance]:
    began = printed = time.monotonic()

    def show() -> None:
        nonlocal printed
        printed = time.monotonic()
        line = f'{description}: {done}/{total} ({printed - began:.0f} s)'
        print(line, file=sys.stderr, flush=True)

    def advance(n: int = 1) -> None:
        nonlocal done
        done += n
        if done < total and time.monotonic() - printed >= SECONDS_BETWEEN_LINES:
            show()

    show()
    yield advance
    show()
