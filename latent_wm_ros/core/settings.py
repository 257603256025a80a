"""Settings as users type them, in YAML or on a command line, into frozen dataclasses."""

import math
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_origin

import yaml

from .errors import SetupError

Settings = TypeVar('Settings')

_WANTED = {
    bool: 'true or false',
    int: 'a whole number',
    float: 'a number',
    tuple: 'a list of numbers, like [0.1, 0, 2]',
    dict: 'names with values',
}


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, whose first value would be lost without a word."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                problem = f'{key.value!r} is given twice'
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    """The names and values in a file."""
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f', line {error.problem_mark.line + 1},' if error.problem_mark else ''
        raise SetupError(f'{path}{line} cannot be read as YAML: {error.problem}.') from error
    except (OSError, yaml.YAMLError) as error:
        raise SetupError(f'{path} cannot be read. Give a YAML file, saved as UTF-8.') from error
    if not isinstance(content, dict):
        raise SetupError(f'{path} cannot be read as settings. Write lines like `name: value`.')
    return content


def locate(what: str, name: str | Path, folder: Path) -> Path:
    """A YAML file by its path, or one of a folder's built-in ones by its name."""
    built_in = {path.stem: path for path in sorted(folder.glob('*.yaml'))}
    path = built_in.get(str(name), Path(name).expanduser())
    if not path.is_file():
        raise SetupError(
            f'There is no {what} {str(name)!r}. Give a YAML file, or one of: '
            f'{", ".join(built_in)}.'
        )
    return path


def changed(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """A dataclass with some values replaced, each as its field's own type."""
    kinds = field_types(settings)
    for name in values:
        require_known('parameter', name, kinds)
    typed = {name: _typed(name, values[name], kinds[name]) for name in values}
    return replace(settings, **typed)  # type: ignore[type-var]


def field_types(settings: Any) -> dict[str, Any]:
    """The plain type of each field of a dataclass."""
    return {field.name: get_origin(field.type) or field.type for field in fields(settings)}


def require_known(what: str, name: str, known: Collection[str]) -> None:
    """Refuse a name that is not among some, and suggest the nearest."""
    if name not in known:
        nearest = get_close_matches(str(name), known, n=1)
        fix = f'Did you mean {nearest[0]!r}?' if nearest else f'Use one of: {", ".join(known)}.'
        raise SetupError(f'There is no {what} {name!r} here. {fix}')


def _typed(name: str, value: Any, kind: Any) -> Any:
    if value is None:
        raise SetupError(f'The parameter {name} is empty. Give it a value, or delete its line.')
    try:
        if kind is bool:
            return {'true': True, 'false': False}[str(value).lower()]
        if kind in (tuple, dict) and not isinstance(value, list if kind is tuple else dict):
            raise ValueError(value)
        if kind in (tuple, dict):
            return tuple(map(_finite, value)) if kind is tuple else value
        return _finite(value) if kind is float else kind(str(value))
    except (KeyError, ValueError):
        raise SetupError(f'The parameter {name} is {value!r}. Give {_WANTED[kind]}.') from None


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(str(value))):
        raise ValueError(value)
    return number
