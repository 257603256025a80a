import json
import shutil
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest

import toys
from latent_wm_ros.core import ModelError
from latent_wm_ros.nn import model_names
from latent_wm_ros.nn.model_files import (
    model_fingerprint,
    read_embodiment,
    read_model,
    write_model,
)


@pytest.fixture
def folder(tmp_path):
    write_model(tmp_path / 'runs' / 'first', toys.model())
    return tmp_path / 'runs' / 'first'


@pytest.fixture
def hub(monkeypatch, tmp_path, folder):
    """Serves `folder` as lab/model and an empty folder as lab/other. Gives the requests made."""
    requests = []

    def download(repository, revision, allow_patterns):
        requests.append((repository, revision, allow_patterns))
        if repository not in ('lab/model', 'lab/other'):
            raise OSError('404')
        return str(folder if repository == 'lab/model' else tmp_path)

    monkeypatch.setattr(huggingface_hub, 'snapshot_download', download)
    monkeypatch.chdir(tmp_path)
    return requests


@pytest.mark.parametrize('source', ['new', 'format 1'])
def test_a_model_opens_whole(source, folder):
    name = folder if source == 'new' else toys.SAMPLES / 'model_format_1'
    stored, original = read_model(name), toys.model()
    assert stored.embodiment == read_embodiment(name) == original.embodiment
    assert stored.provenance == original.provenance
    assert list(stored.parts) == list(original.parts)
    for role, part in original.parts.items():
        np.testing.assert_equal(vars(stored.parts[role]), vars(part))
    assert stored.parts['planner'].tensors['count'].shape == ()


def test_a_model_is_not_overwritten(folder):
    with pytest.raises(ModelError, match='already holds'):
        write_model(folder, toys.model(seed=1))
    assert read_model(folder).provenance == {'seed': 0}


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(TypeError):
        write_model(tmp_path / 'model', replace(toys.model(), provenance={'when': object()}))
    assert not list(tmp_path.iterdir())


def test_the_fingerprint_follows_the_weights(folder, tmp_path):
    write_model(tmp_path / 'twin', toys.model())
    write_model(tmp_path / 'other', replace(toys.model(), parts=toys.model(seed=1).parts))
    assert model_fingerprint(tmp_path / 'twin') == model_fingerprint(folder)
    assert model_fingerprint(tmp_path / 'other') != model_fingerprint(folder)


@pytest.mark.parametrize('file', ['model.json', 'planner.safetensors'])
@pytest.mark.parametrize('share', [None, 0, 0.5, 0.98])
def test_a_missing_or_cut_file_is_named(folder, file, share):
    content = (folder / file).read_bytes()
    (folder / file).unlink()
    if share is not None:
        (folder / file).write_bytes(content[: int(share * len(content))])
    with pytest.raises(ModelError, match=file):
        read_model(folder)


def test_a_part_of_another_model_is_named(folder, tmp_path):
    write_model(tmp_path / 'other', toys.model(seed=1))
    shutil.copy(tmp_path / 'other' / 'planner.safetensors', folder)
    with pytest.raises(ModelError, match=r'planner\.safetensors .* another model'):
        read_model(folder)


@pytest.mark.parametrize(
    ('change', 'complaint'),
    [
        ({'format': 2}, 'format 2.*Upgrade'),
        ({'embodiment': {}}, 'damaged'),
        ({'parts': {'../planner': {}}}, 'not a plain word'),
    ],
)
def test_a_description_that_is_not_understood_is_refused(folder, change, complaint):
    fields = json.loads((folder / 'model.json').read_text())
    (folder / 'model.json').write_text(json.dumps(fields | change))
    with pytest.raises(ModelError, match=complaint):
        read_model(folder)


def test_a_dataset_is_not_a_model():
    with pytest.raises(ModelError, match=r'is not a model: it holds no model\.json'):
        read_model(toys.SAMPLES / 'dataset_format_1')


def test_a_built_in_name_yields_only_to_a_model_of_that_name(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(model_names, 'BUILT_IN', folder.parent)
    monkeypatch.chdir(tmp_path)
    (tmp_path / 'first').mkdir()
    assert read_model('first').provenance == {'seed': 0}
    write_model('first', toys.model(seed=1))
    assert read_model('first').provenance == {'seed': 1}


@pytest.mark.parametrize('name', ['hanio', 'runs/frist', './lab/model', '/lab/model', 'a/b/c'])
def test_a_mistyped_folder_never_reaches_the_network(hub, name):
    with pytest.raises(ModelError, match=f'no model folder {name}'):
        read_model(name)
    assert not hub


def test_a_repository_is_read_at_its_revision(hub):
    assert read_model('lab/model@v2').embodiment == toys.EMBODIMENT
    assert hub[-1] == ('lab/model', 'v2', ['model.json', '*.safetensors'])


def test_a_wrong_repository_fetches_no_weights(hub):
    with pytest.raises(ModelError, match='no folder lab/typo, and no Hugging Face repository'):
        read_model('lab/typo')
    with pytest.raises(ModelError, match=r'holds no model\.json'):
        read_model('lab/other')
    assert [patterns for *_, patterns in hub] == [['model.json']] * 2
