<?xml version="1.0"?>
<!-- The Trossen WidowX AI in primitive shapes. Offsets, limits and masses are the maker's;
     shapes and inertias are approximate. Only the hand collides. -->
<robot name="widowx_ai">
  <mujoco><compiler discardvisual="false" fusestatic="false"/></mujoco>
  <material name="shell"><color rgba="0.17 0.18 0.2 1"/></material>
  <material name="metal"><color rgba="0.62 0.64 0.68 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.03"/><mass value="0.5"/>
      <inertia ixx="4e-4" iyy="4e-4" izz="4e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.004"/>
      <geometry><box size="0.1 0.1 0.008"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.033"/>
      <geometry><cylinder radius="0.034" length="0.05"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="link_1">
    <inertial>
      <origin xyz="0.01 0 0.03"/><mass value="0.15"/>
      <inertia ixx="1e-4" iyy="1e-4" izz="1e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.01 0 0.016"/>
      <geometry><box size="0.06 0.076 0.03"/></geometry><material name="metal"/>
    </visual>
  </link>
  <link name="link_2">
    <inertial>
      <origin xyz="-0.132 0 0"/><mass value="1.15"/>
      <inertia ixx="6e-4" iyy="0.014" izz="0.014" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.031" length="0.07"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.132 0 0"/>
      <geometry><box size="0.264 0.03 0.03"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="-0.264 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.031" length="0.07"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="link_3">
    <inertial>
      <origin xyz="0.15 0 0.055"/><mass value="0.69"/>
      <inertia ixx="5e-4" iyy="0.006" izz="0.006" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.025 0 0.03" rpy="0 -0.876 0"/>
      <geometry><box size="0.085 0.05 0.034"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.14 0 0.06"/>
      <geometry><box size="0.2 0.028 0.028"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0.245 0 0.06" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.029" length="0.062"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="link_4">
    <inertial>
      <origin xyz="0.05 0 0.05"/><mass value="0.46"/>
      <inertia ixx="3e-4" iyy="3e-4" izz="3e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.03 0 0.034" rpy="0 -0.4 0"/>
      <geometry><box size="0.07 0.045 0.014"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0.06775 0 0.053"/>
      <geometry><cylinder radius="0.028" length="0.036"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="link_5">
    <inertial>
      <origin xyz="0 0 -0.04"/><mass value="0.37"/>
      <inertia ixx="2e-4" iyy="2e-4" izz="2e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.003 0 -0.0455" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.029" length="0.05"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="link_6">
    <inertial>
      <origin xyz="0.04 0 0"/><mass value="0.55"/>
      <inertia ixx="6e-4" iyy="4e-4" izz="6e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.005 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.024" length="0.012"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0.037 0 0"/>
      <geometry><box size="0.052 0.056 0.056"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0705 0 0"/>
      <geometry><box size="0.015 0.14 0.036"/></geometry><material name="shell"/>
    </visual>
    <collision name="palm">
      <origin xyz="0.0705 0 0"/>
      <geometry><box size="0.015 0.14 0.036"/></geometry>
    </collision>
  </link>
  <link name="left_finger">
    <inertial>
      <origin xyz="0.02 -0.015 0"/><mass value="0.08"/>
      <inertia ixx="2e-5" iyy="4e-5" izz="4e-5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.002 -0.011 0"/>
      <geometry><box size="0.02 0.02 0.03"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0.03475 -0.0195 0"/>
      <geometry><box size="0.0695 0.007 0.018"/></geometry><material name="shell"/>
    </visual>
    <collision name="left_pad">
      <origin xyz="0.03475 -0.0195 0"/>
      <geometry><box size="0.0695 0.007 0.018"/></geometry>
    </collision>
  </link>
  <link name="right_finger">
    <inertial>
      <origin xyz="0.02 0.015 0"/><mass value="0.08"/>
      <inertia ixx="2e-5" iyy="4e-5" izz="4e-5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.002 0.011 0"/>
      <geometry><box size="0.02 0.02 0.03"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0.03475 0.0195 0"/>
      <geometry><box size="0.0695 0.007 0.018"/></geometry><material name="shell"/>
    </visual>
    <collision name="right_pad">
      <origin xyz="0.03475 0.0195 0"/>
      <geometry><box size="0.0695 0.007 0.018"/></geometry>
    </collision>
  </link>
  <link name="tip"/>

  <joint name="joint_0" type="revolute">
    <parent link="base_link"/><child link="link_1"/>
    <origin xyz="0 0 0.05725"/><axis xyz="0 0 1"/>
    <limit lower="-3.054" upper="3.054" velocity="3.375" effort="27"/>
  </joint>
  <joint name="joint_1" type="revolute">
    <parent link="link_1"/><child link="link_2"/>
    <origin xyz="0.02 0 0.04625"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="3.142" velocity="3.375" effort="27"/>
  </joint>
  <joint name="joint_2" type="revolute">
    <parent link="link_2"/><child link="link_3"/>
    <origin xyz="-0.264 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="2.356" velocity="3.375" effort="27"/>
  </joint>
  <joint name="joint_3" type="revolute">
    <parent link="link_3"/><child link="link_4"/>
    <origin xyz="0.245 0 0.06"/><axis xyz="0 -1 0"/>
    <limit lower="-1.571" upper="1.571" velocity="7" effort="7"/>
  </joint>
  <joint name="joint_4" type="revolute">
    <parent link="link_4"/><child link="link_5"/>
    <origin xyz="0.06775 0 0.0455"/><axis xyz="0 0 -1"/>
    <limit lower="-1.571" upper="1.571" velocity="7" effort="7"/>
  </joint>
  <joint name="joint_5" type="revolute">
    <parent link="link_5"/><child link="link_6"/>
    <origin xyz="0.02895 0 -0.0455"/><axis xyz="1 0 0"/>
    <limit lower="-3.142" upper="3.142" velocity="7" effort="7"/>
  </joint>
  <!-- The rail is 0.044 m long, but the arm's controller allows 0.040. -->
  <joint name="left_carriage_joint" type="prismatic">
    <parent link="link_6"/><child link="left_finger"/>
    <origin xyz="0.0865 0.023 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.0875" effort="15"/>
  </joint>
  <joint name="right_carriage_joint" type="prismatic">
    <parent link="link_6"/><child link="right_finger"/>
    <origin xyz="0.0865 -0.023 0"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" velocity="0.0875" effort="15"/>
    <mimic joint="left_carriage_joint"/>
  </joint>
  <joint name="tip_joint" type="fixed">
    <parent link="link_6"/><child link="tip"/>
    <origin xyz="0.156 0 0"/>
  </joint>
</robot>
