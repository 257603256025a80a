"""The predictor node's video, with a toy imaginer whose tip slides at 0.1 m/s."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from std_msgs.msg import Header

from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import latents_message, nanoseconds
from latent_wm_ros.ros.images import image_message, read_image
from latent_wm_ros.ros.messages import Imagine, Predict, ReachGoal
from sliders import picture, toy_model

Result = ReachGoal.Result


class ToyImaginer:
    def duration(self, start, goal):
        return (goal.images['front'].mean() - start.mean()) / 100

    def imagine(self, start, towards, seconds):
        shades = np.minimum(start.mean() + 100 * seconds, towards.images['front'].mean())
        return np.stack([np.full_like(start, round(shade)) for shade in shades])


@pytest.fixture
def dreamer(start, monkeypatch):
    def load(*_, **__):
        return replace(toy_model(), predictor=None, imaginer=ToyImaginer())

    monkeypatch.setattr('latent_wm_ros.runtime.model.Model.load', load)
    graph = start(lockstep=True)
    graph.until(lambda: graph.predictor._cinema._live)
    return graph


def imagine(graph, **fields):
    request = graph.request(Imagine.Request)
    for name, value in fields.items():
        setattr(request, name, value)
    return graph.call(Imagine, topics.IMAGINE, request)


def shades(frames):
    return [read_image(frame).mean() for frame in frames]


def test_a_video_leads_from_the_camera_to_the_goal_and_is_played_over_and_over(dreamer):
    frames = imagine(dreamer, fps=4.0).frames
    assert shades(frames) == [78, 103, 128, 153, 178]
    assert [nanoseconds(frame.header) for frame in frames] == [n * 25 * 10**7 for n in range(5)]
    played = dreamer.heard[topics.IMAGINED.name]
    dreamer.until(lambda: (np.diff(shades(played)) < 0).any() and frames[-1] in played)
    assert all(frame in frames for frame in played)
    assert dreamer.sent == []


@pytest.mark.parametrize(('seconds', 'expected'), [(0.2, [128, 138]), (-0.2, [128, 118])])
def test_a_start_and_a_length_may_be_given(dreamer, seconds, expected):
    start = image_message(np.tile(picture(0), (2, 2, 1)), Header())
    frames = imagine(dreamer, start=start, seconds=seconds).frames
    assert (shades(frames), frames[0].width) == (expected, 12)


def test_each_new_goal_is_imagined_and_with_no_predictor_there_is_no_surprise(dreamer):
    assert dreamer.ending(dreamer.send()).result == Result()
    dreamer.until(lambda: 178 in shades(dreamer.heard[topics.IMAGINED.name]))
    assert dreamer.heard['surprise'] == []
    request = Predict.Request(start=latents_message(np.zeros((1, 1)), 'toy'), actions=[0.0] * 4)
    refusal = dreamer.call(Predict, topics.PREDICT, request)
    assert (refusal.error_code, 'does not predict' in refusal.error_msg) == (Result.MISMATCH, True)


def test_a_bad_request_gets_a_code_and_a_sentence(dreamer):
    large = image_message(np.zeros((300, 300, 3), np.uint8), Header())
    for fields, code, words in [
        ({'images': []}, Result.BAD_PICTURE, 'empty'),
        ({'fps': float('nan')}, Result.UNKNOWN, 'frame rate'),
        ({'seconds': 1e9}, Result.UNKNOWN, 'length'),
        ({'start': large, 'seconds': 100.0}, Result.UNKNOWN, 'pixels'),
    ]:
        refusal = imagine(dreamer, **fields)
        assert (refusal.error_code, words in refusal.error_msg) == (code, True)


def test_before_the_camera_has_spoken_it_asks_for_a_start(dreamer):
    dreamer.robot.trigger_deactivate()
    dreamer.predictor.trigger_deactivate()
    dreamer.predictor.trigger_cleanup()
    dreamer.predictor.start()
    refusal = imagine(dreamer)
    assert (refusal.error_code, 'front/image_raw' in refusal.error_msg) == (Result.STALLED, True)


def test_a_model_with_no_imaginer_says_so(graph):
    refusal = imagine(graph)
    assert (refusal.error_code, 'no video' in refusal.error_msg) == (Result.MISMATCH, True)
