import pytest

import toys
from latent_wm_ros.core import LatentWMError
from latent_wm_ros.nn.model_files import write_model
from latent_wm_ros.runtime import journal
from processes import running, wait_until
from toy_jobs import evaluate_scripted

pytestmark = pytest.mark.usefixtures('cache')

SEEDS = range(500_000, 500_005)


def lengths(model, **settings):
    return [outcome.frames for outcome in evaluate_scripted(model, SEEDS, **settings)]


@pytest.fixture
def interrupted(tmp_path, monkeypatch, cache):
    """A model whose evaluation was killed after three episodes of 1 frame. Later ones take 2."""
    write_model(tmp_path / 'model', toys.model())
    monkeypatch.setenv('HANG_ON_SEED', str(SEEDS[3]))
    with running(evaluate_scripted, tmp_path / 'model', SEEDS):
        wait_until(lambda: len(list(cache.rglob('*.json'))) == 3)
    monkeypatch.delenv('HANG_ON_SEED')
    monkeypatch.setenv('TRIAL_FRAMES', '2')
    return tmp_path / 'model'


def test_a_killed_evaluation_resumes_and_then_leaves_nothing(interrupted):
    outcomes = evaluate_scripted(interrupted, SEEDS)
    assert [outcome.seed for outcome in outcomes] == list(SEEDS)
    assert [outcome.frames for outcome in outcomes] == [1, 1, 1, 2, 2]
    assert [outcome.reason for outcome in outcomes] == ['', 'Lost.', '', 'Lost.', '']
    assert not list(journal.folder().iterdir())


def test_results_of_another_protocol_code_or_model_are_not_reused(interrupted):
    assert lengths(interrupted, protocol='tower') == [2] * 5
    assert lengths(interrupted, code='edited') == [2] * 5
    interrupted.rename(interrupted.with_name('old'))
    write_model(interrupted, toys.model(seed=1))
    assert lengths(interrupted) == [2] * 5


def test_the_code_fingerprint_follows_source_and_not_bytecode(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, '_PACKAGE', tmp_path)
    (tmp_path / '__pycache__').mkdir()
    (tmp_path / 'planner.py').write_text('radius = 1')
    before = journal.code_fingerprint()
    (tmp_path / '__pycache__' / 'planner.pyc').touch()
    assert journal.code_fingerprint() == before
    (tmp_path / 'planner.py').write_text('radius = 2')
    assert journal.code_fingerprint() != before


def test_an_unknown_protocol_lists_the_choices():
    with pytest.raises(LatentWMError, match=r"no protocol 'towr'\. Choose random, tower"):
        lengths('hanoi', protocol='towr')
