"""`latent-wm run`."""

from dataclasses import dataclass
from typing import Annotated

from tyro.conf import Positional, arg

from .options import Namespace


@dataclass(frozen=True)
class Run:
    """Run the ROS 2 nodes of a set-up until Ctrl-C. Nothing moves until there is a goal."""

    setup: Positional[Annotated[str, arg(metavar='SETUP')]]
    """A YAML file, or one of `sim`, `gazebo`, `libero`, `arm` and `record`."""
    parameters: Positional[Annotated[tuple[str, ...], arg(metavar='NAME:=VALUE')]] = ()
    """Each goes to all the nodes that take it, like `model:=mine` or `lockstep:=true`."""
    namespace: Namespace = ''

    def run(self) -> int:
        from latent_wm_ros.ros.processes import run_setup
        from latent_wm_ros.ros.setups import Setup, read_assignments

        values = read_assignments(self.parameters)
        namespace = values.pop('namespace', self.namespace)  # As `ros2 launch` takes it.
        run_setup(Setup.load(self.setup).override(values), namespace)
        return 0
