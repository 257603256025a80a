import os
import socket
import sys
from pathlib import Path

import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from rclpy.node import Node

from latent_wm_ros.ros.isolation import private_graph


def udp_addresses():
    """The addresses that this process listens on."""
    ours = {link.resolve().name for link in Path('/proc/self/fd').iterdir()}
    rows = [line.split() for line in Path('/proc/net/udp').read_text().splitlines()[1:]]
    numbers = [int(row[1][:8], 16) for row in rows if f'socket:[{row[9]}]' in ours]
    return {socket.inet_ntoa(number.to_bytes(4, sys.byteorder)) for number in numbers}


def test_a_private_graph_listens_on_loopback_alone(session):
    session.add(Node, 'listener')
    assert udp_addresses() == {'127.0.0.1'}


def test_private_graphs_differ_and_leave_the_environment_as_it_was(monkeypatch):
    monkeypatch.setenv('ROS_DOMAIN_ID', '7')
    before = dict(os.environ)
    with private_graph() as first, private_graph() as second:
        assert first != second
        assert os.environ['ROS_DOMAIN_ID'] != '7'
    assert os.environ == before
