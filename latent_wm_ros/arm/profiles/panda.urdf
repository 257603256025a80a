<?xml version="1.0"?>
<!-- The Franka Emika Panda and its hand in primitive shapes. Joint names, offsets and limits are
     the maker's, from franka_description in frankaemika/franka_ros2; shapes are approximate. -->
<robot name="panda">
  <material name="shell"><color rgba="0.93 0.93 0.93 1"/></material>
  <material name="trim"><color rgba="0.2 0.2 0.22 1"/></material>

  <link name="panda_link0">
    <visual>
      <origin xyz="-0.04 0 0.07"/>
      <geometry><box size="0.22 0.18 0.14"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_link1">
    <visual>
      <origin xyz="0 0 -0.0965"/>
      <geometry><cylinder radius="0.06" length="0.193"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_link2">
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.24"/></geometry><material name="trim"/>
    </visual>
    <visual>
      <origin xyz="0 -0.097 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.06" length="0.194"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_link3">
    <visual>
      <origin xyz="0 0 -0.07"/>
      <geometry><cylinder radius="0.06" length="0.11"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.04 0 -0.02"/>
      <geometry><box size="0.13 0.11 0.08"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_link4">
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><cylinder radius="0.058" length="0.22"/></geometry><material name="trim"/>
    </visual>
    <visual>
      <origin xyz="-0.0825 0.07 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.058" length="0.12"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_link5">
    <visual>
      <origin xyz="0 0 -0.2"/>
      <geometry><cylinder radius="0.056" length="0.11"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.075 -0.08"/>
      <geometry><box size="0.07 0.06 0.2"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_link6">
    <visual>
      <origin xyz="0 0 -0.03"/>
      <geometry><cylinder radius="0.05" length="0.17"/></geometry><material name="trim"/>
    </visual>
    <visual>
      <origin xyz="0.088 0.01 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.045" length="0.13"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_link7">
    <visual>
      <origin xyz="0 0 0.08"/>
      <geometry><cylinder radius="0.044" length="0.054"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_hand">
    <visual>
      <origin xyz="0 0 0.033"/>
      <geometry><box size="0.06 0.2 0.066"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="panda_leftfinger">
    <visual>
      <origin xyz="0 0.01 0.027"/>
      <geometry><box size="0.02 0.02 0.054"/></geometry><material name="trim"/>
    </visual>
  </link>
  <link name="panda_rightfinger">
    <visual>
      <origin xyz="0 -0.01 0.027"/>
      <geometry><box size="0.02 0.02 0.054"/></geometry><material name="trim"/>
    </visual>
  </link>
  <link name="panda_hand_tcp"/>

  <joint name="panda_joint1" type="revolute">
    <parent link="panda_link0"/><child link="panda_link1"/>
    <origin xyz="0 0 0.333"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87"/>
  </joint>
  <joint name="panda_joint2" type="revolute">
    <parent link="panda_link1"/><child link="panda_link2"/>
    <origin xyz="0 0 0" rpy="-1.5707963268 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.7628" upper="1.7628" velocity="2.175" effort="87"/>
  </joint>
  <joint name="panda_joint3" type="revolute">
    <parent link="panda_link2"/><child link="panda_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.5707963268 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87"/>
  </joint>
  <joint name="panda_joint4" type="revolute">
    <parent link="panda_link3"/><child link="panda_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963268 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.0718" upper="-0.0698" velocity="2.175" effort="87"/>
  </joint>
  <joint name="panda_joint5" type="revolute">
    <parent link="panda_link4"/><child link="panda_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.5707963268 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12"/>
  </joint>
  <joint name="panda_joint6" type="revolute">
    <parent link="panda_link5"/><child link="panda_link6"/>
    <origin xyz="0 0 0" rpy="1.5707963268 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.0175" upper="3.7525" velocity="2.61" effort="12"/>
  </joint>
  <joint name="panda_joint7" type="revolute">
    <parent link="panda_link6"/><child link="panda_link7"/>
    <origin xyz="0.088 0 0" rpy="1.5707963268 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12"/>
  </joint>
  <joint name="panda_hand_joint" type="fixed">
    <parent link="panda_link7"/><child link="panda_hand"/>
    <origin xyz="0 0 0.107" rpy="0 0 -0.7853981634"/>
  </joint>
  <joint name="panda_finger_joint1" type="prismatic">
    <parent link="panda_hand"/><child link="panda_leftfinger"/>
    <origin xyz="0 0 0.0584"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.2" effort="20"/>
  </joint>
  <joint name="panda_finger_joint2" type="prismatic">
    <parent link="panda_hand"/><child link="panda_rightfinger"/>
    <origin xyz="0 0 0.0584"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" velocity="0.2" effort="20"/>
    <mimic joint="panda_finger_joint1"/>
  </joint>
  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/><child link="panda_hand_tcp"/>
    <origin xyz="0 0 0.1034"/>
  </joint>
</robot>
