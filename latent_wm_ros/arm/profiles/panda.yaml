# The Franka Emika Panda with its hand, standing on a table. docs/arms.md describes each setting.
urdf: panda.urdf
tip: panda_hand_tcp
tip_rpy: [0, -1.5707963268, 3.1415926536]  # The hand's fingers point along its z.
finger: panda_finger_joint1
opening_per_finger: 2.0  # The other finger mirrors it.
home: [0, -0.1, 0, -2.3, 0, 2.2, 0.785]  # The tip points down, 0.5 m ahead and 0.29 m up.
workspace_low: [0.25, -0.4, 0.0]
workspace_high: [0.7, 0.4, 0.6]
joint_speed: 0.25
tip_speed: 0.25
driver: ros2_control
drivers:
  ros2_control:  # As MoveIt's configuration of the Panda names them.
    arm_topic: panda_arm_controller/joint_trajectory
    gripper_action: panda_hand_controller/gripper_cmd
    gripper_topic: panda_hand_controller/joint_trajectory
    grip_deadband: 0.1  # The hand is slow to take a new goal.
