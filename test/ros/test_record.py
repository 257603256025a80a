"""`latent-wm record` as a real process, on a mock arm, and the files that outlive a kill."""

import os
import pty
import shutil
import signal
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from commands import latent_wm
from lab import running_lab
from latent_wm_ros.core import ActionSpace, Camera, DatasetError, Embodiment
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.jpeg import Compressor
from latent_wm_ros.ros.conversion import nanoseconds, was_sent
from latent_wm_ros.ros.recording.shelf import Shelf, dataset_for
from processes import wait_until
from recording import DISCARD, Gamepad, recording
from sliders import ARM, picture

FINGER = ARM.finger.name
BODY = Embodiment(
    ARM.name, ARM.joints, (Camera('front', 4, 6),), ARM.joints, ActionSpace.targets(ARM.joints), 30
)


def spooled(folder, frames=20):
    """The file that a recorder leaves when it is killed."""
    with closing(Shelf(dataset_for(folder, BODY, {}), print)) as shelf:
        spool = shelf.spool()
        for t in range(frames):
            spool.joints(t * 10**8, dict.fromkeys(ARM.limits, t))
            spool.picture('front', t * 10**8, Compressor(4, 6)(picture(t / 200)))
        spool.close()
    return spool.path


def reopened(folder):
    Shelf(dataset_for(folder, BODY, {}), print).close()
    return Dataset.open(folder, allow_empty=True)


@given(st.floats(0, 1), st.sampled_from([b'', bytes(100), b'\xff' * 100]))
def test_wherever_a_spool_is_cut_its_whole_frames_are_recovered(share, rubbish):
    with tempfile.TemporaryDirectory() as folder:
        path = spooled(Path(folder))
        path.write_bytes(path.read_bytes()[: round(share * path.stat().st_size)] + rubbish)
        states = [state for episode in reopened(Path(folder)) for state in episode.state[:, 0]]
    assert states == list(range(len(states)))
    assert abs(len(states) - 20 * share) <= 2.1


def test_a_kill_while_storing_stores_nothing_twice(tmp_path):
    path = spooled(tmp_path / 'data')
    shutil.copy(path, tmp_path / 'copy')
    assert len(reopened(tmp_path / 'data')) == 1
    shutil.copy(tmp_path / 'copy', path.with_name('0.storing'))
    assert len(reopened(tmp_path / 'data')) == 1


@pytest.mark.parametrize(
    ('change', 'words'),
    [
        ({'arm': 'panda'}, 'the arm widowx_ai, but this robot has panda'),
        (
            {'cameras': (Camera('front', 8, 12),)},
            r'front \(6x4\), but this robot has front \(12x8',
        ),
        ({'state': ARM.joints[1:]}, 'the state'),
    ],
)
def test_another_robots_dataset_is_refused_and_another_rate_is_not(tmp_path, change, words):
    dataset_for(tmp_path, BODY, {})
    assert dataset_for(tmp_path, replace(BODY, rate=29.7), {}).embodiment == BODY
    with pytest.raises(DatasetError, match=words):
        dataset_for(tmp_path, replace(BODY, **change), {})


def test_two_recorders_cannot_share_a_folder(tmp_path):
    dataset = dataset_for(tmp_path, BODY, {})
    with closing(Shelf(dataset, print)), pytest.raises(DatasetError, match='Another recorder'):
        Shelf(dataset, print)


def hear_frames(station, out, count=5):
    """Wait until the open episode has some more pictures, and all that came before them."""
    station.pass_frames(count)
    marker = station.lab.stamp

    def heard():
        for path in out.glob('.recording/*.open'):
            content = path.read_bytes()
            stamps = (stamp for stamp in station.lab.stamps if stamp > marker)
            if sum(stamp.to_bytes(8, 'little') in content for stamp in stamps) >= count:
                return True
        return False

    station.until(heard)


