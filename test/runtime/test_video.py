import av
import numpy as np
import pytest

from latent_wm_ros.core import Goal
from latent_wm_ros.runtime.video import SECONDS_HELD, SPEED, recording

GOAL = np.full((24, 32, 3), (200, 30, 30), np.uint8)


def film(path, greys):
    with recording(path, Goal({'front': GOAL}), rate=5) as add:
        for grey in greys:
            add(np.full((241, 321, 3), grey, np.uint8))


def test_a_video_has_every_frame_in_order_and_the_goal_in_a_corner(tmp_path):
    path, greys = tmp_path / 'run: 100%d.mp4', [20, 120, 220]
    film(path, greys)
    with av.open(str(path)) as container:
        frames = np.array([frame.to_ndarray(format='rgb24') for frame in container.decode()], int)
        assert container.streams.video[0].average_rate == 5 * SPEED
    held = [220] * (SECONDS_HELD * 5 * SPEED)
    np.testing.assert_allclose(frames[:, 120, 100, 0], greys + held, atol=4)
    np.testing.assert_allclose(frames[0, 40, 50], GOAL[0, 0], atol=8)


def test_an_interrupted_video_keeps_the_old_one(tmp_path):
    def interrupted():
        yield 0
        raise KeyboardInterrupt

    (tmp_path / 'run.mp4').write_text('old')
    with pytest.raises(KeyboardInterrupt):
        film(tmp_path / 'run.mp4', interrupted())
    assert [path.read_text() for path in tmp_path.iterdir()] == ['old']
