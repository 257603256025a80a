import pytest
from hypothesis import HealthCheck, settings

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
