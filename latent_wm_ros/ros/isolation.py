"""A ROS domain of one's own, for demos, evaluation and tests."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from latent_wm_ros.core.environment import environment

_DOMAINS = range(32, 102)  # People pick low ones, and the ports of higher ones may be in use.

# ROS's own localhost setting limits discovery, but still listens on every interface.
_LOOPBACK = {
    'RMW_IMPLEMENTATION': 'rmw_fastrtps_cpp',
    'FASTRTPS_DEFAULT_PROFILES_FILE': str(Path(__file__).with_name('loopback.xml')),
    'ROS_AUTOMATIC_DISCOVERY_RANGE': 'SYSTEM_DEFAULT',  # Leaves discovery to that profile.
    'ROS_LOCALHOST_ONLY': '',
    'ROS_STATIC_PEERS': '',
    'ROS_DISCOVERY_SERVER': '',
}


@contextmanager
def private_graph() -> Iterator[str]:
    """Keep the nodes made meanwhile, children's too, on loopback. Yield their namespace.

    The domain is drawn at random. The namespace keeps apart two graphs that draw the same one,
    and keeps their commands from any real arm.
    """
    with environment({**_LOOPBACK, 'ROS_DOMAIN_ID': str(secrets.choice(_DOMAINS))}):
        yield f'/private_{secrets.token_hex(4)}'
