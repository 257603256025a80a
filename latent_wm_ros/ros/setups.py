"""Set-up files: which nodes run, and with what. `latent-wm run` and `ros2 launch` read them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from latent_wm_ros.core import SetupError

from .parameters import PARAMETERS, NodeParameters
from .share import SHARE


@dataclass(frozen=True)
class Setup:
    """The parameters of each node, by its name."""

    nodes: Mapping[str, NodeParameters]

    @classmethod
    def load(cls, name: str | Path) -> 'Setup':
        """Read a YAML file, or a built-in set-up by its name."""
        shared, nodes = _read(_locate(name))
        for node in nodes:
            _require_known('node', node, PARAMETERS)
        setup = cls({node: PARAMETERS[node]() for node in nodes}).override(shared)
        return cls({node: _changed(setup.nodes[node], own) for node, own in nodes.items()})

    @property
    def parameter_names(self) -> list[str]:
        """Every parameter that some node takes."""
        return sorted({name for node in self.nodes.values() for name in _types(node)})

    def override(self, values: Mapping[str, Any]) -> 'Setup':
        """Give each value to all the nodes that take it."""
        for name in values:
            _require_known('parameter', name, self.parameter_names)
        return Setup(
            {
                name: _changed(node, {key: values[key] for key in values if key in _types(node)})
                for name, node in self.nodes.items()
            }
        )


def read_assignments(words: Iterable[str]) -> dict[str, str]:
    """The values in words like `model:=hanoi`, as `ros2 launch` takes them."""
    parts = [word.partition(':=') for word in words]
    for name, sign, _ in parts:
        if not sign:
            raise SetupError(f'{name!r} sets no parameter. Write NAME:=VALUE, like model:=hanoi.')
    return {name: value for name, _, value in parts}


def _locate(name: str | Path) -> Path:
    built_in = {path.stem: path for path in (SHARE / 'config').glob('*.yaml')}
    path = built_in.get(str(name), Path(name))
    if not path.is_file():
        raise SetupError(
            f'There is no set-up {str(name)!r}. Give a YAML file, or one of: '
            f'{", ".join(sorted(built_in))}.'
        )
    return path


def _read(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The shared parameters, and each node's own."""
    try:
        content = dict(yaml.safe_load(path.read_bytes()))
        for section in content:
            _require_known('section', section, ('parameters', 'nodes'))
        nodes = {name: dict(own or {}) for name, own in content['nodes'].items()}
        if not nodes:
            raise ValueError('no nodes')
        return dict(content.get('parameters') or {}), nodes
    except yaml.MarkedYAMLError as error:
        line = f', line {error.problem_mark.line + 1},' if error.problem_mark else ''
        raise SetupError(f'{path}{line} cannot be read as YAML: {error.problem}.') from error
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise SetupError(
            f'{path} cannot be read as a set-up. It must be YAML whose `nodes` maps the name of '
            f'each node to its parameters, like {SHARE / "config" / "sim.yaml"}.'
        ) from error


def _types(node: NodeParameters) -> dict[str, Any]:
    return {field.name: field.type for field in fields(node)}


def _changed(node: NodeParameters, values: Mapping[str, Any]) -> NodeParameters:
    types = _types(node)
    for name in values:
        _require_known('parameter', name, types)
    return replace(node, **{name: _typed(name, values[name], types[name]) for name in values})


def _typed(name: str, value: Any, kind: Any) -> Any:
    """A value from YAML, or its text from a command line, as the parameter's own type."""
    if value is None:
        raise SetupError(f'The parameter {name} is empty. Give it a value, or delete its line.')
    text = str(value)
    try:
        return {'true': True, 'false': False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: 'true or false', int: 'a whole number', float: 'a number'}[kind]
        raise SetupError(f'The parameter {name} is {text!r}. Give {wanted}.') from None


def _require_known(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        nearest = get_close_matches(str(name), known, n=1)
        fix = f'Did you mean {nearest[0]!r}?' if nearest else f'Use one of: {", ".join(known)}.'
        raise SetupError(f'There is no {what} {name!r} here. {fix}')
