"""From the name that a user gives a model to the folder that holds it."""

import re
from functools import partial
from pathlib import Path

from latent_wm_ros.core import ModelError
from latent_wm_ros.core.manifest import Manifest

MANIFEST = Manifest('model', format=1, error=ModelError)
BUILT_IN = Path(__file__).parents[1] / 'models'

_ALIASES = {'hanoi-gazebo': 'hanoi'}
_REPOSITORY = re.compile(r'(?P<id>(?P<owner>\w[\w.-]*)/\w[\w.-]*)(@(?P<revision>[\w./-]+))?')


def built_in_models() -> list[str]:
    """The names of the models that come with the package."""
    return sorted([*(path.parent.name for path in BUILT_IN.glob('*/model.json')), *_ALIASES])


def locate_model(name: str | Path) -> Path:
    """The folder of a model on disk, a built-in name, or `owner/repository[@revision]`."""
    path = Path(name)
    if MANIFEST.path(path).is_file():
        return path
    if name in built_in_models():
        return BUILT_IN / _ALIASES.get(str(name), name)
    if path.is_dir():
        return path
    repository = isinstance(name, str) and _REPOSITORY.fullmatch(name)
    # Where `runs` is a folder, `runs/typo` is a slip and not somebody's repository.
    if repository and not Path(repository['owner']).exists():
        return _download(repository['id'], repository['revision'])
    raise ModelError(
        f'There is no model folder {name}. Give a folder made by `latent-wm train`, a Hugging '
        f'Face repository (owner/name), or a built-in model ({", ".join(built_in_models())}).'
    )


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download  # Slow to import, and seldom needed.

    fetch = partial(snapshot_download, repository, revision=revision)
    try:
        # The description comes first, lest a wrong name fetch gigabytes of other weights.
        if MANIFEST.path(Path(fetch(allow_patterns=['model.json']))).is_file():
            return Path(fetch(allow_patterns=['model.json', '*.safetensors']))
    except (OSError, ValueError) as error:
        raise ModelError(
            f'There is no folder {repository}, and no Hugging Face repository of that name could '
            f'be fetched. Check the spelling; for a private repository, run `hf auth login`.'
        ) from error
    raise ModelError(
        f'The Hugging Face repository {repository} holds no model.json. '
        f'Name one that holds a folder made by `latent-wm train`.'
    )
