"""A toy task and its model: slide the tip to the y that a picture shows."""

import numpy as np

from latent_wm_ros.arm import STATE, Arm
from latent_wm_ros.core import Camera, Embodiment, Goal, Guidance, Plan, Reading, Status, Verdict

ARM = Arm.load('widowx_ai')
BODY = Embodiment(
    ARM.name, ARM.joints, (Camera('front', 4, 6),), STATE, ARM.cartesian_steps(0.01), rate=10.0
)
ELBOW_UP = dict(zip(ARM.limits, (0, 1.5, 1.2, -1.2, 0, 0, 0), strict=True))


def picture(y):
    return np.full((4, 6, 3), np.clip(round(128 + 1000 * y), 0, 255), np.uint8)


class Slider:
    embodiment = BODY
    budget = 100
    time = 0

    def reset(self, seed, protocol):
        self.joints = ARM.reach(np.array([0.3, -0.05, 0.1]), 0.02, ELBOW_UP)
        self.sent, self.steps = [], []
        return Goal({'front': picture(0.05)})

    def read(self):
        return Reading(self.joints, self.time)

    def pictures(self):
        return {'front': picture(ARM.state(self.joints)[1])}

    def advance(self, seconds):
        self.time += round(seconds * 1e9)
        self.steps.append(self.joints)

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
    edges = np.zeros((0, 2), np.int64)
    codebook = np.linspace(-0.1, 0.1, 5, dtype=np.float32).reshape(5, 1, 1)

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
