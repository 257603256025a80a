"""The two ways to join a model and a simulation."""

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from latent_wm_ros.runtime.evaluate import OpenTrials

Via = Literal['direct', 'ros']

WORDS = {'direct': 'in one process', 'ros': 'through the ROS 2 nodes'}


def trials(via: Via, real_time: bool = False, swm: bool = False) -> 'OpenTrials':
    """The class that runs episodes by that route. `swm` is for stable-worldmodel's tasks."""
    if swm:
        from latent_wm_ros.core import LatentWMError
        from latent_wm_ros.runtime.swm import SwmTrials

        if via == 'ros' or real_time:
            raise LatentWMError(
                "stable-worldmodel's evaluator runs this task. Leave out --via and --real-time."
            )
        return SwmTrials
    if via == 'ros' or real_time:
        from latent_wm_ros.ros import require_ros

        require_ros()
        from latent_wm_ros.ros.trials import RealTimeTrials, RosTrials

        return RealTimeTrials if real_time else RosTrials
    from latent_wm_ros.runtime.evaluate import DirectTrials

    return DirectTrials
