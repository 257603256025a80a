"""Errors that a user can act on. Each message names the cause and the fix."""


class LatentWMError(Exception):
    """Shown to the user as a sentence, never as a traceback."""


class DatasetError(LatentWMError):
    """A dataset is missing, empty, damaged or too small."""


class ModelError(LatentWMError):
    """A model is missing or damaged."""


class PictureError(LatentWMError):
    """A picture is missing or cannot be read."""


class MismatchError(LatentWMError):
    """Two things that must agree do not: a model and a robot, or a latent and an encoder."""


class SetupError(LatentWMError):
    """A set-up file, an arm's profile or a parameter is missing or wrong."""


class DriverError(LatentWMError):
    """An arm cannot be reached, or reports a fault of its own."""


class CommandRefusedError(LatentWMError):
    """The guard kept a command from the arm."""


class GoalError(LatentWMError):
    """A goal was refused or given up."""


class UnfamiliarGoalError(GoalError):
    """The goal picture shows nothing that the model has seen."""


class UnreachableGoalError(GoalError):
    """The model knows no way from the present scene to the goal."""


class HaltedError(GoalError):
    """The guard is not enabled, was stopped, or has a fault."""


class NoProgressError(GoalError):
    """The arm keeps failing to follow its plans."""
