"""The doctor, on a graph of healthy publishers with one fault each, and on a broken machine."""

import io
import json
import sys
import time
from dataclasses import dataclass, field, replace
from importlib import metadata

import cv2
import PIL.Image
import pytest

from latent_wm_ros.arm import Arm
from latent_wm_ros.cli.doctor import Doctor
from latent_wm_ros.core import SetupError
from latent_wm_ros.ros.doctor import Level, examine, machine, probes
from latent_wm_ros.ros.setups import Setup
from processes import PATIENCE

OK, WARN, FAIL = Level.OK, Level.WARN, Level.FAIL
BRIEFLY = {'patience': 0.7}  # For the faults in which something never comes.


@dataclass
class Lab:
    """A camera and a robot node, which are healthy as they stand."""

    topic: str = 'front/image_raw'
    size: tuple = (48, 64)
    moved: bool = False
    encoding: str = 'rgb8'
    period: float = 0.02
    reliable: bool = True
    cameras: int = 1
    stamp: object = lambda now: now
    joints: tuple = tuple(Arm.load('widowx_ai').limits)
    clock: bool = False
    status: dict | None = field(default_factory=lambda: {'mode': 2, 'ready': True})
    active: bool = True
    demanding: str = ''
    parameters: dict = field(default_factory=dict)
    patience: float = PATIENCE

    def start(self, session):
        from rclpy.lifecycle import LifecycleNode
        from rclpy.node import Node

        from latent_wm_ros.ros import topics
        from latent_wm_ros.ros.conversion import header_at, joints_message
        from latent_wm_ros.ros.messages import GuardStatus

        self.node = session.add(LifecycleNode, 'robot')
        self.node.trigger_configure()
        if self.active:
            self.node.trigger_activate()
        camera, joints = topics.camera(self.topic), dict.fromkeys(self.joints, 0.0)
        for _ in range(self.cameras):
            lossy = replace(camera, qos=topics.SENSOR)
            self.repeat(camera if self.reliable else lossy, self.picture, self.period)
        self.repeat(
            topics.joints('robot/joint_states'), lambda now: joints_message(joints, header_at(now))
        )
        status = self.status or {}
        self.repeat(topics.GUARD_STATUS, lambda _: GuardStatus(**status), 0.05 if status else 1e4)
        if self.clock:
            self.repeat(topics.CLOCK, lambda now: topics.CLOCK.type(clock=header_at(now).stamp))
        if self.demanding:
            session.add(Node, self.demanding).create_subscription(camera.type, camera.name, id, 1)

    def repeat(self, topic, make, seconds=0.02):
        publisher = self.node.create_publisher(topic.type, topic.name, topic.qos)
        epoch = time.time_ns() - 10**9 if self.parameters.get('use_sim_time') else 0
        self.node.create_timer(seconds, lambda: publisher.publish(make(time.time_ns() - epoch)))

    def picture(self, now):
        from sensor_msgs.msg import CompressedImage

        from hanoi_arm import hanoi_view
        from latent_wm_ros.ros.conversion import header_at
        from latent_wm_ros.ros.images import image_message

        header, pixels = (
            header_at(self.stamp(now)),
            cv2.resize(hanoi_view(self.moved), self.size[::-1]),
        )
        if self.topic.endswith('compressed'):
            PIL.Image.fromarray(pixels).save(file := io.BytesIO(), 'JPEG')
            return CompressedImage(header=header, format='jpeg', data=file.getvalue())
        message = image_message(pixels, header)
        message.encoding = self.encoding
        return message


@pytest.fixture
def visit(session):
    from latent_wm_ros.ros.doctor import graph

    def visit(lab):
        replace(lab).start(session)  # A copy, or the case would keep its node for ever.
        setup = Setup.load('arm').override({'nodes': 'robot', **lab.parameters})
        return graph.examine_graph(session, setup, lab.patience)

    return visit


@pytest.mark.parametrize(
    'lab',
    [
        Lab(),
        Lab(topic='a/compressed', reliable=False, parameters={'cameras': 'a/compressed'}),
        Lab(clock=True, parameters={'use_sim_time': True}),
    ],
    ids=['raw', 'compressed and best effort', 'simulated time'],
)
def test_a_healthy_graph_passes_every_check(visit, lab):
    findings = visit(lab)
    assert [each for each in findings if each.level is not OK] == []
    checks = {each.check for each in findings}
    assert {'front picture', 'front view', 'front stamps', 'joints names'} < checks


