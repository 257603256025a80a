from contextlib import closing

import pytest

from latent_wm_ros.core import DriverError
from processes import wait_until


@pytest.mark.parametrize('own_rig', ['trossen', 'ros2_control-panda', 'interbotix'], indirect=True)
def test_a_killed_arm_goes_stale_or_raises_and_cannot_be_opened(own_rig, impatient):
    def lost():
        try:
            return len({reading.stamp for reading in own_rig.watch(robot)}) == 1
        except DriverError:
            return True

    with closing(own_rig.connect()) as robot:
        own_rig.process.kill()
        own_rig.process.wait()
        wait_until(lost)
    impatient()
    with pytest.raises(DriverError, match='address'):
        own_rig.connect()
