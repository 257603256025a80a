# The Trossen WidowX AI, standing on a table. docs/arms.md describes each setting.
urdf: widowx_ai.urdf
tip: tip
finger: left_carriage_joint
opening_per_finger: 2.0  # The right finger mirrors the left.
home: [0, 1.68, 1.55, -1.44, 0, 0]  # The tip points down, 0.3 m ahead and 0.14 m up.
workspace_low: [0.12, -0.35, 0.0]
workspace_high: [0.55, 0.35, 0.45]
driver: trossen
drivers:
  trossen:
    end_effector: wxai_v0_follower  # wxai_v0_base for a hand without the camera mount.