FAULTS = {
    'another topic': (Lab(topic='front/image', **BRIEFLY), 'front topic', FAIL, 'front/image?'),
    'another type': (
        Lab(parameters={'cameras': 'guard_status'}),
        'front topic',
        FAIL,
        'GuardStatus, not sensor_msgs/msg/Image',
    ),
    'two cameras': (Lab(cameras=2), 'front topic', WARN, 'Stop all but one'),
    'a silent camera': (Lab(period=1e4, **BRIEFLY), 'front rate', FAIL, 'No message came'),
    'a slow camera': (Lab(period=0.5), 'front rate', FAIL, 'the set-up runs at 5 Hz'),
    'depth': (Lab(encoding='16UC1'), 'front picture', FAIL, "'16UC1'. Send one of rgb8"),
    'a wide picture': (Lab(size=(36, 64)), 'front picture', FAIL, '64x36'),
    'a moved camera': (Lab(moved=True), 'front view', FAIL, 'moved since training, by'),
    'a missing joint': (Lab(joints=Lab.joints[1:]), 'joints names', FAIL, 'lack joint_0'),
    'large best-effort pictures': (
        Lab(size=(480, 640), reliable=False, period=0.1, **BRIEFLY),
        'front QoS',
        WARN,
        'Make the camera reliable',
    ),
    'a deaf node': (Lab(reliable=False, demanding='encoder'), 'QoS', FAIL, 'encoder cannot hear'),
    'no clock': (Lab(parameters={'use_sim_time': True}), 'clock', FAIL, '/clock is silent'),
    'an unused clock': (Lab(clock=True), 'clock', WARN, 'use_sim_time:=true'),
    'zero stamps': (Lab(stamp=lambda _: 0), 'front stamps', FAIL, 'zero'),
    'one stamp': (Lab(stamp=lambda _: 7), 'front stamps', FAIL, 'repeat'),
    'late stamps': (Lab(stamp=lambda now: now - 10**11), 'front stamps', WARN, 'behind the clock'),
    'early stamps': (
        Lab(stamp=lambda now: now + 10**11),
        'front stamps',
        FAIL,
        'cannot be paired',
    ),
    'an absent node': (
        Lab(parameters={'nodes': 'robot,planner'}, **BRIEFLY),
        'nodes',
        FAIL,
        'Absent: planner.',
    ),
    'a node twice': (Lab(demanding='robot'), 'nodes', FAIL, 'more than once: robot'),
    'an inactive node': (Lab(active=False), 'nodes', FAIL, 'Inactive: robot.'),
    'a silent guard': (Lab(status=None, **BRIEFLY), 'guard', FAIL, 'stopped coming'),
    'a disabled guard': (Lab(status={'mode': 0}), 'guard', WARN, 'disabled'),
    'a fault': (Lab(status={'mode': 6, 'reason': 'It jams.'}), 'guard', FAIL, 'fault. It jams.'),
}


@pytest.mark.parametrize('fault', FAULTS)
def test_a_fault_is_named_with_its_fix(visit, monkeypatch, fault):
    monkeypatch.setattr('latent_wm_ros.ros.doctor.graph._PERIODS', 1)
    lab, check, level, words = FAULTS[fault]
    (finding,) = (each for each in visit(lab) if each.check == check)
    assert finding.level is level
    assert words in f'{finding.found} {finding.fix}'
    assert finding.fix


def test_nodes_in_another_namespace_are_pointed_out(visit, session):
    from rclpy.node import Node

    session.add(Node, 'planner', namespace='/left', use_global_arguments=False)
    findings = visit(Lab(parameters={'nodes': 'robot,planner'}, **BRIEFLY))
    assert any('--namespace /left' in each.fix for each in findings)


def test_a_malformed_topic_is_refused(visit):
    with pytest.raises(SetupError, match='is no topic'):
        visit(Lab(parameters={'cameras': 'front-camera'}))


def test_this_machine_is_well(capsys):
    assert Doctor(json=True).run() == 0
    levels = {
        each['check']: each['level'] for each in json.loads(capsys.readouterr().out)['checks']
    }
    assert levels['Python'] == levels['NumPy'] == levels['rendering'] == 'ok'


