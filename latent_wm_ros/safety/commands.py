"""What the guard is asked to send, and what it did about it."""

from dataclasses import dataclass
from enum import Enum, auto

from latent_wm_ros.core import Joints


@dataclass(frozen=True)
class Command:
    """Joint targets.

    Attributes:
        targets: One for each driven joint.
        stamp: That of the frame which it answers, or 0 for now.
        goal: The id of the goal which it serves, if any.
    """

    targets: Joints
    stamp: int = 0
    goal: bytes = b''


class Outcome(Enum):
    """As in `CommandReport.msg`."""

    PASSED = auto()
    LIMITED = auto()
    SHADOWED = auto()
    SKIPPED = auto()
    REFUSED = auto()
    HALTED = auto()


@dataclass(frozen=True)
class Report:
    """An outcome and its reason. The command holds the targets as sent or shadowed, or none."""

    outcome: Outcome
    reason: str
    command: Command

    @property
    def sent(self) -> bool:
        """Whether the arm got it."""
        return self.outcome in (Outcome.PASSED, Outcome.LIMITED)
