"""Why a planner gives up a goal, in the same words for either codebook."""

from latent_wm_ros.core import NoProgressError, UnreachableGoalError


def unreachable() -> UnreachableGoalError:
    """No route leads to the goal."""
    return UnreachableGoalError(
        'The goal is unreachable: the play holds no way to it from the present scene and '
        'pose. Bring the arm to where it played, or record play that joins the two.'
    )


def no_progress(plans: int) -> NoProgressError:
    """So many plans have failed."""
    return NoProgressError(
        f'No progress: {plans} plans in a row came no nearer to the goal. '
        f'Look for something in the way, or record more play of this situation.'
    )
