"""Whether a source of stamps is alive, by a clock that the source cannot touch."""


class Pulse:
    """One topic, or the arm. It is stale once its stamp has stood still for `patience`."""

    def __init__(self, name: str, patience: int) -> None:
        self._name, self._patience = name, patience
        self._stamp: int | None = None
        self._heard = self._changed = 0
        self._jumped: int | None = None
        self._flaw = ''

    def beat(self, stamp: int, now: int, flaw: str = '') -> None:
        """Take a message's stamp, and what makes the message useless, if anything does."""
        if self._stamp is not None and stamp < self._stamp:
            self._jumped = now
        if stamp != self._stamp:
            self._changed = now
        self._stamp, self._heard, self._flaw = stamp, now, flaw

    def is_stale(self, now: int) -> bool:
        """Whether no new stamp has come in time."""
        return self._stamp is None or now - self._changed >= self._patience

    def age(self, stamp: int, now: int) -> int:
        """How long ago the source gave a stamp. The two clocks need not agree."""
        return (self._stamp or 0) - stamp + now - self._changed

    def complaint(self, now: int) -> str:
        """Why the source cannot be trusted, or nothing."""
        if self._stamp is None:
            return f'Nothing has come on {self._name}. Start what publishes it.'
        if self.is_stale(now):
            repeats = self._heard > self._changed and now - self._heard < self._patience
            fault = 'repeats one stamp' if repeats else 'has gone silent'
            return f'{self._name} {fault}. Check what publishes it.'
        if self._jumped is not None and now - self._jumped < self._patience:
            return f'The time on {self._name} jumped back.'
        return self._flaw
