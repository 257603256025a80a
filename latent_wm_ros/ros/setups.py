"""Set-up files: which nodes run, and with what. `latent-wm run` and `ros2 launch` read them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from latent_wm_ros.core import SetupError
from latent_wm_ros.core.settings import changed, field_types, locate, read_yaml, require_known

from .parameters import PARAMETER_NAMES, PARAMETERS, NodeParameters
from .share import SHARE

GROUPS = {'model': ('encoder', 'predictor', 'planner', 'controller')}
"""Names for several nodes at once."""


@dataclass(frozen=True)
class Choices:
    """What is given beside the parameters, and concerns no one node.

    Attributes:
        params_file: A ROS 2 parameters file. It beats the set-up, and loses to other arguments.
        nodes: Those to start on this machine, with commas between. By default, the set-up's.
        rviz: Start the viewer node too, and rviz2.
    """

    params_file: str = ''
    nodes: str = ''
    rviz: bool = False


ARGUMENTS = [*field_types(Choices), *PARAMETER_NAMES]
"""All that `Setup.override` takes."""


@dataclass(frozen=True)
class Setup:
    """The parameters of every node by its name, the nodes to start, and whether rviz is wanted."""

    parameters: Mapping[str, NodeParameters]
    started: tuple[str, ...]
    rviz: bool = False

    @classmethod
    def load(cls, name: str | Path) -> 'Setup':
        """Read a YAML file, or a built-in set-up by its name."""
        shared, nodes = _read(locate('set-up', name, SHARE / 'config'))
        own = {node: _taken(node, shared) | nodes.get(node, {}) for node in PARAMETERS}
        return cls({node: changed(PARAMETERS[node](), own[node]) for node in own}, tuple(nodes))

    @property
    def nodes(self) -> dict[str, NodeParameters]:
        """The parameters of the nodes to start."""
        return {name: self.parameters[name] for name in (*self.started, *['viewer'] * self.rviz)}

    def override(self, values: Mapping[str, Any]) -> 'Setup':
        """Take `Choices`, and give each other value to all the nodes that take it."""
        for name in values:
            require_known('parameter', name, ARGUMENTS)
        ours = {name: values[name] for name in field_types(Choices) if name in values}
        choices = changed(Choices(rviz=self.rviz), ours)
        shared = {name: values[name] for name in values if name not in ours}
        filed = _read_params_file(choices.params_file) if choices.params_file else {}
        parameters = {
            name: changed(node, filed.get(name, {}) | _taken(name, shared))
            for name, node in self.parameters.items()
        }
        started = tuple(_node_names(choices.nodes)) or self.started
        return replace(self, parameters=parameters, started=started, rviz=choices.rviz)


def read_assignments(words: Iterable[str]) -> dict[str, str]:
    """The values in words like `model:=hanoi`, as `ros2 launch` takes them."""
    parts = [word.partition(':=') for word in words]
    for name, sign, _ in parts:
        if not sign:
            raise SetupError(f'{name!r} sets no parameter. Write NAME:=VALUE, like model:=hanoi.')
    return {name: value for name, _, value in parts}


def _read(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The shared parameters, and each node's own."""
    content = read_yaml(path)
    for section in content:
        require_known('section', section, ('parameters', 'nodes'))
    try:
        nodes = {name: dict(own or {}) for name, own in content['nodes'].items()}
        shared = dict(content.get('parameters') or {})
        if not nodes:
            raise ValueError('no nodes')
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise SetupError(
            f'{path} cannot be read as a set-up. It must be YAML whose `nodes` maps the name of '
            f'each node to its parameters, like {SHARE / "config" / "sim.yaml"}.'
        ) from error
    for node in nodes:
        require_known('node', node, PARAMETERS)
    return shared, nodes


def _read_params_file(name: str) -> dict[str, dict[str, Any]]:
    """Each node's values. Those under its own name beat those under a wildcard."""
    sections: dict[str, dict[str, Any]] = {}
    for node, values in _sections(name, read_yaml(Path(name).expanduser())):
        if node in sections:
            raise SetupError(f'{name} has values for {node} twice. Give each node one section.')
        sections[node] = values
    shared = sections.pop('**', {}) | sections.pop('*', {})
    for node in sections:
        require_known('node', node, PARAMETERS)
    return {node: _taken(node, shared) | sections.get(node, {}) for node in PARAMETERS}


def _sections(file: str, content: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The last part of each name above a `ros__parameters`, and what is below that."""
    for key, below in content.items():
        if not isinstance(below, dict) or key == 'ros__parameters':
            raise SetupError(
                f"In {file}, {key} is out of place. Put values under a node's name or `/**`, "
                f'and then `ros__parameters`.'
            )
        if isinstance(below.get('ros__parameters'), dict):
            yield str(key).rpartition('/')[2], below.pop('ros__parameters')
        yield from _sections(file, below)


def _taken(node: str, shared: Mapping[str, Any]) -> dict[str, Any]:
    """Those of some shared values that a node takes."""
    for name in shared:
        require_known('parameter', name, PARAMETER_NAMES)
    return {name: shared[name] for name in field_types(PARAMETERS[node]) if name in shared}


def _node_names(text: str) -> Iterator[str]:
    for name in text.replace(',', ' ').split():
        require_known('node', name, [*PARAMETERS, *GROUPS])
        yield from GROUPS.get(name, [name])
