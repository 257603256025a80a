import io

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toys
from latent_wm_ros.core import PictureError
from latent_wm_ros.core.camera_messages import decode
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.frames import CompressedFrames, compress
from latent_wm_ros.data.jpeg import BUDGET, Compressor


def scene(height, width, noise):
    random = np.random.default_rng(0)
    smooth = cv2.resize(random.uniform(0, 255, (12, 16, 3)), (width, height))
    return (smooth + random.normal(0, noise, smooth.shape)).clip(0, 255).astype(np.uint8)


def jpeg(rgb, mode='RGB', **options):
    file = io.BytesIO()
    PIL.Image.fromarray(rgb).convert(mode).save(file, 'JPEG', **options)
    return file.getvalue()


def test_an_hour_at_the_budget_is_under_five_gigabytes():
    assert 3600 * 30 * (Compressor(480, 640).budget + 1000) < 5e9


@settings(max_examples=8)
@given(st.sampled_from([(240, 320), (480, 640), (720, 1280)]), st.integers(0, 300))
def test_no_noise_takes_a_frame_past_the_budget(size, noise):
    frame, compressor = scene(*size, noise), Compressor(*size)
    for picture in (frame, jpeg(frame, quality=100)):
        assert len(compressor(picture)) <= BUDGET * max(1, size[0] * size[1] / (480 * 640))


def test_quality_comes_back_after_noisy_frames():
    compressor, clean = Compressor(480, 640), scene(480, 640, 0)
    compressor(scene(480, 640, 40))
    assert abs(decode([compressor(clean) for _ in range(18)][-1]) - clean.astype(int)).mean() < 2


def test_small_frames_keep_full_quality_and_chroma():
    frame = scene(96, 128, 300)
    settings = [cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    settings += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    assert (
        Compressor(96, 128)(frame) == cv2.imencode('.jpg', frame[..., ::-1], settings)[1].tobytes()
    )


def test_a_jpeg_within_the_budget_is_kept_and_read_as_it_is_seen():
    frame, turn = scene(48, 64, 0), PIL.Image.Exif()
    turn[274] = 6
    files = [jpeg(frame) + bytes(50), jpeg(frame, 'L'), jpeg(np.rot90(frame), exif=turn)]
    frames = CompressedFrames(48, 64)
    for file in files:
        frames.append_jpeg(file)
    assert compress(frames)[0].tobytes() == b''.join(files)
    assert frames[:].shape == frames.shape == (3, 48, 64, 3)
    assert abs(frames[2] - frame.astype(int)).mean() < 15


@pytest.mark.parametrize('ending', [0, 2, 900])
def test_a_jpeg_that_has_lost_bytes_is_refused(ending):
    file = jpeg(scene(96, 128, 20))
    with pytest.raises(PictureError):
        CompressedFrames(96, 128).append_jpeg(file[:1500] + file[len(file) - ending :])


def test_stored_frames_are_copied_without_loss(tmp_path):
    original = Dataset.open(toys.SAMPLES / 'dataset_format_1')
    copy = Dataset.create(tmp_path / 'copy', original.embodiment)
    for episode in original:
        copy.add(episode)
    assert copy.fingerprint == original.fingerprint
