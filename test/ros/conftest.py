"""A whole graph on one thread, around a toy task: slide the tip to the y that a picture shows."""

from collections import defaultdict

import numpy as np
import pytest

from latent_wm_ros.arm import STATE, Arm
from latent_wm_ros.core import Camera, Embodiment, Goal, Guidance, Plan, Reading, Status, Verdict
from latent_wm_ros.ros import ros_available
from latent_wm_ros.runtime import tasks

PATIENCE = 60
ARM = Arm.load('widowx_ai')
BODY = Embodiment(
    ARM.name, ARM.joints, (Camera('front', 4, 6),), STATE, ARM.cartesian_steps(0.01), rate=50.0
)
ELBOW_UP = dict(zip(ARM.limits, (0, 1.5, 1.2, -1.2, 0, 0, 0), strict=True))


def picture(y):
    return np.full((4, 6, 3), np.clip(round(128 + 1000 * y), 0, 255), np.uint8)


class Slider:
    embodiment = BODY
    budget = 100

    def reset(self, seed, protocol):
        self.joints = ARM.reach(np.array([0.3, -0.05, 0.1]), 0.02, ELBOW_UP)
        self.sent = []
        return Goal({'front': picture(0.05)})

    def read(self):
        return Reading({'front': picture(ARM.state(self.joints)[1])}, self.joints)

    def send(self, targets):
        self.sent.append(targets)
        self.joints = targets
        return targets

    def judge(self):
        return Verdict(bool(abs(ARM.state(self.joints)[1] - 0.05) < 0.005), False, 1, 1)

    def close(self):
        pass


class Smoothing:
    """The toy's parts remember earlier frames, so a frame seen twice changes every action."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.last = None

    def smooth(self, value):
        self.last = value if self.last is None else (3 * value + self.last) / 4
        return self.last


class ToyEncoder(Smoothing):
    identity = 'toy'

    def encode(self, observation):
        return self.smooth(self.encode_goal(observation))

    def encode_goal(self, goal):
        return np.array([[goal.images['front'].mean() - 128]], np.float32) / 1000


class ToyController(Smoothing):
    def act(self, latent, subgoals):
        step = self.smooth(np.clip(50 * (subgoals[0] - latent).item(), -1, 1))
        return np.array([[0, step, 0, -0.5]], np.float32)


class ToyPredictor:
    def predict(self, latent, actions):
        return latent + 0.01 * actions[:, 1].cumsum().reshape(-1, 1, 1)


class ToyPlanner:
    arrives = True

    def reset(self):
        self.goal = None

    def set_goal(self, goal):
        self.goal, self.frames = goal, 0

    def step(self, latent):
        self.frames += 1
        distance = abs(self.goal - latent).item()
        if distance < 0.002 and self.arrives:
            return Guidance(Status.REACHED, progress=1.0)
        plan = self.plan(latent, self.goal) if self.frames == 1 else None
        return Guidance(Status.RUNNING, self.goal[None], max(0, 1 - 10 * distance), 7, plan)

    def plan(self, start, goal):
        return Plan(np.stack([(start + goal) / 2, goal]), np.array([10, 15]), np.array([3, 4]))

    def illustrate(self, plan):
        return [picture(subgoal.item()) for subgoal in plan.subgoals]


def toy_model(*_, **__):
    from latent_wm_ros.runtime import Model

    return Model(
        embodiment=BODY,
        encoder=ToyEncoder(),
        predictor=ToyPredictor(),
        planner=ToyPlanner(),
        controller=ToyController(),
    )


class Graph:
    """The five nodes, and a probe that hears every topic."""

    def __init__(self, session, parameters):
        from rclpy.action import ActionClient
        from rclpy.node import Node
        from rclpy.parameter import Parameter

        from latent_wm_ros.ros import topics
        from latent_wm_ros.ros.client import GoalClient
        from latent_wm_ros.ros.messages import ReachGoal
        from latent_wm_ros.ros.nodes.__main__ import node_type
        from latent_wm_ros.ros.parameters import PARAMETERS

        self.session = session
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        self.nodes = {
            n: session.add(node_type(n), parameter_overrides=overrides) for n in PARAMETERS
        }
        for name, node in self.nodes.items():
            setattr(self, name, node)
            node.start()
        self.probe = session.add(Node, 'probe')
        self.heard = defaultdict(list)
        for topic in vars(topics).values():
            if isinstance(topic, topics.Topic):
                hear = self.heard[topic.name].append
                self.probe.create_subscription(topic.type, topic.name, hear, 1000)
        self.action = ActionClient(self.probe, ReachGoal, topics.REACH_GOAL)
        self.client = GoalClient(session)
        self.client.wait_for_graph(PATIENCE)

    @property
    def sent(self):
        return self.robot.simulation.sent

    def until(self, condition):
        assert self.session.spin_until(condition, PATIENCE)

    def result(self, future):
        self.until(future.done)
        return future.result()

    def frames(self, count):
        """Let the robot publish some more frames."""
        heard = self.heard['joint_states']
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
        self.until(lambda: len(self.sent) >= 3)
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
    task = tasks.Task('toy', Slider, ('tower',), play=None, episodes=0, encoder='')
    monkeypatch.setattr('latent_wm_ros.runtime.model.Model.load', toy_model)
    monkeypatch.setattr('latent_wm_ros.ros.nodes.robot.read_embodiment', lambda _: BODY)
    monkeypatch.setattr(tasks, 'task', lambda _: task)
    return task


@pytest.fixture
def start(toy, session):
    return lambda **parameters: Graph(session, {'timeout': float(PATIENCE), **parameters})


@pytest.fixture
def graph(start):
    return start(lockstep=True)
