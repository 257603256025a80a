import pytest

from latent_wm_ros.core import SetupError
from latent_wm_ros.ros.parameters import PARAMETERS, ModelParameters, RobotParameters
from latent_wm_ros.ros.setups import Setup, read_assignments


def load(tmp_path, text):
    (tmp_path / 'mine.yaml').write_text(text)
    return Setup.load(tmp_path / 'mine.yaml')


def test_the_sim_setup_is_every_node_with_its_defaults():
    assert Setup.load('sim').nodes == {name: kind() for name, kind in PARAMETERS.items()}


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
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, text, words):
    with pytest.raises(SetupError, match=words):
        load(tmp_path, text)


def test_a_missing_setup_lists_the_built_in_ones():
    with pytest.raises(SetupError, match='one of: sim'):
        Setup.load('nowhere')


def test_an_assignment_needs_its_sign():
    with pytest.raises(SetupError, match='NAME:=VALUE'):
        read_assignments(['model=mine'])
