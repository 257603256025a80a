"""A ROS domain of one's own, for demos, evaluation and tests."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from latent_wm_ros.core.environment import environment

_DOMAINS = range(32, 102)  # People pick low ones, and the ports of higher ones may be in use.


@contextmanager
def private_graph() -> Iterator[str]:
    """Keep the nodes made meanwhile, children's too, on this machine. Yield their namespace.

    The domain is drawn at random. The namespace keeps apart two graphs that draw the same one,
    and keeps their commands from any real arm.
    """
    confined = {
        'ROS_DOMAIN_ID': str(secrets.choice(_DOMAINS)),
        'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST',
        'ROS_STATIC_PEERS': '',
        'ROS_DISCOVERY_SERVER': '',
    }
    if os.environ.get('ROS_DISTRO') == 'humble':  # Later ones warn about this older name.
        confined['ROS_LOCALHOST_ONLY'] = '1'
    with environment(confined):
        yield f'/private_{secrets.token_hex(4)}'
