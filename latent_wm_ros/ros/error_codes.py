"""Typed errors to and from the `error_code` and `error_msg` of results and responses."""

from typing import Any

from latent_wm_ros.core import (
    CommandRefusedError,
    GoalError,
    HaltedError,
    LatentWMError,
    MismatchError,
    NoProgressError,
    PictureError,
    UnfamiliarGoalError,
    UnreachableGoalError,
)

from .errors import CanceledError, InactiveError, PreemptedError, StalledError
from .messages import ReachGoal

_Result = ReachGoal.Result

ERRORS: dict[int, type[LatentWMError]] = {
    _Result.CANCELED: CanceledError,
    _Result.PREEMPTED: PreemptedError,
    _Result.INACTIVE: InactiveError,
    _Result.STALLED: StalledError,
    _Result.HALTED: HaltedError,
    _Result.BAD_PICTURE: PictureError,
    _Result.MISMATCH: MismatchError,
    _Result.COMMAND_REFUSED: CommandRefusedError,
    _Result.UNFAMILIAR_GOAL: UnfamiliarGoalError,
    _Result.UNREACHABLE_GOAL: UnreachableGoalError,
    _Result.NO_PROGRESS: NoProgressError,
}


def error_message(kind: Any, error: LatentWMError) -> Any:
    """A result or response that carries only an error."""
    if hasattr(kind, 'success'):  # A standard service has no room for a code.
        return kind(success=False, message=str(error))
    codes = (code for code, error_type in ERRORS.items() if isinstance(error, error_type))
    return kind(error_code=next(codes, _Result.UNKNOWN), error_msg=str(error))


def read_error(message: Any) -> LatentWMError | None:
    """The error in a result or response, if it has one."""
    if message.error_code == _Result.NONE:
        return None
    return ERRORS.get(message.error_code, GoalError)(message.error_msg)
