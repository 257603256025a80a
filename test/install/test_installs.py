"""The three installs, each from a copy of the sources into a new environment.

The environments borrow this one's libraries through links, so that nothing is downloaded.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from latent_wm_ros.ros import ros_available

TOP = Path(__file__).parents[2]
SOURCES = ('action', 'config', 'latent_wm_ros', 'launch', 'msg', 'srv', 'test')
SEED = '500000'

needs_wheels = pytest.mark.skipif(
    not ros_available() or not Path(sys.prefix, 'share', 'ament_cmake').is_dir(),
    reason='the ros extra is not installed',
)


def run(*command, cwd, **variables):
    scripts = sysconfig.get_path('scripts')
    ended = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={
            **os.environ,
            'PYTHONPATH': '',
            'PATH': scripts + os.pathsep + os.environ['PATH'],
            'AMENT_PREFIX_PATH': sys.prefix,
            **variables,
        },
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended


def environment(folder, *without):
    """The scripts folder of an environment with every library here but this package."""
    venv.create(folder, symlinks=True)
    (libraries,) = folder.glob('lib/python*/site-packages')
    for entry in Path(sysconfig.get_path('purelib')).iterdir():
        if not any(map(entry.match, ('*latent_wm_ros*', '*.pth', *without))):
            (libraries / entry.name).symlink_to(entry)
    return folder / 'bin'


def pip_install(scripts, requirement):
    options = ['--no-index', '--no-build-isolation', '--no-compile']
    run(scripts / 'python', '-m', 'pip', 'install', *options, requirement, cwd=scripts)


def demo(command, folder, **variables):
    """Run the demo from an empty folder, and return its report."""
    folder.mkdir()
    ended = run(*command, 'demo', '--seed', SEED, '--json', cwd=folder, **variables)
    report = json.loads(ended.stdout)
    assert report['solved']
    assert (folder / report['video']).stat().st_size > 0
    return report


@pytest.fixture
def sources(tmp_path):
    copy = tmp_path / 'sources'
    for name in SOURCES:
        shutil.copytree(TOP / name, copy / name, ignore=shutil.ignore_patterns('__pycache__'))
    for file in filter(Path.is_file, TOP.iterdir()):
        shutil.copy(file, copy)
    return copy


def test_the_wheel_is_pure_and_whole_and_runs_the_demo_without_ros(sources, tmp_path):
    files = {
        str(f.relative_to(sources)) for f in sources.glob('latent_wm_ros/**/*') if f.is_file()
    }
    run(sys.executable, '-m', 'build', '--no-isolation', cwd=sources)  # By way of the sdist.
    (wheel,) = sources.glob('dist/*-py3-none-any.whl')
    with zipfile.ZipFile(wheel) as archive:
        assert files <= set(archive.namelist())
    scripts = environment(tmp_path / 'environment', 'rclpy')
    pip_install(scripts, wheel)
    shutil.rmtree(sources)
    assert demo([scripts / 'latent-wm'], tmp_path / 'elsewhere')['via'] == 'direct'
    with pytest.raises(AssertionError, match=r'latent-wm: This needs ROS 2'):
        run(scripts / 'latent-wm', 'run', 'sim', cwd=tmp_path)


@needs_wheels
def test_from_git_with_the_ros_extra_the_demo_builds_the_messages(sources, tmp_path, cache):
    git = ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid']
    for step in (['init'], ['add', '.'], ['commit', '--no-gpg-sign', '-m', 'Everything']):
        run(*git, *step, cwd=sources)
    scripts = environment(tmp_path / 'environment')
    pip_install(scripts, f'latent_wm_ros[ros] @ git+file://localhost{sources}')
    shutil.rmtree(sources)
    assert demo([scripts / 'latent-wm'], tmp_path / 'elsewhere')['via'] == 'ros'
    assert len(list(cache.glob('latent_wm_ros/messages/*/lib'))) == 1


@needs_wheels
def test_colcon_installs_everything_and_needs_no_cache(sources, tmp_path, cache):
    python = environment(tmp_path / 'environment') / 'python'
    definition = f'-DPython3_EXECUTABLE={python}'
    run('colcon', 'build', '--base-paths', sources, '--cmake-args', definition, cwd=tmp_path)
    shutil.rmtree(sources)
    prefix = tmp_path / 'install' / 'latent_wm_ros'
    sourced = ['sh', '-c', f'. {tmp_path}/install/setup.sh && exec "$@"', 'sh']
    assert demo([*sourced, 'latent-wm'], tmp_path / 'elsewhere')['via'] == 'ros'
    assert not list(cache.glob('latent_wm_ros/messages/*'))
    assert (prefix / 'share/latent_wm_ros/launch/sim.launch.py').is_file()
    nodes = {path.name for path in (prefix / 'lib/latent_wm_ros').iterdir()}
    assert nodes == {'controller', 'encoder', 'planner', 'predictor', 'robot', 'teleop', 'viewer'}
