import multiprocessing
import os

import pytest

from latent_wm_ros.core import DatasetError, LatentWMError
from latent_wm_ros.runtime.workers import run_jobs
from toy_jobs import obedient


def test_workers_have_one_thread_and_the_parent_keeps_its_own(monkeypatch):
    monkeypatch.setenv('OMP_NUM_THREADS', '7')
    before, results = dict(os.environ), []
    run_jobs(obedient, ['OMP_NUM_THREADS', 'LP_NUM_THREADS'] * 3, results.append, processes=2)
    assert results == ['1'] * 6
    assert os.environ == before


@pytest.mark.parametrize(
    ('job', 'error', 'text'),
    [
        ('refuse', DatasetError, '^No play.$'),
        ('die', LatentWMError, 'worker process died'),
        ('NO_SUCH_VARIABLE', RuntimeError, r'(?s)in _obey.*KeyError'),
    ],
)
def test_a_failure_reaches_the_parent_and_stops_every_worker(job, error, text):
    with pytest.raises(error, match=text):
        run_jobs(obedient, [job, *['PATH'] * 9], lambda _: None, processes=2)
    assert not multiprocessing.active_children()
