"""What can go wrong among nodes, beyond what can go wrong in a model."""

from latent_wm_ros.core import GoalError, LatentWMError

CANNOT_RUN = 78
"""The exit status of a node whose set-up is wrong, so that a restart would not help."""

CAMERA_MOVED = 'has moved since training'
"""In the refusal to enable such an arm, since a standard service has no room for a code."""


class GraphError(LatentWMError):
    """The nodes cannot be built, started or found."""


class CanceledError(GoalError):
    """A client canceled the goal."""


class PreemptedError(GoalError):
    """A newer goal took this one's place."""


class InactiveError(GoalError):
    """A node that the request needs is not active."""


class StalledError(GoalError):
    """New frames have stopped reaching the planner."""
