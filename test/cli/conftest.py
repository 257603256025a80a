from dataclasses import dataclass

import pytest

from latent_wm_ros.cli import main


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def latent_wm(tmp_path, monkeypatch, capfd, cache):
    """Runs a command line in an empty folder. An error that would be a traceback is raised."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capfd.readouterr())

    return run
