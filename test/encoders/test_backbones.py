import subprocess
import sys

import numpy as np
import pytest
import timm
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from latent_wm_ros.core import ModelError
from latent_wm_ros.encoders import frozen_network, vjepa2
from latent_wm_ros.encoders.backbones import load_backbone

IMAGES = np.random.default_rng(0).integers(256, size=(3, 48, 64, 3), dtype=np.uint8)


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setattr(frozen_network, 'has_bfloat16', lambda device: False)


@pytest.fixture
def no_download(monkeypatch):
    """The real architectures, with seeded random weights in place of downloaded ones."""
    create = timm.create_model

    def create_seeded(name, pretrained, **options):
        assert pretrained
        torch.manual_seed(0)
        return create(name, **options)

    monkeypatch.setattr(timm, 'create_model', create_seeded)


@given(arrays(np.uint8, (2, 6, 12, 3)), st.sampled_from([1, 3, 4]), st.sampled_from([1, 2, 6]))
def test_pixels_are_the_means_of_cells(images, width, height):
    cells = images.reshape(2, height, 6 // height, width, 12 // width, 3).mean((2, 4)) / 255
    features = load_backbone(f'pixels:{width}x{height}').features(images)
    np.testing.assert_allclose(features, cells.reshape(2, -1, 3), atol=1e-6)


def test_pixels_need_no_torch():
    script = (
        'import sys; from latent_wm_ros.encoders.backbones import load_backbone; '
        "load_backbone('pixels'); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, '-c', script], text=True) == 'False\n'


@pytest.mark.usefixtures('no_download')
@pytest.mark.parametrize(
    ('name', 'spelled_out', 'tokens', 'dim'),
    [
        ('pixels', 'pixels:32x24', 768, 3),
        ('dinov2', 'timm:vit_small_patch14_dinov2.lvd142m@112', 64, 384),
        ('dinov2/4', 'timm:vit_small_patch14_dinov2.lvd142m@112/4', 64, 384),
        ('timm:resnet18@64', 'timm:resnet18.a1_in1k@64', 4, 512),
        ('timm:test_vit', 'timm:test_vit.r160_in1k@160', 100, 64),
        ('timm:swin_tiny_patch4_window7_224.ms_in1k@64', None, 4, 768),
    ],
)
def test_a_backbone_is_a_fixed_function_that_its_name_rebuilds(name, spelled_out, tokens, dim):
    backbone = load_backbone(name)
    features = backbone.features(IMAGES)
    assert backbone.name == (spelled_out or name)
    assert (features.shape, features.dtype) == ((3, tokens, dim), np.float32)
    alone = load_backbone(backbone.name).features(IMAGES[::-1][:1])
    np.testing.assert_allclose(alone, features[-1:], atol=1e-4)


@pytest.mark.usefixtures('no_download')
@pytest.mark.parametrize('name', ['dinov2@28', 'timm:resnet18@32'])
def test_bfloat16_gives_nearly_the_same_features(monkeypatch, name):
    images = np.concatenate([IMAGES] * 7)
    exact = load_backbone(name).features(images)
    monkeypatch.setattr(frozen_network, 'has_bfloat16', lambda device: True)
    fast = load_backbone(name).features(images)
    assert fast.dtype == np.float32
    assert 0 < np.linalg.norm(fast - exact) < 0.05 * np.linalg.norm(exact)


def test_timm_pictures_are_normalised_as_in_training(no_download):
    images = np.random.default_rng(0).integers(256, size=(1, 224, 224, 3), dtype=np.uint8)
    network = timm.create_model('resnet18', pretrained=True, num_classes=0).eval()
    config = timm.data.resolve_model_data_config(network)
    inputs = ((images / 255 - config['mean']) / config['std']).transpose(0, 3, 1, 2)
    expected = network.forward_features(torch.tensor(inputs).float())[0, :, 0, 1]
    features = load_backbone('timm:resnet18').features(images)
    np.testing.assert_allclose(features[0, 1], expected.detach(), atol=1e-4)


@pytest.mark.parametrize(
    'name', ['', 'dino', 'pixels:0x4', 'pixels@8', 'dinov2@0', 'timm:', 'timm:hf-hub:a/b']
)
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(ModelError, match='Choose pixels'):
        load_backbone(name)


@pytest.mark.parametrize('name', ['timm:resnet19', 'timm:resnet18.typo'])
def test_an_unknown_timm_model_is_named(name):
    with pytest.raises(ModelError, match='no pretrained model'):
        load_backbone(name)


@pytest.mark.parametrize('name', ['dinov2/13', 'timm:resnet18/2'])
def test_blocks_that_a_network_lacks_are_refused(no_download, name):
    with pytest.raises(ModelError, match='no first'):
        load_backbone(name)


@pytest.mark.parametrize('name', ['dinov2@100', 'dinov2@8'])
def test_a_size_that_would_drop_the_edge_is_refused(no_download, name):
    with pytest.raises(ModelError, match='multiple of 14'):
        load_backbone(name)


def test_a_failed_download_points_to_pixels(monkeypatch):
    def offline(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(timm, 'create_model', offline)
    with pytest.raises(ModelError, match=r'could not be fetched.*pixels'):
        load_backbone('dinov2')


@pytest.fixture
def tiny_vjepa2(tmp_path, monkeypatch):
    """The real architecture, made for 32 pixels, in place of the published weights."""
    from transformers import VJEPA2Config, VJEPA2Model

    torch.manual_seed(0)
    sizes = {'hidden_size': 24, 'num_attention_heads': 2, 'num_hidden_layers': 2}
    sizes |= {f'pred_{name}': size for name, size in sizes.items()}
    network = VJEPA2Model(VJEPA2Config(crop_size=32, initializer_range=0.2, **sizes)).eval()
    network.save_pretrained(tmp_path)
    monkeypatch.setattr(vjepa2, 'REPOSITORY', str(tmp_path))
    return network


@pytest.mark.parametrize('half', [False, True])
def test_vjepa2_sees_a_picture_as_a_still_clip(tiny_vjepa2, monkeypatch, half):
    monkeypatch.setattr(frozen_network, 'has_bfloat16', lambda device: half)
    images = IMAGES[:, :32, :32]
    inputs = (images / 255 - timm.data.IMAGENET_DEFAULT_MEAN) / timm.data.IMAGENET_DEFAULT_STD
    clips = torch.tensor(inputs).float().permute(0, 3, 1, 2)[:, None].repeat(1, 2, 1, 1, 1)
    expected = tiny_vjepa2.get_vision_features(clips).detach()
    features = load_backbone('vjepa2@32').features(images)
    np.testing.assert_allclose(features, expected, atol=0.1 if half else 1e-4)


def test_vjepa2_tells_rows_from_columns_at_another_size(tiny_vjepa2):
    backbone = load_backbone('vjepa2')
    assert (backbone.name, backbone.features(IMAGES).shape) == ('vjepa2@128', (3, 64, 24))
    assert backbone._network.layer[0].attention.grid_size == 8


def test_vjepa2_names_what_it_lacks(monkeypatch, tmp_path):
    with pytest.raises(ModelError, match='multiple of 16'):
        load_backbone('vjepa2@100')
    (tmp_path / 'config.json').write_text('{"model_type": "vjepa2"}')
    monkeypatch.setattr(vjepa2, 'REPOSITORY', str(tmp_path))
    with pytest.raises(ModelError, match='could not be fetched'):
        load_backbone('vjepa2')
