"""A gamepad, and `latent-wm record` as a real process."""

import json
import subprocess
import threading
from contextlib import contextmanager

from sensor_msgs.msg import Joy

from commands import COMMAND

DEADMAN, CLOSE, OPEN, NEXT, DISCARD = 9, 0, 1, 6, 4


class Gamepad:
    """As game_controller_node publishes one. The left stick's first axis is the arm's y."""

    def __init__(self, node):
        self.axes, self.held, self.connected = [0.0] * 6, set(), True
        self.publisher = node.create_publisher(Joy, 'joy', 10)
        node.create_timer(0.03, self.publish)

    def publish(self):
        if self.connected:
            buttons = [int(index in self.held) for index in range(21)]
            self.publisher.publish(Joy(axes=self.axes, buttons=buttons))


class Recording:
    def __init__(self, process):
        self.process, self.lines = process, []
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self):
        for line in self.process.stderr:
            self.lines.append(line)

    def said(self, words, times=1):
        ended = not self._reader.is_alive()
        enough = ''.join(self.lines).count(words) >= times
        assert enough or not ended, ''.join(self.lines)
        return enough

    def ended(self):
        return not self._reader.is_alive()

    def result(self):
        assert self.process.wait() == 0, ''.join(self.lines)
        return json.loads(self.process.stdout.read())


@contextmanager
def recording(out, namespace, *arguments, stdin=subprocess.DEVNULL):
    command = [*COMMAND, 'record', '--out', out, '--namespace', namespace, '--json', *arguments]
    pipes = {'stdin': stdin, 'stdout': subprocess.PIPE, 'stderr': subprocess.PIPE}
    with subprocess.Popen([*map(str, command), '--wait', '120'], text=True, **pipes) as process:
        running = Recording(process)
        try:
            yield running
        finally:
            process.kill()
            running._reader.join()
