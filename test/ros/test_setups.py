import pytest

from latent_wm_ros.core import SetupError
from latent_wm_ros.ros.parameters import PARAMETERS, ModelParameters, RobotParameters
from latent_wm_ros.ros.setups import Setup, read_assignments


def load(tmp_path, text):
    (tmp_path / 'mine.yaml').write_text(text)
    return Setup.load(tmp_path / 'mine.yaml')


def test_the_sim_setup_is_every_node_with_its_defaults():
    assert Setup.load('sim').nodes == {
        n: kind() for n, kind in PARAMETERS.items() if n not in ('viewer', 'teleop')
    }


def test_a_nodes_own_value_beats_the_shared_one_and_an_override_beats_both(tmp_path):
    setup = load(
        tmp_path,
        'parameters: {model: shared, device: cpu}\nnodes: {robot: {model: own}, encoder: }',
    )
    assert setup.nodes == {
        'robot': RobotParameters(model='own'),
        'encoder': ModelParameters(model='shared', device='cpu'),
    }
    assert setup.override(read_assignments(['model:=7', 'lockstep:=true', 'seed:=3'])).nodes == {
        'robot': RobotParameters(model='7', lockstep=True, seed=3),
        'encoder': ModelParameters(model='7', device='cpu'),
    }


@pytest.mark.parametrize(
    ('text', 'words'),
    [
        ('', 'cannot be read'),
        ('nodes: [', 'cannot be read'),
        ('nodes:\n\trobot:', 'line 2'),
        ('nodes: {robot: {model: }}', 'model is empty'),
        ('nodes: [robot]', 'cannot be read'),
        ('nodes: {}', 'cannot be read'),
        ('node: {robot: }', "mean 'nodes'"),
        ('nodes: {robbot: }', "mean 'robot'"),
        ('nodes: {robot: {lokstep: true}}', "mean 'lockstep'"),
        ('parameters: {devise: cpu}\nnodes: {encoder: }', "mean 'device'"),
        ('nodes: {robot: {lockstep: maybe}}', 'true or false'),
        ('nodes: {robot: {seed: 1.5}}', 'whole number'),
        ('nodes: {robot: {seed: -1}}', 'at least 0'),
        ('nodes: {planner: {timeout: 0}}', 'above 0'),
        ('nodes: {planner: {threads: 0}}', 'above 0'),
        ('nodes: {planner: {timeout: .nan}}', 'a number'),
        ('nodes: {encoder: {cameras: /usb-cam/image}}', 'is no topic'),
        ('nodes: {robot: {driver: trosen}}', "mean 'trossen'"),
        ('nodes: {robot: {driver: trossen, lockstep: true}}', 'Only a simulator'),
        ('nodes:\n  robot: {shadow: true}\n  robot:', "line 3.*'robot' is given twice"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, text, words):
    with pytest.raises(SetupError, match=words):
        load(tmp_path, text)


def test_a_missing_setup_lists_the_built_in_ones():
    with pytest.raises(SetupError, match='one of: arm, gazebo,'):
        Setup.load('nowhere')


@pytest.mark.parametrize(
    ('topics', 'names'),
    [
        ('', ['front']),
        ('/camera/camera/color/image_raw', ['camera']),
        ('/lab/top/image_raw/compressed,wrist/image', ['top', 'wrist']),
        ('/left/eye/image_raw,/right/eye/image_raw', ['left_eye', 'right_eye']),
    ],
)
def test_with_no_model_cameras_are_named_after_their_topics(topics, names):
    body = Setup.load('record').override({'cameras': topics}).nodes['robot'].body()
    assert [camera.name for camera in body.cameras] == names


def test_an_assignment_needs_its_sign():
    with pytest.raises(SetupError, match='NAME:=VALUE'):
        read_assignments(['model=mine'])


def test_a_real_arm_has_no_default_address():
    assert Setup.load('arm').nodes['robot'].address == ''


@pytest.mark.parametrize(
    ('values', 'nodes'),
    [
        ({'nodes': 'robot'}, ['robot']),
        ({'nodes': 'model'}, ['encoder', 'predictor', 'planner', 'controller']),
        ({'nodes': 'robot, encoder', 'rviz': 'True'}, ['robot', 'encoder', 'viewer']),
        ({'nodes': 'viewer', 'rviz': 'true'}, ['viewer']),
    ],
)
def test_each_machine_takes_the_same_arguments_and_starts_its_own_nodes(values, nodes):
    setup = Setup.load('arm').override({'device': 'cuda', 'address': 'a', 'model': 'm', **values})
    assert list(setup.nodes) == nodes
    assert {node.model for node in setup.nodes.values()} == {'m'}


def with_params(tmp_path, text, **values):
    (tmp_path / 'params.yaml').write_text(text)
    return Setup.load('sim').override({'params_file': tmp_path / 'params.yaml', **values}).nodes


def test_a_params_file_beats_the_setup_and_loses_to_an_argument(tmp_path):
    text = """
    lab:
      planner: {ros__parameters: {threads: 3, timeout: 5}}
    /lab/robot: {ros__parameters: {seed: 4, protocol: random}}
    /**: {ros__parameters: {threads: 2}}
    """
    nodes = with_params(tmp_path, text, seed='9')
    assert (nodes['planner'].threads, nodes['planner'].timeout) == (3, 5.0)
    assert (nodes['encoder'].threads, nodes['robot'].seed) == (2, 9)
    assert nodes['robot'].protocol == 'random'


@pytest.mark.parametrize(
    ('text', 'words'),
    [
        ('robot: {ros__parameters: {shadwo: true}}', "mean 'shadow'"),
        ('/**: {ros__parameters: {devise: cpu}}', "mean 'device'"),
        ('robbot: {ros__parameters: {shadow: true}}', "mean 'robot'"),
        ('robot: {ros_parameters: {shadow: true}}', 'ros__parameters'),
        ('robot: {shadow: true}', 'shadow is out of place'),
        ('/a/robot: {ros__parameters: {}}\n/b/robot: {ros__parameters: {}}', 'robot twice'),
    ],
)
def test_a_mistake_in_a_params_file_is_named(tmp_path, text, words):
    with pytest.raises(SetupError, match=words):
        with_params(tmp_path, text)
