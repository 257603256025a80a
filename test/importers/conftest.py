from itertools import count

import pytest

from bags import write_bag
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.importers import Options, import_dataset


@pytest.fixture
def imported(tmp_path):
    """Imports paths, and gives the dataset and its warnings as one text."""
    numbers = count()

    def run(*paths, **options):
        out = tmp_path / f'out{next(numbers)}'
        made = import_dataset(paths, out, Options(**options))
        dataset = Dataset.open(out)
        assert (made.episodes, made.frames) == (len(dataset), sum(map(len, dataset)))
        assert made.warnings or not made.left_out
        return dataset, '\n'.join(made.warnings)

    return run


@pytest.fixture
def from_events(tmp_path, imported):
    """The same, through a bag."""
    numbers = count()
    return lambda events, **options: imported(
        write_bag(tmp_path / f'bag{next(numbers)}', events), **options
    )
