<!-- MuJoCo's own settings, lights and floor. Group 0 collides, and group 1 is seen. -->
<mujoco model="hanoi">
  <compiler angle="radian"/>
  <option timestep="0.00625" integrator="implicitfast" tolerance="1e-6">
    <flag multiccd="enable"/>
  </option>
  <statistic extent="0.8" center="0.2 0 0.1"/>
  <visual>
    <headlight ambient="0.5 0.5 0.5" diffuse="0.22 0.22 0.22" specular="0 0 0"/>
    <map znear="0.1" zfar="10" shadowclip="0.7"/>
  </visual>
  <worldbody>
    <light directional="true" pos="0.7 -0.4 1.2" diffuse="0.45 0.44 0.42" specular="0.15 0.15 0.15"/>
    <geom name="table" type="plane" size="1 1 1" contype="12" conaffinity="0"/>
  </worldbody>
</mujoco>
