import struct

import numpy as np
import PIL.Image
import pytest
from PIL import ExifTags, ImageCms

from latent_wm_ros.core import PictureError
from latent_wm_ros.core.pictures import read_picture, write_picture

RED, GREEN, BLUE, GREY = (255, 0, 0), (0, 255, 0), (0, 0, 255), (102, 102, 102)
SCENE = np.array([[RED, GREEN], [BLUE, GREY]], np.uint8).repeat(16, 0).repeat(24, 1)
PICTURE = PIL.Image.fromarray(SCENE)


@pytest.mark.parametrize(
    ('name', 'mode'),
    [('a.png', 'RGBA'), ('a.png', 'P'), ('a.bmp', 'RGB'), ('a.gif', 'P'), ('a.tiff', 'CMYK')],
)
def test_every_kind_of_file_gives_the_same_pixels(tmp_path, name, mode):
    PICTURE.convert(mode).save(tmp_path / name)
    np.testing.assert_array_equal(read_picture(tmp_path / name), SCENE, strict=True)


@pytest.mark.parametrize('grey', [np.uint8(102), np.uint16(102 * 257)])
def test_grey_of_either_depth_keeps_its_brightness(tmp_path, grey):
    PIL.Image.fromarray(np.full((3, 5), grey)).save(tmp_path / 'a.png')
    np.testing.assert_array_equal(read_picture(tmp_path / 'a.png'), np.full((3, 5, 3), 102))


@pytest.mark.parametrize(('orientation', 'quarter_turns'), [(3, 2), (6, 1), (8, 3)])
def test_a_phone_held_sideways_reads_upright(tmp_path, orientation, quarter_turns):
    exif = PIL.Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    sideways = PIL.Image.fromarray(np.rot90(SCENE, quarter_turns))
    sideways.save(tmp_path / 'a.jpg', exif=exif, quality=100, subsampling=0)
    np.testing.assert_allclose(read_picture(tmp_path / 'a.jpg').astype(int), SCENE, atol=2)


def test_what_is_transparent_reads_white(tmp_path):
    PIL.Image.new('RGBA', (1, 1), (9, 99, 199, 0)).save(tmp_path / 'a.png')
    assert read_picture(tmp_path / 'a.png').tolist() == [[[255, 255, 255]]]


def test_a_colour_profile_is_applied(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile('sRGB')).tobytes()
    swapped = srgb.replace(b'rXYZ', b'....').replace(b'bXYZ', b'rXYZ').replace(b'....', b'bXYZ')
    PIL.Image.fromarray(SCENE[..., ::-1]).save(tmp_path / 'a.png', icc_profile=swapped)
    np.testing.assert_allclose(read_picture(tmp_path / 'a.png').astype(int), SCENE, atol=2)


@pytest.mark.parametrize('name', ['a.png', 'a.jpg', 'a.webp'])
@pytest.mark.parametrize('share', [0, 0.05, 0.5, 0.9])
def test_an_empty_or_cut_file_is_named(tmp_path, name, share):
    noise = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    PIL.Image.fromarray(noise).save(tmp_path / name)
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: int(share * len(content))])
    with pytest.raises(PictureError, match=f'{name} is (empty|cut short)'):
        read_picture(tmp_path / name)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(PictureError, match=r'typo\.png does not exist'):
        read_picture(tmp_path / 'typo.png')
    with pytest.raises(PictureError, match='cannot be opened'):
        read_picture(tmp_path)


@pytest.mark.parametrize('side', [9_000, 10_000, 50_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    PICTURE.save(tmp_path / 'a.bmp')
    content = bytearray((tmp_path / 'a.bmp').read_bytes())
    struct.pack_into('<ii', content, 18, side, side)
    (tmp_path / 'a.bmp').write_bytes(content)
    with pytest.raises(PictureError, match='more than 80 megapixels'):
        read_picture(tmp_path / 'a.bmp')


@pytest.mark.parametrize(('name', 'loss'), [('new/a.PNG', 0), ('a.jpg', 3)])
def test_a_written_picture_reads_back(tmp_path, name, loss):
    write_picture(tmp_path / name, SCENE)
    np.testing.assert_allclose(read_picture(tmp_path / name).astype(int), SCENE, atol=loss)


def test_a_picture_is_not_written_under_another_suffix(tmp_path):
    with pytest.raises(PictureError, match=r'End its name in \.png'):
        write_picture(tmp_path / 'model.json', SCENE)
