"""Checks of a machine and of a running graph. They only look, and never reach for an arm.

finding.py  what a check gives           survey.py   listens to a graph
machine.py  the machine's checks         sensors.py  the checks of a camera or the joints
probes.py   their risky parts            graph.py    the checks of the graph as a whole
"""

from latent_wm_ros.core import LatentWMError

from ..processes import in_namespace
from ..setups import Setup
from .finding import Finding, Level
from .machine import examine_machine

__all__ = ['Finding', 'Level', 'examine']


def examine(setup: Setup | None = None, namespace: str = '') -> list[Finding]:
    """Check the machine and, given a set-up, the graph in a namespace."""
    arguments = ['--ros-args', *in_namespace(namespace)]
    findings = examine_machine(setup)
    if setup is None:
        return findings
    if any(each.check == 'ROS' and each.level is not Level.OK for each in findings):
        return [*findings, Finding('graph', Level.SKIPPED, 'Listening to it needs ROS 2.')]
    try:
        from ..session import Session
        from .graph import examine_graph

        with Session(arguments) as session:
            return findings + examine_graph(session, setup)
    except LatentWMError as error:  # The model, the arm or the messages. It says how to fix them.
        return [*findings, Finding('set-up', Level.FAIL, str(error))]