def test_what_was_sent_is_stored_through_a_discard_a_kill_and_a_resume(
    station, namespace, tmp_path
):
    def turn(angle):
        hear_frames(station, tmp_path)
        report = station.command(joint_0=angle)
        station.until(lambda: station.status.holding and station.reports[-1] is not report)
        hear_frames(station, tmp_path)
        return report

    station.start('teleop')
    gamepad = Gamepad(station.node)
    with recording(tmp_path, namespace) as first:
        station.until(lambda: first.said('guard enable'))
        assert not was_sent(station.command(joint_0=-0.02))
        assert not station.call('record/next')
        station.guard.order('enable')
        step = turn(1.0)
        assert not was_sent(station.command(joint_0=float('nan')))
        assert station.call('record/next')
        turn(-1.0)
        gamepad.held = {DISCARD}
        station.until(lambda: first.said('discarded') and first.said('Episode 0 is stored'))
        last = turn(1.0)
    (episode,) = Dataset.open(tmp_path)
    with recording(tmp_path, namespace) as second:
        station.until(lambda: second.said('recovered') and second.said('Recording.'))
        turn(1.0)
        second.process.send_signal(signal.SIGINT)
        station.until(second.ended)
        assert second.result()['episodes'] == 3

    dataset, limited = Dataset.open(tmp_path), step.command.positions[0]
    assert 0.01 < limited < 0.1
    row = np.flatnonzero(episode.actions[:, 0] == np.float32(limited))[0]
    assert episode.actions[row:, 0] == pytest.approx(limited)
    assert episode.stamps[row] <= nanoseconds(step.header) < episode.stamps[row + 1]
    assert episode.images['front'][row].mean() == pytest.approx(128, abs=1)
    assert episode.images['front'][-1].mean() > 133
    assert set(episode.stamps.tolist()) <= set(station.lab.stamps)
    assert dataset[1].actions[-1, 0] == pytest.approx(last.command.positions[0])
    assert dataset.embodiment == replace(
        BODY, cameras=(Camera('front', 32, 48),), rate=dataset.embodiment.rate
    )
    assert dataset.provenance['topics'] == {
        'cameras': {'front': f'{namespace}/front/image_raw'},
        'joints': f'{namespace}/robot/joint_states',
    }


def test_a_guided_arm_gives_its_next_state_and_the_keys_give_the_grip(
    station, namespace, tmp_path
):
    arm, (keys, terminal) = station.lab.arm, pty.openpty()
    station.guard.order('enable')
    station.guard.order('guide')
    arm.stuck.add(FINGER)
    with recording(tmp_path, namespace, stdin=terminal) as recorder:
        station.until(lambda: recorder.said('Recording.'))
        os.write(keys, b'd')
        station.until(lambda: recorder.said('discarded'))
        hear_frames(station, tmp_path)
        os.write(keys, b'c')
        station.until(lambda: arm.received)
        arm.positions['joint_0'] = 0.3
        hear_frames(station, tmp_path)
        os.write(keys, b'q')
        station.until(recorder.ended)
        assert recorder.said('derived from the next joint state')
    for end in (keys, terminal):
        os.close(end)
    assert [trajectory.joint_names for trajectory in arm.received] == [[FINGER]]
    (episode,) = Dataset.open(tmp_path)
    assert (episode.actions[:, :-1] == episode.state[1:, :-1]).all()
    assert episode.state[[0, -1], 0] == pytest.approx([0, 0.3])
    assert episode.actions[-1, -1] == 0 < episode.state[-1, -1]


def test_with_no_robot_node_a_slow_camera_with_no_true_stamps_is_reported(namespace, tmp_path):
    (profile := tmp_path / 'mine.yaml').write_text('extends: widowx_ai')
    topic, out = 'eye/color/image_raw/compressed', tmp_path / 'data'
    sources = ['--arm', profile, '--cameras', topic, '--joints', 'joint_states']
    with running_lab(namespace, topic=topic, rate=7) as lab:
        lab.frozen, lab.stamp = True, 0
        with recording(out, namespace, *sources, '--seconds', 2, '--episodes', 1) as recorder:
            wait_until(recorder.ended)
            assert 3 < recorder.result()['rate'] < 12
    assert recorder.said('slower than the 30 Hz')
    assert recorder.said('times at which they arrive')
    assert lab.arm.received == []
    dataset = Dataset.open(out)
    assert 3 < dataset.embodiment.rate < 12
    assert dataset.provenance['profile'] == str(profile)
    assert (dataset[0].actions == dataset[0].state[1:]).all()
    assert list(dataset[0].images) == ['eye']


@pytest.mark.parametrize(
    ('arguments', 'words'),
    [
        ([], 'latent-wm run record'),
        (['--out', Path(__file__).parent], 'holds something else'),
        (['--seconds', 'nan'], 'from 1 to 120'),
        (['--arm', 'panda'], 'give all of'),
        (['--arm', 'panda', '--cameras', 'eye', '--joints', 'arm'], 'Nothing publishes'),
    ],
)
def test_a_mistake_gets_a_sentence_and_leaves_no_folder(namespace, tmp_path, arguments, words):
    ended = latent_wm('record', '--out', tmp_path / 'data', '--wait', 0.1, *arguments)
    assert (ended.returncode, 'Traceback' in ended.stderr) == (1, False)
    assert words in ended.stderr
    assert not (tmp_path / 'data').exists()
