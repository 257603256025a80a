"""Runs server.py on Gazebo's own interpreter, whose libraries clash with torch's and rclpy's."""

import json
import re
import subprocess
import tempfile
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from latent_wm_ros.core import DriverError

from .install import private_environment

_PATIENCE = 60  # Seconds. The first picture compiles shaders.


class Child:
    """A `Server`, called over a pipe. It ends when this end closes, however that comes."""

    def __init__(self, prefix: Path, *arguments: Any) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._pipe, theirs = Pipe()
        script = Path(__file__).with_name('server.py')
        with theirs:
            self._process = subprocess.Popen(
                [prefix / 'bin' / 'python', '-I', script, json.dumps(arguments)],
                stdin=theirs.fileno(),
                stdout=self._log,
                stderr=self._log,
                env=private_environment(prefix),
                start_new_session=True,  # Ctrl-C is for the parent, which may still hold the arm.
            )
        self._fault = ''
        self._owed = 0  # Answers. Ctrl-C can leave one in the pipe.

    def call(self, method: str, *arguments: Any) -> bytes:
        """What one of its methods returns."""
        if self._fault:
            raise DriverError(self._fault)
        try:
            self._pipe.send_bytes(json.dumps([method, *arguments]).encode())
            self._owed += 1
            while self._pipe.poll(_PATIENCE):
                answer, self._owed = self._pipe.recv_bytes(), self._owed - 1
                if not self._owed:
                    return answer
            cause = f'gave no answer in {_PATIENCE} s'
        except (OSError, EOFError):
            cause = f'ended with status {self._process.wait()}{self._last_words()}'
        self._stop(f'Gazebo {cause}. Start it again; `latent-wm doctor` checks its install.')
        raise DriverError(self._fault)

    def close(self) -> None:
        """End it."""
        self._stop('Gazebo has been closed. Open another world.')

    def _stop(self, fault: str) -> None:
        self._fault = fault
        self._process.kill()  # It has nothing to save.
        self._process.wait()
        self._pipe.close()
        self._log.close()

    def _last_words(self) -> str:
        self._log.seek(0)
        text = re.sub(r'\x1b\[[\d;]*m', '', self._log.read().decode(errors='replace'))
        errors = re.findall(r'.*(?:\[error\]|Error|Exception).*', text)
        return f' ({errors[-1].strip().rstrip(".")})' if errors else ''
