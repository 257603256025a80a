"""A whole graph on one thread, around a toy task: slide the tip to the y that a picture shows."""

import gc
from collections import defaultdict

import pytest

from latent_wm_ros.core import Goal
from latent_wm_ros.ros import ros_available
from latent_wm_ros.runtime import tasks
from latent_wm_ros.runtime.examples import Examples
from sliders import BODY, Slider, picture, toy_model

PATIENCE = 60
NODES = ('robot', 'encoder', 'predictor', 'planner', 'controller')


class Graph:
    """The five nodes, and a probe that hears every topic."""

    def __init__(self, session, parameters, wait=True):
        from rclpy.action import ActionClient
        from rclpy.node import Node
        from rclpy.parameter import Parameter

        from latent_wm_ros.ros import topics
        from latent_wm_ros.ros.client import GoalClient
        from latent_wm_ros.ros.guard_client import GuardClient
        from latent_wm_ros.ros.messages import ReachGoal
        from latent_wm_ros.ros.nodes.__main__ import node_type

        self.session = session
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        self.nodes = {n: session.add(node_type(n), parameter_overrides=overrides) for n in NODES}
        for name, node in self.nodes.items():
            setattr(self, name, node)
            node.start()
        self.probe = session.add(Node, 'probe')
        self.heard = defaultdict(list)
        for topic in [*vars(topics).values(), topics.joints(self.robot.settings.joints)]:
            if isinstance(topic, topics.Topic):
                hear = self.heard[topic.name].append
                self.probe.create_subscription(topic.type, topic.name, hear, 1000)
        self.action = ActionClient(self.probe, ReachGoal, topics.REACH_GOAL)
        self.client = GoalClient(session)
        self.order = GuardClient(session, PATIENCE).order
        if wait:
            self.client.wait_for_graph(PATIENCE)

    @property
    def sent(self):
        return self.simulation.sent

    @property
    def simulation(self):
        return self.robot.rig.simulation

    @property
    def reports(self):
        return self.heard['command_report']

    def status(self, condition):
        """The guard's newest status, once it meets a condition."""
        statuses = self.heard['guard_status']
        self.until(lambda: statuses and condition(statuses[-1]))
        return statuses[-1]

    def begin(self):
        goal = self.robot.rig.begin(0, 'tower')
        self.robot.wake()
        return goal

    def until(self, condition):
        assert self.session.spin_until(condition, PATIENCE)

    def result(self, future):
        self.until(future.done)
        return future.result()

    def frames(self, count):
        """Let some more frames pass."""
        heard = self.heard['latent_state']
        enough = len(heard) + count
        self.until(lambda: len(heard) >= enough)

    def request(self, kind, y=0.05):
        from latent_wm_ros.ros.conversion import goal_message

        return goal_message(kind, Goal({'': picture(y)}))

    def send(self, request=None, **options):
        from latent_wm_ros.ros.messages import ReachGoal

        request = request or self.request(ReachGoal.Goal)
        return self.result(self.action.send_goal_async(request, **options))

    def send_endless_goal(self):
        self.planner.model.planner.arrives = False
        handle = self.send()
        self.until(lambda: sum(r.command.goal_id == handle.goal_id for r in self.reports) >= 3)
        return handle

    def ending(self, handle):
        return self.result(handle.get_result_async())

    def call(self, kind, name, request):
        client = self.probe.create_client(kind, name)
        self.until(client.service_is_ready)
        return self.result(client.call_async(request))

    def publish(self, topic, message):
        publisher = self.probe.create_publisher(topic.type, topic.name, topic.qos)
        self.until(lambda: publisher.get_subscription_count() >= 2)  # the probe is one
        publisher.publish(message)


@pytest.fixture
def namespace():
    from latent_wm_ros.ros.isolation import private_graph

    if not ros_available():
        pytest.skip('ROS 2 is not installed')
    # Ended sessions keep their DDS participants until collected, and discovery finds only 32.
    gc.collect()
    with private_graph() as name:
        yield name


@pytest.fixture
def session(namespace):
    from latent_wm_ros.ros.processes import in_namespace
    from latent_wm_ros.ros.session import Session

    with Session(['--ros-args', *in_namespace(namespace)]) as opened:
        yield opened


@pytest.fixture
def toy(namespace, monkeypatch):
    """Makes the toy stand in for every model and task."""
    task = tasks.Task('toy', lambda like: Slider(), ('tower',), None, None, 0, 0)
    monkeypatch.setattr('latent_wm_ros.runtime.model.Model.load', toy_model)
    monkeypatch.setattr('latent_wm_ros.ros.parameters.read_embodiment', lambda _: BODY)
    monkeypatch.setattr('latent_wm_ros.ros.rigs.lookout.read_viewpoints', lambda _: {})
    monkeypatch.setattr(
        'latent_wm_ros.runtime.evaluate.examples_of', lambda _: Examples('', {}, 0)
    )
    monkeypatch.setattr(tasks, 'task', lambda *_: task)
    return task


@pytest.fixture
def start_nodes(session):
    return lambda wait=True, **values: Graph(session, {'timeout': float(PATIENCE), **values}, wait)


@pytest.fixture
def start(toy, start_nodes):
    return start_nodes


@pytest.fixture
def graph(start):
    return start(lockstep=True)


@pytest.fixture
def station(session, namespace):
    """A robot node with no model, on a mock arm."""
    from lab import Station, running_lab

    with running_lab(namespace, size=(48, 32)) as lab:
        yield Station(session, lab)
