"""The `latent-wm` command: arguments in, text out.

A command is a dataclass of options, whose `run` returns the exit status. It imports the rest of
the package inside `run`, so that help and usage errors do not wait for NumPy or torch.
"""

import signal
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import tyro

from .bench import BenchImport, BenchPtflow, BenchSpeed, BenchVqwm
from .cache import Cache
from .check import Check
from .collect import Collect
from .demo import Demo
from .doctor import Doctor
from .eval import Eval
from .goal import Goal
from .guard import Guard
from .imagine import Imagine
from .import_ import Import
from .inspect import Inspect
from .plan import Plan
from .record import Record
from .run import Run
from .train import TrainPtflow, TrainVqwm

COMMANDS = {
    'demo': Demo,
    'collect': Collect,
    'import': Import,
    'record': Record,
    'inspect': Inspect,
    'train': ('Learn a model from a dataset.', {'vqwm': TrainVqwm, 'ptflow': TrainPtflow}),
    'check': Check,
    'eval': Eval,
    'plan': Plan,
    'imagine': Imagine,
    'run': Run,
    'goal': Goal,
    'guard': Guard,
    'doctor': Doctor,
    'bench': (
        'Run a benchmark.',
        {'speed': BenchSpeed, 'import': BenchImport, 'vqwm': BenchVqwm, 'ptflow': BenchPtflow},
    ),
    'cache': Cache,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    command = parse(arguments)
    from latent_wm_ros.core import LatentWMError

    # Unwinding, as after Ctrl-C, stops child processes and removes unfinished files.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return int(command.run())
    except LatentWMError as error:
        return _complain(str(error), 1)
    except OSError as error:
        return _complain(
            f'{error.filename}: {error.strerror}.' if error.filename else str(error), 1
        )
    except KeyboardInterrupt:
        return _complain('Interrupted.', 128 + signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, previous)


def parse(arguments: Sequence[str] | None) -> Any:
    """The command that the arguments name. Help and usage errors exit from here."""
    return _parser(COMMANDS).cli(
        prog='latent-wm',
        description='Learn a world model from play, and drive an arm to a goal picture.',
        args=arguments,
        config=[tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone],
    )


def _parser(commands: Mapping[str, Any]) -> tyro.extras.SubcommandApp:
    app = tyro.extras.SubcommandApp()
    for name, command in commands.items():
        if isinstance(command, tuple):
            summary, group = command
            app.command(_parser(group), name=name, help=summary)
        else:
            app.command(command, name=name)
    return app


def _complain(sentence: str, status: int) -> int:
    print(f'latent-wm: {sentence}', file=sys.stderr)
    return status
