<!-- What surrounds the arm and the puzzle. Group 0 collides, and group 1 is seen. -->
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
    <light directional="true" pos="0.7 -0.4 1.2" dir="-0.42 0.36 -1" diffuse="0.45 0.44 0.42"
           specular="0.15 0.15 0.15"/>
    <camera name="front" pos="0.78 0 0.21" xyaxes="0 1 0 -0.28 0 0.96" fovy="27.5"/>
    <camera name="film" pos="0.98 -0.42 0.46" xyaxes="0.48 0.877 0 -0.265 0.145 0.953" fovy="35"/>
    <geom name="table" type="plane" size="1 1 1" contype="12" conaffinity="0"/>
    <geom type="box" size="0.55 0.7 0.015" pos="0.05 0 -0.015" rgba="0.86 0.85 0.82 1"
          group="1" contype="0" conaffinity="0"/>
    <geom type="box" size="0.01 3 1.5" pos="-0.51 0 0.5" rgba="0.72 0.8 0.88 1"
          group="1" contype="0" conaffinity="0"/>
  </worldbody>
</mujoco>
