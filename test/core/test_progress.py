import sys

from latent_wm_ros.core import progress as module
from latent_wm_ros.core.progress import progress


def test_a_log_gets_plain_lines_on_standard_error(capsys, monkeypatch):
    monkeypatch.setattr(module, 'SECONDS_BETWEEN_LINES', 0)
    with progress('Working', 10, done=4) as advance:
        advance()
        advance(5)
    out, err = capsys.readouterr()
    assert not out
    assert [line.split()[1] for line in err.splitlines()] == ['4/10', '5/10', '10/10']


def test_a_terminal_gets_a_bar_whose_text_is_not_markup(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, 'isatty', lambda: True)
    with progress('Reading [/play]', 10) as advance:
        advance(10)
    out, err = capsys.readouterr()
    assert not out
    assert all(part in err for part in ('Reading [/play]', '━', '10/10'))
