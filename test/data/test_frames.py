import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

import toys
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.frames import StoredFrames, compress

FRAMES = Dataset.open(toys.SAMPLES / 'dataset_format_1')[0].images['front']


def in_memory(frames, spans_read):
    content, table = compress(frames)

    def read(spans):
        spans_read.extend(spans)
        return [content[start:stop] for start, stop in spans]

    return StoredFrames(frames.shape, table, read, 'memory')


@given(arrays.basic_indices(FRAMES.shape, allow_newaxis=True))
def test_slices_agree_with_an_array(index):
    np.testing.assert_array_equal(FRAMES[index], np.asarray(FRAMES)[index], strict=True)


@pytest.mark.parametrize(
    'index',
    [
        [4, 0, 0, -1],
        [],
        np.array([True, False, True, False, False]),
        np.array([[0, 1], [3, 2]]),
        ([0, 2], [1, 3]),
        (1, slice(None), [0, 2]),
        (slice(1, 4), [0, 2]),
    ],
)
def test_lists_and_masks_agree_with_an_array(index):
    np.testing.assert_array_equal(FRAMES[index], np.asarray(FRAMES)[index], strict=True)


def test_frames_iterate_and_cross_processes():
    np.testing.assert_array_equal(list(pickle.loads(pickle.dumps(FRAMES))), FRAMES[:])


def test_only_the_frames_asked_for_are_read():
    spans = []
    in_memory(FRAMES, spans)[1:3]
    assert len(spans) == 2


def test_one_pixel_keeps_its_colour_and_its_corner():
    frames = np.full((1, 16, 24, 3), 128, np.uint8)
    frames[0, 0, -1] = (255, 0, 0)
    np.testing.assert_allclose(in_memory(frames, [])[:].astype(int), frames, atol=24)
