"""The viewer node, with the built-in model, heard as rviz2 would hear it through the layout."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

pytest.importorskip('rclpy')

from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import MismatchError, Plan
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import joints_message, plan_message
from latent_wm_ros.ros.images import image_message, read_image
from latent_wm_ros.ros.messages import ArmCommand, CommandReport, GuardStatus, LatentState, Subgoal
from latent_wm_ros.ros.nodes.viewer import ViewerNode
from latent_wm_ros.ros.rviz.projection import project
from latent_wm_ros.ros.rviz.scene import draw_arm, draw_workspace
from latent_wm_ros.ros.share import SHARE
from processes import PATIENCE

LAYOUT = yaml.safe_load((SHARE / 'config' / 'latent_wm.rviz').read_text())['Visualization Manager']
DISPLAYS = {display['Name']: display for display in LAYOUT['Displays']}
OVERLAY, IMAGINED = DISPLAYS.pop('Overlay'), DISPLAYS.pop('Imagined')  # Other nodes draw these.
TYPES = {
    f'rviz_default_plugins/{kind.__name__}': kind for kind in (Image, MarkerArray, PointCloud2)
}
ARM = Arm.load('widowx_ai')
JOINTS = ARM.named(np.array([0.4, 1.2, 0.9, -0.7, 0.3, -0.5, 0.02]))
TARGETS = JOINTS | {'joint_0': -0.6}
CODES = [5, 900, 42, 1700]
CAMERA = topics.camera('front/image_raw')


class Screen:
    def __init__(self, session, model='hanoi'):
        self.session, self.node = session, session.add(Node, 'screen')
        self.viewer = session.add(
            ViewerNode, parameter_overrides=[Parameter('model', value=model)]
        )
        self.viewer.start()
        self.shown, self.said = {}, {}
        self.node.create_timer(0.05, lambda: [out.publish(m) for out, m in self.said.values()])

    def say(self, topic, message):
        """Publish it over and over, but a goal or a plan only once."""
        publisher = self.node.create_publisher(topic.type, topic.name, topic.qos)
        publisher.publish(message)
        if topic not in (topics.GOAL_CONTENT, topics.PLAN):
            self.said[topic.name] = publisher, message

    def open(self, name):
        kind, topic = TYPES[DISPLAYS[name]['Class']], DISPLAYS[name]['Topic']
        qos = QoSProfile(
            depth=topic['Depth'],
            reliability=ReliabilityPolicy[topic['Reliability Policy'].upper()],
            durability=DurabilityPolicy[topic['Durability Policy'].upper().replace(' ', '_')],
        )
        return self.node.create_subscription(
            kind, topic['Value'], lambda message: self.shown.update({name: message}), qos
        )

    def see(self, name, wanted=lambda _: True):
        self.open(name)
        self.until(lambda: name in self.shown and wanted(self.shown[name]))
        return self.shown.pop(name)

    def until(self, condition):
        assert self.session.spin_until(condition, PATIENCE)

    def plan(self, codes):
        codes, model = np.array(codes, np.int64), self.viewer.model
        plan = Plan(model.planner.codebook[codes], np.full_like(codes, 5), codes)
        return plan_message(plan, model.encoder.identity, LatentState())

    def latent(self, code):
        return self.viewer.pack(self.viewer.model.planner.codebook[code] + 0.001)

    def cloud(self):
        cloud = self.see('Codebook')
        fields = {field.name: ('<f4', field.offset) for field in cloud.fields}
        rows = np.frombuffer(cloud.data, np.dtype(fields)).reshape(cloud.height * cloud.width)
        assert (rows.itemsize, rows.nbytes) == (cloud.point_step, cloud.row_step)
        return np.column_stack([rows[name] for name in 'xyz'])


@pytest.fixture
def screen(session, monkeypatch):
    monkeypatch.setattr('latent_wm_ros.ros.nodes.viewer.SILENCE', 1)
    return Screen(session)


def xyz(point):
    return [point.x, point.y, point.z]


def poses(markers):
    matrices = np.tile(np.eye(4), (len(markers), 1, 1))
    for matrix, marker in zip(matrices, markers, strict=True):
        turn = marker.pose.orientation
        matrix[:3, :3] = Rotation.from_quat([*xyz(turn), turn.w]).as_matrix()
        matrix[:3, 3] = xyz(marker.pose.position)
    return matrices


def flat(colour):
    return image_message(np.full((48, 64, 3), colour, np.uint8), Header(frame_id='front'))


def report(outcome):
    command = ArmCommand(joint_names=list(TARGETS), positions=list(TARGETS.values()))
    return CommandReport(outcome=outcome, command=command)


def saying(words):
    return lambda array: any(words in marker.text for marker in array.markers)


def test_every_display_gets_its_type_in_the_fixed_frame(screen):
    screen.say(topics.joints('joint_states'), joints_message(JOINTS, Header()))
    screen.say(topics.REPORT, report(CommandReport.PASSED))
    screen.say(topics.STATE, LatentState(latent=screen.latent(0)))
    screen.say(topics.SUBGOAL, Subgoal(subgoals=screen.latent(1)))
    screen.say(topics.PLAN, screen.plan(CODES))
    screen.say(topics.GOAL_CONTENT, topics.GOAL_CONTENT.type(images=[flat((0, 0, 200))]))
    screen.say(CAMERA, flat((200, 0, 0)))
    for name in DISPLAYS:
        screen.open(name)
    screen.until(lambda: screen.shown.keys() == DISPLAYS.keys())
    for message in screen.shown.values():
        frames = {part.header.frame_id for part in getattr(message, 'markers', [message])}
        assert frames == {ARM.body.root} == {LAYOUT['Global Options']['Fixed Frame']}
    offered = {each.topic_name for each in screen.viewer.publishers if 'rviz' in each.topic_name}
    assert offered == {
        f'{screen.node.get_namespace()}/{each["Topic"]["Value"]}' for each in DISPLAYS.values()
    }
    assert OVERLAY['Topic']['Value'] == topics.OVERLAY.name
    assert IMAGINED['Topic']['Value'] == topics.IMAGINED.name
    assert read_image(screen.shown['Live'])[50, 50].tolist() == [200, 0, 0]
    assert read_image(screen.shown['Goal'])[50, 50].tolist() == [0, 0, 200]


def test_the_arm_and_a_shadowed_command_stand_where_the_kinematics_put_them(screen):
    shuffled = dict(reversed(JOINTS.items())) | {'wheel': 1.0}
    screen.say(topics.joints('joint_states'), joints_message(shuffled, Header()))
    screen.say(topics.REPORT, report(CommandReport.SHADOWED))
    for name, joints in (('Arm', JOINTS), ('Commanded pose', TARGETS)):
        markers = screen.see(name).markers
        expected = ARM.body.shape_poses(ARM.vector(joints))
        np.testing.assert_allclose(poses(markers), expected, atol=1e-9)
        sizes = [shape.size for shape in ARM.body.shapes]
        np.testing.assert_allclose([xyz(marker.scale) for marker in markers], sizes, atol=0.003)
        assert len({marker.id for marker in markers}) == len(markers)


def test_a_refused_command_is_not_drawn(screen):
    screen.say(topics.REPORT, report(CommandReport.REFUSED))
    assert not screen.see('Commanded pose').markers


def test_the_plan_and_the_state_lie_on_the_points_of_their_codes(screen):
    plan = screen.plan(CODES)
    plan.goal_id.uuid[0] = 1
    screen.say(topics.PLAN, plan)
    screen.say(topics.STATE, LatentState(latent=screen.latent(900)))
    points, (line, caption, end) = screen.cloud(), screen.see('Plan').markers
    assert len(points) == len(screen.viewer.model.planner.codebook)
    assert points[:, 1].min() > ARM.profile.workspace_high[1]
    np.testing.assert_allclose([xyz(point) for point in line.points], points[CODES], atol=1e-6)
    balls = poses([*screen.see('Present state').markers, end])[:, :3, 3]
    np.testing.assert_allclose(balls, points[[900, 1700]], atol=1e-6)
    assert caption.text == 'Plan: 4 subgoals, 4 s'


def test_a_preview_says_so_and_an_empty_one_erases_the_path(screen):
    screen.say(topics.PLAN, screen.plan(CODES))
    screen.see('Plan', saying('Preview: 4 subgoals'))
    first, *_ = screen.viewer.model.planner.illustrate(Plan(None, None, CODES))
    np.testing.assert_array_equal(read_image(screen.see('Subgoals'))[6:102, 6:134], first)
    screen.say(topics.PLAN, screen.plan([]))
    line, _, end = screen.see('Plan', saying('already at the goal')).markers
    assert line.action == end.action == Marker.DELETE


def test_a_plan_of_another_codebook_is_refused(screen):
    plan = screen.plan(CODES)
    plan.codes[0] = 10**6
    with pytest.raises(MismatchError, match='does not fit the codebook'):
        screen.viewer._on_plan(plan)


def test_with_no_codebook_it_shows_an_instruction_and_a_previews_subgoals(session):
    screen = Screen(session, 'libero')
    model, blank = screen.viewer.model, screen.viewer.blank
    patches = np.zeros((3, *model.planner.plan(blank, blank).subgoals.shape[1:]), np.float32)
    plan = Plan(patches, np.full(3, 10), np.full(3, -1))
    screen.say(topics.PLAN, plan_message(plan, model.encoder.identity, LatentState()))
    screen.say(topics.GOAL_CONTENT, topics.GOAL_CONTENT.type(text='put both moka pots on ' * 3))
    assert 3 * 128 < screen.see('Subgoals').width < 4 * 128
    assert read_image(screen.see('Goal')).max() > 200  # The letters.
    with pytest.raises(MismatchError, match='does not fit the codebook'):
        screen.viewer._on_plan(
            plan_message(replace(plan, codes=np.arange(3)), model.encoder.identity, LatentState())
        )


def test_sensor_msgs_py_reads_the_cloud(request):
    clouds = pytest.importorskip(
        'sensor_msgs_py.point_cloud2', reason='sensor_msgs_py comes only with a full ROS 2 install'
    )
    screen = request.getfixturevalue('screen')
    np.testing.assert_array_equal(clouds.read_points_numpy(screen.see('Codebook')), screen.cloud())


def test_the_guard_says_why_it_holds_until_the_robot_node_falls_silent(screen):
    status = GuardStatus(mode=GuardStatus.PAUSED, holding=True, reason='Tea at the café.')
    screen.say(topics.GUARD_STATUS, status)
    screen.see('Guard', saying('Paused: holding\nTea at the caf?.'))
    screen.said.clear()
    screen.see('Guard', saying('The robot node is silent.'))


def test_the_camera_is_subscribed_to_only_while_somebody_looks(screen):
    assert not screen.node.count_subscribers(CAMERA.name)
    display = screen.open('Live')
    screen.until(lambda: screen.node.count_subscribers(CAMERA.name))
    screen.node.destroy_subscription(display)
    screen.until(lambda: not screen.node.count_subscribers(CAMERA.name))


def test_a_latched_drawing_comes_again_after_rviz_wipes_it(screen):
    screen.see('Workspace')
    screen.until(lambda: 'Workspace' in screen.shown)


def test_the_workspace_is_the_profiles_box_on_its_table():
    profile = replace(ARM.profile, table=-0.1)
    box, table = draw_workspace(profile)
    ends = np.array([xyz(point) for point in box.points])
    assert len(ends) == 24
    np.testing.assert_array_equal(ends.min(axis=0), profile.workspace_low)
    np.testing.assert_array_equal(ends.max(axis=0), profile.workspace_high)
    assert table.pose.position.z + table.scale.z / 2 == pytest.approx(-0.1)


def test_meshes_get_addresses_that_rviz_can_open(tmp_path):
    visuals = ''.join(
        f'<visual><geometry><mesh filename="{name}" scale="2 2 2"/></geometry></visual>'
        for name in ('package://mine/a.dae', 'meshes/b.stl')
    )
    base, urdf = '<link name="base_link">', tmp_path / 'mine.urdf'
    urdf.write_text(ARM.urdf.read_text().replace(base, base + visuals))
    markers = draw_arm(Arm(replace(ARM.profile, urdf=str(urdf))), JOINTS)
    meshes = {m.mesh_resource: m.scale.x for m in markers if m.type == Marker.MESH_RESOURCE}
    assert meshes == {'package://mine/a.dae': 2, f'file://{tmp_path}/meshes/b.stl': 2}


def test_joints_that_are_not_finite_are_refused():
    with pytest.raises(MismatchError, match='cannot be drawn'):
        draw_arm(ARM, JOINTS | {'joint_2': float('nan')})


def test_a_ring_of_steps_is_drawn_as_a_ring_whatever_its_latents():
    rng = np.random.default_rng(0)
    ring = rng.permutation(300)
    points = project(rng.normal(size=(300, 8)), np.array([*pairwise([*ring, ring[0]])]))
    np.testing.assert_allclose(np.linalg.norm(points[:, :2], axis=1), 0.5, atol=0.05)
    assert np.linalg.norm(np.diff(points[ring, :2], axis=0), axis=1).max() < 0.05


@pytest.mark.parametrize('edges', [np.zeros((0, 2), int), np.array([[0, 0]])])
@pytest.mark.parametrize('shape', [(1, 1), (2, 1), (9, 4)])
def test_tiny_and_unconnected_codebooks_fit_the_cube(shape, edges):
    points = project(np.random.default_rng(0).normal(size=shape), edges)
    assert points.shape == (shape[0], 3)
    assert np.abs(points).max() <= 0.5