def test_a_machine_without_ros_fails_only_a_set_up(monkeypatch, capsys):
    monkeypatch.setattr(machine, 'ros_available', lambda: False)
    monkeypatch.setattr(machine, 'probe', lambda *_: (True, 'Fine.'))
    assert Doctor().run() == 0
    assert Doctor('sim').run() == 1
    assert (
        "Fix: Source an install of ROS 2, or run `pip install '.[ros]'`" in capsys.readouterr().out
    )


def test_a_wrong_model_is_a_finding(monkeypatch, namespace):
    monkeypatch.setattr(machine, 'probe', lambda *_: (True, 'Fine.'))
    *_, last = examine(Setup.load('arm').override({'model': 'hanio'}), namespace)
    assert last.level is FAIL
    assert 'no model folder hanio' in last.found


@pytest.fixture
def shadow(tmp_path, monkeypatch):
    """Puts a module of a few lines in front of an installed one, for child processes."""
    monkeypatch.setenv('PYTHONPATH', str(tmp_path), prepend=':')
    return lambda name, code: (tmp_path / f'{name}.py').write_text(code)


def test_a_renderer_that_crashes_is_reported(shadow):
    shadow('mujoco', 'import os, signal; os.kill(os.getpid(), signal.SIGSEGV)')
    finding = machine.check_rendering(needed=True)
    assert (finding.level, finding.found) == (FAIL, 'It crashed: Segmentation fault.')


def test_a_library_that_hangs_is_reported(shadow, monkeypatch):
    shadow('trossen_arm', 'import time; time.sleep(1000)')
    monkeypatch.setattr(probes, 'PATIENCE', 0.2)
    assert 'no answer' in machine.check_driver('trossen', needed=True).found


def test_a_missing_torch_is_reported(shadow):
    shadow('torch', 'raise ImportError("No module named torch")')
    finding = machine.check_torch(['auto'])
    assert (finding.level, finding.found) == (FAIL, 'No module named torch.')


def test_a_gpu_that_torch_cannot_use_is_reported(tmp_path, monkeypatch):
    (tmp_path / 'nvidia0').touch()
    monkeypatch.setattr(machine, 'GPU_FILES', tmp_path)
    monkeypatch.setenv('CUDA_VISIBLE_DEVICES', '')
    assert machine.check_torch(['auto']).level is WARN


def test_only_the_driver_of_the_set_up_must_be_there(monkeypatch):
    monkeypatch.setattr(machine, 'probe', lambda *_: (False, 'Absent.'))
    levels = {each.check: each.level for each in machine.examine_machine(Setup.load('arm'))}
    assert levels['trossen'] is FAIL
    assert levels['interbotix'] is levels['Gazebo'] is Level.SKIPPED


def test_the_trossen_driver_names_the_firmware_that_it_drives():
    pytest.importorskip('trossen_arm')
    major, minor, *_ = metadata.version('trossen-arm').split('.')
    assert f'firmware {major}.{minor}.x' in machine.check_driver('trossen', needed=True).found


def test_an_rclpy_for_another_python_is_reported(tmp_path, monkeypatch):
    (tmp_path / 'rclpy').mkdir()
    for name in ('__init__.py', '_rclpy_pybind11.cpython-38-x86_64-linux-gnu.so'):
        (tmp_path / 'rclpy' / name).touch()
    monkeypatch.delitem(sys.modules, 'rclpy', raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    finding = machine.check_python()
    assert finding.level is FAIL
    assert 'PYTHON=python3.8' in finding.fix


def test_a_missing_compiler_is_reported(monkeypatch):
    monkeypatch.setattr(machine, 'ros_available', lambda: True)
    monkeypatch.setattr(machine, 'find_spec', lambda _: None)
    monkeypatch.setenv('CXX', 'no-such-compiler')
    assert 'no-such-compiler' in machine.check_compiler().found
    assert machine.check_compiler().level is WARN


@pytest.mark.usefixtures('namespace')
def test_a_missing_middleware_is_reported(monkeypatch):
    monkeypatch.setenv('RMW_IMPLEMENTATION', 'rmw_absent_cpp')
    finding = machine.check_ros(needed=False)
    assert finding.level is FAIL
    assert 'rmw_absent_cpp' in finding.found
