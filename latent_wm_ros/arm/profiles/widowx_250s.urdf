<?xml version="1.0"?>
<!-- The Interbotix WidowX 250 S in primitive shapes. Joint names, offsets and limits are Trossen
     Robotics', from wx250s in Interbotix/interbotix_ros_manipulators; shapes are approximate. -->
<robot name="widowx_250s">
  <material name="shell"><color rgba="0.12 0.12 0.13 1"/></material>
  <material name="metal"><color rgba="0.35 0.36 0.38 1"/></material>

  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.034"/>
      <geometry><cylinder radius="0.07" length="0.068"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="-0.11 0 0.025"/>
      <geometry><box size="0.12 0.1 0.05"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="shoulder_link">
    <visual>
      <origin xyz="0 0 0.026"/>
      <geometry><box size="0.05 0.1 0.052"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="upper_arm_link">
    <visual>
      <origin xyz="0 0 0.02"/>
      <geometry><box size="0.035 0.105 0.07"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.15"/>
      <geometry><box size="0.02 0.02 0.2"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0.028 0 0.25"/>
      <geometry><box size="0.075 0.1 0.035"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="upper_forearm_link">
    <visual>
      <origin xyz="0.065 0 0"/>
      <geometry><box size="0.13 0.02 0.02"/></geometry><material name="metal"/>
    </visual>
    <visual>
      <origin xyz="0.152 0 0"/>
      <geometry><box size="0.046 0.04 0.046"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="lower_forearm_link">
    <visual>
      <origin xyz="0.045 0 0"/>
      <geometry><box size="0.09 0.045 0.03"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="wrist_link">
    <visual>
      <origin xyz="0.035 0 0.01"/>
      <geometry><box size="0.06 0.05 0.048"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="gripper_link">
    <visual>
      <origin xyz="0.022 0 0"/>
      <geometry><box size="0.044 0.05 0.04"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.055 0 0"/>
      <geometry><box size="0.022 0.103 0.04"/></geometry><material name="metal"/>
    </visual>
  </link>
  <link name="left_finger_link">
    <visual>
      <origin xyz="0.03 -0.009 0"/>
      <geometry><box size="0.06 0.012 0.02"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="right_finger_link">
    <visual>
      <origin xyz="0.03 0.009 0"/>
      <geometry><box size="0.06 0.012 0.02"/></geometry><material name="shell"/>
    </visual>
  </link>
  <link name="ee_gripper_link"/>

  <joint name="waist" type="revolute">
    <parent link="base_link"/><child link="shoulder_link"/>
    <origin xyz="0 0 0.072"/><axis xyz="0 0 1"/>
    <limit lower="-3.1415" upper="3.1415" velocity="3.1415" effort="10"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin xyz="0 0 0.03865"/><axis xyz="0 1 0"/>
    <limit lower="-1.8849" upper="1.9896" velocity="3.1415" effort="20"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm_link"/><child link="upper_forearm_link"/>
    <origin xyz="0.04975 0 0.25"/><axis xyz="0 1 0"/>
    <limit lower="-2.1467" upper="1.6057" velocity="3.1415" effort="15"/>
  </joint>
  <joint name="forearm_roll" type="revolute">
    <parent link="upper_forearm_link"/><child link="lower_forearm_link"/>
    <origin xyz="0.175 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3.1415" upper="3.1415" velocity="3.1415" effort="2"/>
  </joint>
  <joint name="wrist_angle" type="revolute">
    <parent link="lower_forearm_link"/><child link="wrist_link"/>
    <origin xyz="0.075 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.7453" upper="2.1467" velocity="3.1415" effort="5"/>
  </joint>
  <joint name="wrist_rotate" type="revolute">
    <parent link="wrist_link"/><child link="gripper_link"/>
    <origin xyz="0.065 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3.1415" upper="3.1415" velocity="3.1415" effort="1"/>
  </joint>
  <joint name="left_finger" type="prismatic">
    <parent link="gripper_link"/><child link="left_finger_link"/>
    <origin xyz="0.066 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0.015" upper="0.037" velocity="1" effort="5"/>
  </joint>
  <joint name="right_finger" type="prismatic">
    <parent link="gripper_link"/><child link="right_finger_link"/>
    <origin xyz="0.066 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.037" upper="-0.015" velocity="1" effort="5"/>
    <mimic joint="left_finger" multiplier="-1"/>
  </joint>
  <joint name="ee_gripper" type="fixed">
    <parent link="gripper_link"/><child link="ee_gripper_link"/>
    <origin xyz="0.093575 0 0"/>
  </joint>
</robot>
