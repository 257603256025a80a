"""In lockstep the graph is the in-process agent: the same targets, bit for bit."""

from dataclasses import replace

import pytest
import torch

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from latent_wm_ros.core import Status
from latent_wm_ros.ros.trials import RosTrials
from latent_wm_ros.runtime.evaluate import DirectTrials
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.sim import HanoiSimulation

SEED = 500_000


class Recorded(HanoiSimulation):
    """Two moves from the goal. Under `disturbed`, the tower with a budget that runs out."""

    budget = 0

    def __init__(self, sent):
        super().__init__()
        self.sent = sent

    def reset(self, seed, protocol):
        if protocol == 'disturbed':
            self.budget = 20
            return super().reset(seed, protocol)
        self.budget = 200
        return super().reset(seed, protocol, start=(0, 0, 0, 0), goal=(1, 2, 0, 0))

    def send(self, targets):
        self.targets = dict(targets)
        return super().send(targets)

    def advance(self, seconds):
        self.sent.append(self.targets)
        super().advance(seconds)


def play(trials):
    sent = []
    recorded = replace(task('hanoi'), simulation=lambda like: Recorded(sent))
    with trials('hanoi', recorded, 'cpu') as opened:
        outcomes = [opened.run(SEED, protocol) for protocol in ('disturbed', 'random')]
    return outcomes, sent


@pytest.fixture
def one_thread():
    """As the nodes have. More would add the same numbers in another order."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


def test_the_built_in_model_acts_alike_in_one_process_and_in_five(one_thread):
    outcomes, sent = play(DirectTrials)
    assert [outcome.status for outcome in outcomes] == [Status.RUNNING, Status.REACHED]
    assert play(RosTrials) == (outcomes, sent)


def test_parts_with_memory_act_alike_though_every_frame_comes_many_times(toy, graph):
    with DirectTrials('toy', toy) as direct:
        outcome = direct.run(0, 'tower')
        expected = direct._simulation.steps
    assert outcome.success
    graph.probe.create_timer(0.004, graph.robot.rig.publish_frame)
    graph.frames(5)
    for _ in range(2):
        goal = graph.begin()
        graph.client.wait_for_graph(60, graph.robot.rig.stamp)
        graph.client.reach(goal)
        assert graph.simulation.steps == expected
