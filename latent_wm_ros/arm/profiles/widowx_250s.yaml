# The Interbotix WidowX 250 S, standing on a table. docs/arms.md describes each setting.
urdf: widowx_250s.urdf
tip: ee_gripper_link
finger: left_finger
opening_per_finger: 2.0  # The right finger mirrors the left.
home: [0, 0, 0, 0, 1.57, 0]  # The tip points down, 0.3 m ahead and 0.2 m up.
workspace_low: [0.12, -0.3, 0.0]
workspace_high: [0.45, 0.3, 0.4]
tracking_error: 0.1  # Its servos sag under load.
driver: interbotix
drivers:
  interbotix:
    grip_pwm: 250
