from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

from latent_wm_ros.core.environment import environment

settings.register_profile(
    'quick',
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile('quick')


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """An empty folder in place of the user's cache, for this process and its children."""
    folder = tmp_path_factory.mktemp('cache')
    monkeypatch.setenv('XDG_CACHE_HOME', str(folder))
    return folder


@pytest.fixture(scope='session')
def libero():
    """Skips a test without LIBERO, and points it, and any child process, at the tests' assets."""
    from latent_wm_ros.sim.libero import install

    if not (find_spec('libero') and install.test_assets()):
        pytest.skip('LIBERO and its assets are not installed. `make setup-all` adds them.')
    with environment({install.ASSETS: str(install.test_assets())}):
        yield
