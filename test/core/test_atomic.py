from pathlib import Path

import pytest

from latent_wm_ros.core.atomic import atomic_file, atomic_folder, write_atomically


def interrupt_while_writing(path):
    with atomic_file(path) as draft:
        draft.write_text('half')
        raise KeyboardInterrupt


def test_an_interrupted_write_keeps_the_old_file_and_nothing_else(tmp_path):
    write_atomically(tmp_path / 'file', b'old')
    with pytest.raises(KeyboardInterrupt):
        interrupt_while_writing(tmp_path / 'file')
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {'file': 'old'}


def test_a_folder_appears_only_when_it_is_whole(tmp_path):
    folder = tmp_path / 'new' / 'folder'
    with atomic_folder(folder) as draft:
        (draft / 'file').write_text('whole')
        assert not folder.exists()
    assert (folder / 'file').read_text() == 'whole'


def test_a_folder_that_was_filled_meanwhile_is_kept(tmp_path):
    with pytest.raises(FileExistsError), atomic_folder(tmp_path / 'folder'):
        write_atomically(tmp_path / 'folder' / 'theirs', b'')
    assert [path.name for path in tmp_path.rglob('*')] == ['folder', 'theirs']


def test_the_working_folder_is_filled_and_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with atomic_folder(Path()) as draft:
        (draft / 'file').touch()
    assert list(Path().iterdir()) == [Path('file')]
